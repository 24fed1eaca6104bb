"""What was sent in answer to one request, and when."""

from __future__ import annotations

import time
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from simulators.conversation import Json, JsonObject
from simulators.playback import Head

if TYPE_CHECKING:
    from simulators.journal.shapes import Outcome

LARGEST_RESPONSE = 4 * 2**20
_MOST_EVENTS = 2000
_ROUTINE = ("data", "pause")
_DETAILS = {
    "commit": ("status",),
    "data": ("bytes", "chunks"),
    "pause": ("seconds",),
    "gate": ("name",),
    "fault": ("kind",),
    "end": ("outcome",),
}


class Trace:
    """It holds only plain values, so that the journal can pack it."""

    def __init__(self) -> None:
        self._began = time.time()
        self._events: list[tuple[Json, ...]] = []
        self.status: int | None = None
        self.headers: Mapping[str, str] = {}
        self.outcome: Outcome = "open"
        self.chunks = 0
        self.length = 0
        self.body = bytearray()
        """As much of it as is kept."""

    def note(self, event: str, *details: Json) -> None:
        if len(self._events) < _MOST_EVENTS or event not in _ROUTINE:
            self._events.append((time.time(), event, *details))

    def commit(self, head: Head) -> None:
        self.status, self.headers = head.status, head.headers
        self.note("commit", head.status)

    def write(self, data: bytes, chunks: int) -> None:
        self.body += data[: LARGEST_RESPONSE - len(self.body)]
        self.length += len(data)
        self.chunks += chunks
        self.note("data", len(data), chunks)

    def end(self, outcome: Outcome) -> None:
        """Only the first ending counts."""
        if self.outcome == "open":
            self.outcome = outcome
            self.note("end", outcome)

    def forget_routine(self) -> None:
        self._events = [event for event in self._events if event[1] not in _ROUTINE]

    def timeline(self, fault: str) -> JsonObject:
        """`fault` is the kind of the scripted one, if there is one."""
        events = [
            {"at": round(1000 * (at - self._began), 1), "event": event, **dict(zip(_DETAILS[event], rest, strict=True))}
            for at, event, *rest in self._with_fault(fault)
        ]
        return {"began": round(1000 * self._began), "events": events}

    def _with_fault(self, fault: str) -> Iterator[tuple[Json, ...]]:
        """To the delivery, a fault that ends the response cleanly is only its last bytes."""
        for event in list(self._events):
            if fault and event[1:] == ("end", "complete"):
                yield event[0], "fault", fault
            yield event
