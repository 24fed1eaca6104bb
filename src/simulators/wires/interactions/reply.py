"""Interactions, written and read."""

from collections.abc import Iterator, Sequence

from simulators.conversation import (
    Call,
    Failure,
    Json,
    JsonObject,
    Reply,
    ReplyBlock,
    Request,
    Stop,
    Text,
    Thought,
    Usage,
)
from simulators.seeded import iso_time
from simulators.wires.base import Frame, Progress, Reader, StreamFailed, pieces
from simulators.wires.errors import message_of, read_error
from simulators.wires.fields import Fields
from simulators.wires.interactions.request import read_step
from simulators.wires.signatures import sign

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
    """One that runs in the background has only begun."""
    return _begun(request, reply) if request.body.get("background") else write_finished(request, reply)


def write_finished(request: Request, reply: Reply) -> JsonObject:
    previous = request.body.get("previous_interaction_id")
    steps = {"steps": list(map(_step, reply.blocks))}
    return _ended(request, reply) | steps | ({"previous_interaction_id": previous} if previous else {})


def _begun(request: Request, reply: Reply) -> JsonObject:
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
    return _begun(request, reply) | {"status": _STATUSES.get(reply.stop, "completed"), "usage": usage}


def _text(text: str) -> JsonObject:
    return {"type": "text", "text": text}


def _step(block: ReplyBlock) -> JsonObject:
    if isinstance(block, Call):
        return {"type": "function_call", "id": block.id, "name": block.name, "arguments": block.args}
    if isinstance(block, Thought):
        summary = {"summary": [_text(block.text)]} if block.text else {}
        return {"type": "thought", "signature": sign(block.text), **summary}
    return {"type": "model_output", "content": [_text(block.text)]}


def write_stream(request: Request, reply: Reply) -> Iterator[Frame]:
    for number, frame in enumerate(_events(request, reply), 1):
        frame.data["event_id"] = str(number)
        yield frame
    yield Frame("[DONE]", "done")


def _event(kind: str, content: bool = False, **fields: Json) -> Frame:
    return Frame({**fields, "event_type": kind}, kind, content)


def _events(request: Request, reply: Reply) -> Iterator[Frame]:
    yield _event("interaction.created", interaction=_begun(request, reply))
    yield _event("interaction.status_update", interaction_id=interaction_id(reply), status="in_progress")
    for index, block in enumerate(reply.blocks):
        step = _step(block)
        opening = step | {"arguments": {}} if isinstance(block, Call) else {"type": step["type"]}
        yield _event("step.start", index=index, step=opening)
        for piece in pieces(block):
            yield _event("step.delta", content=True, index=index, delta=_delta(block, piece))
        if isinstance(block, Thought):
            yield _event("step.delta", index=index, delta={"type": "thought_signature", "signature": step["signature"]})
        yield _event("step.stop", index=index)
    yield _event("interaction.completed", interaction=_ended(request, reply))


def _delta(block: ReplyBlock, piece: str) -> JsonObject:
    if isinstance(block, Call):
        return {"type": "arguments_delta", "arguments": piece}
    return {"type": "thought_summary", "content": _text(piece)} if isinstance(block, Thought) else _text(piece)


def write_error(failure: Failure, request_id: str = "") -> JsonObject:
    usual = _CODES.get(failure.status, "api_error" if failure.status >= 500 else "invalid_request")
    return {"error": {"code": failure.code or failure.type or usual, "message": message_of(failure)}}


def write_stream_error(failure: Failure, sent: Sequence[Frame]) -> Frame:
    return _event("error", **write_error(failure))


class InteractionReader(Reader):
    def feed(self, event: JsonObject) -> Iterator[Progress]:
        match event.get("event_type"):
            case "error":
                raise StreamFailed(read_error(200, event))
            case "step.start":
                yield from self._take(event["step"])
            case "step.delta" if event["delta"]["type"] in ("text", "thought_summary", "arguments_delta"):
                yield from self._extend(
                    Fields(event["delta"].get("content", event["delta"])).first("text", "arguments")
                )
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
        if (message := read_step(Fields(step))) is None:
            return
        if step["type"] == "model_output":
            yield from self._begin(Text(""))
            yield from self._extend(message.text)
        for block in message.blocks:
            if isinstance(block, Thought | Call):
                yield from self._begin(block)
                yield from self._extend(block.text if isinstance(block, Thought) else "")

    def _finish(self, interaction: JsonObject) -> None:
        self.id, self.model = interaction.get("id", ""), interaction.get("model", "")
        given, cached, output, thought = (
            (interaction.get("usage") or {}).get(f"total_{kind}_tokens", 0)
            for kind in ("input", "cached", "output", "thought")
        )
        self.usage = Usage(given - cached, output + thought, cached, 0, thought)
        self.stop, self.finished = _STOPS.get(interaction["status"], "end"), True
