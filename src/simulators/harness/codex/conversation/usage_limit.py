"""What is said of a subscription's usage limit."""

import time

from simulators.conversation import Failure, JsonObject
from simulators.harness.formats import lenient

_CREDITS = "https://chatgpt.com/settings/usage to purchase more credits"
# What each plan's user is advised to do instead of waiting.
_WAYS_OUT = {
    **dict.fromkeys(("free", "go"), "Upgrade to Plus to continue using Codex (https://chatgpt.com/explore/plus),"),
    "plus": f"Upgrade to Pro (https://chatgpt.com/explore/pro), visit {_CREDITS}",
    "pro": f"Visit {_CREDITS}",
    **dict.fromkeys(("team", "business"), "To get more access now, send a request to your admin"),
}
_WINDOW_FIELDS = {"used-percent": "usedPercent", "window-minutes": "windowDurationMins", "reset-at": "resetsAt"}


def message(failure: Failure) -> str:
    error = lenient.mapping(failure.body, "error")
    when = f"at {_moment(error['resets_at'])}" if isinstance(error.get("resets_at"), int) else "later"
    way_out = _WAYS_OUT.get(lenient.text(error, "plan_type"))
    advice = f"{way_out} or try again" if way_out else "Try again"
    return f"You\u2019ve hit your usage limit. {advice} {when}."


def windows(failure: Failure) -> JsonObject:
    """Those that the headers tell of, as the app server has them."""
    return {
        window: {key: _whole(failure.headers.get(f"x-codex-{window}-{name}")) for name, key in _WINDOW_FIELDS.items()}
        for window in ("primary", "secondary")
        if f"x-codex-{window}-used-percent" in failure.headers
    }


def _whole(text: str | None) -> int | None:
    return None if text is None else round(lenient.number(text))


def _moment(seconds: int) -> str:
    """With its date, unless that is today."""
    then = time.localtime(seconds)
    hour = f"{then.tm_hour % 12 or 12}:{then.tm_min:02} {'AM' if then.tm_hour < 12 else 'PM'}"
    if then[:3] == time.localtime()[:3]:
        return hour
    suffix = "th" if 11 <= then.tm_mday <= 13 else {1: "st", 2: "nd", 3: "rd"}.get(then.tm_mday % 10, "th")
    return f"{time.strftime('%b', then)} {then.tm_mday}{suffix}, {then.tm_year} {hour}"
