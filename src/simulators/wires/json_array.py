"""Google's stream when the request does not say `alt=sse`: one JSON array that arrives in pieces."""

import json
from collections.abc import Iterator, Sequence

from simulators.conversation import Failure, Reply, Request
from simulators.wires.base import GARBAGE, Frame, Framing, Wire, frames_of

# A frame's event, which Google has no use for, carries the punctuation that goes before it.
_FRAMING = Framing(
    "application/json",
    encode=lambda punctuation, data: punctuation.encode() + data,
    decode=lambda chunks: (("", json.dumps(item)) for item in json.loads(b"".join(chunks))),
    garbage=lambda punctuation: punctuation.encode() + GARBAGE,
)


def as_array(wire: Wire) -> Wire:
    def write_stream(request: Request, reply: Reply) -> Iterator[Frame]:
        for index, frame in enumerate(frames_of(wire.write_stream(request, reply))):
            yield frame._replace(event=",\r\n" if index else "[")
        yield Frame("]")

    def write_stream_error(failure: Failure, sent: Sequence[Frame]) -> Frame:
        return Frame(json.dumps(wire.write_error(failure, "")) + "]", ",\r\n" if sent else "[")

    return wire._replace(framing=_FRAMING, write_stream=write_stream, write_stream_error=write_stream_error)
