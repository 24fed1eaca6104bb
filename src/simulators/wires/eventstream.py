"""AWS's binary event stream."""

import struct
from collections.abc import Iterable, Iterator
from zlib import crc32

from simulators.wires.base import Framing

_PRELUDE = struct.Struct(">III")
_STRING = 7


def encode(event: str, payload: bytes) -> bytes:
    kind = "exception" if event.endswith("Exception") else "event"
    fields = {f":{kind}-type": event, ":content-type": "application/json", ":message-type": kind}
    headers = b"".join(
        bytes([len(name)]) + name.encode() + struct.pack(">BH", _STRING, len(value.encode())) + value.encode()
        for name, value in fields.items()
    )
    lengths = struct.pack(">II", _PRELUDE.size + len(headers) + len(payload) + 4, len(headers))
    return _with_checksum(_with_checksum(lengths) + headers + payload)


def _with_checksum(data: bytes) -> bytes:
    return data + crc32(data).to_bytes(4)


def decode(chunks: Iterable[bytes]) -> Iterator[tuple[str, str]]:
    """The name and payload of each whole frame, however the network has cut the stream."""
    unread = bytearray()
    for chunk in chunks:
        unread += chunk
        while len(unread) >= _PRELUDE.size and len(unread) >= (prelude := _PRELUDE.unpack_from(unread))[0]:
            length, headers_end = prelude[0], _PRELUDE.size + prelude[1]
            frame = bytes(unread[:length])
            del unread[:length]
            if length < headers_end + 4 or _with_checksum(frame[:-4]) != frame:
                raise ValueError("a frame of the event stream fails its checksum")
            headers = _headers(frame[_PRELUDE.size : headers_end])
            yield headers.get(":event-type") or headers.get(":exception-type", ""), frame[headers_end:-4].decode()


def _headers(data: bytes) -> dict[str, str]:
    headers = {}
    while data:
        name, data = data[1 : 1 + data[0]], data[1 + data[0] :]
        end = 3 + int.from_bytes(data[1:3])
        headers[name.decode()], data = data[3:end].decode(), data[end:]
    return headers


def _garbage(event: str) -> bytes:
    """A wrong checksum, because botocore shrugs off a payload that is not JSON."""
    frame = encode(event, b"{}")
    return frame[:-1] + bytes([frame[-1] ^ 0xFF])


FRAMING = Framing("application/vnd.amazon.eventstream", encode, decode, _garbage)
