"""A fake's time and ids, which are the same on every run in a fresh home."""

import time
from itertools import count

from simulators import seeded


class Clock:
    """Scripted, it starts a minute later for each run in the home, and moves a millisecond whenever it is read."""

    def __init__(self, run: int, real: bool) -> None:
        self._ticks = None if real else count((seeded.EPOCH + 60 * run) * 1000)

    def now(self) -> int:
        """Milliseconds since 1970. Use it for all that is printed or stored, and never for timeouts."""
        return next(self._ticks) if self._ticks else time.time_ns() // 1_000_000

    def iso(self) -> str:
        return seeded.iso_time(self.now())


class Ids:
    def __init__(self, *salt: object) -> None:
        self._salt = salt
        self._serial = count()

    def hex(self, digits: int) -> str:
        return seeded.digest(*self._salt, next(self._serial), size=32)[:digits]

    def uuid(self, at_ms: int | None = None) -> str:
        """Version 4, or version 7 when given a time."""
        return seeded.uuid(*self._salt, next(self._serial), at_ms=at_ms)

    def fraction(self) -> float:
        return seeded.fraction(*self._salt, next(self._serial))
