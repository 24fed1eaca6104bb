"""What a user may ask of a sweep, checked before anything runs."""

import math
import sys
from collections.abc import Callable, Iterable
from typing import NamedTuple, Self

from simulators.scenario.errors import suggestion
from simulators.sweep.errors import SweepError

Fault = int | str
"""An HTTP status, or one of `KINDS`."""
KINDS = ("error", "truncate", "disconnect", "reset", "stall", "garbage")
MOST_CASES = 200


class Options(NamedTuple):
    faults: tuple[Fault, ...]
    """Empty: the usual ones."""
    only: tuple[str, ...]
    accepts: Callable[[object], object]
    timeout: float | None
    max_cases: int
    tell: Callable[[str], object]
    """Takes a line of progress."""

    @classmethod
    def checked(cls, **given: object) -> Self:
        unread = dict(given)
        options = cls(
            faults=_faults(unread.pop("faults", None)),
            only=tuple(map(str, _listed("only", unread.pop("only", None)))),
            accepts=_accepts(unread.pop("accept", None)),
            timeout=_timeout(unread.pop("timeout", None)),
            max_cases=_max_cases(unread.pop("max_cases", MOST_CASES)),
            tell=_tell(unread.pop("progress", True)),
        )
        for name in unread:
            known = ("faults", "only", "accept", "timeout", "max_cases", "progress")
            raise TypeError(f"a sweep has no option '{name}'. {suggestion(name, known)}")
        return options


def _listed(option: str, value: object) -> list[object]:
    if value is None:
        return []
    values = list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    if not values:
        raise SweepError(f"`{option}` is empty, so nothing would be tried")
    return values


def _faults(value: object) -> tuple[Fault, ...]:
    names = set(map(str, _listed("faults", value)))
    statuses = names & set(map(str, range(400, 600)))
    for name in sorted(names - statuses - set(KINDS)):
        choices = f"Give a status from 400 to 599, or one of: {', '.join(KINDS)}."
        raise SweepError(f"there is no fault '{name}'. {suggestion(name, KINDS, choices)}")
    return (*sorted(map(int, statuses)), *(kind for kind in KINDS if kind in names))


def _accepts(value: object) -> Callable[[object], object]:
    if callable(value):
        return value
    if isinstance(value, list | tuple | set | frozenset):
        return list(value).__contains__
    return lambda result: value is not None and result == value


def _timeout(value: object) -> float | None:
    if value is None or (isinstance(value, int | float) and 0 < value < math.inf):
        return value
    raise SweepError(f"`timeout` is a number of seconds above 0, and not {value!r}")


def _max_cases(value: object) -> int:
    if isinstance(value, int) and value > 0:
        return value
    raise SweepError(f"`max_cases` is a whole number above 0, and not {value!r}")


def _tell(value: object) -> Callable[[str], object]:
    if callable(value):
        return value
    return lambda line: print(line, file=sys.stderr, flush=True) if value else None
