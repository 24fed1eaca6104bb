"""Messages replies and errors, written and read."""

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
from simulators.wires.anthropic.request import read_block, write_block
from simulators.wires.base import Frame, Progress, Reader, Series, StreamFailed, pieces
from simulators.wires.errors import message_of, read_error
from simulators.wires.fields import Fields
from simulators.wires.signatures import sign

STOP_REASONS: dict[Stop, str] = {
    "end": "end_turn",
    "tools": "tool_use",
    "length": "max_tokens",
    "sequence": "stop_sequence",
    "filter": "refusal",
    "refusal": "refusal",
}
_STOPS: dict[str, Stop] = {reason: stop for stop, reason in STOP_REASONS.items()}
_STOPS["model_context_window_exceeded"] = "length"
_ERROR_TYPES = {
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    409: "conflict_error",
    413: "request_too_large",
    429: "rate_limit_error",
    504: "timeout_error",
    529: "overloaded_error",
}
# For each kind of block: its delta's type, and the field that carries a piece.
_DELTAS = {
    Text: ("text_delta", "text"),
    Thought: ("thinking_delta", "thinking"),
    Call: ("input_json_delta", "partial_json"),
}


def write_whole(request: Request, reply: Reply) -> JsonObject:
    return {**_head(reply), "content": [_content(block) for block in reply.blocks], **_ending(reply)}


def write_stream(request: Request, reply: Reply) -> Iterator[Frame | Series]:
    opening = _head(reply._replace(usage=reply.usage._replace(output=min(1, reply.usage.output), reasoning=0)))
    yield _event("message_start", message={**opening, "content": [], "stop_reason": None, "stop_sequence": None})
    for index, block in enumerate(reply.blocks):
        content = _content(block)
        blanks = {key: type(content[key])() for key in ("text", "thinking", "signature", "input") if key in content}
        yield _event("content_block_start", index=index, content_block={**content, **blanks})
        yield _deltas(index, block)
        if "signature" in content:
            signature = {"type": "signature_delta", "signature": content["signature"]}
            yield _event("content_block_delta", index=index, delta=signature)
        yield _event("content_block_stop", index=index)
    yield _event("message_delta", delta=_ending(reply), usage=_usage(reply.usage))
    yield _event("message_stop")


def _deltas(index: int, block: ReplyBlock) -> Series:
    name, (kind, key) = "content_block_delta", _DELTAS[type(block)]
    return Series(
        lambda piece: Frame({"type": name, "index": index, "delta": {"type": kind, key: piece}}, name, True),
        pieces(block),
    )


def _event(kind: str, **fields: Json) -> Frame:
    return Frame({"type": kind, **fields}, kind)


def _head(reply: Reply) -> JsonObject:
    usage = {**_usage(reply.usage), "service_tier": "standard"}
    return {"id": f"msg_{reply.id}", "type": "message", "role": "assistant", "model": reply.model, "usage": usage}


def _content(block: ReplyBlock) -> JsonObject:
    if isinstance(block, Thought):
        block = block._replace(signature=sign(block.text))
    elif isinstance(block, Call):
        block = block._replace(id=block.id and f"toolu_{block.id}")
    return write_block(block)


def _ending(reply: Reply) -> JsonObject:
    reason = STOP_REASONS[reply.stop]
    details = (
        {"stop_details": {"type": "refusal", "category": None, "explanation": None}} if reason == "refusal" else {}
    )
    return {"stop_reason": reason, "stop_sequence": reply.stop_sequence, **details}


def _usage(usage: Usage) -> JsonObject:
    thinking = {"output_tokens_details": {"thinking_tokens": usage.reasoning}} if usage.reasoning else {}
    return {
        "input_tokens": usage.input,
        "cache_creation_input_tokens": usage.cache_write,
        "cache_read_input_tokens": usage.cache_read,
        "output_tokens": usage.output,
        **thinking,
    }


def write_error(failure: Failure, request_id: str) -> JsonObject:
    usual_type = "api_error" if failure.status >= 500 else "invalid_request_error"
    error: JsonObject = {
        "type": failure.type or _ERROR_TYPES.get(failure.status, usual_type),
        "message": message_of(failure),
    }
    if failure.code:
        error["details"] = {"error_code": failure.code}
    return {"type": "error", "error": error, "request_id": request_id}


def write_stream_error(failure: Failure, sent: Sequence[Frame]) -> Frame:
    return _event("error", error=write_error(failure, "")["error"])


class MessageReader(Reader):
    def feed(self, event: JsonObject) -> Iterator[Progress]:
        match event.get("type"):
            case "message_start":
                self._take(event["message"])
            case "content_block_start":
                if isinstance(block := read_block(Fields(event["content_block"])), Text | Thought | Call):
                    yield from self._begin(block)
            case "content_block_delta":
                delta = event["delta"]
                if "signature" in delta and isinstance(self._open, Thought):
                    self._open = self._open._replace(signature=delta["signature"])
                yield from self._extend(delta.get("text") or delta.get("thinking") or delta.get("partial_json") or "")
            case "content_block_stop":
                yield from self._end()
            case "message_delta":
                self._take({**event["delta"], "usage": event.get("usage")})
            case "message_stop":
                self.finished = True
            case "message":
                self._take(event)
                for part in Fields(event).children("content"):
                    if isinstance(block := read_block(part), Text | Thought | Call):
                        yield from self._end(block)
                self.finished = True
            case "error":
                raise StreamFailed(read_error(200, event))

    def _take(self, message: JsonObject) -> None:
        self.id = message.get("id", self.id)
        self.model = message.get("model", self.model)
        if reason := message.get("stop_reason"):
            self.stop = _STOPS.get(reason, "end")
        # Later counts are totals that replace earlier ones.
        counts = {key: value for key, value in (message.get("usage") or {}).items() if value is not None}
        self.usage = Usage(
            counts.get("input_tokens", self.usage.input),
            counts.get("output_tokens", self.usage.output),
            counts.get("cache_read_input_tokens", self.usage.cache_read),
            counts.get("cache_creation_input_tokens", self.usage.cache_write),
            counts.get("output_tokens_details", {}).get("thinking_tokens", self.usage.reasoning),
        )
