"""The places at which a quirk can change a response."""

from collections.abc import Iterable, Iterator, Sequence

from simulators.conversation import JsonObject, Reply
from simulators.playback.steps import Step
from simulators.wires.base import Frame, Wire


class Quirk:
    codecs: tuple[str, ...] = ("anthropic", "chat", "responses", "google", "converse", "interactions", "ollama")

    def __init__(self, wire: Wire, seconds: float) -> None:
        self.wire = wire
        self.seconds = seconds

    @classmethod
    def fits(cls, wire: Wire) -> bool:
        return wire.codec in cls.codecs

    def reply(self, reply: Reply) -> Reply:
        return reply

    def whole(self, document: JsonObject) -> None:
        """Change, in place, a response that is not streamed."""

    def event(self, data: JsonObject) -> None:
        """Change one event of a stream in place."""

    def frames(self, frames: Sequence[Frame]) -> Iterable[Frame]:
        for frame in frames:
            if isinstance(frame.data, dict):
                self.event(frame.data)
        return frames

    def error(self, frame: Frame, sent: Sequence[Frame]) -> Frame:
        """The frame of an error after commit."""
        return frame

    def steps(self, steps: Iterator[Step]) -> Iterator[Step]:
        return steps
