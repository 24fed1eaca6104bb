"""How a turn or a request ends, beyond what every CLI knows."""

from simulators.conversation import Failure, Json
from simulators.harness.agent.endings import Ended, Ending, Reason
from simulators.harness.model.errors import ModelError


class CodexEnded(Reason):
    STOPPED_BY_HOOK = "stopped_by_hook"
    """Before the model heard the prompt. The caller is told that the turn has completed."""
    KEY_MISSING = "key_missing"
    COMPACTION_FAILED = "compaction_failed"
    INTERNAL_ERROR = "internal_error"


class Incomplete(ModelError):
    """The provider says that it has cut its reply short."""

    def __init__(self, reason: str) -> None:
        super().__init__("unusable", Failure(0, f"Incomplete response returned, reason: {reason}"))


class GivenUp(ModelError):
    """The error of a request's last attempt."""

    def __init__(self, last: ModelError, info: Json) -> None:
        """`info` is the app server's name for it."""
        super().__init__(last.kind, last.failure, last.text)
        self.socket = last.socket
        self.info = info


def has_completed(ending: Ending) -> bool:
    return ending.reason in (Ended.COMPLETED, CodexEnded.STOPPED_BY_HOOK)


def error_info(ending: Ending) -> Json:
    return ending.error.info if isinstance(ending.error, GivenUp) else "other"
