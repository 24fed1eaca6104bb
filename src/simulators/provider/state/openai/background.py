"""Responses that go on in the background. The scenario answers at once, and a job plays the answer out."""

from collections.abc import Iterator
from functools import partial

from aiohttp import web

from simulators.conversation import JsonObject, Reply, Request
from simulators.engine.answer import Answer
from simulators.playback import Data, Head, Playback
from simulators.provider.http.bodies import dump
from simulators.provider.state.jobs import STREAM_HEAD, Job, demand_room, follow
from simulators.provider.state.openai import history
from simulators.provider.state.openai.items import Stored
from simulators.provider.visit import Visit
from simulators.wires.base import Frame, Wire, frames_of
from simulators.wires.errors import message_of

_UNFINISHED: JsonObject = {"output": [], "usage": None, "incomplete_details": None, "completed_at": None}


def is_wanted(visit: Visit, answer: Answer) -> bool:
    """A fault before commit strikes the request that would begin it."""
    begins = not answer.fault or answer.fault.committed
    is_asked = answer.situation.request.body.get("background") is True
    return visit.wire.codec in ("responses", "interactions") and is_asked and begins


async def begin(visit: Visit, answer: Answer) -> web.StreamResponse:
    """An `error` fails the response. Any other fault breaks only this connection, and the response goes on."""
    demand_room(visit.scope, 1)
    request, fault = answer.situation.request, answer.fault
    error = fault if fault and fault.kind == "error" else None
    stored, complete = history.begin(visit, request, answer.reply)
    if error:
        usual = "rate_limit_exceeded" if error.failure.status == 429 else "server_error"
        stored.error = {"code": error.failure.code or usual, "message": message_of(error.failure)}
    wire = visit.wire._replace(
        write_whole=lambda request, reply: _unfinished(stored.response, "queued"),
        write_stream=partial(_write_stream, visit.wire),
        opening_frames=visit.wire.opening_frames + 1,
    )
    streamed = answer.situation._replace(request=request._replace(stream=True))
    steps = list(Playback(wire, answer._replace(situation=streamed, fault=error), dump))
    stored.events = b"".join(step.data for step in steps if isinstance(step, Data))
    visit.scope.state.replies.put("responses", stored.id, stored, len(visit.raw) + 2 * len(stored.events))
    stored.job = Job(visit.scope, steps, complete)
    if fault and not error:
        return await visit.deliver(Playback(wire, answer, dump))
    if not request.stream:
        return await visit.answer(_unfinished(stored.response, "queued"))
    return await follow(visit, stored.job, next(step for step in steps if isinstance(step, Head)))


def show(stored: Stored) -> JsonObject:
    if stored.job is None:
        return stored.response
    if stored.job.status != "done":
        return _unfinished(stored.response, "in_progress" if stored.job.status == "running" else "cancelled")
    if stored.error:
        return _unfinished(stored.response, "failed") | {"error": stored.error}
    return stored.response | {"background": True}


async def resume(visit: Visit, stored: Stored, starting_after: int | None) -> web.StreamResponse:
    assert stored.job
    unwanted, skipped = 0 if starting_after is None else starting_after + 1, 0
    for event in stored.events.split(b"\n\n"):
        if not unwanted:
            break
        unwanted -= b"sequence_number" in event
        skipped += len(event) + 2
    return await follow(visit, stored.job, STREAM_HEAD, skipped)


def _unfinished(response: JsonObject, status: str) -> JsonObject:
    return {**response, **_UNFINISHED, "status": status, "background": True}


def _write_stream(wire: Wire, request: Request, reply: Reply) -> Iterator[Frame]:
    """The usual events, with the wait in the queue before them."""
    created, *rest = frames_of(wire.write_stream(request, reply))
    created.data["response"] = _unfinished(created.data["response"], "queued")
    queued = Frame({**created.data, "type": "response.queued"}, "response.queued")
    for number, frame in enumerate([created, queued, *rest]):
        marked = {"response": frame.data["response"] | {"background": True}} if "response" in frame.data else {}
        yield frame._replace(data={**frame.data, **marked, "sequence_number": number})
