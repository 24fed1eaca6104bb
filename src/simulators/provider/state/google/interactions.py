"""Stored interactions: those that a request goes on from, and those that run in the background."""

from aiohttp import web

from simulators.conversation import JsonObject, Refused
from simulators.engine.answer import Answer, Pace
from simulators.playback import Data, Playback, Step
from simulators.provider.http.bodies import dump
from simulators.provider.state.jobs import STREAM_HEAD, Job, demand_room, follow
from simulators.provider.state.kinds import Endpoint
from simulators.provider.visit import Visit
from simulators.wires.fields import Fields
from simulators.wires.interactions import WIRE
from simulators.wires.interactions.reply import interaction_id, write_begun
from simulators.wires.interactions.request import input_steps

_ONE = "/interactions/(?P<id>[^/]+)"


class _Stored:
    def __init__(self, answer: Answer, before: list[JsonObject]) -> None:
        self.request, self.reply = answer.situation.request, answer.reply
        self.before = before
        """Every step that came before its own."""
        self.job: Job | None = None
        error = answer.fault if answer.fault and answer.fault.kind == "error" else None
        self._answer = answer._replace(
            situation=answer.situation._replace(request=self.request._replace(stream=True)), fault=error
        )

    def playback(self, waits: bool) -> list[Step]:
        answer = self._answer if waits else self._answer._replace(pace=Pace(), hold=None)
        return list(Playback(WIRE, answer, dump))

    def show(self) -> JsonObject:
        begun = write_begun(self.request, self.reply)
        if self.job and self.job.status != "done":
            return begun if self.job.status == "running" else begun | {"status": "cancelled"}
        if fault := self._answer.fault:
            return begun | {"status": "failed", "errors": [WIRE.write_error(fault.failure, "")["error"]]}
        return WIRE.write_whole(self.request, self.reply)


def expand(visit: Visit, body: JsonObject) -> JsonObject:
    """Only the steps carry over: each request gives its own tools and instructions."""
    if not (name := Fields(body).text("previous_interaction_id")):
        return body
    previous = _named(visit, name)
    if "steps" not in (shown := previous.show()):
        raise Refused(f"The interaction '{name}' is {shown['status']}, and cannot be continued.")
    return {**body, "input": [*previous.before, *shown["steps"], *input_steps(body)]}


def keep(visit: Visit, answer: Answer) -> _Stored:
    body = answer.situation.request.body
    stored = _Stored(answer, input_steps(visit.notes.get("expanded_body", body)))
    if body.get("store") is not False:
        size = len(dump(stored.before)) + len(visit.raw) + len(answer.reply.text)
        visit.scope.state.replies.put("interactions", interaction_id(answer.reply), stored, size)
    return stored


async def begin(visit: Visit, answer: Answer) -> web.StreamResponse:
    """In the background. An `error` fails the interaction, and any other fault breaks only this connection."""
    demand_room(visit.scope, 1)
    stored = keep(visit, answer)
    stored.job = Job(visit.scope, stored.playback(waits=True))
    if answer.fault and answer.fault.kind != "error":
        return await visit.deliver(Playback(WIRE._replace(write_whole=write_begun), answer, dump))
    if stored.request.stream:
        return await follow(visit, stored.job, STREAM_HEAD)
    return await visit.answer(write_begun(stored.request, stored.reply))


def _named(visit: Visit, name: str) -> _Stored:
    stored: _Stored | None = visit.scope.state.replies["interactions"].get(name)
    if stored is None:
        raise Refused(f"The interaction '{name}' was not found.", status=404)
    return stored


async def _fetch(visit: Visit) -> JsonObject | web.StreamResponse:
    stored = _named(visit, visit.params["id"])
    if visit.query.get("stream") != "true":
        wants_input = visit.query.get("include_input") == "true"
        return stored.show() | ({"input": input_steps(stored.request.body)} if wants_input else {})
    steps, last = stored.playback(waits=bool(stored.job)), visit.query.get("last_event_id")
    return await follow(visit, stored.job or Job(visit.scope, steps), STREAM_HEAD, _end_of(last, steps) if last else 0)


def _end_of(event_id: str, steps: list[Step]) -> int:
    """How many bytes into the stream this event ends."""
    stream = b"".join(step.data for step in steps if isinstance(step, Data))
    before, mark, _ = stream.partition(b'"event_id":%b}\n\n' % dump(event_id))
    if not mark:
        raise Refused(f"The interaction has no event '{event_id}'.")
    return len(before + mark)


def _delete(visit: Visit) -> JsonObject:
    if job := _named(visit, visit.params["id"]).job:
        job.cancel()
    visit.scope.state.replies.put("interactions", visit.params["id"], None)
    return {}


def _cancel(visit: Visit) -> JsonObject:
    stored = _named(visit, visit.params["id"])
    if stored.job is None or stored.job.status == "done":
        raise Refused("Only an interaction that is still running in the background can be cancelled.")
    stored.job.cancel()
    return stored.show()


ENDPOINTS = [
    Endpoint("GET", _ONE, _fetch),
    Endpoint("DELETE", _ONE, _delete),
    Endpoint("POST", f"{_ONE}/cancel", _cancel),
]
