"""The Responses API over a WebSocket. Each `response.create` is a request of its own, as a POST would be."""

import asyncio
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple
from weakref import WeakValueDictionary

from aiohttp import WSCloseCode, web

from simulators.conversation import Failure, JsonObject, Refused, Reply, Request
from simulators.playback import Data, Head
from simulators.provider import admission
from simulators.provider.delivery import Delivery
from simulators.provider.generation import generate, read_request
from simulators.provider.http import origin
from simulators.provider.http.bodies import LARGEST_BODY, dump
from simulators.provider.scopes.registry import SCOPES
from simulators.provider.scopes.scope import Scope
from simulators.provider.visit import Visit
from simulators.provider.ways.socket_delivery import SocketDelivery
from simulators.seeded import EPOCH, digest
from simulators.wires import sse
from simulators.wires.base import Frame, Series, frames_of
from simulators.wires.errors import write_openai_error
from simulators.wires.fields import Fields
from simulators.wires.responses.request import input_items

_MOST_OPEN = 256
_MOST_LANES = 256
_CLOSING_SECONDS = 1
_OF_THE_SOCKET = ("type", "stream_id", "generate")
# On HTTP the body would end here, and the client would know that nothing more comes.
_CLOSING_FAULTS = ("truncate", "garbage")


async def connect(visit: Visit) -> web.StreamResponse:
    # aiohttp would log the subprotocols if it took none, and one of them may be a key.
    first = visit.headers.get("sec-websocket-protocol", "").partition(",")[0].strip()
    socket = web.WebSocketResponse(
        protocols=[first], max_msg_size=LARGEST_BODY, compress=False, timeout=_CLOSING_SECONDS
    )
    # Only this status sends the real codex to plain HTTP without a fuss.
    if visit.scope.settings.get("upstream"):
        raise Refused("sim: a WebSocket cannot be passed on to the upstream. Use POST.", status=426)
    if not socket.can_prepare(visit.request):
        raise Refused("sim: this route takes a WebSocket, or POST.", status=426)
    try:
        if "origin" in visit.headers:
            origin.refuse_web_pages(visit.request)
        admission.check_key(visit)
    except Refused as refused:
        visit.record("service")
        return await visit.turn_down(refused)
    await socket.prepare(visit.request)
    # An idle socket waits for no answer, and may outlive its scope.
    visit.scope.in_flight.discard(visit.request.transport)
    await _Connection(visit, socket).serve()
    return socket


class _Held(NamedTuple):
    """A response that only the connection knows."""

    id: str
    previous: str | None
    """The stored response that its items follow."""
    items: list[JsonObject]


class _Connection:
    def __init__(self, handshake: Visit, socket: web.WebSocketResponse) -> None:
        self.handshake = handshake
        self.socket = socket
        self.latest = dict[str, _Held]()
        """By lane. As on the real API, an earlier response that was not stored is gone."""
        self._lanes = WeakValueDictionary[str, asyncio.Lock]()
        self._waiting = Counter[Scope]()
        self._room = asyncio.Semaphore(_MOST_OPEN)

    async def serve(self) -> None:
        tasks: set[asyncio.Task[None]] = set()
        async with asyncio.TaskGroup() as group:
            async for message in self.socket:
                if message.type in (web.WSMsgType.TEXT, web.WSMsgType.BINARY):
                    await self._room.acquire()
                    raw = message.data.encode() if isinstance(message.data, str) else message.data
                    tasks.add(task := group.create_task(self._attend(raw)))
                    task.add_done_callback(tasks.discard)
            for task in tasks:
                task.cancel()

    async def _attend(self, raw: bytes) -> None:
        request, transport = self.handshake.request, self.handshake.request.transport
        try:
            scope = request.config_dict[SCOPES].addressed(request)
        except Refused as refused:
            with suppress(ConnectionError):
                await self.socket.send_json(_error_event(refused.failure, ()).data)
                await self.socket.close(code=WSCloseCode.GOING_AWAY)
            return
        visit = _Message(self, scope, raw)
        self._waiting[scope] += 1
        scope.in_flight.add(transport)
        try:
            async with self._lanes.setdefault(visit.lane, asyncio.Lock()):
                await visit.attend()
        finally:
            self._room.release()
            self._waiting -= Counter([scope])
            if not self._waiting[scope]:
                scope.in_flight.discard(transport)
            visit.finish()
        if (visit.notes.get("fault") or {}).get("kind") in _CLOSING_FAULTS:
            await self.socket.close()


