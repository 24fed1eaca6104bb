"""Converse replies and Bedrock's errors, written and read."""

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
from simulators.wires.converse import hosted
from simulators.wires.converse.request import read_block
from simulators.wires.errors import message_of
from simulators.wires.fields import Fields
from simulators.wires.signatures import sign

_STOP_REASONS: dict[Stop, str] = {
    "pause": "end_turn",
    "end": "end_turn",
    "tools": "tool_use",
    "length": "max_tokens",
    "sequence": "stop_sequence",
    "refusal": "guardrail_intervened",
    "filter": "content_filtered",
}
_STOPS = {reason: stop for stop, reason in _STOP_REASONS.items()}
_EXCEPTIONS = {
    401: "UnrecognizedClientException",
    403: "AccessDeniedException",
    404: "ResourceNotFoundException",
    408: "ModelTimeoutException",
    424: "ModelErrorException",
    429: "ThrottlingException",
    503: "ServiceUnavailableException",
    529: "ServiceUnavailableException",
}
# A stream has fewer exceptions than the API.
_STREAM_EXCEPTIONS = ("InternalServer", "Validation", "Throttling", "ServiceUnavailable")
LATENCY_MS = 1
# Bedrock pads every event, so that its size tells nothing.
_PADDING = "abcdefgh"


def write_whole(request: Request, reply: Reply) -> JsonObject:
    message = {"role": "assistant", "content": [content for content, _ in _contents(reply)]}
    return {"output": {"message": message}, "stopReason": _STOP_REASONS[reply.stop], **_metadata(reply.usage)}


def _contents(reply: Reply) -> Iterator[tuple[JsonObject, ReplyBlock | None]]:
    """Each content block, with what it is made from unless that is an aside."""
    for index, part in enumerate(reply.parts):
        if isinstance(part, Text | Thought | Call):
            yield _content(part), part
        else:
            yield from ((content, None) for content in hosted.blocks(part, f"tooluse_{reply.id}{index:03x}"))


def _content(block: ReplyBlock) -> JsonObject:
    if isinstance(block, Call):
        return {"toolUse": {**_call_head(block), "input": block.args}}
    if isinstance(block, Thought):
        return {"reasoningContent": {"reasoningText": {"text": block.text, "signature": sign(block.text)}}}
    if block.citations:
        return {"citationsContent": {"content": [{"text": block.text}], "citations": hosted.citations(block)}}
    return {"text": block.text}


def _call_head(call: Call) -> JsonObject:
    return {"toolUseId": call.id and f"tooluse_{call.id}", "name": call.name}


def write_stream(request: Request, reply: Reply) -> Iterator[Frame]:
    yield _event("messageStart", role="assistant")
    for index, (content, block) in enumerate(_contents(reply)):
        start, deltas = _around_chunks(block) if block else hosted.streamed(content)
        if start:
            yield _event("contentBlockStart", contentBlockIndex=index, start=start)
        if block:
            for piece in pieces(block):
                yield _event("contentBlockDelta", True, contentBlockIndex=index, delta=_delta(block, piece))
        yield from (_event("contentBlockDelta", contentBlockIndex=index, delta=delta) for delta in deltas)
        yield _event("contentBlockStop", contentBlockIndex=index)
    yield _event("messageStop", stopReason=_STOP_REASONS[reply.stop])
    yield _event("metadata", **_metadata(reply.usage))


def _event(name: str, is_content: bool = False, /, **fields: Json) -> Frame:
    return Frame({**fields, "p": _PADDING}, name, is_content)


def _around_chunks(block: ReplyBlock) -> tuple[JsonObject, list[JsonObject]]:
    """The start before a block's chunks, if it has one, and the deltas after them."""
    if isinstance(block, Call):
        return {"toolUse": _call_head(block)}, []
    if isinstance(block, Thought):
        return {}, [{"reasoningContent": {"signature": sign(block.text)}}]
    return {}, [{"citation": citation} for citation in hosted.citations(block)]


