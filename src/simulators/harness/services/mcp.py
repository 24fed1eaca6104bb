"""An MCP client, on stdio and on streamable HTTP.

The `mcp` package is not used because it needs asyncio and pydantic, and cannot be cancelled from a signal.
"""

from __future__ import annotations

import json
import time
from _thread import allocate_lock
from collections import deque
from collections.abc import Iterator, Mapping
from itertools import count
from typing import TYPE_CHECKING

from simulators.conversation import JsonObject, compact_json
from simulators.harness.formats import lenient
from simulators.harness.services.hooks import json_object
from simulators.harness.system import http
from simulators.harness.system.cancel import Cancel
from simulators.harness.system.capture import MB
from simulators.harness.system.process import Process
from simulators.wires import sse

if TYPE_CHECKING:
    from simulators.harness.runtime import Runtime

_PROTOCOL = "2025-06-18"
# It has no handshake: a client asks `server/discover`, and then introduces itself in every request.
_STATELESS_PROTOCOL = "2026-07-28"
_META = "io.modelcontextprotocol/"
_PROBE_SECONDS = 3
_LARGEST_MESSAGE = 32 * MB
_MOST_PAGES = 1000
_METHOD_NOT_FOUND, _WRONG_PROTOCOL = -32601, -32022


class McpError(Exception):
    def __init__(self, message: str, code: int | None = None) -> None:
        """`code` is set when the server answered with a JSON-RPC error."""
        super().__init__(message)
        self.code = code


class McpClosed(McpError):
    """The server's output ended before its answer."""


class McpClient:
    def __init__(self) -> None:
        self.tools: list[JsonObject] = []
        self.info: JsonObject = {}
        """The answer to `initialize`."""
        self._introduction: JsonObject = {}
        self._ids = count()
        self._lock = allocate_lock()

    def start(self, client_name: str, version: str, cancel: Cancel, timeout: float, probes: bool = False) -> None:
        """With `probes`, the stateless protocol is tried first."""
        client = {"name": client_name, "version": version}
        if not (probes and self._discover(client, cancel, min(timeout, _PROBE_SECONDS))):
            self._shake_hands(client, cancel, timeout)
        if "tools" in self.info.get("capabilities", {}):
            self._list_tools(cancel, timeout)

    def _list_tools(self, cancel: Cancel, timeout: float) -> None:
        page: JsonObject = {}
        for _ in range(_MOST_PAGES):
            listing = self.request("tools/list", page, cancel, timeout)
            self.tools += listing.get("tools", [])
            if not listing.get("nextCursor"):
                return
            page = {"cursor": listing["nextCursor"]}
        raise McpError(f"the list of tools has more than the {_MOST_PAGES} pages that a fake reads")

    def _discover(self, client: JsonObject, cancel: Cancel, timeout: float) -> bool:
        about = {"protocolVersion": _STATELESS_PROTOCOL, "clientInfo": client, "clientCapabilities": {}}
        introduction = {_META + key: value for key, value in about.items()}
        try:
            found = self.request("server/discover", {"_meta": introduction}, cancel, timeout)
        except McpError:
            return False
        if _STATELESS_PROTOCOL not in lenient.strings(found, "supportedVersions"):
            return False
        self._introduction = introduction
        self.info = found | {"serverInfo": lenient.mapping(found, "_meta", f"{_META}serverInfo")}
        return True

    def _shake_hands(self, client: JsonObject, cancel: Cancel, timeout: float) -> None:
        hello = {"protocolVersion": _PROTOCOL, "capabilities": {}, "clientInfo": client}
        try:
            self.info = self.request("initialize", hello, cancel, timeout)
        except McpError as error:
            # A server that starts slowly has read the probe by now, and keeps to its protocol.
            if error.code != _WRONG_PROTOCOL or not self._discover(client, cancel, timeout):
                raise
        else:
            self.request("notifications/initialized", {}, cancel, timeout)

    def call(self, tool: str, args: JsonObject, cancel: Cancel, timeout: float | None = None) -> JsonObject:
        """The result, with `content` and perhaps `isError`."""
        return self.request("tools/call", {"name": tool, "arguments": args}, cancel, timeout)

    def request(self, method: str, params: JsonObject, cancel: Cancel, timeout: float | None) -> JsonObject:
        number = None if method.startswith("notifications/") else next(self._ids)
        if self._introduction:
            params = params | {"_meta": self._introduction | params.get("_meta", {})}
        message = {"jsonrpc": "2.0", "method": method, "params": params} | ({} if number is None else {"id": number})
        try:
            with self._lock:
                incoming = self.exchange(message, cancel, timeout)
                return {} if number is None else self._await(number, incoming, cancel, timeout)
        except (OSError, ValueError) as error:
            raise McpError(str(error)) from error

    def exchange(self, message: JsonObject, cancel: Cancel, timeout: float | None) -> Iterator[str]:
        """Send a message now; iterate for the messages that follow it."""
        raise NotImplementedError

    def close(self) -> None:
        """End the server, if it is a child of ours."""

    def _await(self, number: int, incoming: Iterator[str], cancel: Cancel, timeout: float | None) -> JsonObject:
        for message in filter(None, map(json_object, incoming)):
            if "method" in message and "id" in message:
                unknown = {"error": {"code": _METHOD_NOT_FOUND, "message": "Method not found"}}
                answer = {"result": {}} if message["method"] == "ping" else unknown
                self.exchange({"jsonrpc": "2.0", "id": message["id"], **answer}, cancel, timeout)
            elif message.get("id") == number:
                if isinstance(error := message.get("error"), dict):
                    raise McpError(str(error.get("message")), error.get("code"))
                return {key: value for key, value in dict(message.get("result") or {}).items() if key != "resultType"}
        raise McpClosed("Connection closed")


