"""Messages replies and errors, written and read."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress

from simulators.conversation import (
    Call,
    Code,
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
    compact_json,
)
from simulators.seeded import iso_time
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
    "pause": "pause_turn",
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
# By the type of a block: its delta's type, the delta's field for a piece, and the block's field that it fills.
_INPUT = ("input_json_delta", "partial_json", "input")
_DELTAS = {
    "text": ("text_delta", "text", "text"),
    "thinking": ("thinking_delta", "thinking", "thinking"),
    "compaction": ("compaction_delta", "content", "content"),
    **dict.fromkeys(("tool_use", "server_tool_use", "mcp_tool_use"), _INPUT),
}
_ONLY_AT_THE_START = ("cache_creation", "service_tier", "inference_geo")


def write_whole(request: Request, reply: Reply) -> JsonObject:
    content = [content for content, _ in _contents(request, reply)]
    return {**_head(reply), "content": content, **_ending(reply)}


def write_stream(request: Request, reply: Reply) -> Iterator[Frame | Series]:
    begun = reply._replace(usage=reply.usage._replace(output=min(1, reply.usage.output), reasoning=0), asides=())
    yield _event("message_start", message={**_head(begun), "content": [], "stop_reason": None, "stop_sequence": None})
    for index, (content, chunks) in enumerate(_contents(request, reply)):
        yield from _block_events(index, content, chunks)
    usage = {key: value for key, value in _usage(reply).items() if key not in _ONLY_AT_THE_START}
    yield _event("message_delta", delta=_ending(reply), usage=usage)
    yield _event("message_stop")


def _block_events(index: int, content: JsonObject, chunks: Sequence[str] | None) -> Iterator[Frame | Series]:
    def delta(kind: str, key: str, value: Json, is_content: bool = False) -> Frame:
        name = "content_block_delta"
        return Frame({"type": name, "index": index, "delta": {"type": kind, key: value}}, name, is_content)

    kind, key, field = _DELTAS.get(str(content.get("type")), ("", "", ""))
    late = (field, "signature", "citations") if field else ()
    blanks = {name: type(content[name])() for name in late if name in content}
    yield _event("content_block_start", index=index, content_block={**content, **blanks})
    for citation in content["citations"] if blanks.get("citations") == [] else ():
        yield delta("citations_delta", "citation", citation)
    if chunks is not None:
        yield Series(lambda piece: delta(kind, key, piece, is_content=True), chunks)
    elif whole := content.get(field):
        yield delta(kind, key, whole if isinstance(whole, str) else compact_json(whole))
    if "signature" in blanks:
        yield delta("signature_delta", "signature", content["signature"])
    yield _event("content_block_stop", index=index)


def _event(kind: str, **fields: Json) -> Frame:
    return Frame({"type": kind, **fields}, kind)


def _head(reply: Reply) -> JsonObject:
    usage = _usage(reply)
    return {"id": f"msg_{reply.id}", "type": "message", "role": "assistant", "model": reply.model, "usage": usage}


def _contents(request: Request, reply: Reply) -> Iterator[tuple[JsonObject, Sequence[str] | None]]:
    """Each content block with its chunks, which an aside does not have."""
    for index, part in enumerate(reply.parts):
        if isinstance(part, Text | Thought | Call):
            yield _content(request, part), pieces(part)
        else:
            from simulators.wires.anthropic import hosted

            yield from ((block, None) for block in hosted.blocks(request, part, f"srvtoolu_{reply.id}{index:03x}"))


def _content(request: Request, block: ReplyBlock) -> JsonObject:
    if isinstance(block, Thought):
        return write_block(block._replace(signature=sign(block.text)))
    if isinstance(block, Call):
        is_member = block.namespace and any(tool.namespace == block.namespace for tool in request.tools)
        toolset = {"toolset_name": block.namespace} if is_member else {}
        return write_block(block._replace(id=block.id and f"toolu_{block.id}")) | toolset
    if not block.citations:
        return write_block(block)
    from simulators.wires.anthropic import hosted

    return write_block(block) | {"citations": [hosted.citation(cited, block) for cited in block.citations]}


def _ending(reply: Reply) -> JsonObject:
    ending: JsonObject = {"stop_reason": STOP_REASONS[reply.stop], "stop_sequence": reply.stop_sequence}
    if ending["stop_reason"] == "refusal":
        ending["stop_details"] = {"type": "refusal", "category": None, "explanation": None}
    if any(isinstance(aside, Code) for _, aside in reply.asides):
        ending["container"] = {"id": f"container_{reply.id}", "expires_at": iso_time((reply.created + 3600) * 1000)}
    return ending


def _usage(reply: Reply) -> JsonObject:
    usage = reply.usage
    written: JsonObject = {
        "input_tokens": usage.input,
        "cache_creation_input_tokens": usage.cache_write,
        "cache_read_input_tokens": usage.cache_read,
        "cache_creation": {"ephemeral_5m_input_tokens": usage.cache_write, "ephemeral_1h_input_tokens": 0},
        "output_tokens": usage.output,
        "service_tier": "standard",
        "inference_geo": "not_available",
    }
    if usage.reasoning:
        written["output_tokens_details"] = {"thinking_tokens": usage.reasoning}
    if reply.asides:
        from simulators.wires.anthropic import hosted

        written |= hosted.usage(reply)
    return written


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
    codec = "anthropic"

    def __init__(self) -> None:
        super().__init__()
        self._other: JsonObject = {}
        """The block that is arriving, if it will be an aside."""
        self._other_pieces: list[str] = []

    def feed(self, event: JsonObject) -> Iterator[Progress]:
        match event.get("type"):
            case "message_start":
                self._take(event["message"])
            case "content_block_start":
                if block := self._block(event["content_block"]):
                    yield from self._begin(block)
                else:
                    self._other, self._other_pieces = dict(event["content_block"]), []
            case "content_block_delta" if self._other:
                self._other_pieces.append(event["delta"].get("partial_json") or event["delta"].get("content") or "")
            case "content_block_stop" if self._other:
                self._end_other()
            case "content_block_delta":
                delta = event["delta"]
                if "citation" in delta and isinstance(self._open, Text):
                    self._open = self._cited(self._open, [delta["citation"]])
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
                    if block := self._block(part.data):
                        yield from self._end(block)
                    else:
                        self._set_aside(part.data)
                self.finished = True
            case "error":
                raise StreamFailed(read_error(200, event))

    def _block(self, content: JsonObject) -> ReplyBlock | None:
        block = read_block(Fields(content))
        if isinstance(block, Text):
            return self._cited(block, content.get("citations") or ())
        return block if isinstance(block, Thought | Call) else None

    def _end_other(self) -> None:
        block, self._other = self._other, {}
        if streamed := "".join(self._other_pieces):
            with suppress(ValueError):  # The token limit may have cut the input short.
                block |= {"input": json.loads(streamed)} if "input" in block else {"content": streamed}
        self._set_aside(block)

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
