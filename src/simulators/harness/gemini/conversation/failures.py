"""What can be wrong with a request or its reply, and how the CLI words that."""

import json
import re

from simulators.conversation import Failure, JsonObject, Reply, Thought, compact_json
from simulators.harness.formats import lenient
from simulators.harness.model.errors import ModelError
from simulators.wires.errors import read_error

QUOTA_STATUSES = (429, 499, 503)
_FINISH_PROBLEMS = {
    "MALFORMED_FUNCTION_CALL": "Model stream ended with malformed function call.",
    "UNEXPECTED_TOOL_CALL": "Model stream ended with unexpected tool call.",
}
_SILENCE_PROBLEMS = {
    "MAX_TOKENS": "Model response was truncated because it exceeded the token limit. "
    "Try using /compress to free up context space.",
    "SAFETY": "The model response was blocked due to safety settings.",
    "RECITATION": "The model response was blocked due to recitation/copyright filters.",
    "OTHER": "The model response was blocked due to other policy settings.",
}


class InvalidReply(ModelError):
    """A stream that came through, but is no answer. It is asked for again, perhaps with a `nudge`."""

    def __init__(self, code: str, message: str, nudge: str = "") -> None:
        super().__init__("unusable", Failure(0, message, code=code))
        self.nudge = nudge


class UnreadableChunk(ModelError):
    """Sound JSON that the real CLI's parser cannot read."""

    def __init__(self) -> None:
        super().__init__("unusable", Failure(0, "Incomplete JSON segment at the end"))


def flaw_in(reply: Reply, finish_reason: str, answers_tools: bool) -> InvalidReply | None:
    if reply.calls:
        return None
    if not finish_reason and not answers_tools:
        return InvalidReply("NO_FINISH_REASON", "Model stream ended without a finish reason.")
    if finish_reason in _FINISH_PROBLEMS:
        return InvalidReply(finish_reason, _FINISH_PROBLEMS[finish_reason])
    if reply.text.strip():
        return None
    if finish_reason in _SILENCE_PROBLEMS:
        code = "MAX_TOKENS_EXCEEDED" if finish_reason == "MAX_TOKENS" else f"{finish_reason}_BLOCKED"
        return InvalidReply(code, _SILENCE_PROBLEMS[finish_reason])
    if any(isinstance(block, Thought) for block in reply.blocks):
        message = (
            "The model returned reasoning thoughts but no final response text. "
            "If your context window is near capacity, try using /compress."
        )
        return InvalidReply("THINKING_ONLY_RESPONSE", message, "[System: You previously generated thoughts only.]")
    if answers_tools:
        return None
    message = (
        "The model returned an empty response with no text or thoughts. "
        "This may be a transient API issue; please try again."
    )
    return InvalidReply("NO_RESPONSE_TEXT", message, "[System: You previously returned an empty response.]")


def choke_on_separators(chunk: JsonObject) -> None:
    """The real CLI's parser takes U+2028 and U+2029 for the end of a line, and gets no further."""
    text = json.dumps(chunk, ensure_ascii=False)
    if "\u2028" in text or "\u2029" in text:
        raise UnreadableChunk


def error_in_200(error: ModelError) -> ModelError | None:
    """An error in place of the stream counts as the status that it names."""
    try:
        body = json.loads(error.text) if error.kind == "truncated" else None
    except ValueError:
        return None
    status = lenient.typed(lenient.mapping(body, "error"), "code", default=0)
    return ModelError("status", read_error(status, body), error.text) if 400 <= status < 600 else None


def came_through(error: ModelError) -> bool:
    """The statistics count such a request as a success."""
    return error.kind in ("stream", "truncated") or isinstance(error, InvalidReply)


def is_hopeless(error: ModelError, connected: bool) -> bool:
    """A stream that is reset is asked for again, but not one whose socket is closed in good order."""
    return error.kind == "garbage" or (error.kind == "connection" and connected and error.socket != "reset")


def message_of(error: ModelError, connected: bool = False) -> str:
    if error.kind == "connection":
        return "terminated" if connected else "fetch failed"
    if error.kind == "garbage":
        return f"exception parsing stream chunk {error.text}"
    asked = 0 if _is_exhausted(error.failure) else asked_wait(error.failure)
    return error.failure.message + (f"\nSuggested retry after {asked:.15g}s." if asked else "")


def _is_exhausted(failure: Failure) -> bool:
    """A subscription's quota, whose message names the wait already."""
    return any(
        detail.get("reason") == "QUOTA_EXHAUSTED" for detail in lenient.objects(failure.body, "error", "details")
    )


def body_of(error: ModelError) -> str:
    """An HTTP error as Google's SDK words it."""
    return compact_json(body) if (body := lenient.json_object(error.text)) else error.text


def as_logged(error: ModelError, connected: bool = False) -> str:
    return f"_ApiError: {error.text}" if error.kind == "status" else f"Error: {message_of(error, connected)}"


def type_of(error: ModelError) -> str:
    """As the statistics name it."""
    return {"status": "ApiError", "connection": "TypeError"}.get(error.kind, "Error")


def asked_wait(failure: Failure) -> float:
    """Google puts it in the body, and the CLI pays no heed to Retry-After."""
    delays = [lenient.text(detail, "retryDelay") for detail in lenient.objects(failure.body, "error", "details")]
    found = re.fullmatch(r"(\d+(?:\.\d+)?)s", "".join(delays)) if failure.status in QUOTA_STATUSES else None
    return float(found[1]) if found else 0
