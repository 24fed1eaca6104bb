"""Carries out the steps of a response on a socket."""

import asyncio
import fcntl
import socket
import struct
import termios
from collections.abc import Callable, Iterable, Mapping

from aiohttp import web

from simulators.playback import Cut, Data, Gate, Head, Pause, Step
from simulators.provider import scope
from simulators.provider.trace import Trace

# Node's and aiohttp's clients drop what they have read but not yet handed over when the connection breaks.
_GRACE_SECONDS = 0.1
_DRAIN_POLL_SECONDS = 0.005


class Delivery:
    def __init__(
        self,
        request: web.Request,
        gates: Mapping[str, scope.Gate],
        trace: Trace,
        headers: Mapping[str, str],
        on_end: Callable[[], None],
    ) -> None:
        """It keeps `trace` up to date, and calls `on_end` once that is final."""
        self._request = request
        self._trace = trace
        self._on_end = on_end
        self._headers = headers
        self._gates = gates
        self._loop = asyncio.get_running_loop()
        self._due = self._loop.time()
        self.response = web.StreamResponse()

    async def run(self, steps: Iterable[Step]) -> web.StreamResponse:
        upcoming = iter(steps)
        step = next(upcoming)
        try:
            for following in upcoming:
                await self.take(step)
                step = following
            if isinstance(step, Data):
                # Whoever has the last byte may look at the journal at once, or hang up without it being an abort.
                await self._last(step)
            else:
                await self.take(step)
                if not isinstance(step, Cut):
                    await self._last(Data(b""))
        except ConnectionError:
            self._trace.end("cancelled")
        return self.response

    async def take(self, step: Step) -> None:
        self._note(step)
        match step:
            case Data():
                await self.response.write(step.data)
            case Head():
                self.response = web.StreamResponse(status=step.status, headers={**self._headers, **step.headers})
                self.response.content_length = step.length
                await self.response.prepare(self._request)
            case Pause():
                # From one deadline to the next, so that lateness does not add up.
                self._due += step.seconds
                await asyncio.sleep(self._due - self._loop.time())
            case Gate():
                gate = self._gates[step.name]
                gate.reached.set()
                await gate.released.wait()
                self._due = self._loop.time()
            case Cut():
                await self._cut(step)

    async def _last(self, step: Data) -> None:
        self._note(step)
        self._trace.end("complete")
        self._on_end()
        await self.response.write_eof(step.data)

    def _note(self, step: Step) -> None:
        """Before the write, so that a client never knows of a chunk that the journal does not."""
        if self._request.transport and not self._request.transport.is_closing():
            self._trace.add(step)

    async def _cut(self, cut: Cut) -> None:
        if cut.kind == "stall":
            await (asyncio.Event().wait() if cut.seconds is None else asyncio.sleep(cut.seconds))
        self._trace.end("cut")
        self._on_end()
        if (transport := self._request.transport) is None:
            return
        connection = transport.get_extra_info("socket")
        if self.response.prepared:
            while not transport.is_closing() and (transport.get_write_buffer_size() or _unacknowledged(connection)):
                await asyncio.sleep(_DRAIN_POLL_SECONDS)
            await asyncio.sleep(_GRACE_SECONDS)
        if cut.kind == "reset" and not transport.is_closing():
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        transport.abort()


def _unacknowledged(connection: socket.socket) -> bool:
    """Whether the kernel still holds bytes for the client, which a reset would throw away."""
    try:
        return any(fcntl.ioctl(connection.fileno(), termios.TIOCOUTQ, bytes(4)))
    except (OSError, ValueError):
        return False
