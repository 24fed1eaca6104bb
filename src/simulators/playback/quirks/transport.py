"""Quirks in how the bytes arrive."""

from collections.abc import Iterator

from simulators.playback.quirks.base import Quirk
from simulators.playback.steps import Cut, Data, Head, Pause, Step
from simulators.wires import sse
from simulators.wires.base import Wire

_USUAL_PING_SECONDS = 15
# google-genai chokes on a comment, so there a blank line keeps the connection alive.
_PINGS = {"anthropic": sse.encode("ping", b'{"type":"ping"}'), "google": b"\n"}
# Long enough that the halves of a character do not meet again in one read.
_SPLIT_SECONDS = 0.002


class Pings(Quirk):
    """While a stream is paced or stalled, it sends only keep-alives."""

    @classmethod
    def fits(cls, wire: Wire) -> bool:
        return wire.framing is sse.FRAMING

    def steps(self, steps: Iterator[Step]) -> Iterator[Step]:
        streaming = False
        for step in steps:
            streaming |= isinstance(step, Head) and step.length is None
            if streaming and isinstance(step, Pause):
                yield from self._pinging(step.seconds)
            elif streaming and isinstance(step, Cut) and step.kind == "stall":
                yield from self._pinging(float("inf") if step.seconds is None else step.seconds)
                yield Cut("disconnect")
            else:
                yield step

    def _pinging(self, seconds: float) -> Iterator[Step]:
        interval = self.seconds or _USUAL_PING_SECONDS
        while seconds > interval:
            yield Pause(interval)
            yield Data(_PINGS.get(self.wire.codec, b": ping\n\n"))
            seconds = round(seconds - interval, 9)
        yield Pause(seconds)


class SplitUtf8(Quirk):
    """The body comes one byte at a time."""

    def steps(self, steps: Iterator[Step]) -> Iterator[Step]:
        for step in steps:
            if not isinstance(step, Data):
                yield step
                continue
            for count, byte in enumerate(step.data, 1):
                yield Data(bytes([byte]), step.chunks if count == len(step.data) else 0)
                if byte >= 0xC0:
                    yield Pause(_SPLIT_SECONDS, in_full=True)


class ErrorIn200(Quirk):
    """An HTTP error keeps its body, but has the status 200."""

    def steps(self, steps: Iterator[Step]) -> Iterator[Step]:
        return (step._replace(status=200) if isinstance(step, Head) else step for step in steps)
