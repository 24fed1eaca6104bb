"""Notices a model that goes round in circles."""

from collections import deque

from simulators.conversation import Call

FEEDBACK = "System: Potential loop detected. Try something else."

_REPEATS = 5
_LONGEST_CYCLE = 5


class LoopDetector:
    def __init__(self) -> None:
        self._recent = deque[tuple[str, str]](maxlen=_REPEATS * _LONGEST_CYCLE)
        self.detections = 0

    def closes_a_loop(self, call: Call) -> bool:
        self._recent.append((call.name, call.arguments))
        calls = list(self._recent)
        found = any(calls[-size * _REPEATS :] == calls[-size:] * _REPEATS for size in range(1, _LONGEST_CYCLE + 1))
        self.detections += found
        return found
