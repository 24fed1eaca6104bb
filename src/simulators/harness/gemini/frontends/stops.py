"""How a run that fails is reported."""

from simulators.conversation import KILLED_BY
from simulators.harness.agent.endings import Ended, Ending
from simulators.harness.gemini.conversation.endings import EndedBy
from simulators.harness.gemini.settings.config import BAD_INPUT

_TURN_LIMITED = 53


class Stop:
    """An error that ends the run."""

    def __init__(self, kind: str, message: str, code: int, from_api: bool = False) -> None:
        self.kind = kind
        self.message = message
        self.code = code
        self.from_api = from_api

    @property
    def headline(self) -> str:
        if not self.from_api:
            return self.message
        return f"[API Error: {self.message}]" + ("\nPlease wait and try again later." if self.code == 429 else "")

    @property
    def in_text(self) -> str:
        if not self.from_api:
            return f"[ERROR] {self.message}"
        status = f" (Status: {self.code})" if self.code > 1 else ""
        return f"An unexpected critical error occurred: {self.message}{status}"


def stop_for(ending: Ending, signal: int) -> Stop | None:
    """None when the run still counts as finished."""
    match ending.reason:
        case Ended.INTERRUPTED:
            return Stop("FatalCancellationError", "Operation cancelled.", KILLED_BY + signal)
        case EndedBy.TURN_LIMIT | Ended.STEP_LIMIT:
            return Stop("FatalTurnLimitedError", ending.message, _TURN_LIMITED)
        case EndedBy.BAD_INPUT:
            return Stop("FatalInputError", ending.message, BAD_INPUT)
        case Ended.FAILED:
            status = ending.error.failure.status if ending.error else 0
            # A 404 becomes an error about the model, which carries no status.
            return Stop("Error", ending.message, 1 if status in (0, 404) else status, from_api=True)
    return None
