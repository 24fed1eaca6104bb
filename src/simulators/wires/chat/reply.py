"""Chat Completions replies, written and read."""

from collections.abc import Iterable, Iterator, Sequence

from simulators.conversation import (
    Call,
    Failure,
    Json,
    JsonObject,
    Native,
    Reply,
    Request,
    Source,
    Stop,
    Text,
    Thought,
    Usage,
)
from simulators.wires import logprobs
from simulators.wires.base import Frame, Progress, Reader, Series, StreamFailed, frames_of, pieces
from simulators.wires.chat.request import read_call
from simulators.wires.errors import read_error, write_openai_error
from simulators.wires.fields import Fields

_FINISH_REASONS: dict[Stop, str] = {
    "sequence": "stop",
    "refusal": "stop",
    "pause": "stop",
    "end": "stop",
    "tools": "tool_calls",
    "length": "length",
    "filter": "content_filter",
}
_STOPS: dict[str, Stop] = {reason: stop for stop, reason in _FINISH_REASONS.items()} | {"function_call": "tools"}
# OpenAI's own models keep their reasoning back on this wire; this is where compatible servers put it.
_REASONING = "reasoning_content"
_FINGERPRINT = "fp_0000000000"


def write_whole(request: Request, reply: Reply) -> JsonObject:
    choices = [_choice(request, reply, number) for number in range(request.choices)]
    return {**_head(reply, "chat.completion"), "choices": choices, "usage": _usage(reply.usage)}


def _choice(request: Request, reply: Reply, number: int) -> JsonObject:
    message: JsonObject = {"role": "assistant", "content": None, "refusal": None, "annotations": []}
    if reply.text or not reply.calls:
        message[_text_key(reply)] = reply.text
    if reasoning := "".join(block.text for block in reply.blocks if isinstance(block, Thought)):
        message[_REASONING] = reasoning
    if _is_legacy_call(request, reply):
        message["function_call"] = {"name": reply.calls[0].name, "arguments": reply.calls[0].arguments}
    elif reply.calls:
        message["tool_calls"] = [_call(call.for_choice(number), call.arguments) for call in reply.calls]
    tokens = (piece for block in reply.blocks if isinstance(block, Text) for piece in pieces(block))
    return {
        "index": number,
        "message": message | _further_fields(reply),
        "logprobs": _logprobs(request, reply, tokens),
        "finish_reason": _finish_reason(request, reply),
    }


def write_stream(request: Request, reply: Reply) -> Iterator[Frame | Series]:
    options = request.body.get("stream_options") or {}
    head = _head(reply, "chat.completion.chunk") | ({"usage": None} if options.get("include_usage") else {})
    if options.get("include_obfuscation") is not False:
        head["obfuscation"] = reply.id[:8]
    streams = [_choice_stream(request, reply, head, number) for number in range(request.choices)]
    yield from streams[0] if len(streams) == 1 else _in_turns(streams)
    if options.get("include_usage"):
        yield Frame({**head, "choices": [], "usage": _usage(reply.usage)})
    yield Frame("[DONE]")


def _in_turns(streams: Iterable[Iterable[Frame | Series]]) -> Iterator[Frame]:
    """A chunk counts once, when every choice has had it."""
    for *others, last in zip(*map(frames_of, streams), strict=True):
        yield from (frame._replace(content=False) for frame in others)
        yield last


def _choice_stream(request: Request, reply: Reply, head: JsonObject, number: int) -> Iterator[Frame | Series]:
    def chunk(delta: JsonObject, content: bool = False, **fields: Json) -> Frame:
        choice = {"index": number, "delta": delta, "logprobs": None, "finish_reason": None, **fields}
        return Frame({**head, "choices": [choice]}, "", content)

    def texts(key: str, block: Text | Thought) -> Iterable[Frame | Series]:
        if request.logprobs is None or isinstance(block, Thought):
            return [Series(lambda piece: chunk({key: piece}, True), pieces(block))]
        return (chunk({key: piece}, True, logprobs=_logprobs(request, reply, [piece])) for piece in pieces(block))

    opening = {"role": "assistant", "content": None, "refusal": None} | ({_text_key(reply): ""} if reply.text else {})
    # A call that is the whole reply comes with the role. Parallel ones follow it.
    if reply.has_bare_ends or not len(reply.blocks) == len(reply.calls) == 1:
        yield chunk(opening)
        opening = {}
    index = 0
    for block in reply.blocks:
        if isinstance(block, Call) and _is_legacy_call(request, reply):
            yield chunk({**opening, "function_call": {"name": block.name, "arguments": ""}})
            yield from (chunk({"function_call": {"arguments": piece}}, True) for piece in pieces(block))
        elif isinstance(block, Call):
            yield chunk({**opening, "tool_calls": [{"index": index, **_call(block.for_choice(number), "")}]})
            kind, key = _call_keys(block)
            yield from (chunk({"tool_calls": [{"index": index, kind: {key: piece}}]}, True) for piece in pieces(block))
            index += 1
        else:
            yield from texts(_REASONING if isinstance(block, Thought) else _text_key(reply), block)
    if further := _further_fields(reply):
        yield chunk(further)
    yield chunk({}, finish_reason=_finish_reason(request, reply))


