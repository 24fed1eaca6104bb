"""Reads a response as a journal's record has it: its headers, and its body as text."""

import json
import re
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
        yield from _items(body) if body.lstrip().startswith("[") else [json.loads(body)]
    else:
        for _, data in sse.decode([body.encode(errors="replace"), b"\n\n"]):
            yield None if data == "[DONE]" else json.loads(data)


def _items(array: str) -> Iterator[JsonObject]:
    """One at a time, since the array may have been cut short."""
    decoder, punctuation, place = json.JSONDecoder(), re.compile(r"[\s,\[]*"), 0
    while (gap := punctuation.match(array, place)) and not array.startswith("]", gap.end()):
        item, place = decoder.raw_decode(array, gap.end())
        yield item
