"""What a failed request is called, and whether it is tried again."""

import json
from typing import Literal

from simulators.conversation import Json, JsonObject
from simulators.harness.codex.conversation import usage_limit
from simulators.harness.codex.conversation.endings import Incomplete
from simulators.harness.model.errors import ModelError

ProblemKind = Literal[
    "contextWindowExceeded",
    "usageLimitExceeded",
    "serverOverloaded",
    "rateLimitExceeded",
    "responseTooManyFailedAttempts",
    "internalServerError",
    "httpConnectionFailed",
    "other",
]

_CONTEXT_FULL = (
    "Codex ran out of room in the model's context window. Start a new thread or clear earlier history before retrying."
)
_NO_QUOTA = "Quota exceeded. Check your plan and billing details."
_NOT_IN_PLAN = "To use Codex with your ChatGPT plan, upgrade to Plus: https://chatgpt.com/explore/plus."
_RATE_LIMITED = "rate limit exceeded: "
_AT_CAPACITY = "Selected model is at capacity. Please try a different model."
_HIGH_DEMAND = "We\u2019re currently experiencing high demand, which may cause temporary errors."
_DISCONNECTED = "stream disconnected before completion: "
_OVER_LIMIT: ProblemKind = "usageLimitExceeded"
# By an error's code or type: the status that it must come with, unless it is in a stream, its message, and its kind.
# None of these is retried.
_FINAL: dict[str, tuple[int, str, ProblemKind]] = {
    "context_length_exceeded": (400, _CONTEXT_FULL, "contextWindowExceeded"),
    "insufficient_quota": (429, _NO_QUOTA, _OVER_LIMIT),
    "usage_not_included": (429, _NOT_IN_PLAN, _OVER_LIMIT),
    "server_is_overloaded": (503, _AT_CAPACITY, "serverOverloaded"),
}
_REFUSED_PROMPT = ("invalid_prompt", "cyber_policy")


class Problem:
    def __init__(
        self,
        message: str,
        retryable: bool = True,
        wait: float | None = None,
        kind: ProblemKind = "other",
        status: int | None = None,
    ) -> None:
        """`kind` is the app server's name for it, and `status` is given for the kinds that carry one."""
        self.message = message
        self.retryable = retryable
        self.wait = wait
        self.kind = kind
        self.status = status
        self.info: Json = {kind: {"httpStatusCode": status}} if status else kind
        self.is_offline = False
        self.windows: JsonObject | None = None
        """Those of a usage limit."""


def diagnose(error: ModelError, url: str, was_answered: bool) -> Problem:
    failure = error.failure
    if error.kind in ("truncated", "garbage") or (
        error.kind == "stream" and json.loads(error.text).get("type") != "response.failed"
    ):
        # A frame that does not parse is skipped, and so is an `error` event. All that shows is the missing end.
        return Problem(f"{_DISCONNECTED}stream closed before response.completed")
    status, final, kind = _FINAL.get(failure.code) or _FINAL.get(failure.type) or (0, "", "other")
    if final and (error.kind != "status" or failure.status == status):
        return Problem(final, retryable=False, kind=kind)
    if error.kind == "status":
        return _refusal(error, url)
    if isinstance(error, Incomplete) or failure.code in _REFUSED_PROMPT:
        return Problem(failure.message, retryable=False)
    if error.kind == "stream":
        if failure.code in ("rate_limit_exceeded", "slow_down"):
            return Problem(_RATE_LIMITED + failure.message, kind="rateLimitExceeded")
        return Problem(_DISCONNECTED + failure.message)
    if was_answered:
        return Problem(f"{_DISCONNECTED}Transport error: network error: error decoding response body")
    if error.socket == "refused":
        problem = Problem("Connection failed: error sending request")
        problem.is_offline = True
        return problem
    return Problem(f"{_DISCONNECTED}error sending request")


def _refusal(error: ModelError, url: str) -> Problem:
    failure = error.failure
    request_id = failure.headers.get("x-request-id")
    suffix = f", request id: {request_id}" if request_id else ""
    match failure.status:
        case 400:
            return Problem(failure.message if failure.code in _REFUSED_PROMPT else error.text, retryable=False)
        case 429 if "usage_limit_reached" in (failure.type, failure.code):
            problem = Problem(usage_limit.message(failure), retryable=False, kind=_OVER_LIMIT)
            problem.windows = usage_limit.windows(failure)
            return problem
        case 429:
            message = f"exceeded retry limit, last status: 429 Too Many Requests{suffix}"
            return Problem(
                message, failure.retry_after is not None, failure.retry_after, "responseTooManyFailedAttempts", 429
            )
        case 503 if failure.code == "slow_down":
            return Problem(_RATE_LIMITED + failure.message, wait=failure.retry_after, kind="rateLimitExceeded")
        case 500:
            return Problem(_HIGH_DEMAND, wait=failure.retry_after, kind="internalServerError")
    said = failure.message or error.text.strip() or "Unknown error"
    message = f"unexpected status {failure.status} {_phrase(failure.status)}: {said}, url: {url}{suffix}"
    return Problem(message, wait=failure.retry_after, kind="httpConnectionFailed", status=failure.status)


def _phrase(status: int) -> str:
    from http import HTTPStatus

    phrases = {known.value: known.phrase for known in HTTPStatus} | {
        413: "Payload Too Large",
        422: "Unprocessable Entity",
    }
    return phrases.get(status, "<unknown status code>")
