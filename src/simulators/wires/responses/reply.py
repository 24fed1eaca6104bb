"""Responses replies, written and read."""

import re
from binascii import b2a_base64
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
from simulators.wires.base import Frame, Progress, Reader, StreamFailed, pieces
from simulators.wires.errors import read_error, write_openai_error
from simulators.wires.fields import Fields
from simulators.wires.responses.items import read_item
from simulators.wires.responses.request import asks_for_compaction, conversation_id, write_call, write_reasoning
from simulators.wires.signatures import sign

_INCOMPLETE_REASONS: dict[Stop, str] = {"length": "max_output_tokens", "filter": "content_filter"}
_STOPS = {reason: stop for stop, reason in _INCOMPLETE_REASONS.items()}
_PAIRED, _UNPAIRED = "a1", "a0"
# The fields that a response repeats from its request, with their defaults.
_ECHOED: JsonObject = {
    "instructions": None,
    "max_output_tokens": None,
    "metadata": {},
    "parallel_tool_calls": True,
    "previous_response_id": None,
    "temperature": 1.0,
    "text": {"format": {"type": "text"}},
    "tool_choice": "auto",
    "tools": [],
    "top_p": 1.0,
}


def response_id(reply: Reply) -> str:
    return f"resp_{reply.id}"


def write_whole(request: Request, reply: Reply) -> JsonObject:
    reason = _INCOMPLETE_REASONS.get(reply.stop)
    return {
        "id": response_id(reply),
        "object": "response",
        "created_at": reply.created,
        "status": "incomplete" if reason else "completed",
        "error": None,
        "incomplete_details": {"reason": reason} if reason else None,
        "model": reply.model,
        **({"conversation": {"id": name}} if (name := conversation_id(request.body)) else {}),
        "output": _output(request, reply),
        **{key: default if request.body.get(key) is None else request.body[key] for key, default in _ECHOED.items()},
        "usage": _usage(reply.usage),
    }


def _output(request: Request, reply: Reply) -> list[JsonObject]:
    if asks_for_compaction(request):
        summary = b2a_base64(reply.text.encode(errors="replace"), newline=False).decode()
        return [{"id": f"cmp_{reply.id}", "type": "compaction", "encrypted_content": summary}]
    return [_item(reply, index, block) for index, block in enumerate(reply.blocks)]


def _item(reply: Reply, index: int, block: ReplyBlock) -> JsonObject:
    follows_reasoning = index > 0 and isinstance(reply.blocks[index - 1], Thought) and not isinstance(block, Thought)
    suffix = f"{reply.id}{index:03x}{_PAIRED if follows_reasoning else _UNPAIRED}"
    status = "incomplete" if reply.stop in _INCOMPLETE_REASONS and index == len(reply.blocks) - 1 else "completed"
    if isinstance(block, Thought):
        return {"id": f"rs_{suffix}", **write_reasoning(block._replace(signature=sign(block.text)))}
    if isinstance(block, Call):
        call = write_call(block._replace(id=block.id and f"call_{block.id}"))
        return {"id": f"ctc_{suffix}", **call} if block.freeform else {"id": f"fc_{suffix}", **call, "status": status}
    part: JsonObject = {"type": "output_text", "text": block.text, "annotations": [], "logprobs": []}
    if reply.stop == "refusal":
        part = {"type": "refusal", "refusal": block.text}
    return {"id": f"msg_{suffix}", "type": "message", "role": "assistant", "status": status, "content": [part]}


def reasoning_before(item_id: str) -> str:
    """The id of the reasoning that one of our items followed, which the item's own id tells."""
    found = re.fullmatch(f"[a-z]+_([0-9a-f]{{24}})([0-9a-f]{{3}}){_PAIRED}", item_id)
    return f"rs_{found[1]}{int(found[2], 16) - 1:03x}{_UNPAIRED}" if found else ""


def _usage(usage: Usage) -> JsonObject:
    return {
        "input_tokens": usage.prompt,
        "input_tokens_details": {"cached_tokens": usage.cache_read, "cache_write_tokens": usage.cache_write},
        "output_tokens": usage.output,
        "output_tokens_details": {"reasoning_tokens": usage.reasoning},
        "total_tokens": usage.total,
    }


def write_stream(request: Request, reply: Reply) -> Iterator[Frame]:
    for number, frame in enumerate(_events(write_whole(request, reply), reply)):
        frame.data["sequence_number"] = number
        yield frame


