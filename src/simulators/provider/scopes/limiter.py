"""A scope's rate limit, with the headers by which each provider reports its own."""

import math
import time
from collections import Counter

from simulators.conversation import Failure, JsonObject
from simulators.seeded import EPOCH, iso_time

_HEADERS = {
    "anthropic": "anthropic-ratelimit-{unit}-{field}",
    **dict.fromkeys(("openai", "azure"), "x-ratelimit-{field}-{unit}"),
}


class Limiter:
    """The window runs in real time, so that a client that waits as it is told gets through."""

    def __init__(self, limit: JsonObject | None, real_clock: bool) -> None:
        self._limits: dict[str, int] = (
            {unit: limit[unit] for unit in ("requests", "tokens") if limit[unit]} if limit else {}
        )
        self._window: float = limit["per"] if limit else 0
        self._real_clock = real_clock
        self._ends = 0.0
        self._used = Counter[str]()

    def __bool__(self) -> bool:
        return bool(self._limits)

    def spend(self, tokens: int) -> Failure | None:
        if time.monotonic() >= self._ends:
            self._ends, self._used = time.monotonic() + self._window, Counter()
        cost = {"requests": 1, "tokens": tokens}
        for unit, limit in self._limits.items():
            if self._used[unit] + cost[unit] > limit:
                message = (
                    f"Rate limit reached: {limit} {unit} per {self._window:g}s. Please try again in {self._wait():g}s."
                )
                return Failure(429, message, retry_after=self._wait())
        self._used.update(cost)
        return None

    def headers(self, host: str) -> dict[str, str]:
        """Google and Bedrock have none."""
        reset = f"{self._wait():g}s"
        if host == "anthropic":
            now = time.time() if self._real_clock else EPOCH
            reset = iso_time(math.ceil(now + self._wait()) * 1000).replace(".000", "")
        return {
            _HEADERS[host].format(unit=unit, field=field): str(value)
            for unit, limit in (self._limits.items() if host in _HEADERS else ())
            for field, value in (("limit", limit), ("remaining", limit - self._used[unit]), ("reset", reset))
        }

    def _wait(self) -> float:
        """On the scripted clock it is always the whole window, which is long enough and never varies."""
        return math.ceil(max(self._ends - time.monotonic(), 0) * 1000) / 1000 if self._real_clock else self._window
