"""The decisions that the loop leaves to each CLI, for one conversation."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Generic, TypeVar

from simulators.conversation import Call, Message, Reply, Request
from simulators.harness.agent.tool_use import ToolUse
from simulators.harness.model.errors import ModelError
from simulators.harness.model.exchange import Event, Exchange
from simulators.harness.model.source import Model
from simulators.harness.runtime import Runtime

UseT = TypeVar("UseT", bound=ToolUse)


class Dialect(ABC, Generic[UseT]):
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
    def use(self, call: Call) -> UseT: ...

    def tail_use(self, call: Call) -> UseT:
        """As `use`, for a call that a hook has asked for and the model has not."""
        return self.use(call)

    def batches(self, uses: Sequence[UseT]) -> Sequence[Sequence[UseT]]:
        """The calls of a batch run at the same time, and one batch after another."""
        return [uses]

    @abstractmethod
    def on_results(self, uses: Sequence[UseT]) -> float | None:
        """Every call of the reply has its result. Gives the seconds to wait, if the next request is a retry."""

    @abstractmethod
    def on_stop(self, reply: Reply) -> bool:
        """The model has called no tool. To ask it again, add to the history and return True."""

    @abstractmethod
    def on_interrupt(self, exchange: Exchange | None, uses: Sequence[UseT], unreported: Sequence[UseT]) -> None:
        """The turn was cancelled: during this exchange, or among these calls, or in between."""
