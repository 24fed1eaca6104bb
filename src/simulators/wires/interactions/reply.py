"""Interactions, written and read."""

from collections.abc import Iterator, Sequence

from simulators.conversation import (
    Call,
    Failure,
    Json,
    JsonObject,
    Native,
    Reply,
    Request,
    Stop,
    Text,
    Thought,
    Usage,
)
from simulators.seeded import iso_time
from simulators.wires.base import Frame, Progress, Reader, StreamFailed
from simulators.wires.errors import message_of, read_error
from simulators.wires.fields import Fields
from simulators.wires.interactions.request import read_step
from simulators.wires.interactions.steps import steps_of

_STATUSES: dict[Stop, str] = {"tools": "requires_action", "filter": "incomplete", "length": "incomplete"}
_STOPS = {status: stop for stop, status in _STATUSES.items()}
_CODES = {
    401: "authentication",
    403: "permission_denied",
    404: "not_found",
    429: "too_many_requests",
    503: "service_unavailable",
    504: "deadline_exceeded",
}


def interaction_id(reply: Reply) -> str:
    return f"v1_{reply.id}"


def write_whole(request: Request, reply: Reply) -> JsonObject:
    previous = request.body.get("previous_interaction_id")
    steps = {"steps": [step.whole for step in steps_of(reply)]}
    return _ended(request, reply) | steps | ({"previous_interaction_id": previous} if previous else {})


def write_begun(request: Request, reply: Reply) -> JsonObject:
    time = iso_time(reply.created * 1000).replace(".000", "")
    return {
        "id": interaction_id(reply),
        "object": "interaction",
        "agent" if request.body.get("agent") else "model": reply.model,
        "status": "in_progress",
        "created": time,
        "updated": time,
    }


def _ended(request: Request, reply: Reply) -> JsonObject:
    usage = {
        "total_tokens": reply.usage.total,
        "total_input_tokens": reply.usage.prompt,
        "input_tokens_by_modality": [{"modality": "text", "tokens": reply.usage.prompt}],
        "total_cached_tokens": reply.usage.cache_read,
        "total_output_tokens": reply.usage.output - reply.usage.reasoning,
        "total_tool_use_tokens": 0,
        "total_thought_tokens": reply.usage.reasoning,
    }
    return write_begun(request, reply) | {"status": _STATUSES.get(reply.stop, "completed"), "usage": usage}


def write_stream(request: Request, reply: Reply) -> Iterator[Frame]:
    for number, frame in enumerate(_events(request, reply), 1):
        frame.data["event_id"] = str(number)
        yield frame
    yield Frame("[DONE]", "done")


def _event(kind: str, content: bool = False, **fields: Json) -> Frame:
    return Frame({**fields, "event_type": kind}, kind, content)


def _events(request: Request, reply: Reply) -> Iterator[Frame]:
    yield _event("interaction.created", interaction=write_begun(request, reply))
    yield _event("interaction.status_update", interaction_id=interaction_id(reply), status="in_progress")
    for index, step in enumerate(steps_of(reply)):
        yield _event("step.start", index=index, step=step.opening)
        yield from (_event("step.delta", content=True, index=index, delta=delta) for delta in step.chunks)
        yield from (_event("step.delta", index=index, delta=delta) for delta in step.closing)
        yield _event("step.stop", index=index)
    yield _event("interaction.completed", interaction=_ended(request, reply))


def write_error(failure: Failure, request_id: str = "") -> JsonObject:
    usual = _CODES.get(failure.status, "api_error" if failure.status >= 500 else "invalid_request")
    return {"error": {"code": failure.code or failure.type or usual, "message": message_of(failure)}}


def write_stream_error(failure: Failure, sent: Sequence[Frame]) -> Frame:
    return _event("error", **write_error(failure))


class InteractionReader(Reader):
    codec = "interactions"

    def feed(self, event: JsonObject) -> Iterator[Progress]:
        match event.get("event_type"):
            case "error":
                raise StreamFailed(read_error(200, event))
            case "step.start":
                yield from self._take(event["step"])
            case "step.delta":
                yield from self._fill(event["delta"])
            case "step.stop":
                yield from self._end()
            case "interaction.completed":
                self._finish(event["interaction"])
            case None:
                for step in event.get("steps", ()):
                    yield from self._take(step)
                    yield from self._end()
                self._finish(event)

    def _take(self, step: JsonObject) -> Iterator[Progress]:
        message = read_step(Fields(step))
        if message and step["type"] == "model_output":
            cited = [note for part in step.get("content", ()) for note in part.get("annotations", ())]
            yield from self._begin(self._cited(Text(""), cited))
            yield from self._extend(message.text)
        elif message and message.blocks and isinstance(block := message.blocks[0], Thought | Call):
            yield from self._begin(block)
            yield from self._extend(block.text if isinstance(block, Thought) else "")
        else:
            self._set_aside(dict(step))

    def _fill(self, delta: JsonObject) -> Iterator[Progress]:
        if delta["type"] in ("text", "thought_summary", "arguments_delta"):
            yield from self._extend(Fields(delta.get("content", delta)).first("text", "arguments"))
        elif isinstance(self._open, Text):
            self._open = self._cited(self._open, delta.get("annotations", ()))
        elif not self._open and self._asides and isinstance(step := self._asides[-1][1], Native):
            step.data.update(delta)

    def _finish(self, interaction: JsonObject) -> None:
        if interaction["status"] == "failed":
            raise StreamFailed(read_error(200, {"error": next(iter(interaction.get("errors") or ()), {})}))
        self.id, self.model = interaction.get("id", ""), interaction.get("model", "")
        given, cached, output, thought = (
            (interaction.get("usage") or {}).get(f"total_{kind}_tokens", 0)
            for kind in ("input", "cached", "output", "thought")
        )
        self.usage = Usage(given - cached, output + thought, cached, 0, thought)
        self.stop, self.finished = _STOPS.get(interaction["status"], "end"), True
