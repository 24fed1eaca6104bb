"""`auto`: a made-up value that has been checked against a JSON Schema, or a miss that says why there is none."""

from faker import Faker
from referencing.exceptions import Unresolvable

from simulators.conversation import Json
from simulators.engine.answer import Miss
from simulators.engine.budget import Spending
from simulators.engine.invention.checking import Checker
from simulators.engine.invention.demands import Unfit
from simulators.engine.invention.dialects import Unusable
from simulators.engine.invention.values import Inventor


def invent(schema: Json, faker: Faker) -> Json:
    try:
        with Spending("`auto`"):
            return Inventor(Checker(schema), faker).whole()
    except (Unfit, Unusable) as error:
        why = str(error)
    except Unresolvable as error:
        why = f"the reference '{error.ref}' leads to nothing in it"
    except RecursionError:
        why = "it is nested too deeply, or refers to itself without end"
    except ArithmeticError:
        why = "its numbers are too large or too small to work with"
    raise Miss(f"`auto` cannot make a value from the request's schema: {why}")


def fits(schema: Json, value: Json) -> bool:
    """Nothing fits a schema that cannot be used."""
    try:
        with Spending("checking `json` against a tool's schema"):
            checker = Checker(schema)
            return not checker.flaw(value, [checker.root])
    except (Unusable, Unresolvable, RecursionError, ArithmeticError):
        return False
