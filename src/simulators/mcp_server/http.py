"""MCP's streamable HTTP, for clients on this machine."""

import asyncio
import contextlib
import re
import socket
from uuid import uuid4

from aiohttp import web

from simulators.engine.script import Script
from simulators.mcp_server import headers, protocol, rpc
from simulators.mcp_server.rpc import Id, Malformed, Message, Refusal, Reply

PATH = "/mcp"
_SESSION = "mcp-session-id"
_JSON = "application/json"
_EVENTS = "text/event-stream"
_LOOPBACK = r"(127\.0\.0\.1|localhost|\[::1\]):[0-9]+"
_LARGEST_BODY = 4 * 2**20
_PING_SECONDS = 15
_SHUTDOWN_SECONDS = 0.5

_Outcome = asyncio.Future[Reply | None]
"""What ends a stream: a reply, or nothing."""


def serve(script: Script, listening: socket.socket) -> None:
    """Until SIGINT or SIGTERM."""
    endpoint = _Endpoint(script)
    app = web.Application(client_max_size=_LARGEST_BODY)
    app.router.add_route("*", PATH, endpoint.handle)
    app.router.add_route("*", f"{PATH}/", _without_slash)
    app.on_shutdown.append(endpoint.close)
    web.run_app(app, sock=listening, print=None, handler_cancellation=True, shutdown_timeout=_SHUTDOWN_SECONDS)


class _Endpoint:
    def __init__(self, script: Script) -> None:
        self._script = script
        self._sessions: dict[str, _Session] = {}

    async def handle(self, request: web.Request) -> web.StreamResponse:
        _check_source(request)
        if request.method == "POST" and request.content_type != _JSON:
            return web.Response(status=400, text="Invalid Content-Type header")
        version = request.headers.get(headers.VERSION)
        if version is not None and version not in protocol.HANDSHAKE_VERSIONS:
            return await self._stateless(request, version)
        if _SESSION not in request.headers:
            return await self._in_session(request, _Session(self._script))
        if session := self._sessions.get(request.headers[_SESSION]):
            return await self._in_session(request, session)
        return _error(404, "Session not found")

    async def close(self, app: web.Application) -> None:
        for session in self._sessions.values():
            session.end_streams()

    async def _stateless(self, request: web.Request, version: str) -> web.StreamResponse:
        if request.method != "POST":
            return web.Response(status=405, headers={"Allow": "POST"})
        if not _accepts(request, _JSON, _EVENTS):
            return web.Response(status=406)
        try:
            message = rpc.parse(await request.read())
            if message.method is None:
                raise Malformed(rpc.INVALID_REQUEST, None)
        except Malformed as error:
            return _json(400, error.reply("Body must be a single JSON-RPC request or notification object"), error.id)
        try:
            if message.id is None:
                protocol.check_version(version)
                return web.Response(status=202)
            headers.check(request.headers, message, self._script)
            reply = protocol.answer_stateless(self._script, message)
        except Refusal as refusal:
            return _json(400, refusal.reply, message.id)
        if reply.delay >= _PING_SECONDS:
            return await _stream(request, message.id, _when_due(reply), {})
        await asyncio.sleep(reply.delay)
        is_unknown = reply.body.get("error", {}).get("code") == rpc.METHOD_NOT_FOUND
        return _json(404 if is_unknown else 200, reply, message.id)

    async def _in_session(self, request: web.Request, session: "_Session") -> web.StreamResponse:
        """A session that is new is kept only if the request is `initialize`."""
        message = None
        if request.method == "POST":
            if not _accepts(request, _JSON, _EVENTS):
                return _error(406, f"Not Acceptable: Client must accept both {_JSON} and {_EVENTS}")
            try:
                message = rpc.parse(await request.read())
            except Malformed as error:
                return _json(400, error.reply("Body must be a single JSON-RPC message"), error.id)
            if message.method == "initialize" and message.id is not None:
                self._sessions[session.id] = session
        elif request.method not in ("GET", "DELETE"):
            return _error(405, "Method Not Allowed", Allow="GET, POST, DELETE")
        if session.id not in self._sessions:
            return _error(400, "Bad Request: Missing session ID")
        if message:
            return await session.receive(request, message)
        if request.method == "GET":
            return await session.listen(request)
        self._sessions.pop(session.id).end_streams()
        return session.empty(200)


