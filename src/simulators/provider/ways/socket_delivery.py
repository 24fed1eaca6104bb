"""Carries out the steps of a response on a WebSocket.

They are those of an event stream, and the journal has them so. Each event goes out as one message.
"""

from collections.abc import Callable
from contextlib import suppress

from aiohttp import web

from simulators.conversation import Json, JsonObject, Refused
from simulators.playback import Head
from simulators.provider.delivery import Delivery
from simulators.provider.http.bodies import dump, parse
from simulators.wires import sse
from simulators.wires.errors import read_error, write_openai_error

_EVENT_END = b"\n\n"


class SocketDelivery(Delivery):
    def over(self, socket: web.WebSocketResponse, lane: str, on_event: Callable[[JsonObject], None]) -> Delivery:
        self._socket = socket
        self._lane = {"stream_id": lane} if lane else {}
        self._on_event = on_event
        self._unfinished = bytearray()
        return self

    async def _open(self, head: Head) -> None:
        self._response = self._socket

    async def _write(self, data: bytes) -> None:
        self._unfinished += data
        if self._is_stream and self._unfinished.endswith(_EVENT_END):
            events, self._unfinished = bytes(self._unfinished), bytearray()
            for _, text in sse.decode([events]):
                await self._send(_parsed(text.encode()))

    async def _end(self) -> web.StreamResponse:
        assert self._head
        await self._write(self._take_last())
        if not self._is_stream:
            await self._send(self._error(self._head, _parsed(bytes(self._unfinished))))
        return self._socket

    @property
    def _is_stream(self) -> bool:
        return self._head is not None and self._head.headers["content-type"] == sse.CONTENT_TYPE

    def _error(self, head: Head, body: Json) -> JsonObject:
        """What would have been an HTTP error."""
        is_envelope = isinstance(body, dict) and isinstance(body.get("error"), dict)
        error = (body if is_envelope else write_openai_error(read_error(head.status, body)))["error"]
        return {
            "type": "error",
            "status": head.status,
            "error": {**error, "headers": {**self._headers, **head.headers}},
        }

    async def _send(self, event: Json) -> None:
        if isinstance(event, dict):
            self._on_event(event)
            event = event | self._lane
        await self._socket.send_frame(event.encode() if isinstance(event, str) else dump(event), web.WSMsgType.TEXT)


def _parsed(data: bytes) -> Json:
    """Garbage stays text."""
    with suppress(Refused):
        return parse(data)
    return data.decode(errors="replace")
