"""What a subscriber is told of a 429."""

import os
import time

from simulators.conversation import JsonObject
from simulators.harness.claude.conversation.failures import ApiFailure, known_fields
from simulators.harness.claude.conversation.shared import Shared
from simulators.harness.claude.settings.config import Config
from simulators.harness.claude.settings.models import is_subscriber
from simulators.harness.model.errors import ModelError

_HEADER = "anthropic-ratelimit-unified-"
# The fields of `rate_limit_info`, by the rest of their headers' names.
_WORDS = {
    "representative-claim": "rateLimitType",
    "overage-status": "overageStatus",
    "overage-disabled-reason": "overageDisabledReason",
}
_TIMES = {"reset": "resetsAt", "overage-reset": "overageResetsAt"}
# What each limit is called, and how it is classed.
_LIMITS: dict[str, tuple[str, JsonObject]] = {
    "five_hour": ("5-hour", {"limit_kind": "session"}),
    "seven_day": ("weekly", {"limit_kind": "weekly"}),
    "seven_day_opus": ("Opus", {"limit_kind": "model", "limit_model": "Opus"}),
    "seven_day_sonnet": ("Sonnet", {"limit_kind": "model", "limit_model": "Sonnet"}),
}
_THROTTLED = "API Error: Server is temporarily limiting requests (not your usage limit)"
_NEEDS_LOGIN = (
    "sim: warning: claude reports a usage limit only to a subscriber, and with an API key takes it for any 429. "
    "Unset ANTHROPIC_API_KEY, and set CLAUDE_CODE_OAUTH_TOKEN.\n"
)
_DAY = 24 * 3600


def is_reached(config: Config, error: ModelError) -> bool:
    """A scenario that is played with no credentials at all has a subscriber too."""
    return _names_a_limit(error) and (is_subscriber(config.env) or not config.credential)


def report(shared: Shared, error: ModelError) -> ApiFailure | None:
    """For the last attempt's error. None when there is nothing particular to say of it."""
    config, info = shared.config, _info(error)
    if is_reached(config, error):
        if info.get("resetsAt", float("inf")) > time.time():
            shared.events.rate_limit(info)
        return _reached(shared, error, info)
    if error.failure.status == 429 and is_subscriber(config.env):
        shared.events.rate_limit(info)
        params = {"own_words": _THROTTLED, "server_message": str(error)}
        return ApiFailure(f"{_THROTTLED} · {error}", "rate_limit", **known_fields(error), api_error_params=params)
    if _names_a_limit(error):
        shared.runtime.console.err(_NEEDS_LOGIN)
    return None


def _names_a_limit(error: ModelError) -> bool:
    return error.failure.status == 429 and f"{_HEADER}representative-claim" in error.failure.headers


def _info(error: ModelError) -> JsonObject:
    given = {name.removeprefix(_HEADER): value for name, value in error.failure.headers.items() if _HEADER in name}
    times = {key: int(given[name]) for name, key in _TIMES.items() if given.get(name, "").isdecimal()}
    words = {key: given[name] for name, key in _WORDS.items() if name in given}
    return {"status": "rejected", **times, **words, "isUsingOverage": False}


def _reached(shared: Shared, error: ModelError, info: JsonObject) -> ApiFailure:
    if (claim := info["rateLimitType"]) not in _LIMITS or info.get("overageStatus", "rejected") != "rejected":
        shared.runtime.not_modelled(f"extra usage, or a usage limit of type {claim}")
    name, kind = _LIMITS.get(claim, ("usage", {}))
    text, params = f"You've hit your {name} limit", {"rate_limit_info": info, **kind}
    if "resetsAt" in info:
        text += f" · resets {_moment(info['resetsAt'])} ({_zone(shared.config)})"
        params["plan_limit_line"] = text
    return ApiFailure(
        text, "rate_limit", api_error="usage_limit_reached", api_error_params=params, **known_fields(error)
    )


def _moment(seconds: int) -> str:
    """The date is named only when it is over a day away, and the year when it is another."""
    then = time.localtime(seconds)
    minutes = f":{then.tm_min:02}" if then.tm_min else ""
    hour = f"{then.tm_hour % 12 or 12}{minutes}{'am' if then.tm_hour < 12 else 'pm'}"
    if seconds - time.time() <= _DAY:
        return hour
    year = "" if then.tm_year == time.localtime().tm_year else f"{then.tm_year}, "
    return f"{time.strftime('%b', then)} {then.tm_mday}, {year}{hour}"


def _zone(config: Config) -> str:
    name = config.env.get("TZ", "").removeprefix(":") or os.path.realpath("/etc/localtime").partition("zoneinfo/")[2]
    return name.removeprefix("Etc/") or "UTC"
