"""A response's bytes as text for the journal, without the secrets that a stream has cut into pieces."""

import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from simulators.conversation import Json, JsonObject, Refused, compact_json
from simulators.provider.http.bodies import parse
from simulators.provider.records.trace import LARGEST_RESPONSE
from simulators.redaction import redact
from simulators.wires import bedrock, eventstream, ndjson, sse

# Under these names the wires stream a text in pieces, and by these they say which text it is.
_PIECES = frozenset(
    {"text", "content", "refusal", "thinking", "reasoning", "reasoning_content"}
    | {"delta", "arguments", "partial_json", "input", "response"}
)
_INDEXES = ("index", "output_index", "contentBlockIndex", "thought")
_GZIP_OR_ZLIB = zlib.MAX_WBITS + 32

_Place = tuple[JsonObject, str]


def transcribe(data: bytes, headers: Mapping[str, str], secrets: Sequence[str]) -> str:
    """As it was sent, unless it holds a secret. AWS's binary stream is written as server-sent events."""
    if headers.get("content-encoding", "identity") != "identity":
        try:
            data = zlib.decompressobj(_GZIP_OR_ZLIB).decompress(data, LARGEST_RESPONSE)
        except zlib.error:
            return ""
    content_type = headers.get("content-type", "")
    if content_type == eventstream.FRAMING.content_type:
        data, content_type = b"".join(_as_events(data)), sse.CONTENT_TYPE
    text = data.decode(errors="replace")
    if content_type.startswith(ndjson.CONTENT_TYPE):
        return "\n".join(_without_secrets(text.split("\n"), secrets))
    if not content_type.startswith(sse.CONTENT_TYPE):
        return redact_text(text, secrets) if _parsed(text) is text else _without_secrets([text], secrets)[0]
    # A last event that was cut short counts too.
    events = list(sse.decode([data, b"\n\n"]))
    sent = [payload for _, payload in events]
    if (clean := _without_secrets(sent, secrets)) == sent:
        return str(redact(text, secrets))
    frames = (sse.encode(name, new.encode(errors="replace")) for (name, _), new in zip(events, clean, strict=True))
    return b"".join(frames).decode()


def redact_text(text: str, secrets: Sequence[str]) -> str:
    """A line that is a JSON object, as in a batch's files, may have secrets that only their place gives away."""
    lines = text.split("\n")
    objects = {number: _parsed(line) for number, line in enumerate(lines) if line.startswith("{")}
    for number, parsed in objects.items():
        # One that is nested too deeply to follow is redacted as text.
        with suppress(RecursionError):
            if isinstance(parsed, dict) and (clean := redact(parsed, secrets)) != parsed:
                lines[number] = compact_json(clean) + "\r" * lines[number].endswith("\r")
    return str(redact("\n".join(lines), secrets))


def _as_events(data: bytes) -> Iterator[bytes]:
    """Up to the first frame that is broken."""
    with suppress(ValueError, LookupError, TypeError):
        for name, payload in eventstream.decode([data]):
            yield sse.encode(name, bedrock.unwrap(name, payload).encode())


def _without_secrets(payloads: list[str], secrets: Sequence[str]) -> list[str]:
    """A text that holds a secret moves, whole and redacted, into its first piece."""
    documents = [_parsed(payload) for payload in payloads]
    texts = defaultdict[tuple[str, ...], list[_Place]](list)
    for document in documents:
        for identity, place in _pieces(document, ()):
            texts[identity].append(place)
    has_moved = False
    for places in texts.values():
        whole = "".join([holder[key] for holder, key in places])
        if len(places) > 1 and (clean := redact(whole, secrets)) != whole:
            has_moved = True
            for holder, key in places:
                holder[key], clean = clean, ""
    if (redacted := redact(documents, secrets)) == documents and not has_moved:
        return payloads
    return [document if isinstance(document, str) else compact_json(document) for document in redacted]


def _parsed(payload: str) -> Json:
    try:
        document = parse(payload.encode())
    except (Refused, RecursionError):
        return payload
    return document if isinstance(document, dict | list) else payload


def _pieces(value: Json, identity: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], _Place]]:
    if isinstance(value, list):
        for item in value:
            yield from _pieces(item, identity)
    elif isinstance(value, dict):
        identity += tuple([str(value[name]) for name in _INDEXES if name in value])
        for key, member in value.items():
            if isinstance(member, dict | list):
                yield from _pieces(member, (*identity, key))
            elif key in _PIECES and isinstance(member, str):
                yield (*identity, key), (value, key)
