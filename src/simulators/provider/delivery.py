"""Carries out the steps of a response on a socket."""

import asyncio
import socket
import struct
import time
from collections.abc import Callable, Iterable, Mapping

from aiohttp import HttpVersion11, web

from simulators.playback import Cut, Data, Gate, Head, Pause, Step
from simulators.provider.records.trace import Trace
from simulators.provider.scopes import scope

# Node's and aiohttp's clients drop what they have read but not yet handed over when the connection breaks.
_GRACE_SECONDS = 0.1
_DRAIN_POLL_SECONDS = 0.005
_MOST_MERGED = 64


class Delivery:
    def __init__(
        self,
        request: web.Request,
        gates: Mapping[str, scope.Gate],
        trace: Trace,
        headers: Mapping[str, str],
        on_end: Callable[[], None],
        began: float | None = None,
    ) -> None:
        """It keeps `trace` up to date, and calls `on_end` once that is final. Pauses count from `began`, or now."""
        self._request = request
        self._trace = trace
        self._on_end = on_end
        self._headers = headers
        self._gates = gates
        self._due = began or time.monotonic()
        self._head: Head | None = None
        self._unsent: list[Data] = []
        self._is_late = False
        self._response: web.StreamResponse | None = None

    async def run(self, steps: Iterable[Step]) -> web.StreamResponse:
        """Each write is held back until the next step is known, so that the last can go out together with the end."""
        try:
            for step in steps:
                match step:
                    case Data():
                        if self._unsent and not self._is_late:
                            await self._flush()
                        self._unsent.append(step)
                        self._is_late = False
                    case Pause():
                        await self._pause(step)
                    case Head():
                        self._head = step
                    case Gate():
                        await self._hold(step)
                    case Cut():
                        await self._cut(step)
                        break
            else:
                return await self._end()
        except ConnectionError:
            self._trace.end("cancelled")
        return web.Response() if self._response is None else self._response

    async def send(self, step: Head | Data) -> None:
        """At once, for a caller that does not know what follows."""
        if isinstance(step, Head):
            self._head = step
        else:
            self._unsent.append(step)
        await self._flush()

    async def _flush(self) -> None:
        if self._head and self._response is None:
            self._trace.commit(self._head)
            await self._open(self._head)
        if self._unsent and self._response is not None:
            await self._write(self._take_unsent())

    async def _open(self, head: Head) -> None:
        self._response = web.StreamResponse(status=head.status, headers={**self._headers, **head.headers})
        self._response.content_length = head.length
        await self._response.prepare(self._request)

    async def _write(self, data: bytes) -> None:
        assert self._response is not None
        await self._response.write(data)

    def _take_unsent(self) -> bytes:
        """It is traced before it is written, so that a client never knows of a chunk that the journal does not."""
        transport = self._request.transport
        if transport is None or transport.is_closing():
            raise ConnectionResetError
        if not self._unsent:
            return b""
        data, chunks = zip(*self._unsent, strict=True)
        self._unsent = []
        self._trace.write(whole := b"".join(data), sum(chunks))
        return whole

    def _take_last(self) -> bytes:
        """Whoever has the last byte may look at the journal at once, or hang up without it being an abort."""
        assert self._head
        if self._response is None:
            self._trace.commit(self._head)
        data = self._take_unsent()
        self._trace.end("complete")
        self._on_end()
        return data

    async def _end(self) -> web.StreamResponse:
        assert self._head
        data = self._take_last()
        if self._response is not None:
            await self._response.write_eof(data)
            return self._response
        # Unlike a StreamResponse, this sends its headers and its body in one system call.
        whole = web.Response(status=self._head.status, headers={**self._headers, **self._head.headers}, body=data)
        if self._head.length is None and self._request.version == HttpVersion11:
            whole.enable_chunked_encoding()
        return whole

    async def _pause(self, pause: Pause) -> None:
        """A stream that has fallen behind catches up by sending in one write the chunks that are due."""
        now = time.monotonic()
        self._due = (now if pause.in_full else self._due) + pause.seconds
        self._is_late = self._due < now and len(self._unsent) < _MOST_MERGED
        if not self._is_late:
            await self._flush()
        self._trace.note("pause", pause.seconds)
        if not self._is_late:
            await asyncio.sleep(self._due - time.monotonic())

    async def _hold(self, step: Gate) -> None:
        await self._flush()
        self._trace.note("gate", step.name)
        gate = self._gates[step.name]
        gate.reached.set()
        await gate.released.wait()
        self._due = time.monotonic()

    async def _cut(self, cut: Cut) -> None:
        await self._flush()
        self._trace.note("fault", cut.kind)
        if cut.kind == "stall":
            await (asyncio.Event().wait() if cut.seconds is None else asyncio.sleep(cut.seconds))
        self._trace.end("cut")
        self._on_end()
        if (transport := self._request.transport) is None:
            return
        connection = transport.get_extra_info("socket")
        if self._response is not None:
            while not transport.is_closing() and (transport.get_write_buffer_size() or _unacknowledged(connection)):
                await asyncio.sleep(_DRAIN_POLL_SECONDS)
            await asyncio.sleep(_GRACE_SECONDS)
        if cut.kind == "reset" and not transport.is_closing():
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        transport.abort()


def _unacknowledged(connection: socket.socket) -> bool:
    """Whether the kernel still holds bytes for the client, which a reset would throw away."""
    try:
        import fcntl
        import termios

        return any(fcntl.ioctl(connection.fileno(), termios.TIOCOUTQ, bytes(4)))
    except (ImportError, OSError, ValueError):
        return False
