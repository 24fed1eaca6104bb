"""The decisions that the loop leaves to each CLI: a `Dialect` for a conversation, a `ToolUse` for a call."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Generic, Literal, NamedTuple, TypeVar

from simulators.conversation import Call, Message, Reply, Request
from simulators.conversation import Returns as Returns
from simulators.harness.model.exchange import Event, Exchange, Model, ModelError
from simulators.harness.runtime import Runtime


class Ending(NamedTuple):
    """How a turn ended: `completed`, `interrupted`, `failed`, `step_limit`, or a reason of the dialect's own."""

    reason: str
    message: str = ""
    error: ModelError | None = None


class TurnOver(Exception):
    """Raised by any of a dialect's methods to end the turn there."""

    def __init__(self, reason: str, message: str = "", error: ModelError | None = None) -> None:
        super().__init__(reason, message)
        self.ending = Ending(reason, message, error)


class Rejected(Exception):
    """Raised before a call runs, to keep it from running. The message is what the model is told."""

    def __init__(self, message: str, denied_by: Literal["", "hook", "rule", "mode", "host", "sandbox"] = "") -> None:
        """Without `denied_by` the call was not denied, but wrong."""
        super().__init__(message)
        self.denied_by = denied_by


class ToolUse(ABC):
    """One call on its way. The loop calls the methods in the order in which they stand here."""

    def __init__(self, call: Call) -> None:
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


Use = TypeVar("Use", bound=ToolUse)


class Dialect(ABC, Generic[Use]):
    """One conversation. It owns the history and the transcript, and says what it sees on stdout."""

    runtime: Runtime
    model: Model
    overtake_after: float | None = None
    """Calls that run together report in call order, unless one keeps the rest waiting this many seconds."""

    @abstractmethod
    def accept(self, prompt: Message) -> None:
        """Begin a turn: its hooks, its opening events, and the prompt's place in the history."""

    def accept_steering(self, message: Message) -> None:
        """A message that came while the turn was busy, and joins it before the next request."""
        self.accept(message)

    @abstractmethod
    def request(self, attempt: int) -> Request | Reply:
        """What to send, counting attempts from 1; or a reply that stands in for the model's."""

    def on_event(self, event: Event, exchange: Exchange) -> None:
        """A piece of the reply has arrived."""

    @abstractmethod
    def on_failure(self, error: ModelError, exchange: Exchange, attempt: int) -> float | Reply | None:
        """The seconds to wait before trying again; or a reply to go on with; or None, and the turn has failed."""

    @abstractmethod
    def on_reply(self, reply: Reply) -> None:
        """The reply is whole."""

    @abstractmethod
    def use(self, call: Call) -> Use: ...

    def batches(self, uses: Sequence[Use]) -> Sequence[Sequence[Use]]:
        """The calls of a batch run at the same time, and one batch after another."""
        return [uses]

    @abstractmethod
    def on_results(self, uses: Sequence[Use]) -> None:
        """Every call of the reply has its result."""

    @abstractmethod
    def on_stop(self, reply: Reply) -> bool:
        """The model has called no tool. To ask it again, add to the history and return True."""

    @abstractmethod
    def on_interrupt(self, exchange: Exchange | None, uses: Sequence[Use], unreported: Sequence[Use]) -> None:
        """The turn was cancelled: during this exchange, or among these calls, or in between."""