class _Session:
    def __init__(self, script: Script) -> None:
        self.id = uuid4().hex
        self._protocol = protocol.Session(script)
        self._streams: dict[_Outcome, Id | None] = {}
        """Each with its request's id. That of a GET has none."""

    async def receive(self, request: web.Request, message: Message) -> web.StreamResponse:
        if message.id is None:
            self._protocol.notice(message)
            for outcome, request_id in self._streams.items():
                if request_id is not None and request_id == message.cancels:
                    _settle(outcome, rpc.failure(rpc.CANCELLED, "Request cancelled"))
            return self.empty(202)
        try:
            reply = self._protocol.answer(message)
        except Refusal as refusal:
            reply = refusal.reply
        return await self._hold(request, message.id, _when_due(reply))

    async def listen(self, request: web.Request) -> web.StreamResponse:
        """The stream for what a server says unasked, which this one never does."""
        if not _accepts(request, _EVENTS):
            return _error(406, f"Not Acceptable: Client must accept {_EVENTS}")
        if None in self._streams.values():
            return _error(409, "Conflict: Only one SSE stream is allowed per session")
        return await self._hold(request, None, asyncio.Future())

    def end_streams(self) -> None:
        for outcome in self._streams:
            _settle(outcome, None)

    def empty(self, status: int) -> web.Response:
        return web.Response(status=status, content_type=_JSON, headers={_SESSION: self.id})

    async def _hold(self, request: web.Request, request_id: Id | None, outcome: _Outcome) -> web.StreamResponse:
        self._streams[outcome] = request_id
        try:
            return await _stream(request, request_id, outcome, {_SESSION: self.id})
        finally:
            del self._streams[outcome]


def _when_due(reply: Reply) -> _Outcome:
    outcome: _Outcome = asyncio.Future()
    timer = asyncio.get_running_loop().call_later(reply.delay, _settle, outcome, reply)
    outcome.add_done_callback(lambda _: timer.cancel())
    return outcome


def _settle(outcome: _Outcome, reply: Reply | None) -> None:
    if not outcome.done():
        outcome.set_result(reply)


async def _stream(
    request: web.Request, request_id: Id | None, outcome: _Outcome, more_headers: dict[str, str]
) -> web.StreamResponse:
    """Pings keep a client's read timeout from ending the wait."""
    usual = {"Content-Type": _EVENTS, "Cache-Control": "no-cache, no-transform", "X-Accel-Buffering": "no"}
    response = web.StreamResponse(headers=usual | more_headers)
    try:
        with contextlib.suppress(ConnectionError):
            await response.prepare(request)
            while (await asyncio.wait([outcome], timeout=_PING_SECONDS))[1]:
                await response.write(b": ping\r\n\r\n")
            if reply := outcome.result():
                await response.write(b"event: message\r\ndata: %s\r\n\r\n" % reply.encoded(request_id))
    finally:
        outcome.cancel()
    return response


def _check_source(request: web.Request) -> None:
    """Against web pages, which can reach loopback under a name of their own."""
    if not re.fullmatch(_LOOPBACK, ",".join(request.headers.getall("Host", [])), re.IGNORECASE):
        raise web.HTTPMisdirectedRequest(text="Invalid Host header")
    if not re.fullmatch(f"(http://{_LOOPBACK})?", ",".join(request.headers.getall("Origin", [])), re.IGNORECASE):
        raise web.HTTPForbidden(text="Invalid Origin header")


def _accepts(request: web.Request, *kinds: str) -> bool:
    accepted = {part.partition(";")[0].strip().lower() for part in request.headers.get("Accept", "").split(",")}
    return all(accepted & {kind, f"{kind.partition('/')[0]}/*", "*/*"} for kind in kinds)


def _json(status: int, reply: Reply, request_id: Id | None) -> web.Response:
    return web.Response(status=status, body=reply.encoded(request_id), content_type=_JSON)


def _error(status: int, message: str, **more_headers: str) -> web.Response:
    response = _json(status, rpc.failure(rpc.INVALID_REQUEST, message), None)
    response.headers.update(more_headers)
    return response


async def _without_slash(request: web.Request) -> web.StreamResponse:
    raise web.HTTPTemporaryRedirect(PATH)
