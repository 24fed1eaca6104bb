"""generateContent replies and errors, written and read."""

from collections.abc import Iterator, Sequence

from simulators.conversation import Call, Failure, JsonObject, Reply, Request, Stop, Text, Thought, Usage
from simulators.wires.base import Frame, Progress, Reader, StreamFailed, pieces
from simulators.wires.errors import message_of, read_error
from simulators.wires.google.request import ProtoFields, read_parts, write_part
from simulators.wires.signatures import sign

_FINISH_REASONS: dict[Stop, str] = {
    "tools": "STOP",
    "sequence": "STOP",
    "end": "STOP",
    "length": "MAX_TOKENS",
    "refusal": "SAFETY",
    "filter": "SAFETY",
}
_STOPS = {reason: stop for stop, reason in _FINISH_REASONS.items()}
_STATUSES = {
    401: "UNAUTHENTICATED",
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    409: "ABORTED",
    429: "RESOURCE_EXHAUSTED",
    501: "UNIMPLEMENTED",
    503: "UNAVAILABLE",
    504: "DEADLINE_EXCEEDED",
    529: "UNAVAILABLE",
}


def write_whole(request: Request, reply: Reply) -> JsonObject:
    parts = [part for chunk in _chunks(reply, streamed=False) for part in chunk] or [{"text": ""}]
    parts[-1] |= _closing_signature(reply)
    return _response(reply, parts, last=True)


def write_stream(request: Request, reply: Reply) -> Iterator[Frame]:
    for parts in _chunks(reply, streamed=True):
        yield Frame(_response(reply, parts), "", True)
    yield Frame(_response(reply, [{"text": "", **_closing_signature(reply)}], last=True))


def _chunks(reply: Reply, streamed: bool) -> list[list[JsonObject]]:
    """The parts of each chunk. Calls arrive whole and together, and only the first is signed."""
    chunks: list[list[JsonObject]] = []
    signature = sign(reply.id)
    for block in reply.blocks:
        if not isinstance(block, Call):
            chunks += [[write_part(type(block)(piece))] for piece in (pieces(block) if streamed else [block.text])]
            continue
        if not chunks or "functionCall" not in chunks[-1][0]:
            chunks.append([])
        chunks[-1].append(write_part(block._replace(signature=signature)))
        signature = ""
    return chunks


def _closing_signature(reply: Reply) -> JsonObject:
    """Reasoning that led to no call is signed on the last part."""
    unsigned = not reply.calls and any(isinstance(block, Thought) for block in reply.blocks)
    return {"thoughtSignature": sign(reply.id)} if unsigned else {}


def _response(reply: Reply, parts: list[JsonObject], last: bool = False) -> JsonObject:
    candidate: JsonObject = {"content": {"role": "model", "parts": parts}, "index": 0}
    response = {"candidates": [candidate], "modelVersion": reply.model, "responseId": reply.id}
    if not last:
        return response
    candidate["finishReason"] = _FINISH_REASONS[reply.stop]
    return {**response, "usageMetadata": _usage(reply.usage)}


def _usage(usage: Usage) -> JsonObject:
    optional = {"cachedContentTokenCount": usage.cache_read, "thoughtsTokenCount": usage.reasoning}
    return {
        "promptTokenCount": usage.prompt,
        "candidatesTokenCount": usage.output - usage.reasoning,
        "totalTokenCount": usage.total,
        **{key: count for key, count in optional.items() if count},
    }


def write_error(failure: Failure, request_id: str = "") -> JsonObject:
    status = failure.type or _STATUSES.get(failure.status, "INTERNAL" if failure.status >= 500 else "INVALID_ARGUMENT")
    error: JsonObject = {"code": failure.status, "message": message_of(failure), "status": status}
    details = []
    if failure.code:
        details.append({"@type": "type.googleapis.com/google.rpc.ErrorInfo", "reason": failure.code})
    if failure.retry_after is not None:
        delay = f"{failure.retry_after:.9f}".rstrip("0").removesuffix(".") + "s"
        details.append({"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": delay})
    return {"error": error | ({"details": details} if details else {})}


def write_stream_error(failure: Failure, sent: Sequence[Frame]) -> Frame:
    return Frame(write_error(failure))


class ContentReader(Reader):
    def feed(self, event: JsonObject) -> Iterator[Progress]:
        if "error" in event:
            raise StreamFailed(read_error(200, event))
        self.id, self.model = event.get("responseId", self.id), event.get("modelVersion", self.model)
        if usage := event.get("usageMetadata"):
            cached, thoughts = usage.get("cachedContentTokenCount", 0), usage.get("thoughtsTokenCount", 0)
            output = usage.get("candidatesTokenCount", 0) + thoughts
            self.usage = Usage(usage.get("promptTokenCount", 0) - cached, output, cached, 0, thoughts)
        for candidate in ProtoFields(event).children("candidates"):
            for block in read_parts(candidate.child("content")):
                if isinstance(block, Text | Thought):
                    yield from self._continue(type(block), block.text)
                elif isinstance(block, Call):
                    yield from self._end()
                    yield from self._end(block)
            if reason := candidate.text("finishReason"):
                yield from self._end()
                stop = _STOPS.get(reason, "filter")
                self.stop, self.finished = "tools" if stop == "end" and self.reply().calls else stop, True
