"""MCP's methods in both of its eras.

Up to 2025-11-25 a session opens with a handshake. Since then there is no session, and each request carries an envelope
in `params._meta` that names its version.
"""

from functools import cache

from simulators.conversation import Json, JsonObject
from simulators.engine.script import Script
from simulators.mcp_server import rpc, tools
from simulators.mcp_server.rpc import Message, Refusal, Reply

HANDSHAKE_VERSIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
STATELESS_VERSION = "2026-07-28"
VERSION_KEY = "io.modelcontextprotocol/protocolVersion"
_CAPABILITIES_KEY = "io.modelcontextprotocol/clientCapabilities"
_CLIENT_KEY = "io.modelcontextprotocol/clientInfo"
_SERVER_KEY = "io.modelcontextprotocol/serverInfo"
_CAPABILITIES = {"tools": {"listChanged": False}}
_NOT_CACHED = {"ttlMs": 0, "cacheScope": "private"}


class Session:
    """One client of the handshake era."""

    def __init__(self, script: Script) -> None:
        self._script = script
        self._is_initialized = False

    def notice(self, notification: Message) -> None:
        self._is_initialized |= notification.method == "notifications/initialized"

    def answer(self, request: Message) -> Reply:
        """Raises `Refusal`."""
        if not isinstance(request.params.get("_meta"), dict | None):
            raise _bad_params()
        if request.method == "ping":
            return Reply({"result": {}})
        if request.method == "initialize":
            return self._initialize(request.params)
        if not self._is_initialized and request.method in ("tools/list", "tools/call"):
            raise Refusal(rpc.INVALID_PARAMS, "Received request before initialization was complete", "")
        return _about_tools(self._script, request)

    def _initialize(self, params: JsonObject) -> Reply:
        match params:
            case {"protocolVersion": str(asked), "capabilities": {}, "clientInfo": client} if _is_named(client):
                self._is_initialized = True
                version = asked if asked in HANDSHAKE_VERSIONS else HANDSHAKE_VERSIONS[-1]
                about = {"capabilities": _CAPABILITIES, "serverInfo": _server_info(self._script)}
                return Reply({"result": {"protocolVersion": version, **about}})
        raise _bad_params()


def has_envelope(request: Message) -> bool:
    meta = request.params.get("_meta")
    return request.method != "initialize" and isinstance(meta, dict) and VERSION_KEY in meta


def envelope(request: Message) -> JsonObject:
    """Raises `Refusal`."""
    keys = VERSION_KEY, _CAPABILITIES_KEY
    if not isinstance(meta := request.params.get("_meta"), dict):
        wanted = " and ".join(map(repr, keys))
        raise Refusal(
            rpc.INVALID_PARAMS, f"params._meta must be an object carrying the required {wanted} envelope keys"
        )
    if missing := ", ".join(key for key in keys if key not in meta):
        raise Refusal(rpc.INVALID_PARAMS, f"params._meta is missing the required envelope key(s): {missing}")
    return meta


def check_version(asked: Json) -> None:
    if not isinstance(asked, str):
        raise Refusal(rpc.INVALID_PARAMS, "the protocol-version envelope value must be a string")
    if asked != STATELESS_VERSION:
        raise unsupported(asked, "Unsupported protocol version")


def unsupported(asked: Json, message: str) -> Refusal:
    requested = {"requested": asked} if isinstance(asked, str) else {}
    return Refusal(rpc.UNSUPPORTED_VERSION, message, {"supported": [STATELESS_VERSION], **requested})


def answer_stateless(script: Script, request: Message) -> Reply:
    """Raises `Refusal` for a bad envelope only, since HTTP gives that a status of its own."""
    meta = envelope(request)
    check_version(meta[VERSION_KEY])
    if not isinstance(meta[_CAPABILITIES_KEY], dict) or not (
        meta.get(_CLIENT_KEY) is None or _is_named(meta[_CLIENT_KEY])
    ):
        raise _bad_params()
    if request.method == "server/discover":
        reply = Reply({"result": {"supportedVersions": [STATELESS_VERSION], "capabilities": _CAPABILITIES}})
    else:
        reply = _about_tools(script, request)
    if result := reply.body.get("result"):
        result |= {} if request.method == "tools/call" else _NOT_CACHED
        result |= {"resultType": "complete", "_meta": {_SERVER_KEY: _server_info(script)}}
    return reply


def _about_tools(script: Script, request: Message) -> Reply:
    params = request.params
    match request.method, params.get("cursor"), params.get("name"), params.get("arguments"):
        case "tools/list", str() | None, _, _:
            return Reply({"result": {"tools": tools.listed(script)}})
        case "tools/call", _, str(name), dict() | None as args:
            return tools.call(script, name, args or {})
        case "tools/list" | "tools/call", _, _, _:
            return _bad_params().reply
    return rpc.failure(rpc.METHOD_NOT_FOUND, "Method not found", request.method)


def _is_named(client: Json) -> bool:
    return isinstance(client, dict) and all(isinstance(client.get(key), str) for key in ("name", "version"))


def _bad_params() -> Refusal:
    return Refusal(rpc.INVALID_PARAMS, "Invalid request parameters", "")


def _server_info(script: Script) -> JsonObject:
    return {"name": script["name"], "version": _our_version()}


@cache
def _our_version() -> str:
    from importlib.metadata import version

    return version("agent-simulators")
