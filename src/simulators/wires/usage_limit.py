"""A subscription's usage limit, in each provider's own form."""

from collections.abc import Callable

from simulators.conversation import Failure

_SHORT_WINDOW, _LONG_WINDOW = 5 * 3600, 7 * 24 * 3600


def worded(codec: str, limit: Failure) -> Failure:
    """`limit` has `resets_at`, and as `retry_after` the seconds until then. Its own message and headers win."""
    seconds = round(limit.retry_after or 0)
    failure = _FORMS.get(codec, _plain)(limit._replace(retry_after=None), seconds)
    return failure._replace(headers={**failure.headers, **limit.headers})


def _anthropic(limit: Failure, seconds: int) -> Failure:
    claim = "five_hour" if seconds <= _SHORT_WINDOW else "seven_day"
    fields = {"status": "rejected", "reset": limit.resets_at, "representative-claim": claim}
    return limit._replace(
        message=limit.message or "This request would exceed your account's rate limit. Please try again later.",
        headers={f"anthropic-ratelimit-unified-{name}": str(value) for name, value in fields.items()},
    )


def _openai(limit: Failure, seconds: int) -> Failure:
    window, length = ("primary", _SHORT_WINDOW) if seconds <= _SHORT_WINDOW else ("secondary", _LONG_WINDOW)
    fields = {"used-percent": 100, "window-minutes": length // 60, "reset-at": limit.resets_at}
    error = {
        "type": "usage_limit_reached",
        "message": limit.message or "The usage limit has been reached",
        "plan_type": "plus",
        "resets_at": limit.resets_at,
        "resets_in_seconds": seconds,
    }
    headers = {f"x-codex-{window}-{name}": str(value) for name, value in fields.items()}
    return limit._replace(body={"error": error}, headers=headers)


def _google(limit: Failure, seconds: int) -> Failure:
    wait = f"{seconds // 3600}h{seconds // 60 % 60}m{seconds % 60}s".removeprefix("0h").removeprefix("0m")
    message = limit.message or f"You have exhausted your capacity on this model. Your quota will reset after {wait}."
    kinds = "type.googleapis.com/google.rpc."
    details = [
        {"@type": f"{kinds}ErrorInfo", "reason": "QUOTA_EXHAUSTED", "domain": "cloudcode-pa.googleapis.com"},
        {"@type": f"{kinds}RetryInfo", "retryDelay": f"{seconds}s"},
    ]
    error = {"code": limit.status, "message": message, "status": "RESOURCE_EXHAUSTED", "details": details}
    return limit._replace(body={"error": error})


def _plain(limit: Failure, seconds: int) -> Failure:
    """For a provider that has no form of its own."""
    return limit._replace(message=limit.message or f"The usage limit has been reached. It resets in {seconds} seconds.")


_FORMS: dict[str, Callable[[Failure, int], Failure]] = {
    "anthropic": _anthropic,
    "chat": _openai,
    "responses": _openai,
    "google": _google,
}
