"""A small HTTP/1.1 client. `http.client` cannot be cancelled, and takes longer to import than a fake's whole run."""

import time
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

from simulators.harness.system.cancel import Cancel
from simulators.harness.system.capture import MB

if TYPE_CHECKING:
    from socket import socket

_CONNECT_TIMEOUT = 10
_LARGEST_ANSWER = 256 * MB
_LONGEST_LINE = MB


class Response:
    """`body` raises `OSError` when the connection breaks. Close it when leaving early."""

    def __init__(self, status: int, headers: Mapping[str, str], body: Iterator[bytes]) -> None:
        self.status = status
        self.headers = headers
        self.body = body

    def read(self) -> bytes:
        return b"".join(self.body)

    def close(self) -> None:
        getattr(self.body, "close", lambda: None)()


class Address(NamedTuple):
    secure: bool
    host: str
    port: int
    authority: str
    target: str

    @property
    def is_loopback(self) -> bool:
        parts = self.host.split(".")
        numeric = len(parts) == 4 and all(part.isdecimal() and int(part) < 256 for part in parts)
        return self.host in ("localhost", "::1") or (numeric and parts[0] == "127")


def address(url: str) -> Address:
    """Raises `ValueError` for anything but an HTTP URL."""
    scheme, _, rest = url.strip().partition("://")
    cut = min([rest.index(mark) for mark in "/?#" if mark in rest], default=len(rest))
    authority, target = rest[:cut].rpartition("@")[2], rest[cut:].partition("#")[0]
    host, _, port = authority.rpartition(":") if ":" in authority.rpartition("]")[2] else (authority, "", "")
    if scheme.lower() not in ("http", "https") or not host or not (port or "0").isdecimal() or int(port or 0) > 65535:
        raise ValueError(f"'{url}' is not an http:// or https:// URL")
    secure = scheme.lower() == "https"
    target = "".join(chr(byte) if 32 < byte < 127 else f"%{byte:02X}" for byte in target.encode(errors="replace"))
    return Address(
        secure,
        host.strip("[]").lower(),
        int(port or (443 if secure else 80)),
        authority,
        "/" + target.removeprefix("/"),
    )


def send(
    method: str,
    url: str,
    headers: Mapping[str, str],
    body: bytes,
    cancel: Cancel,
    timeout: float | None = None,
    largest: int = _LARGEST_ANSWER,
) -> Response:
    """Raises `OSError`; that is `TimeoutError` when the exchange, with its body, outlasts `timeout`.

    An answer of more than `largest` bytes counts as a broken connection.
    """
    where = address(url)
    fields = {"host": where.authority, "connection": "close", "content-length": str(len(body))}
    fields |= {name.lower(): " ".join(value.splitlines()) for name, value in headers.items()}
    head = f"{method} {where.target} HTTP/1.1\r\n" + "".join(f"{name}: {value}\r\n" for name, value in fields.items())
    connection = _Connection(where, cancel, timeout, largest)
    try:
        connection.socket.sendall(head.encode(errors="replace") + b"\r\n" + body)
        status, received = connection.head()
        while status < 200:
            status, received = connection.head()
    except BaseException:
        connection.socket.close()
        raise
    return Response(status, received, connection.body(status, received))


def _connect(where: Address) -> "socket":
    import socket

    # A host given as bytes spares the import of the IDNA codec.
    connection = socket.create_connection((where.host.encode(), where.port), _CONNECT_TIMEOUT)  # type: ignore[arg-type]
    if not where.secure:
        return connection
    import ssl

    return ssl.create_default_context().wrap_socket(connection, server_hostname=where.host)


class _Connection:
    def __init__(self, where: Address, cancel: Cancel, timeout: float | None, largest: int) -> None:
        self.socket = _connect(where)
        self._cancel = cancel
        self._deadline = None if timeout is None else time.monotonic() + timeout
        self._buffer = b""
        self._largest, self._received = largest, 0

    def head(self) -> tuple[int, dict[str, str]]:
        status = "".join(self._line().split()[1:2])
        if not status.isdecimal():
            raise ConnectionError("the answer is not HTTP")
        headers = {}
        while line := self._line():
            name, _, value = line.partition(":")
            headers[name.lower()] = value.strip()
        return int(status), headers

    def body(self, status: int, headers: Mapping[str, str]) -> Iterator[bytes]:
        try:
            if "chunked" in headers.get("transfer-encoding", ""):
                while size := int(self._line().partition(";")[0], 16):
                    yield from self._exactly(size)
                    self._line()
            elif "content-length" in headers:
                yield from self._exactly(int(headers["content-length"]))
            elif status != 204:
                yield self._buffer
                yield from iter(self._receive, b"")
        except ValueError:
            raise ConnectionError("the answer's framing is broken") from None
        finally:
            self.socket.close()

    def _exactly(self, size: int) -> Iterator[bytes]:
        while size > 0:
            if not self._buffer:
                self._fill()
            piece, self._buffer = self._buffer[:size], self._buffer[size:]
            size -= len(piece)
            yield piece

    def _line(self) -> str:
        while b"\n" not in self._buffer:
            if len(self._buffer) > _LONGEST_LINE:
                raise ConnectionError("the answer is not HTTP")
            self._fill()
        line, _, self._buffer = self._buffer.partition(b"\n")
        return line.decode("latin-1").rstrip("\r")

    def _fill(self) -> None:
        if not (data := self._receive()):
            raise ConnectionAbortedError("the connection closed before the answer was complete")
        self._buffer += data

    def _receive(self) -> bytes:
        seconds = None if self._deadline is None else self._deadline - time.monotonic()
        decrypted = getattr(self.socket, "pending", int)()
        is_late = seconds is not None and seconds < 0
        if is_late or not (decrypted or self._cancel.wait(seconds, read=[self.socket.fileno()])):
            raise TimeoutError("the request timed out")
        data = self.socket.recv(1 << 16)
        self._received += len(data)
        if self._received > self._largest:
            raise ConnectionError(f"the answer is larger than the {self._largest // MB} MB that a fake reads")
        return data
