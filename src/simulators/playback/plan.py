"""Lays out the steps for one answer."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice, repeat
from typing import TYPE_CHECKING

from simulators.conversation import Failure, Json, compact_json
from simulators.engine.answer import Answer, Fault
from simulators.playback.steps import Cut, Data, Gate, Head, Pause, Step
from simulators.seeded import fraction
from simulators.wires.base import GARBAGE, Frame, Series, Wire, frames_of, pieces

if TYPE_CHECKING:
    from simulators.playback.quirks.base import Quirk

_JSON = "application/json"
# Frames that nothing separates share a write, up to this many, so that a slow reader holds the rest back.
_FRAMES_PER_WRITE = 256
_PLACEHOLDER, _ESCAPED_PLACEHOLDER = "\0", rb"\u0000"


def dump_json(value: Json) -> bytes:
    # Escaping keeps a lone surrogate from a request from breaking the response.
    return compact_json(value).encode(errors="backslashreplace")


def refusal(wire: Wire, failure: Failure, request_id: str) -> list[Step]:
    """An HTTP error in the wire's envelope."""
    if failure.resets_at is not None:
        from simulators.wires import usage_limit

        failure = usage_limit.worded(wire.codec, failure)
    body = wire.write_error(failure, request_id) if failure.body is None else failure.body
    data = body.encode(errors="replace") if isinstance(body, str) else dump_json(body)
    kind = {b"{": _JSON, b"[": _JSON, b"<": "text/html"}.get(data.lstrip()[:1], "text/plain")
    headers = {**_headers(wire, kind, request_id), **wire.error_headers(failure), **failure.headers}
    return [Head(failure.status, printable_headers(headers), len(data)), Data(data)]


def printable_headers(headers: Mapping[str, str]) -> dict[str, str]:
    return {
        name.lower(): "".join(character if character.isprintable() else " " for character in value)
        for name, value in headers.items()
    }