class _Message(Visit):
    def __init__(self, connection: _Connection, scope: Scope, raw: bytes) -> None:
        first = connection.handshake
        wire = first.wire._replace(write_stream=self._write_stream, write_stream_error=_error_event)
        super().__init__(first.request, scope, first.path, wire, first.params)
        self.raw = raw
        self.notes["transport"] = "websocket"
        self._connection = connection
        self._event: JsonObject = {}
        with suppress(Refused, RecursionError):
            self._event = super().body()
        self.lane = str(self._event.get("stream_id") or "")
        self._body: JsonObject = {}
        self._output: list[JsonObject] = []
        self._generates = self._event.get("type") == "response.create" and self._event.get("generate") is not False
        self.record("request" if self._generates else "service")

    def body(self) -> JsonObject:
        return self._body

    async def attend(self) -> None:
        try:
            admission.check_key(self)
            self._body = self._as_post(self._event or super().body())
            await (generate(self) if self._generates else self._warm_up())
        except (Refused, RecursionError) as error:
            await self.turn_down(error)

    def _as_post(self, event: JsonObject) -> JsonObject:
        if (kind := Fields(event).need("type", str)) != "response.create":
            raise Refused(f"sim: the event `{kind}` is not modelled. Only `response.create` is.", param="type")
        body = {key: value for key, value in event.items() if key not in _OF_THE_SOCKET} | {"stream": True}
        for held in self._connection.latest.values():
            if held.id == body.get("previous_response_id"):
                body |= {"previous_response_id": held.previous, "input": [*held.items, *input_items(body)]}
                self.notes["expanded_body"] = body
        return body

    async def _warm_up(self) -> web.StreamResponse:
        """`generate: false` asks no model. Its response has no output, and the next request goes on from it."""
        request = read_request(self, self._body)
        self.scope.serial += 1
        reply = Reply(digest("warm-up", self.scope.serial), request.model, (), created=EPOCH)
        events = (sse.encode(frame.event, dump(frame.data)) for frame in frames_of(self._write_stream(request, reply)))
        return await self.deliver([Head(200, {"content-type": sse.CONTENT_TYPE}), Data(b"".join(events))])

    def _write_stream(self, request: Request, reply: Reply) -> Iterable[Frame | Series]:
        body = {**request.body, "previous_response_id": self._event.get("previous_response_id")}
        return self._connection.handshake.wire.write_stream(request._replace(body=body), reply)

    def delivery(self, ours: bool = True) -> Delivery:
        delivery = SocketDelivery(self.request, self.scope.gates, self.trace, self.extra_headers, self.finish)
        return delivery.over(self._connection.socket, self.lane, self._note)

    def _note(self, event: JsonObject) -> None:
        if event.get("type") == "response.output_item.done":
            self._output.append(event["item"])
        elif event.get("type") in ("response.completed", "response.incomplete"):
            latest = self._connection.latest
            latest.pop(self.lane, None)
            if self._body.get("store") is False or not self._generates:
                items = [*input_items(self._body), *self._output]
                latest[self.lane] = _Held(event["response"]["id"], self._body.get("previous_response_id"), items)
            if len(latest) > _MOST_LANES:
                del latest[next(iter(latest))]


def _error_event(failure: Failure, sent: Sequence[Frame]) -> Frame:
    """Without a status, the real codex would pass over it and wait."""
    event = {"type": "error", "status": failure.status, **write_openai_error(failure), "sequence_number": len(sent)}
    return Frame(event, "error")
