"""Responses replies, written and read."""

import re
from binascii import b2a_base64
from collections.abc import Iterator, Sequence

from simulators.conversation import (
    Aside,
    Call,
    Failure,
    JsonObject,
    Native,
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
from simulators.wires.responses.events import events
from simulators.wires.responses.items import read_item
from simulators.wires.responses.request import asks_for_compaction, conversation_id, write_call, write_reasoning
from simulators.wires.signatures import sign

_INCOMPLETE_REASONS: dict[Stop, str] = {"length": "max_output_tokens", "filter": "content_filter"}
_STOPS = {reason: stop for stop, reason in _INCOMPLETE_REASONS.items()}
_PAIRED, _UNPAIRED = "a1", "a0"
# The fields that a response repeats from its request, with their defaults.
_ECHOED: JsonObject = {
    "background": False,
    "frequency_penalty": 0.0,
    "instructions": None,
    "max_output_tokens": None,
    "max_tool_calls": None,
    "metadata": {},
    "parallel_tool_calls": True,
    "presence_penalty": 0.0,
    "previous_response_id": None,
    "prompt_cache_key": None,
    "prompt_cache_retention": "in_memory",
    "safety_identifier": None,
    "store": True,
    "temperature": 1.0,
    "tool_choice": "auto",
    "tools": [],
    "top_logprobs": 0,
    "top_p": 1.0,
    "truncation": "disabled",
    "user": None,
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
        "completed_at": None if reason else reply.created,
        "billing": {"payer": "developer"},
        "error": None,
        "incomplete_details": {"reason": reason} if reason else None,
        "model": reply.model,
        **({"conversation": {"id": name}} if (name := conversation_id(request.body)) else {}),
        "output": _output(request, reply),
        **_echo(request, reply),
        "usage": _usage(reply.usage),
    }


def _echo(request: Request, reply: Reply) -> JsonObject:
    body = request.body
    echo = {key: default if body.get(key) is None else body[key] for key, default in _ECHOED.items()}
    has_reasoned = any(isinstance(block, Thought) for block in reply.blocks)
    filled_in: JsonObject = {
        "text": {"format": {"type": "text"}, "verbosity": "medium"},
        "reasoning": {"effort": "medium" if has_reasoned else None, "summary": None},
    }
    for key, defaults in filled_in.items():
        echo[key] = defaults | body[key] if isinstance(body.get(key), dict) else defaults
    return echo | {"service_tier": "default" if body.get("service_tier") in (None, "auto") else body["service_tier"]}


def _output(request: Request, reply: Reply) -> list[JsonObject]:
    if asks_for_compaction(request):
        summary = b2a_base64(reply.text.encode(errors="replace"), newline=False).decode()
        return [{"id": f"cmp_{reply.id}", "type": "compaction", "encrypted_content": summary}]
    parts = reply.parts
    return [_item(request, reply, parts, index) for index in range(len(parts))]


def _item(request: Request, reply: Reply, parts: Sequence[ReplyBlock | Aside], index: int) -> JsonObject:
    part = parts[index]
    follows_reasoning = index > 0 and isinstance(parts[index - 1], Thought) and not isinstance(part, Thought)
    suffix = f"{reply.id}{index:03x}{_PAIRED if follows_reasoning else _UNPAIRED}"
    status = "incomplete" if reply.stop in _INCOMPLETE_REASONS and index == len(parts) - 1 else "completed"
    if isinstance(part, Thought):
        return {"id": f"rs_{suffix}", **write_reasoning(part._replace(signature=sign(part.text)))}
    if isinstance(part, Call):
        return _call(request, part._replace(id=part.id and f"call_{part.id}"), suffix, status)
    if isinstance(part, Text):
        content = [{"type": "refusal", "refusal": part.text} if reply.stop == "refusal" else _text(request, part)]
        return {"id": f"msg_{suffix}", "type": "message", "role": "assistant", "status": status, "content": content}
    from simulators.wires.responses import hosted

    return hosted.item(request, part, suffix)


def _call(request: Request, call: Call, suffix: str, status: str) -> JsonObject:
    tool = next((tool for tool in request.tools if (tool.name, tool.namespace) == (call.name, call.namespace)), None)
    if tool and tool.built_in:
        from simulators.wires.responses import built_in

        return built_in.item(tool, call, suffix)
    item = write_call(call) | ({"async": True} if tool and tool.is_async else {})
    return {"id": f"ctc_{suffix}", **item} if call.freeform else {"id": f"fc_{suffix}", **item, "status": status}


def _text(request: Request, text: Text) -> JsonObject:
    part: JsonObject = {"type": "output_text", "text": text.text, "annotations": [], "logprobs": []}
    for cited in text.citations:
        if isinstance(cited, Native):
            part["annotations"].append(cited.data)
        else:
            place = {"url": cited.url, "title": cited.title or cited.url, "start_index": 0, "end_index": len(text.text)}
            part["annotations"].append({"type": "url_citation", **place})
    if request.logprobs is not None:
        from simulators.wires import logprobs

        part["logprobs"] = logprobs.for_openai(pieces(text), request.logprobs)
    return part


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
    options = request.body.get("stream_options")
    is_padded = not (isinstance(options, dict) and options.get("include_obfuscation") is False)
    for number, frame in enumerate(events(write_whole(request, reply), reply.parts)):
        frame.data["sequence_number"] = number
        if is_padded and "delta" in frame.data:
            frame.data["obfuscation"] = reply.id[:8]
        yield frame


def write_stream_error(failure: Failure, sent: Sequence[Frame]) -> Frame:
    """The fields stand twice: flat, as the SDK's type has them, and under `error`, which is what makes it raise."""
    error = write_openai_error(failure)["error"]
    flat = {"code": error["code"] or error["type"], "message": error["message"], "param": error["param"]}
    return Frame({"type": "error", **flat, "error": error, "sequence_number": len(sent)}, "error")


class ResponseReader(Reader):
    codec = "responses"

    def feed(self, event: JsonObject) -> Iterator[Progress]:
        match event.get("type", "").removeprefix("response."):
            case "created":
                self._take(event["response"])
            case "output_item.added":
                if block := self._block(event["item"]):
                    yield from self._begin(block)
            case "output_item.done":
                yield from self._take_item(event["item"])
            case "completed" | "incomplete":
                self._finish(event["response"])
            case "failed":
                raise StreamFailed(read_error(200, event["response"]))
            case "error":
                raise StreamFailed(read_error(200, event))
            case "" if event.get("status") == "failed":
                raise StreamFailed(read_error(200, event))
            case "" if "output" in event:
                for item in event["output"]:
                    yield from self._take_item(item)
                self._finish(event)
            case name if name.endswith(".delta"):
                yield from self._extend(event["delta"])

    def _take_item(self, item: JsonObject) -> Iterator[Progress]:
        block = self._block(item)
        # After a picture, say, a message may have nothing to add.
        if block is None or (isinstance(block, Text) and not block.text and self._asides):
            self._open = None
            self._set_aside(item)
        else:
            yield from self._end(block)

    def _block(self, item: JsonObject) -> ReplyBlock | None:
        message = read_item(Fields(item))
        if message is None or item["type"] != "message":
            return next((b for b in message.blocks if isinstance(b, Thought | Call)), None) if message else None
        if any(part["type"] == "refusal" for part in item.get("content", ())):
            self.stop = "refusal"
        cited = [one for part in item.get("content", ()) for one in part.get("annotations") or ()]
        return self._cited(Text(message.text), cited)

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
