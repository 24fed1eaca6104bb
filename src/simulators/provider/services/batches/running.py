"""A batch: requests that are each answered and journalled as if they had come alone."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from aiohttp import web

from simulators.conversation import Failure, Json, JsonObject, Refused
from simulators.playback import Data, Gate, Head, Pause, Step
from simulators.provider.http.bodies import dump, parse
from simulators.provider.scripted import serving
from simulators.provider.state.jobs import Job, demand_room
from simulators.provider.state.kinds import Row
from simulators.provider.visit import Visit
from simulators.wires.base import Wire

Outcome = Literal["running", "succeeded", "failed", "cancelled"]

_BROKEN = Failure(500, "The request could not be completed.")


class Target(NamedTuple):
    """The route that a batch's requests are for."""

    path: str
    wire: Wire
    handle: Callable[[Visit], Awaitable[web.StreamResponse]]
    kind: Literal["request", "service"] = "request"
    params: Mapping[str, str] = {}


class Line(NamedTuple):
    label: Json
    """What the client knows it by."""
    status: int
    body: bytes
    job: Job

    @property
    def outcome(self) -> Outcome:
        if self.job.status == "done":
            return "succeeded" if self.status == 200 else "failed"
        return self.job.status

    @property
    def document(self) -> JsonObject:
        document: JsonObject = parse(self.body)
        return document


class Batch(Row):
    def __init__(self, id: str, document: JsonObject, lines: Sequence[Line]) -> None:
        super().__init__(id, document)
        self.lines = lines
        self.was_cancelled = False

    def weigh(self) -> int:
        return super().weigh() + sum(len(line.body) for line in self.lines)

    def having(self, outcome: Outcome) -> list[Line]:
        return [line for line in self.lines if line.outcome == outcome]

    def cancel(self) -> None:
        self.was_cancelled |= bool(self.having("running"))
        for line in self.lines:
            line.job.cancel()


class _Errand(Visit):
    """Its answer is noted and not sent."""

    is_batched = True
    waits: Sequence[Step] = ()
    content = b""

    async def deliver(self, steps: Iterable[Step]) -> web.StreamResponse:
        waits, content = [], []
        for step in steps:
            if isinstance(step, Head):
                self.trace.commit(step)
            elif isinstance(step, Data):
                self.trace.write(*step)
                content.append(step.data)
            elif isinstance(step, Pause | Gate):
                waits.append(step)
            else:
                break
        self.waits, self.content = waits, b"".join(content)
        self.trace.end("complete")
        return web.Response()


async def play(visit: Visit, target: Target, requests: Sequence[tuple[Json, JsonObject]]) -> list[Line]:
    """Each request has a label and a body. The scenario answers them in order, and their waits run side by side."""
    demand_room(visit.scope, len(requests))
    lines = []
    for label, body in requests:
        errand = await _run(visit, target, body)
        lines.append(Line(label, *_result(errand), Job(visit.scope, errand.waits)))
        await asyncio.sleep(0)
    return lines


async def _run(visit: Visit, target: Target, body: JsonObject) -> _Errand:
    errand = _Errand(visit.request, visit.scope, target.path, target.wire, target.params)
    errand.raw = dump(body)
    errand.record(target.kind)
    try:
        if unfit := next((key for key in ("stream", "background") if body.get(key)), None):
            raise Refused(f"{unfit}: This is not supported in a batch.", param=unfit)
        routed = serving.claim(errand)
        await (serving.send(errand, routed) if routed else target.handle(errand))
    except (Refused, RecursionError) as error:
        await errand.turn_down(error)
    finally:
        errand.finish()
    return errand


def _result(errand: _Errand) -> tuple[int, bytes]:
    """There is no connection to break and no gateway to answer, so what is not a JSON object is the server's error."""
    try:
        if errand.trace.status and isinstance(parse(errand.content), dict):
            return errand.trace.status, errand.content
    except Refused:
        pass
    return _BROKEN.status, dump(errand.wire.write_error(_BROKEN, ""))


def read_lines(content: bytes) -> Iterable[tuple[int, bytes]]:
    """Those of a JSONL file that are not blank, with their numbers."""
    return ((number, line) for number, line in enumerate(content.splitlines(), 1) if line.strip())


def write_lines(documents: Iterable[JsonObject]) -> bytes:
    return b"".join(dump(document) + b"\n" for document in documents)
