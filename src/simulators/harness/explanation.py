"""What `sim hook` needs from each CLI's `explain.py`: the consequence of one hook's answer, in words."""

from collections.abc import Sequence
from importlib import import_module
from typing import Literal, NamedTuple, Protocol, cast

from simulators.conversation import JsonObject
from simulators.harness.runtime import Runtime

Decision = Literal["allow", "approve", "ask", "block", "stop", "ignore"]

AS_USUAL = "goes on as if there were no hook"


class Explanation(NamedTuple):
    decision: Decision = "allow"
    effect: str = AS_USUAL
    """It follows the CLI's name in a sentence."""
    reason: str = ""
    """The hook's own; with `ignore`, the CLI's."""
    context: Sequence[str] = ()
    """What the model is told besides."""
    changes: JsonObject = {}  # noqa: RUF012 - nothing changes an explanation
    """The parts of the answer that replace something, such as a tool's input."""


def unheeded(event: str, wish: str) -> Explanation:
    return Explanation("ignore", reason=f"a {event} hook cannot {wish}")


class Explainer(Protocol):
    def explain(self, runtime: Runtime, home: str, cwd: str, payload: JsonObject) -> Explanation:
        """Fire the hook that is set up below `home`, in `cwd`, through the fake's own hook code.

        The runtime stands in an empty folder, so that no project's settings, hooks or servers are loaded.
        """


def of(cli: str) -> Explainer:
    return cast(Explainer, import_module(f"simulators.harness.{cli}.explain"))
