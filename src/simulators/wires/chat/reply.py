"""Chat Completions replies, written and read."""

from collections.abc import Iterator, Sequence

from simulators.conversation import Call, Failure, JsonObject, Reply, Request, Stop, Text, Thought, Usage
from simulators.wires.base import Frame, Progress, Reader, Series, StreamFailed, pieces
from simulators.wires.chat.request import read_call
from simulators.wires.errors import read_error, write_openai_error
from simulators.wires.fields import Fields

_FINISH_REASONS: dict[Stop, str] = {
    "sequence": "stop",
    "refusal": "stop",
    "end": "stop",
    "tools": "tool_calls",
    "length": "length",
    "filter": "content_filter",
}
_STOPS: dict[str, Stop] = {reason: stop for stop, reason in _FINISH_REASONS.items()} | {"function_call": "tools"}
# OpenAI's own models keep their reasoning back on this wire; this is where compatible servers put it.
_REASONING = "reasoning_content"


def write_whole(request: Request, reply: Reply) -> JsonObject:
    message: JsonObject = {"role": "assistant", "content": None, "refusal": None, "annotations": []}
    if reply.text or not reply.calls:
        message[_text_key(reply)] = reply.text
    if reasoning := "".join(block.text for block in reply.blocks if isinstance(block, Thought)):
        message[_REASONING] = reasoning
    if _is_legacy_call(request, reply):
        message["function_call"] = {"name": reply.calls[0].name, "arguments": reply.calls[0].arguments}
    elif reply.calls:
        message["tool_calls"] = [_call(call, call.arguments) for call in reply.calls]
    choice = {"index": 0, "message": message, "logprobs": None, "finish_reason": _finish_reason(request, reply)}
    return {**_head(reply, "chat.completion"), "choices": [choice], "usage": _usage(reply.usage)}


def write_stream(request: Request, reply: Reply) -> Iterator[Frame | Series]:
    wants_usage = (request.body.get("stream_options") or {}).get("include_usage")
    head = _head(reply, "chat.completion.chunk") | ({"usage": None} if wants_usage else {})

    def chunk(delta: JsonObject, finish_reason: str | None = None, content: bool = False) -> Frame:
        choice = {"index": 0, "delta": delta, "logprobs": None, "finish_reason": finish_reason}
        return Frame({**head, "choices": [choice]}, "", content)

    def texts(key: str, block: Text | Thought) -> Series:
        return Series(lambda piece: chunk({key: piece}, content=True), pieces(block))

    yield chunk(
        {"role": "assistant", "content": None, "refusal": None} | ({_text_key(reply): ""} if reply.text else {})
    )
    index = 0
    for block in reply.blocks:
        if isinstance(block, Call) and _is_legacy_call(request, reply):
            yield chunk({"function_call": {"name": block.name, "arguments": ""}})
            yield from (chunk({"function_call": {"arguments": piece}}, content=True) for piece in pieces(block))
        elif isinstance(block, Call):
            yield chunk({"tool_calls": [{"index": index, **_call(block, "")}]})
            kind, key = _call_keys(block)
            for piece in pieces(block):
                yield chunk({"tool_calls": [{"index": index, kind: {key: piece}}]}, content=True)
            index += 1
        else:
            yield texts(_REASONING if isinstance(block, Thought) else _text_key(reply), block)
    yield chunk({}, _finish_reason(request, reply))
    if wants_usage:
        yield Frame({**head, "choices": [], "usage": _usage(reply.usage)})
    yield Frame("[DONE]")


def _is_legacy_call(request: Request, reply: Reply) -> bool:
    """`functions` came before `tools`. Its replies have room for one call, without an id."""
    return bool(request.body.get("functions")) and not request.body.get("tools") and len(reply.calls) == 1


def _finish_reason(request: Request, reply: Reply) -> str:
    return "function_call" if reply.stop == "tools" and _is_legacy_call(request, reply) else _FINISH_REASONS[reply.stop]


def _head(reply: Reply, kind: str) -> JsonObject:
    return {"id": f"chatcmpl-{reply.id}", "object": kind, "created": reply.created, "model": reply.model}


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
        "prompt_tokens_details": {"cached_tokens": usage.cache_read},
        "completion_tokens_details": {"reasoning_tokens": usage.reasoning},
    }


def write_stream_error(failure: Failure, sent: Sequence[Frame]) -> Frame:
    return Frame(write_openai_error(failure))


class CompletionReader(Reader):
    def feed(self, event: JsonObject) -> Iterator[Progress]:
        if "error" in event:
            raise StreamFailed(read_error(200, event))
        self.id, self.model = event.get("id") or self.id, event.get("model") or self.model
        if usage := event.get("usage"):
            cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens", 0)
            reasoning = (usage.get("completion_tokens_details") or {}).get("reasoning_tokens", 0)
            self.usage = Usage(usage["prompt_tokens"] - cached, usage["completion_tokens"], cached, 0, reasoning)
        for choice in event["choices"]:
            yield from self._take(Fields(choice.get("delta") or choice.get("message") or {}))
            if reason := choice.get("finish_reason"):
                yield from self._end()
                self.stop, self.finished = self.stop or _STOPS.get(reason, "end"), True

    def _take(self, delta: Fields) -> Iterator[Progress]:
        if delta.text("refusal"):
            self.stop = "refusal"
        yield from self._continue(Thought, delta.text(_REASONING))
        yield from self._continue(Text, delta.text("content") or delta.text("refusal"))
        if (function := delta.child("function_call")).text("name"):
            yield from self._begin(Call("", function.text("name"), ""))
        yield from self._extend(function.text("arguments"))
        for call in delta.children("tool_calls"):
            if call.text("id"):
                yield from self._begin(read_call(call))
            yield from self._extend(call.child("function").text("arguments") or call.child("custom").text("input"))
