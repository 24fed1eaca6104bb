"""A stream with one JSON document on each line."""

from collections.abc import Iterable, Iterator

from simulators.wires.base import GARBAGE, Framing

CONTENT_TYPE = "application/x-ndjson"


def decode(chunks: Iterable[bytes]) -> Iterator[tuple[str, str]]:
    return (("", line.decode(errors="replace")) for line in b"".join(chunks).split(b"\n") if line.strip())


FRAMING = Framing(CONTENT_TYPE, lambda _, data: data + b"\n", decode, garbage=lambda _: GARBAGE + b"\n", is_plain=True)
