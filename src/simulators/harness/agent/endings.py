"""How a turn ends, and how a dialect leaves a stream."""

from collections.abc import Callable
from enum import StrEnum
from typing import NamedTuple

from simulators.conversation import Reply
from simulators.harness.model.errors import ModelError
from simulators.harness.model.exchange import Exchange


class Reason(StrEnum):
    """Why a turn ended. `Ended` has those of every CLI, and each dialect adds an enum of its own."""


class Ended(Reason):
    COMPLETED = "completed"
    INTERRUPTED = "interrupted"
    FAILED = "failed"
    STEP_LIMIT = "step_limit"
    """Our own guard against a turn without end."""


class Ending(NamedTuple):
    reason: Reason
    message: str = ""
    error: ModelError | None = None


class TurnOver(Exception):
    """Raised by any of a dialect's methods to end the turn there."""

    def __init__(self, reason: Reason, message: str = "", error: ModelError | None = None) -> None:
        super().__init__(reason, message)
        self.ending = Ending(reason, message, error)


class Overruled(Exception):
    """Raised while a reply arrives or fails, to leave its stream and go on with another reply."""

    def __init__(self, instead: Callable[[Exchange], Reply]) -> None:
        super().__init__()
        self.instead = instead
