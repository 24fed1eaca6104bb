"""Claude through Bedrock's InvokeModel: Anthropic's bodies, inside Bedrock's frames and errors."""

import json
from binascii import a2b_base64, b2a_base64
from collections.abc import Iterable, Iterator

from simulators.conversation import Reply, Request
from simulators.wires import anthropic, converse, eventstream
from simulators.wires.base import Frame, Series
from simulators.wires.converse.reply import LATENCY_MS


def _write_stream(request: Request, reply: Reply) -> Iterator[Frame | Series]:
    *frames, last = anthropic.WIRE.write_stream(request, reply)
    assert isinstance(last, Frame)
    last.data["amazon-bedrock-invocationMetrics"] = {
        "inputTokenCount": reply.usage.input,
        "outputTokenCount": reply.usage.output,
        "invocationLatency": LATENCY_MS,
        "firstByteLatency": LATENCY_MS,
    }
    yield from (*frames, last)


def _encode(event: str, data: bytes) -> bytes:
    if event.endswith("Exception"):
        return eventstream.encode(event, data)
    return eventstream.encode("chunk", b'{"bytes":"%b"}' % b2a_base64(data, newline=False))


def _decode(chunks: Iterable[bytes]) -> Iterator[tuple[str, str]]:
    for event, payload in eventstream.decode(chunks):
        yield event, unwrap(event, payload)


def unwrap(event: str, payload: str) -> str:
    return a2b_base64(json.loads(payload)["bytes"]).decode() if event == "chunk" else payload


INVOKE = converse.WIRE._replace(
    codec=anthropic.WIRE.codec,
    framing=eventstream.FRAMING._replace(encode=_encode, decode=_decode),
    read_request=anthropic.WIRE.read_request,
    write_whole=anthropic.WIRE.write_whole,
    write_stream=_write_stream,
    reader=anthropic.WIRE.reader,
    carries=anthropic.WIRE.carries,
)
