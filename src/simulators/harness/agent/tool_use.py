"""What the loop asks of each call."""

from abc import ABC, abstractmethod
from typing import Literal, Self

from simulators.conversation import Call, Returns
from simulators.harness.system.recorder import Recorder

Decider = Literal["hook", "rule", "mode", "host", "sandbox", "nobody"]


class Rejected(Exception):
    """Raised before a call runs, to keep it from running. The message is what the model is told."""

    def __init__(self, message: str, denied_by: Literal["", "hook", "rule", "mode", "host", "sandbox"] = "") -> None:
        """Without `denied_by` the call was not denied, but wrong."""
        super().__init__(message)
        self.denied_by = denied_by


class ToolUse(ABC):
    """One call on its way. The loop calls the methods from `check` on in the order in which they stand here."""

    def __init__(self, call: Call, recorder: Recorder) -> None:
        self._recorder = recorder
        self.call = call
        self.args = call.args
        """As they will be used, so after any hook has changed them."""
        self.dry = call.dry
        """It will be simulated and not run, so `check` must not look at files or demand that the tool is modelled."""
        self.output = ""
        """The tool's own output or error, for the journal."""
        self.is_error = False
        self.exit: int | None = None
        self.changed: list[str] = []
        """The files that it wrote or removed."""
        self.tail_call: Call | None = None
        """Set by `after`, when a hook asks for a further call whose result is to take the place of this one's."""

    @property
    def full_name(self) -> str:
        return f"{self.call.namespace}__{self.call.name}" if self.call.namespace else self.call.name

    def record_approval(self, allowed: bool, by: Decider, name: str = "") -> None:
        """It has been settled whether the call may run. `name` is the tool's own, if the call used an alias."""
        name = name or self.full_name
        self._recorder.write("approval", {"id": self.call.id, "name": name, "allowed": allowed, "by": by})

    def stand_in_for(self, original: Self) -> None:
        """This is a tail call, and `original` is the model's own call."""

    def adopt(self, tail: Self) -> None:
        """Take a tail call's result for what the model gets."""

    def check(self) -> None:
        """Is it a known tool with sound arguments? May raise `Rejected`, as may the next two."""

    def before(self) -> None:
        """The hooks that come before a tool."""

    @abstractmethod
    def permit(self) -> None:
        """Rules, modes and approvals."""

    def begin(self) -> None:
        """It is going to run."""

    @abstractmethod
    def run(self) -> None:
        """Really do it, perhaps on another thread. A tool that fails does not raise."""

    @abstractmethod
    def simulate(self, returns: Returns) -> None:
        """Take this for the tool's result, and do nothing. It comes in place of `run`, or after it."""

    def after(self) -> None:
        """The hooks that come after a tool."""

    @abstractmethod
    def reject(self, rejection: Rejected) -> None:
        """Take the rejection for the result. It comes in place of all from `begin` to `after`."""

    @abstractmethod
    def report(self) -> None:
        """Tell the caller the result."""
