"""Short requests that a scope has read and let in, since a load test sends the same few over and over.

Only the reading is spared. Each is still put to the scenario, and counts against the limits.
"""

from typing import NamedTuple

from simulators.clients.profile import Profile
from simulators.conversation import Request

_LONGEST = 4096
_MOST = 32


class Reading(NamedTuple):
    circumstances: object
    """All but the body that it depends on."""
    request: Request
    asked: Request
    """The same, but with its body as it was sent."""
    client: Profile


class Repeats:
    def __init__(self, is_wanted: bool) -> None:
        self._longest = _LONGEST if is_wanted else 0
        self._readings: dict[bytes, Reading] = {}

    def find(self, raw: bytes, circumstances: object) -> Reading | None:
        reading = self._readings.get(raw) if len(raw) <= self._longest else None
        return reading if reading and reading.circumstances == circumstances else None

    def keep(self, raw: bytes, reading: Reading) -> None:
        if len(raw) <= self._longest:
            if len(self._readings) == _MOST:
                self._readings.clear()
            self._readings[raw] = reading