def _event(name: str, **fields: Json) -> Frame:
    kind = f"response.{name}"
    return Frame({"type": kind, **fields}, kind, "delta" in fields)


def _events(response: JsonObject, reply: Reply) -> Iterator[Frame]:
    opening: JsonObject = {**response, "status": "in_progress", "incomplete_details": None, "output": [], "usage": None}
    yield _event("created", response=opening)
    yield _event("in_progress", response=opening)
    for index, item in enumerate(response["output"]):
        blanks = {key: type(item[key])() for key in ("content", "summary", "arguments", "input") if key in item}
        status = {"status": "in_progress"} if "status" in item else {}
        yield _event("output_item.added", output_index=index, item={**item, **blanks, **status})
        if blanks:
            yield from _item_events(item, pieces(reply.blocks[index]), {"item_id": item["id"], "output_index": index})
        yield _event("output_item.done", output_index=index, item=item)
    yield _event(response["status"], response=response)


def _item_events(item: JsonObject, chunks: Sequence[str], place: JsonObject) -> Iterator[Frame]:
    def streamed(name: str, key: str, whole: str, **fields: Json) -> Iterator[Frame]:
        for chunk in chunks:
            yield _event(f"{name}.delta", **place, **fields, delta=chunk)
        yield _event(f"{name}.done", **place, **fields, **{key: whole})

    if "arguments" in item:
        yield from streamed("function_call_arguments", "arguments", item["arguments"])
    if "input" in item:
        yield from streamed("custom_tool_call_input", "input", item["input"])
    for part in item.get("summary", ()):
        yield _event("reasoning_summary_part.added", **place, summary_index=0, part={**part, "text": ""})
        yield from streamed("reasoning_summary_text", "text", part["text"], summary_index=0)
        yield _event("reasoning_summary_part.done", **place, summary_index=0, part=part)
    for part in item.get("content", ()):
        key, extra = ("refusal", {}) if "refusal" in part else ("text", {"logprobs": list[Json]()})
        yield _event("content_part.added", **place, content_index=0, part={**part, key: ""})
        yield from streamed(part["type"], key, part[key], content_index=0, **extra)
        yield _event("content_part.done", **place, content_index=0, part=part)


def write_stream_error(failure: Failure, sent: Sequence[Frame]) -> Frame:
    """The fields stand twice: flat, as the SDK's type has them, and under `error`, which is what makes it raise."""
    error = write_openai_error(failure)["error"]
    flat = {"code": error["code"] or error["type"], "message": error["message"], "param": error["param"]}
    return Frame({"type": "error", **flat, "error": error, "sequence_number": len(sent)}, "error")


class ResponseReader(Reader):
    def feed(self, event: JsonObject) -> Iterator[Progress]:
        match event.get("type", "").removeprefix("response."):
            case "created":
                self._take(event["response"])
            case "output_item.added":
                if block := self._block(event["item"]):
                    yield from self._begin(block)
            case "output_item.done":
                yield from self._end(self._block(event["item"]))
            case "completed" | "incomplete":
                self._finish(event["response"])
            case "failed":
                raise StreamFailed(read_error(200, event["response"]))
            case "error":
                raise StreamFailed(read_error(200, event))
            case "" if "output" in event:
                for item in event["output"]:
                    yield from self._end(self._block(item))
                self._finish(event)
            case name if name.endswith(".delta"):
                yield from self._extend(event["delta"])

    def _block(self, item: JsonObject) -> ReplyBlock | None:
        message = read_item(Fields(item))
        if message is None or item["type"] not in ("message", "compaction"):
            return next((b for b in message.blocks if isinstance(b, Thought | Call)), None) if message else None
        if any(part["type"] == "refusal" for part in item.get("content", ())):
            self.stop = "refusal"
        return Text(message.text)

    def _take(self, response: JsonObject) -> None:
        self.id, self.model = response["id"], response.get("model", "")
        if usage := response.get("usage"):
            cache = usage.get("input_tokens_details") or {}
            read, written = cache.get("cached_tokens", 0), cache.get("cache_write_tokens", 0)
            reasoning = (usage.get("output_tokens_details") or {}).get("reasoning_tokens", 0)
            self.usage = Usage(usage["input_tokens"] - read - written, usage["output_tokens"], read, written, reasoning)

    def _finish(self, response: JsonObject) -> None:
        self._take(response)
        reason = (response.get("incomplete_details") or {}).get("reason", "")
        self.stop = self.stop or _STOPS.get(reason) or ("tools" if self.reply().calls else "end")
        self.finished = True
