"""An answer as the steps that deliver it: bytes, pauses, gates, and the way the connection ends.

Pace, gates and faults are written once here, for every wire. It does no I/O itself: the provider carries
the steps out on a socket and a fake CLI in its own process, which is why the two behave alike.
"""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from simulators.conversation import Failure, Json
from simulators.engine.answer import Answer, Fault
from simulators.seeded import fraction
from simulators.wires import sse
from simulators.wires.base import Frame, Wire, pieces

_JSON = "application/json"
_GARBAGE = '{"type": "garbage", <not JSON'


class Head(NamedTuple):
    status: int
    headers: Mapping[str, str]
    length: int | None = None
    """None: the body is chunked."""


class Data(NamedTuple):
    data: bytes
    chunks: int = 0
    """How many content chunks it holds."""


class Pause(NamedTuple):
    seconds: float


class Gate(NamedTuple):
    name: str


class Cut(NamedTuple):
    """The last step of a response that does not end cleanly: `disconnect`, `reset` or `stall`."""

    kind: str
    seconds: float | None = None


Step = Head | Data | Pause | Gate | Cut
Dump = Callable[[Json], bytes]


def dump_json(value: Json) -> bytes:
    # Escaping keeps a lone surrogate from a request from breaking the response.
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode(errors="backslashreplace")


def refusal(wire: Wire, failure: Failure, request_id: str) -> list[Step]:
    """An HTTP error in the wire's envelope."""
    body = wire.write_error(failure, request_id) if failure.body is None else failure.body
    data = body.encode(errors="replace") if isinstance(body, str) else dump_json(body)
    kind = (
        _JSON
        if not isinstance(body, str) or body.lstrip()[:1] in ("{", "[")
        else "text/html"
        if "<" in body
        else "text/plain"
    )
    headers = _headers(wire, kind, request_id)
    if failure.retry_after is not None:
        headers |= wire.retry_headers(failure.retry_after)
    headers |= {name.lower(): " ".join(value.splitlines()) for name, value in failure.headers.items()}
    return [Head(failure.status, headers, len(data)), Data(data)]


def _headers(wire: Wire, content_type: str, request_id: str) -> dict[str, str]:
    return {"content-type": content_type} | ({wire.request_id_header: request_id} if wire.request_id_header else {})


class Playback:
    def __init__(self, wire: Wire, answer: Answer, dump: Dump = dump_json) -> None:
        self._wire = wire
        self._answer = answer
        self._request = answer.situation.request
        self._request_id = f"req_{answer.reply.id}"
        self._dump = dump

    def __iter__(self) -> Iterator[Step]:
        fault = self._answer.fault
        if self._request.stream and (fault is None or fault.committed):
            return self._streamed(fault)
        return self._at_once(fault)

    def _at_once(self, fault: Fault | None) -> Iterator[Step]:
        """A response that is not streamed, or that fails before commit: all waiting comes before the headers."""
        answer = self._answer
        chunks = sum(len(pieces(block)) for block in answer.reply.blocks)
        if any(answer.pace):
            yield Pause(sum(map(self._delay, range(max(chunks, 1)))))
        if answer.hold:
            yield Gate(answer.hold.gate)
        if fault and fault.kind == "error":
            yield from refusal(self._wire, fault.failure, self._request_id)
        elif fault and fault.kind in ("disconnect", "reset", "stall") and not fault.committed:
            yield Cut(fault.kind, fault.seconds)
        elif fault and self._request.stream:
            yield self._stream_head()
            yield from self._ending(fault, [], None)
        else:
            yield from self._whole(fault, chunks)

    def _whole(self, fault: Fault | None, chunks: int) -> Iterator[Step]:
        body = self._dump(self._with_returns(self._wire.write_whole(self._request, self._answer.reply)))
        part = body
        if fault:
            part = body[: len(body) // 2] if fault.committed and fault.after != 0 else b""
            part += _GARBAGE.encode() if fault.kind == "garbage" else b""
        ends_cleanly = fault is None or fault.kind in ("truncate", "garbage")
        yield Head(200, _headers(self._wire, _JSON, self._request_id), len(part if ends_cleanly else body))
        yield Data(part, 0 if fault else chunks)
        if fault and not ends_cleanly:
            yield Cut(fault.kind, fault.seconds)

    def _streamed(self, fault: Fault | None) -> Iterator[Step]:
        frames = list(self._wire.write_stream(self._request, self._answer.reply))
        frames[0] = frames[0]._replace(data=self._with_returns(frames[0].data))
        end = self._place_after(frames, fault.after) if fault else len(frames)
        waits: dict[int, list[Step]] = {}
        if any(self._answer.pace):
            places = [place for place, frame in enumerate(frames[:end]) if frame.content] or [0]
            waits = {place: [Pause(seconds)] for index, place in enumerate(places) if (seconds := self._delay(index))}
        if hold := self._answer.hold:
            waits.setdefault(min(self._place_after(frames, hold.after), end), []).insert(0, Gate(hold.gate))
        yield self._stream_head()
        start = 0
        for place in sorted({*waits, end}):
            if place > start:
                yield self._data(frames[start:place])
            yield from waits.get(place, ())
            start = place
        if fault:
            yield from self._ending(fault, frames[:end], frames[end])

    def _place_after(self, frames: Sequence[Frame], chunks: int | None) -> int:
        """Where a stream stands after so many content chunks; never past the point where it begins to close."""
        places = [place for place, frame in enumerate(frames) if frame.content]
        if not places:
            return self._wire.opening_frames
        return places[0] if chunks == 0 else places[:chunks][-1] + 1

    def _ending(self, fault: Fault, sent: Sequence[Frame], upcoming: Frame | None) -> Iterator[Step]:
        if fault.kind == "error":
            frame = self._wire.write_stream_error(fault.failure, sent)
            yield self._data([frame if fault.failure.body is None else frame._replace(data=fault.failure.body)])
        elif fault.kind == "garbage":
            # It keeps a real event's name, because clients skip the events that they do not know.
            named = upcoming or next(iter(self._wire.write_stream(self._request, self._answer.reply)))
            yield self._data([Frame(_GARBAGE, named.event)])
        elif fault.kind != "truncate":
            yield Cut(fault.kind, fault.seconds)

    def _stream_head(self) -> Head:
        return Head(200, _headers(self._wire, sse.CONTENT_TYPE, self._request_id) | {"cache-control": "no-cache"})

    def _data(self, frames: Sequence[Frame]) -> Data:
        dump = self._dump
        encoded = [
            sse.encode(event, data.encode() if isinstance(data, str) else dump(data)) for data, event, _ in frames
        ]
        return Data(b"".join(encoded), sum([frame.content for frame in frames]))

    def _delay(self, chunk: int) -> float:
        first, between, jitter = self._answer.pace
        spread = jitter * (2 * fraction(self._answer.seed, chunk) - 1) if jitter else 0
        return (between if chunk else first) * (1 + spread)

    def _with_returns(self, document: Json) -> Json:
        """Only our own fakes are ever given `returns`, and they take it out again before anything sees it."""
        returns = self._answer.returns
        return {**document, "sim_returns": list(returns)} if any(returns) else document