class StdioClient(McpClient):
    def __init__(self, process: Process) -> None:
        super().__init__()
        self._process = process
        self._lines_read: deque[bytes] = deque()
        self._unfinished = bytearray()

    def exchange(self, message: JsonObject, cancel: Cancel, timeout: float | None) -> Iterator[str]:
        self._process.write(compact_json(message) + "\n")
        return self._lines(cancel, time.monotonic() + (timeout or float("inf")))

    def close(self) -> None:
        with self._lock:
            self._process.kill()

    def _lines(self, cancel: Cancel, deadline: float) -> Iterator[str]:
        while True:
            while self._lines_read:
                yield self._lines_read.popleft().decode(errors="replace")
            ended = self._process.has_ended
            if not self._process.pump(0 if ended else 0.05, cancel) and ended:
                return
            self._take_output()
            if time.monotonic() > deadline:
                raise TimeoutError("Request timed out")

    def _take_output(self) -> None:
        *ends, rest = bytes(self._process.stdout.head).split(b"\n")
        self._process.stdout.clear()
        if ends:
            ends[0], self._unfinished = bytes(self._unfinished) + ends[0], bytearray()
        self._lines_read += ends
        self._unfinished += rest
        if len(self._unfinished) > _LARGEST_MESSAGE:
            self._disconnect(f"a message is larger than the {_LARGEST_MESSAGE // MB} MB that a fake reads")
        elif ends and len(self._process.unsent) > _LARGEST_MESSAGE:
            self._disconnect("the server writes on, and does not read what it is sent")

    def _disconnect(self, reason: str) -> None:
        self._process.kill()
        self._unfinished.clear()
        raise McpError(reason)


class HttpClient(McpClient):
    def __init__(self, url: str, headers: Mapping[str, str]) -> None:
        super().__init__()
        self._url = url
        self._headers = {
            "content-type": "application/json",
            "accept": f"application/json, {sse.CONTENT_TYPE}",
            **headers,
        }

    def exchange(self, message: JsonObject, cancel: Cancel, timeout: float | None) -> Iterator[str]:
        agreed = {"mcp-protocol-version": self.info["protocolVersion"]} if "protocolVersion" in self.info else {}
        body = json.dumps(message).encode()
        response = http.send("POST", self._url, self._headers | agreed, body, cancel, timeout, _LARGEST_MESSAGE)
        if session := response.headers.get("mcp-session-id"):
            self._headers["mcp-session-id"] = session
        if response.status >= 300:
            raise McpError(f"HTTP {response.status}: {response.read().decode(errors='replace')}")
        if response.headers.get("content-type", "").startswith(sse.CONTENT_TYPE):
            return (data for _, data in sse.decode(response.body))
        return iter([response.read().decode(errors="replace")])


def connect(
    runtime: Runtime, config: JsonObject, cwd: str, env: Mapping[str, str], timeout: float = 30, probes: bool = False
) -> McpClient:
    """`config` has `url` and `headers`, or `command`, `args` and `env`. Only stdio is probed. Raises `McpError`."""
    client: McpClient
    try:
        if "url" in config:
            runtime.check_url(config["url"])
            client = HttpClient(config["url"], config.get("headers") or {})
        else:
            argv = [config["command"], *map(str, config.get("args") or ())]
            variables = {name: str(value) for name, value in (config.get("env") or {}).items()}
            client = StdioClient(Process(argv, cwd, {**env, **variables}, stdin=None))
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise McpError(str(error)) from error
    probes = probes and "url" not in config
    try:
        client.start(runtime.cli, runtime.version, runtime.cancel, timeout, probes)
    except McpError as error:
        client.close()
        if not probes or error.code is not None or isinstance(error.__cause__, TimeoutError):
            raise
        return connect(runtime, config, cwd, env, timeout)  # Some servers quit when the handshake is not first.
    return client


def text_of(result: JsonObject) -> str:
    parts = result.get("content") or ()
    return "\n".join(str(part.get("text")) for part in parts if isinstance(part, dict) and part.get("type") == "text")
