"""MCP servers that live in the host, and the requests with which a host manages servers of every kind."""

from collections.abc import Callable, Iterator
from functools import partial

from simulators.conversation import JsonObject, compact_json
from simulators.harness.claude.frontends.control.connection import Connection, Question, Request, RequestFailed
from simulators.harness.claude.frontends.control.session import LiveSession
from simulators.harness.claude.tools.mcp_manners import MANNERS
from simulators.harness.claude.tools.mcp_servers import McpServer
from simulators.harness.formats import lenient
from simulators.harness.runtime import Runtime
from simulators.harness.services.host import HostGone
from simulators.harness.services.mcp import McpClient, McpError
from simulators.harness.system.cancel import Cancel

_HANDSHAKE_SECONDS = 60


class HostedClient(McpClient):
    def __init__(self, runtime: Runtime, connection: Connection, name: str) -> None:
        """It says hello at once, because the real CLI does that before it answers `initialize`."""
        super().__init__(runtime, MANNERS)
        self._connection = connection
        self._name = name
        hello = {"protocolVersion": MANNERS.protocol, "capabilities": {}, "clientInfo": self._identity}
        self._hello = self._ask({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello})

    def exchange(self, message: JsonObject, cancel: Cancel, timeout: float | None) -> Iterator[str]:
        question = self._hello if message.get("method") == "initialize" else self._ask(message)
        if not self._connection.wait(cancel, timeout, question):
            self._connection.withdraw(question)
            raise McpError("Request timed out")
        try:
            return iter([compact_json(lenient.mapping(question.answer, "mcp_response"))])
        except RequestFailed as error:
            raise McpError(str(error)) from None
        except HostGone:
            raise McpError("Stream closed") from None

    def _ask(self, message: JsonObject) -> Question:
        message = {key: value for key, value in message.items() if (key, value) != ("params", {})}
        give_up = None
        if message.get("method") == "tools/call":
            why = {"requestId": message["id"], "reason": "AbortError: remote-cancel"}
            give_up = partial(self._ask, {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": why})
        request = {"subtype": "mcp_message", "server_name": self._name, "message": message}
        with self._connection.lock:
            question = self._connection.ask(request, flush=True)
            question.withdraw = give_up
        return question


class ServerRequests:
    """Every change is a job of the worker's, so a turn that begins afterwards has the new tools."""

    def __init__(self, session: LiveSession, connection: Connection) -> None:
        self._session = session
        self._servers = session.shared.servers
        self._worker = session.worker
        self._connection = connection
        self._greeted: set[McpServer] = set()
        self._set_by_host: set[str] = set()

    def connect_hosted(self, names: list[str], options: JsonObject) -> None:
        """These, and those of `--mcp-config`, unless that has been done."""
        known = {server.name for server in self._servers.all}
        added = [name for name in dict.fromkeys(names) if name not in known]
        self._servers.all += [
            McpServer(name, "sdk", {**lenient.mapping(options, name), "type": "sdk"}) for name in added
        ]
        for server in self._servers.all:
            if server.is_hosted and server not in self._greeted:
                self._worker.add(self._connector(server))

    def report(self, request: Request) -> None:
        self._worker.add(lambda: request.reply({"mcpServers": list(map(_status, self._servers.all))}))

    def toggle(self, request: Request) -> None:
        server = self._named(request)
        server.is_disabled = not request.fields.get("enabled")
        if server.client or server.is_disabled:
            self._worker.add(self._take_stock)
            self._worker.add(request.reply)
        else:
            self.reconnect(request)

    def reconnect(self, request: Request) -> None:
        server = self._named(request)
        if server.is_disabled:
            raise RequestFailed(f"MCP server {server.name} is disabled — enable it (mcp_toggle) before reconnecting")
        self._worker.add(self._connector(server))
        self._worker.add(lambda: request.reply() if server.client else request.refuse(RequestFailed(server.error)))

    def replace(self, request: Request) -> None:
        """It replaces the hosted servers and those that an earlier such request added."""
        wanted = lenient.mapping(request.fields, "servers")
        own = {s.name: s for s in self._servers.all if s.is_hosted or s.name in self._set_by_host}
        removed = [name for name in own if name not in wanted]
        added = [
            McpServer(name, "dynamic", config)
            for name, config in wanted.items()
            if name not in own or not (own[name].config == config or own[name].is_hosted)
        ]
        barred = {
            s.name: "Blocked by enterprise policy" for s in added if not s.is_admitted(self._session.shared.config)
        }
        added = [server for server in added if server.name not in barred]
        gone = {*removed, *(server.name for server in added)}
        for server in self._servers.all:
            if server.name in gone:
                self._worker.add(server.close)
        self._servers.all = [server for server in self._servers.all if server.name not in gone] + added
        self._set_by_host = set(wanted)
        for server in added:
            self._worker.add(self._connector(server))

        def answer() -> None:
            self._take_stock()
            errors = barred | {server.name: server.error for server in added if not server.client}
            request.reply({"added": [server.name for server in added], "removed": removed, "errors": errors})

        self._worker.add(answer)

    def _named(self, request: Request) -> McpServer:
        name = request.fields.get("serverName")
        for server in self._servers.all:
            if server.name == name:
                return server
        raise RequestFailed(f"Server not found: {name}")

    def _connector(self, server: McpServer) -> Callable[[], None]:
        runtime = self._worker.runtime
        client = HostedClient(runtime, self._connection, server.name) if server.is_hosted else None
        self._greeted.add(server)

        def connect() -> None:
            if client is None:
                workspace = self._session.shared.workspace
                server.connect(runtime, workspace.project_env(), workspace.folders)
            else:
                try:
                    client.start(runtime.cancel, _HANDSHAKE_SECONDS)
                    server.client = client
                except McpError as error:
                    server.client, server.error = None, str(error)
            self._take_stock()

        return connect

    def _take_stock(self) -> None:
        self._servers.list_tools()
        self._session.take_stock()


def _status(server: McpServer) -> JsonObject:
    transport = server.config.get("type", "stdio")
    status = server.describe() | {"transport": transport, "scope": "dynamic" if server.is_hosted else server.source}
    if not server.is_hosted:
        status["config"] = {"type": transport, **({"args": []} if transport == "stdio" else {}), **server.config}
    if server.is_disabled:
        return status
    if not server.client:
        return status | {"error": server.error}
    tools = [{"name": tool.get("name"), "annotations": _hints(tool)} for tool in server.tools().values()]
    return status | {"serverInfo": server.client.info.get("serverInfo"), "tools": tools}


def _hints(tool: JsonObject) -> JsonObject:
    hints = lenient.mapping(tool, "annotations")
    return {name: True for name in ("readOnly", "destructive", "openWorld") if hints.get(f"{name}Hint") is True}
