"""What is retried and after how long, and how a run that fails is reported."""

import json
import re

from simulators.conversation import KILLED_BY, Failure, JsonObject, Reply, Thought, compact_json
from simulators.harness.agent.endings import Ending
from simulators.harness.formats import lenient
from simulators.harness.gemini.settings.config import BAD_INPUT, Config
from simulators.harness.model.errors import ModelError
from simulators.harness.services.hooks import json_object
from simulators.wires.errors import read_error

TURN_LIMIT = "Reached max session turns for this session. Raise maxSessionTurns in settings.json to allow more."

_TURN_LIMITED = 53
_MAX_ATTEMPTS = 10
_FIRST_WAIT, _LONGEST_WAIT = 5.0, 30.0
_STREAM_ATTEMPTS = 4
_QUOTA_STATUSES = (429, 499, 503)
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
        case "interrupted":
            return Stop("FatalCancellationError", "Operation cancelled.", KILLED_BY + signal)
        case "turn_limit" | "step_limit":
            return Stop("FatalTurnLimitedError", ending.message, _TURN_LIMITED)
        case "bad_input":
            return Stop("FatalInputError", ending.message, BAD_INPUT)
        case "failed":
            status = ending.error.failure.status if ending.error else 0
            # A 404 becomes an error about the model, which carries no status.
            return Stop("Error", ending.message, 1 if status in (0, 404) else status, from_api=True)
    return None


class InvalidReply(ModelError):
    """A stream that came through, but is no answer. It is asked for again, perhaps with a `nudge`."""

    def __init__(self, code: str, message: str, nudge: str = "") -> None:
        super().__init__("invalid", Failure(0, message, code=code))
        self.nudge = nudge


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


class Retry:
    def __init__(self, cause: str, attempt: int, limit: int, seconds: float, restarts_reply: bool = False) -> None:
        """`attempt` is the one that has failed."""
        self.seconds = seconds
        self.restarts_reply = restarts_reply
        self.notice = f"[Retry {attempt}/{limit}] {cause}. Retrying in {max(1, round(seconds))}s..."


class Retries:
    """One request's budgets: one for getting a stream at all, and one for streams that then go wrong."""

    def __init__(self, config: Config) -> None:
        self._runtime = config.runtime
        self._limit = min(config.get("general.maxAttempts", _MAX_ATTEMPTS), _MAX_ATTEMPTS)
        self._refusals = 0
        self._broken_streams = 0
        self._wait = _FIRST_WAIT

    def after_broken_stream(self, error: ModelError) -> Retry | None:
        self._broken_streams += 1
        self._refusals, self._wait = 0, _FIRST_WAIT
        attempt, limit = self._broken_streams, min(self._limit, _STREAM_ATTEMPTS)
        return Retry(_cause(error), attempt, limit, 2.0 ** (attempt - 1), True) if attempt < limit else None

    def after_refusal(self, error: ModelError) -> Retry | None:
        wait = self._wait_after(error)
        return None if wait is None else Retry(_cause(error), self._refusals, self._limit, wait)

    def _wait_after(self, error: ModelError) -> float | None:
        status, asked = error.failure.status, _asked_wait(error.failure)
        if _is_final(error.failure) or asked > _LONGEST_WAIT:
            return None
        self._refusals += 1
        attempt = f"Attempt {self._refusals} failed"
        if self._refusals >= self._limit:
            self._runtime.console.err(f"{attempt}: {message_of(error)}. Max attempts reached\n")
            return None
        wait, chance = max(self._wait, asked), self._runtime.ids.fraction()
        self._wait = min(_LONGEST_WAIT, wait * 2)
        if asked:
            wait = min(_LONGEST_WAIT, wait * (1 + 0.2 * chance))
            self._runtime.console.err(f"{attempt}: {message_of(error)}. Retrying after {round(wait * 1000)}ms...\n")
            return wait
        with_status = f" with status {status}" if status else ""
        self._runtime.console.err(f"{attempt}{with_status}. Retrying with backoff... {as_logged(error)}\n")
        return wait * (0.7 + 0.6 * chance)


def choke_on_separators(chunk: JsonObject) -> None:
    """The real CLI's parser takes U+2028 and U+2029 for the end of a line, and gets no further."""
    if re.search("[\u2028\u2029]", json.dumps(chunk, ensure_ascii=False)):
        raise ModelError("unreadable", Failure(0, "Incomplete JSON segment at the end"))


def error_in_200(error: ModelError) -> ModelError | None:
    """An error in place of the stream counts as the status that it names."""
    try:
        body = json.loads(error.text) if error.kind == "truncated" else None
    except ValueError:
        return None
    status = lenient.typed(lenient.mapping(body, "error"), "code", default=0)
    return ModelError("status", read_error(status, body), error.text) if 400 <= status < 600 else None


def is_hopeless(error: ModelError, connected: bool) -> bool:
    """A stream that is reset is asked for again, but not one whose socket is closed in good order."""
    return error.kind == "garbage" or (error.kind == "connection" and connected and "reset" not in str(error))


def message_of(error: ModelError, connected: bool = False) -> str:
    if error.kind == "connection":
        return "terminated" if connected else "fetch failed"
    if error.kind == "garbage":
        return f"exception parsing stream chunk {error.text}"
    asked = _asked_wait(error.failure)
    return error.failure.message + (f"\nSuggested retry after {asked:.15g}s." if asked else "")


def body_of(error: ModelError) -> str:
    """An HTTP error as Google's SDK words it."""
    return compact_json(body) if (body := json_object(error.text)) else error.text


def as_logged(error: ModelError, connected: bool = False) -> str:
    return f"_ApiError: {error.text}" if error.kind == "status" else f"Error: {message_of(error, connected)}"


def type_of(error: ModelError) -> str:
    """As the statistics name it."""
    return {"status": "ApiError", "connection": "TypeError"}.get(error.kind, "Error")


def _cause(error: ModelError) -> str:
    if isinstance(error, InvalidReply):
        return error.failure.code
    if error.kind == "status":
        return body_of(error)
    return "ECONNREFUSED" if "refused" in str(error) else "ECONNRESET" if "reset" in str(error) else "UND_ERR_SOCKET"


def _is_final(failure: Failure) -> bool:
    if failure.status in _QUOTA_STATUSES:
        daily = "PerDay" in str(failure.body)
        return daily or re.search(r"(?i)limit:\s*0(?!\d|\.\d)", failure.message) is not None
    return 0 < failure.status < 500


def _asked_wait(failure: Failure) -> float:
    """Google puts it in the body, and the CLI pays no heed to Retry-After."""
    delays = [lenient.text(detail, "retryDelay") for detail in lenient.objects(failure.body, "error", "details")]
    found = re.fullmatch(r"(\d+(?:\.\d+)?)s", "".join(delays)) if failure.status in _QUOTA_STATUSES else None
    return float(found[1]) if found else 0
