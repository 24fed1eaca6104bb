"""Server-sent events."""

import re
from collections.abc import Iterable, Iterator

from simulators.wires.base import GARBAGE, Framing

CONTENT_TYPE = "text/event-stream"


def encode(event: str, data: bytes) -> bytes:
    return b"event: %b\ndata: %b\n\n" % (event.encode(), data) if event else b"data: %b\n\n" % data


def decode(chunks: Iterable[bytes]) -> Iterator[tuple[str, str]]:
    """The name and data of each whole event, however the network has cut the stream."""
    event, data = "", list[str]()
    for line in _lines(chunks):
        if not line:
            if data:
                yield event, "\n".join(data)
            event, data = "", []
            continue
        name, _, value = line.partition(":")
        if name == "event":
            event = value.strip()
        elif name == "data":
            data.append(value.removeprefix(" "))


def _lines(chunks: Iterable[bytes]) -> Iterator[str]:
    unfinished: list[bytes] = []
    after_return = False
    for chunk in filter(None, chunks):
        # A CRLF may be cut in two.
        *ends, rest = re.split(rb"\r\n|\r|\n", chunk.removeprefix(b"\n") if after_return else chunk)
        after_return = chunk.endswith(b"\r")
        for end in ends:
            yield b"".join([*unfinished, end]).decode(errors="replace")
            unfinished = []
        unfinished.append(rest)


FRAMING = Framing(CONTENT_TYPE, encode, decode, garbage=lambda event: encode(event, GARBAGE), is_plain=True)