def _delta(block: ReplyBlock, piece: str) -> JsonObject:
    if isinstance(block, Call):
        return {"toolUse": {"input": piece}}
    return {"reasoningContent": {"text": piece}} if isinstance(block, Thought) else {"text": piece}


def _metadata(usage: Usage) -> JsonObject:
    counts = {
        "inputTokens": usage.input,
        "outputTokens": usage.output,
        "totalTokens": usage.total,
        "cacheReadInputTokens": usage.cache_read,
        "cacheWriteInputTokens": usage.cache_write,
        "serverToolUsage": {},
    }
    return {"usage": counts, "metrics": {"latencyMs": LATENCY_MS}}


def _exception(failure: Failure) -> str:
    usual = "InternalServerException" if failure.status >= 500 else "ValidationException"
    # A scenario's `type` may be meant for another wire.
    named = failure.type.endswith("Exception") and failure.type.isascii() and failure.type.isalnum()
    return failure.type if named else _EXCEPTIONS.get(failure.status, usual)


def write_error(failure: Failure, request_id: str = "") -> JsonObject:
    return {"message": message_of(failure)}


def error_headers(failure: Failure) -> dict[str, str]:
    wait = {} if failure.retry_after is None else {"x-amz-retry-after": str(round(failure.retry_after * 1000))}
    return {"x-amzn-errortype": _exception(failure), **wait}


def write_stream_error(failure: Failure, sent: Sequence[Frame]) -> Frame:
    name = _exception(failure)
    if name != failure.type and not name.startswith(_STREAM_EXCEPTIONS):
        name = "ModelStreamErrorException"
    return Frame(write_error(failure), name[0].lower() + name[1:])


class ConverseReader(Reader):
    """An event's name is in its frame and not in its payload, but the payload's keys tell as much."""

    codec = "converse"

    def __init__(self) -> None:
        super().__init__()
        self._other: list[JsonObject] = []
        """The start and the deltas of the block that is arriving, if it will be an aside."""

    def feed(self, event: JsonObject) -> Iterator[Progress]:
        fields = Fields(event)
        if "message" in event:
            raise StreamFailed(Failure(200, event["message"], body=event))
        for part in fields.child("output").child("message").children("content"):
            if isinstance(block := read_block(part), Text):
                yield from self._end(self._cited(block, part.child("citationsContent").raw("citations") or ()))
            elif isinstance(block, Thought | Call):
                yield from self._end(block)
            else:
                self._set_aside(part.data)
        if "start" in event:
            if isinstance(call := read_block(fields.child("start")), Call):
                yield from self._begin(call)
            else:
                self._other = [event["start"]]
        elif "delta" in event and self._other:
            self._other.append(event["delta"])
        elif "delta" in event:
            yield from self._take(fields.child("delta"))
        elif self._other:
            self._set_aside(hosted.joined(*self._other))
            self._other = []
        elif "contentBlockIndex" in event:
            yield from self._end()
        if reason := event.get("stopReason"):
            self.stop, self.finished = _STOPS.get(reason, "end"), True
        if usage := event.get("usage"):
            cache = (usage.get("cacheReadInputTokens", 0), usage.get("cacheWriteInputTokens", 0))
            self.usage = Usage(usage["inputTokens"], usage["outputTokens"], *cache)

    def _take(self, delta: Fields) -> Iterator[Progress]:
        reasoning = delta.child("reasoningContent")
        yield from self._continue(Text, delta.text("text"))
        yield from self._continue(Thought, reasoning.text("text"))
        yield from self._extend(delta.child("toolUse").text("input"))
        if reasoning.raw("redactedContent"):
            self._set_aside(delta.data)
        if delta.raw("citation"):
            if not self._open:
                yield from self._begin(Text(""))
            if isinstance(self._open, Text):
                self._open = self._cited(self._open, [delta.raw("citation")])
        if reasoning.text("signature") and not self._open:
            yield from self._begin(Thought(""))
        if reasoning.text("signature") and isinstance(self._open, Thought):
            self._open = self._open._replace(signature=reasoning.text("signature"))
