"""Reads a response as a journal's record has it: its headers, and its body as text."""

import json
from collections.abc import Iterator

from simulators.conversation import JsonObject, Refused
from simulators.wires import ndjson, sse
from simulators.wires.base import Reader

MALFORMED = (ValueError, LookupError, TypeError, AttributeError, RecursionError, Refused)


def feed(reader: Reader, response: JsonObject) -> None:
    """Raises `StreamFailed` or one of `MALFORMED`. The reader then has the reply as far as it came."""
    for event in events(response):
        if event is None:
            reader.finished = True
        else:
            list(reader.feed(event))


def events(response: JsonObject) -> Iterator[JsonObject | None]:
    """None stands for `[DONE]`."""
    content_type, body = response["headers"].get("content-type", ""), response["body"]
    if ndjson.CONTENT_TYPE in content_type:
        yield from (json.loads(line) for _, line in ndjson.decode([body.encode(errors="replace")]))
    elif "json" in content_type or body.lstrip().startswith("{"):
        document = json.loads(body)
        yield from document if isinstance(document, list) else [document]
    else:
        for _, data in sse.decode([body.encode(errors="replace"), b"\n\n"]):
            yield None if data == "[DONE]" else json.loads(data)
