"""The client's side of the protocol, whatever carries its messages."""

from __future__ import annotations

from _thread import allocate_lock
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count
from typing import TYPE_CHECKING

from simulators.conversation import JsonObject
from simulators.harness.formats import lenient
from simulators.harness.formats.jsonrpc import METHOD_NOT_FOUND
from simulators.harness.services.mcp.errors import McpClosed, McpError, SessionExpired
from simulators.harness.services.mcp.manners import Manners
from simulators.harness.system.cancel import Cancel
from simulators.harness.system.capture import MB

if TYPE_CHECKING:
    from simulators.harness.runtime import Runtime

LARGEST_MESSAGE = 32 * MB
# It has no handshake: a client asks `server/discover`, and then introduces itself in every request.
_STATELESS_PROTOCOL = "2026-07-28"
_META = "io.modelcontextprotocol/"
_PROBE_SECONDS = 3
_MOST_PAGES = 1000
_WRONG_PROTOCOL = -32022


class McpClient:
    def __init__(self, runtime: Runtime, manners: Manners, roots: Sequence[JsonObject] = ()) -> None:
        self.tools: list[JsonObject] = []
        self.info: JsonObject = {}
        """The answer to `initialize`."""
        self._runtime = runtime
        self._manners = manners
        self._roots = roots
        self._identity = manners.identity | {"version": runtime.version}
        self._introduction: JsonObject = {}
        self._patience: float | None = None
        """For all requests but calls."""
        self._tools_changed = False
        self._ids = count()
        self._lock = allocate_lock()

    @property
    def instructions(self) -> str:
        return lenient.text(self.info, "instructions")

    @property
    def has_ended(self) -> bool:
        """The server was a child of ours, and is gone."""
        return False

    def start(self, cancel: Cancel, timeout: float, probes: bool = False) -> None:
        """With `probes`, the stateless protocol is tried first."""
        self._patience = timeout
        if not (probes and self._discover(cancel, min(timeout, _PROBE_SECONDS))):
            self._shake_hands(cancel)
        offered = lenient.mapping(self.info, "capabilities")
        if "tools" in offered:
            self.tools = self._list_tools(cancel)
        for kind in (kind for kind in self._manners.browses if kind in offered):
            with suppress(McpError):
                if self._request(f"{kind}/list", {}, cancel, timeout).get(kind):
                    self._runtime.not_modelled(f"the {kind} of an MCP server")

    def refresh(self, cancel: Cancel) -> None:
        """Attend to what the server has sent unasked, which may change `tools`."""
        with suppress(McpError, OSError, ValueError):
            self._catch_up(cancel)
            if self._tools_changed and self._manners.follows_tool_changes:
                self._tools_changed = False
                self.tools = self._list_tools(cancel)

    def call(
        self, tool: str, args: JsonObject, cancel: Cancel, timeout: float | None = None, meta: JsonObject | None = None
    ) -> JsonObject:
        """The result, with `content` and perhaps `isError`."""
        params = {"name": tool, "arguments": args, "_meta": meta or {}}
        try:
            result = self._request("tools/call", params, cancel, timeout)
        except SessionExpired:
            self._shake_hands(cancel)
            self._tools_changed = True
            result = self._request("tools/call", params, cancel, timeout)
        if len(text_of(result)) > self._manners.longest_result:
            self._runtime.not_modelled(f"shortening an MCP result of over {self._manners.longest_result:,} characters")
        return result

    def exchange(self, message: JsonObject, cancel: Cancel, timeout: float | None) -> Iterator[str]:
        """Send a message now; iterate for the messages that follow it."""
        raise NotImplementedError

    def unread(self, cancel: Cancel) -> Iterator[str]:
        """The messages that have come while nothing was awaited."""
        return iter(())

    def close(self) -> None:
        """End the server, if it is a child of ours."""

    def _discover(self, cancel: Cancel, timeout: float | None) -> bool:
        about = {
            "protocolVersion": _STATELESS_PROTOCOL,
            "clientInfo": self._identity,
            "clientCapabilities": self._manners.capabilities,
        }
        introduction = {_META + key: value for key, value in about.items()}
        try:
            found = self._request("server/discover", {"_meta": introduction}, cancel, timeout)
        except McpError:
            return False
        if _STATELESS_PROTOCOL not in lenient.strings(found, "supportedVersions"):
            return False
        self._introduction = introduction
        self.info = found | {"serverInfo": lenient.mapping(found, "_meta", f"{_META}serverInfo")}
        return True

    def _shake_hands(self, cancel: Cancel) -> None:
        manners = self._manners
        hello = {"protocolVersion": manners.protocol, "capabilities": manners.capabilities}
        try:
            self.info = self._request("initialize", hello | {"clientInfo": self._identity}, cancel, self._patience)
        except McpError as error:
            # A server that starts slowly has read the probe by now, and keeps to its protocol.
            if error.code != _WRONG_PROTOCOL or not self._discover(cancel, self._patience):
                raise
        else:
            self._request("notifications/initialized", {}, cancel, self._patience)

    def _list_tools(self, cancel: Cancel) -> list[JsonObject]:
        tools: list[JsonObject] = []
        page: JsonObject = {}
        for _ in range(_MOST_PAGES):
            listing = self._request("tools/list", page, cancel, self._patience)
            tools += [tool for tool in lenient.objects(listing, "tools") if lenient.text(tool, "name")]
            if not listing.get("nextCursor"):
                return tools
            page = {"cursor": listing["nextCursor"]}
        raise McpError(f"the list of tools has more than the {_MOST_PAGES} pages that a fake reads")

    def _request(self, method: str, params: JsonObject, cancel: Cancel, timeout: float | None) -> JsonObject:
        number = None if method.startswith("notifications/") else next(self._ids)
        meta = self._introduction | params.get("_meta", {})
        meta |= {"progressToken": number} if method == "tools/call" else {}
        params = params | ({"_meta": meta} if meta else {})
        message = {"jsonrpc": "2.0", "method": method, "params": params} | ({} if number is None else {"id": number})
        try:
            self._catch_up(cancel)
            with self._lock:
                incoming = self.exchange(message, cancel, timeout)
                return {} if number is None else self._await(number, incoming, cancel)
        except (OSError, ValueError) as error:
            raise McpError(str(error)) from error

    def _await(self, number: int, incoming: Iterator[str], cancel: Cancel) -> JsonObject:
        for message in filter(None, map(lenient.json_object, incoming)):
            if "method" in message:
                self._attend(message, cancel)
            elif message.get("id") == number:
                if isinstance(error := message.get("error"), dict):
                    raise McpError(str(error.get("message")), error.get("code"))
                result = lenient.mapping(message, "result")
                if result.get("resultType", "complete") != "complete":
                    self._runtime.not_modelled(f"an MCP result of type {result['resultType']}")
                return {key: value for key, value in result.items() if key != "resultType"}
        raise McpClosed("Connection closed")

    def _catch_up(self, cancel: Cancel) -> None:
        """Whoever holds the lock is reading already."""
        if self._lock.acquire(blocking=False):
            try:
                self._attend_all(self.unread(cancel), cancel)
            finally:
                self._lock.release()

    def _attend_all(self, incoming: Iterator[str], cancel: Cancel) -> None:
        for message in filter(None, map(lenient.json_object, incoming)):
            if "method" in message:
                self._attend(message, cancel)

    def _attend(self, message: JsonObject, cancel: Cancel) -> None:
        """To a request or a notification of the server's."""
        if "id" in message:
            answer = self._answer(str(message["method"]))
            self.exchange({"jsonrpc": "2.0", "id": message["id"], **answer}, cancel, self._patience)
        elif message["method"] == "notifications/tools/list_changed":
            self._tools_changed = True

    def _answer(self, method: str) -> JsonObject:
        match method:
            case "ping":
                return {"result": {}}
            case "roots/list":
                return {"result": {"roots": list(self._roots)}}
            case "elicitation/create" if self._manners.elicited:
                self._runtime.not_modelled("putting an MCP server's question to a person, a host or a hook")
                return {"result": {"action": self._manners.elicited}}
        return {"error": {"code": METHOD_NOT_FOUND, "message": self._manners.unknown_method.format(method)}}


def text_of(result: JsonObject) -> str:
    return "\n".join(str(part.get("text")) for part in lenient.objects(result, "content") if part.get("type") == "text")
