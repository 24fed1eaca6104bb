"""generateContent replies and errors, written and read."""

from collections.abc import Iterator, Sequence

from simulators.conversation import Call, Failure, JsonObject, Reply, Request, Stop, Text, Thought, Usage
from simulators.wires.base import Frame, Progress, Reader, StreamFailed, pieces
from simulators.wires.errors import message_of, read_error
from simulators.wires.google.request import ProtoFields, read_part, write_part
from simulators.wires.signatures import sign

_FINISH_REASONS: dict[Stop, str] = {
    "tools": "STOP",
    "sequence": "STOP",
    "pause": "STOP",
    "end": "STOP",
    "length": "MAX_TOKENS",
    "refusal": "SAFETY",
    "filter": "SAFETY",
}
_STOPS = {reason: stop for stop, reason in _FINISH_REASONS.items()}
_ABOUT_SOURCES = ("groundingMetadata", "urlContextMetadata", "citationMetadata")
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
    parts = [part for chunk in _chunks(request, reply, streamed=False) for part in chunk.parts]
    tokens = [piece for block in reply.blocks if isinstance(block, Text) for piece in pieces(block)]
    return _response(request, reply, _Chunk(parts or [{"text": ""}], tokens), last=True)


def write_stream(request: Request, reply: Reply) -> Iterator[Frame]:
    chunks = _chunks(request, reply, streamed=True)
    if reply.has_bare_ends or not chunks:
        chunks.append(_Chunk([{"text": ""}], is_content=False))
    for chunk in chunks:
        yield Frame(_response(request, reply, chunk, last=chunk is chunks[-1]), "", chunk.is_content)


class _Chunk:
    def __init__(self, parts: list[JsonObject], tokens: Sequence[str] = (), is_content: bool = True) -> None:
        self.parts = parts
        self.tokens = tokens
        self.is_content = is_content


def _chunks(request: Request, reply: Reply, streamed: bool) -> list[_Chunk]:
    """Calls arrive whole and together, and only the first is signed."""
    chunks: list[_Chunk] = []
    signature = sign(reply.id)
    # The places of citations count from the start of a part, so the text that they are in is one.
    is_joined = not streamed and _has_citations(reply)
    for index, part in enumerate(reply.parts):
        latest = chunks[-1].parts[0] if chunks and chunks[-1].is_content else {}
        if isinstance(part, Call):
            if "functionCall" not in latest:
                chunks.append(_Chunk([]))
            chunks[-1].parts.append(write_part(part._replace(signature=signature)))
            signature = ""
        elif isinstance(part, Text) and is_joined and latest.keys() == {"text"}:
            latest["text"] += part.text
        elif isinstance(part, Text | Thought):
            for piece in pieces(part) if streamed or not part.text else [part.text]:
                chunks.append(_Chunk([write_part(type(part)(piece))], [piece] if isinstance(part, Text) else ()))
        else:
            from simulators.wires.google import hosted

            chunks += [_Chunk([one], is_content=False) for one in hosted.parts(request, part, f"{reply.id}{index:03x}")]
    return chunks


def _has_citations(reply: Reply) -> bool:
    return any(isinstance(block, Text) and block.citations for block in reply.blocks)


def _response(request: Request, reply: Reply, chunk: _Chunk, last: bool) -> JsonObject:
    fields = _ending(reply) if last else {}
    if request.logprobs is not None and chunk.tokens:
        from simulators.wires import logprobs

        fields["logprobsResult"] = logprobs.for_google(chunk.tokens, request.logprobs)
    parts = [*chunk.parts[:-1], _closing_signature(reply) | chunk.parts[-1]] if last else chunk.parts
    candidates = [{"content": {"role": "model", "parts": parts}, "index": n, **fields} for n in range(request.choices)]
    response = {"candidates": candidates, "modelVersion": reply.model, "responseId": reply.id}
    return {**response, "usageMetadata": _usage(reply.usage)} if last else response


def _closing_signature(reply: Reply) -> JsonObject:
    """Reasoning that led to no call is signed on the last part."""
    unsigned = not reply.calls and any(isinstance(block, Thought) for block in reply.blocks)
    return {"thoughtSignature": sign(reply.id)} if unsigned else {}


def _ending(reply: Reply) -> JsonObject:
    ending = {"finishReason": _FINISH_REASONS[reply.stop]}
    if not (reply.asides or _has_citations(reply)):
        return ending
    from simulators.wires.google import hosted

    return ending | hosted.candidate_fields(reply)


def _usage(usage: Usage) -> JsonObject:
    optional = {"cachedContentTokenCount": usage.cache_read, "thoughtsTokenCount": usage.reasoning}
    return {
        "promptTokenCount": usage.prompt,
        "candidatesTokenCount": usage.output - usage.reasoning,
        "totalTokenCount": usage.total,
        "promptTokensDetails": [{"modality": "TEXT", "tokenCount": usage.prompt}],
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
    """It reads the first candidate."""

    codec = "google"

    def feed(self, event: JsonObject) -> Iterator[Progress]:
        if "error" in event:
            raise StreamFailed(read_error(200, event))
        self.id, self.model = event.get("responseId", self.id), event.get("modelVersion", self.model)
        if usage := event.get("usageMetadata"):
            cached, thoughts = usage.get("cachedContentTokenCount", 0), usage.get("thoughtsTokenCount", 0)
            output = usage.get("candidatesTokenCount", 0) + thoughts
            self.usage = Usage(usage.get("promptTokenCount", 0) - cached, output, cached, 0, thoughts)
        for candidate in (one for one in ProtoFields(event).children("candidates") if not one.raw("index")):
            for part in candidate.child("content").children("parts"):
                if isinstance(block := read_part(part), Text | Thought):
                    yield from self._continue(type(block), block.text)
                elif isinstance(block, Call):
                    yield from self._end()
                    yield from self._end(block)
                elif part.data.keys() - {"thought", "thoughtSignature"}:
                    yield from self._end()
                    self._set_aside(part.data)
            if further := {key: candidate.raw(key) for key in _ABOUT_SOURCES if candidate.raw(key)}:
                self._set_aside(further)
            if reason := candidate.text("finishReason"):
                yield from self._end()
                stop = _STOPS.get(reason, "filter")
                self.stop, self.finished = "tools" if stop == "end" and self.reply().calls else stop, True
