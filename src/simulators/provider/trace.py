"""What was sent in answer to one request, and when."""

import time
from collections.abc import Iterator, Mapping

from simulators.conversation import JsonObject
from simulators.playback import Cut, Data, Gate, Head, Pause, Step

LARGEST_RESPONSE = 4 * 2**20
_MOST_STEPS = 2000
# What a step weighs in memory, beyond its data.
_STEP_BYTES = 200


class Trace:
    __slots__ = ("_began", "_ended", "_steps", "_times", "body", "chunks", "length", "outcome", "status")

    def __init__(self) -> None:
        self._began = time.time()
        self._ended = 0.0
        self._steps: list[Step] = []
        self._times: list[float] = []
        self.status: int | None = None
        self.outcome = "open"
        self.chunks = 0
        self.length = 0
        self.body: list[bytes] = []
        """As much of it as is kept."""

    def add(self, step: Step) -> None:
        if isinstance(step, Data):
            if self.length < LARGEST_RESPONSE:
                self.body.append(step.data[: LARGEST_RESPONSE - self.length])
            self.chunks += step.chunks
            self.length += len(step.data)
        elif isinstance(step, Head):
            self.status = step.status
        if isinstance(step, Head | Gate | Cut) or (len(self._steps) < _MOST_STEPS and self.length <= LARGEST_RESPONSE):
            self._steps.append(step)
            self._times.append(time.time())

    def end(self, outcome: str) -> None:
        """Only the first ending counts."""
        if self.outcome == "open":
            self.outcome, self._ended = outcome, time.time()

    @property
    def size(self) -> int:
        return min(self.length, LARGEST_RESPONSE) + _STEP_BYTES * len(self._steps)

    def lighten(self) -> None:
        kept = [place for place, step in enumerate(self._steps) if not isinstance(step, Data | Pause)]
        self._steps, self._times = [self._steps[p] for p in kept], [self._times[p] for p in kept]
        self.body = []

    @property
    def headers(self) -> Mapping[str, str]:
        return next((step.headers for step in self._steps if isinstance(step, Head)), {})

    def timeline(self, fault: str) -> JsonObject:
        """`fault` is the kind of the scripted one, if there is one."""
        events = [{"at": round(1000 * (at - self._began), 1), **event} for at, event in self._events(fault)]
        return {"began": round(1000 * self._began), "events": events}

    def _events(self, fault: str) -> Iterator[tuple[float, JsonObject]]:
        for at, step in zip(self._times, self._steps, strict=False):
            match step:
                case Head():
                    yield at, {"event": "commit", "status": step.status}
                case Data() if step.data:
                    yield at, {"event": "data", "bytes": len(step.data), "chunks": step.chunks}
                case Pause():
                    yield at, {"event": "pause", "seconds": step.seconds}
                case Gate():
                    yield at, {"event": "gate", "name": step.name}
                case Cut():
                    yield at, {"event": "fault", "kind": fault or step.kind}
        if fault and self.outcome == "complete":
            yield self._ended, {"event": "fault", "kind": fault}
        if self.outcome != "open":
            yield self._ended, {"event": "end", "outcome": self.outcome}