def whole(head: Head, body: bytes, fault: Fault | None, chunks: int = 0) -> Iterator[Step]:
    """A response that is not streamed, as the fault leaves it."""
    part = body
    if fault:
        part = body[: len(body) // 2] if fault.committed and fault.after != 0 else b""
        part += GARBAGE if fault.kind == "garbage" else b""
    ends_cleanly = fault is None or fault.kind in ("truncate", "garbage")
    yield head._replace(length=len(part if ends_cleanly else body))
    yield Data(part, 0 if fault else chunks)
    if fault and not ends_cleanly:
        yield Cut(fault.kind, fault.seconds)


def _headers(wire: Wire, content_type: str, request_id: str) -> dict[str, str]:
    return {"content-type": content_type} | ({wire.request_id_header: request_id} if wire.request_id_header else {})


class Playback:
    def __init__(self, wire: Wire, answer: Answer, dump: Callable[[Json], bytes] = dump_json) -> None:
        self._wire = wire
        self._answer = answer
        self._request = answer.situation.request
        self._request_id = f"req_{answer.reply.id}"
        self._dump = dump
        self._reply = answer.reply._replace(has_bare_ends=True) if answer.fault or answer.hold else answer.reply
        self._quirks: Sequence[Quirk] = ()
        if answer.quirks:
            from simulators.playback import quirks

            self._quirks = quirks.for_wire(wire, answer.quirks)
        for quirk in self._quirks:
            self._reply = quirk.reply(self._reply)

    def __iter__(self) -> Iterator[Step]:
        fault = self._answer.fault
        streams = self._request.stream and (fault is None or fault.committed)
        steps = self._streamed(fault) if streams else self._at_once(fault)
        for quirk in self._quirks:
            steps = quirk.steps(steps)
        return steps

    def _at_once(self, fault: Fault | None) -> Iterator[Step]:
        """A response that is not streamed, or that fails before commit: all waiting comes before the headers."""
        chunks = sum(map(len, map(pieces, self._reply.blocks)))
        if any(self._answer.pace):
            yield Pause(sum(map(self._delay, range(max(chunks, 1)))))
        if self._answer.hold:
            yield Gate(self._answer.hold.gate)
        if fault and fault.kind == "error":
            yield from refusal(self._wire, fault.failure, self._request_id)
        elif fault and fault.kind in ("disconnect", "reset", "stall") and not fault.committed:
            yield Cut(fault.kind, fault.seconds)
        elif fault and self._request.stream:
            yield self._stream_head()
            yield from self._ending(fault, self._frames(), 0)
        else:
            yield from self._whole(fault, chunks)

    def _whole(self, fault: Fault | None, chunks: int) -> Iterator[Step]:
        document = self._wire.write_whole(self._request, self._reply)
        for quirk in self._quirks:
            quirk.whole(document)
        head = Head(200, _headers(self._wire, _JSON, self._request_id))
        return whole(head, self._dump(self._with_returns(document)), fault, chunks)

    def _frames(self) -> list[Frame]:
        frames = list(frames_of(self._wire.write_stream(self._request, self._reply)))
        for quirk in self._quirks:
            frames = list(quirk.frames(frames))
        return [frames[0]._replace(data=self._with_returns(frames[0].data)), *frames[1:]]

    def _streamed(self, fault: Fault | None) -> Iterator[Step]:
        # Only what changes or cuts a stream needs it spelled out frame by frame.
        frames = self._frames() if fault or self._quirks or any(self._answer.returns) else []
        stream: Sequence[Frame | Series] = frames or [*self._wire.write_stream(self._request, self._reply)]
        is_content: list[bool] = []
        for part in stream:
            is_content += [True] * len(part.pieces) if isinstance(part, Series) else [part.content]
        end = self._place_after(is_content, fault.after) if fault else len(is_content)
        waits = self._waits(is_content, end)
        yield self._stream_head()
        encoded, start = self._encoded(stream), 0
        for place in sorted({*waits, *range(0, end, _FRAMES_PER_WRITE), end}):
            if place > start:
                yield Data(b"".join(islice(encoded, place - start)), is_content[start:place].count(True))
            yield from waits.get(place, ())
            start = place
        if fault:
            yield from self._ending(fault, frames, end)

    def _waits(self, is_content: list[bool], end: int) -> dict[int, tuple[Step, ...]]:
        """By the place of the frame that each comes before."""
        waits: dict[int, tuple[Step, ...]] = {}
        if any(self._answer.pace):
            places = [place for place in range(end) if is_content[place]] or [0]
            waits = {place: (Pause(seconds),) for index, place in enumerate(places) if (seconds := self._delay(index))}
        if hold := self._answer.hold:
            place = min(self._place_after(is_content, hold.after), end)
            waits[place] = (Gate(hold.gate), *waits.get(place, ()))
        return waits

    def _place_after(self, is_content: list[bool], chunks: int | None) -> int:
        """Where a stream stands after so many content chunks; never past the point where it begins to close."""
        places = [place for place, content in enumerate(is_content) if content]
        return places[:chunks][-1] + 1 if places and chunks != 0 else self._opening_frames()

    def _opening_frames(self) -> int:
        """Each further choice opens with a frame of its own, on a wire that has such frames."""
        return self._wire.opening_frames and self._wire.opening_frames + self._request.choices - 1

    def _ending(self, fault: Fault, frames: Sequence[Frame], end: int) -> Iterator[Step]:
        if fault.seconds and fault.kind != "stall":
            yield Pause(fault.seconds)
        if fault.kind == "error":
            frame = self._wire.write_stream_error(fault.failure, frames[:end])
            for quirk in self._quirks:
                frame = quirk.error(frame, frames[:end])
            yield Data(self._encode(frame if fault.failure.body is None else frame._replace(data=fault.failure.body)))
        elif fault.kind == "garbage":
            # It keeps a real event's name, because clients skip the events that they do not know.
            yield Data(self._wire.framing.garbage(frames[min(end, len(frames) - 1)].event))
        elif fault.kind != "truncate":
            yield Cut(fault.kind, fault.seconds)

    def _stream_head(self) -> Head:
        headers = _headers(self._wire, self._wire.framing.content_type, self._request_id)
        return Head(200, headers | {"cache-control": "no-cache"})

    def _encode(self, frame: Frame) -> bytes:
        data = frame.data.encode(errors="replace") if isinstance(frame.data, str) else self._dump(frame.data)
        return self._wire.framing.encode(frame.event, data)

    def _encoded(self, stream: Iterable[Frame | Series]) -> Iterator[bytes]:
        return chain.from_iterable(
            [self._encode(part)] if isinstance(part, Frame) else self._encoded_series(part) for part in stream
        )

    def _encoded_series(self, series: Series) -> Iterator[bytes]:
        """One frame is serialised, and all the pieces as one text."""
        around = self._encode(series.frame_for(_PLACEHOLDER)).split(_ESCAPED_PLACEHOLDER)
        escaped = self._dump(_PLACEHOLDER.join(series.pieces))[1:-1].split(_ESCAPED_PLACEHOLDER)
        # The placeholder can also be in a piece, or in the name that a request gives its model.
        if self._wire.framing.is_plain and len(around) == 2 and len(escaped) == len(series.pieces):
            return map(bytes.join, escaped, repeat(around))
        return map(self._encode, map(series.frame_for, series.pieces))

    def _delay(self, chunk: int) -> float:
        first, between, jitter = self._answer.pace
        spread = jitter * (2 * fraction(self._answer.seed, chunk) - 1) if jitter else 0
        return (between if chunk else first) * (1 + spread)

    def _with_returns(self, document: Json) -> Json:
        """Only our own fakes are ever given `returns`, and they take it out again before anything sees it."""
        returns = self._answer.returns
        return {**document, "sim_returns": list(returns)} if any(returns) and isinstance(document, dict) else document