def _further_fields(reply: Reply) -> JsonObject:
    """The citations, and the native parts, which on this wire are fields of the message."""
    fields: JsonObject = {}
    end = 0
    for part in reply.parts:
        more = part.data if isinstance(part, Native) else {}
        if isinstance(part, Text):
            start, end = end, end + len(part.text)
            more = {"annotations": [_annotation(c, start, end) for c in part.citations]} if part.citations else {}
        for key, value in more.items():
            earlier = fields.get(key)
            fields[key] = earlier + value if isinstance(earlier, list) and isinstance(value, list) else value
    return fields


def _annotation(cited: Source | Native, start: int, end: int) -> JsonObject:
    if isinstance(cited, Native):
        return cited.data
    place = {"url": cited.url, "title": cited.title or cited.url, "start_index": start, "end_index": end}
    return {"type": "url_citation", "url_citation": place}


def _logprobs(request: Request, reply: Reply, tokens: Iterable[str]) -> JsonObject | None:
    if request.logprobs is None:
        return None
    return {"content": None, "refusal": None, _text_key(reply): logprobs.for_openai(tokens, request.logprobs) or None}


def _is_legacy_call(request: Request, reply: Reply) -> bool:
    """`functions` came before `tools`. Its replies have room for one call, without an id."""
    return bool(request.body.get("functions")) and not request.body.get("tools") and len(reply.calls) == 1


def _finish_reason(request: Request, reply: Reply) -> str:
    return "function_call" if reply.stop == "tools" and _is_legacy_call(request, reply) else _FINISH_REASONS[reply.stop]


def _head(reply: Reply, kind: str) -> JsonObject:
    served = {"model": reply.model, "service_tier": "default", "system_fingerprint": _FINGERPRINT}
    return {"id": f"chatcmpl-{reply.id}", "object": kind, "created": reply.created, **served}


def _text_key(reply: Reply) -> str:
    return "refusal" if reply.stop == "refusal" else "content"


def _call_keys(call: Call) -> tuple[str, str]:
    return ("custom", "input") if call.freeform else ("function", "arguments")


def _call(call: Call, arguments: str) -> JsonObject:
    kind, key = _call_keys(call)
    return {"id": call.id and f"call_{call.id}", "type": kind, kind: {"name": call.name, key: arguments}}


def _usage(usage: Usage) -> JsonObject:
    return {
        "prompt_tokens": usage.prompt,
        "completion_tokens": usage.output,
        "total_tokens": usage.total,
        "prompt_tokens_details": {"cached_tokens": usage.cache_read, "audio_tokens": 0},
        "completion_tokens_details": {
            "reasoning_tokens": usage.reasoning,
            "audio_tokens": 0,
            "accepted_prediction_tokens": 0,
            "rejected_prediction_tokens": 0,
        },
    }


def write_stream_error(failure: Failure, sent: Sequence[Frame]) -> Frame:
    return Frame(write_openai_error(failure))


def _plain(value: Json) -> str:
    return value if isinstance(value, str) else ""


class CompletionReader(Reader):
    """It reads the first choice."""

    codec = "chat"

    def feed(self, event: JsonObject) -> Iterator[Progress]:
        if "error" in event:
            raise StreamFailed(read_error(200, event))
        self.id, self.model = event.get("id") or self.id, event.get("model") or self.model
        if usage := event.get("usage"):
            cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens", 0)
            reasoning = (usage.get("completion_tokens_details") or {}).get("reasoning_tokens", 0)
            self.usage = Usage(usage["prompt_tokens"] - cached, usage["completion_tokens"], cached, 0, reasoning)
        for choice in (choice for choice in event["choices"] if not choice.get("index")):
            yield from self._take(Fields(choice.get("delta") or choice.get("message") or {}))
            if reason := choice.get("finish_reason"):
                yield from self._end()
                self.stop, self.finished = self.stop or _STOPS.get(reason, "end"), True

    def _take(self, delta: Fields) -> Iterator[Progress]:
        if delta.text("refusal"):
            self.stop = "refusal"
        yield from self._continue(Thought, delta.text(_REASONING) or _plain(delta.raw("reasoning")))
        yield from self._continue(Text, delta.text("content") or delta.text("refusal"))
        if further := {key: delta.raw(key) for key in ("annotations", "audio", "images") if delta.raw(key)}:
            self._set_aside(further)
        if (function := delta.child("function_call")).text("name"):
            yield from self._begin(Call("", function.text("name"), ""))
        yield from self._extend(function.text("arguments"))
        for call in delta.children("tool_calls"):
            if call.text("id"):
                yield from self._begin(read_call(call))
            yield from self._extend(call.child("function").text("arguments") or call.child("custom").text("input"))
