"""MCP servers and their tools."""

import re
from collections.abc import Iterator, Sequence

from simulators.conversation import JsonObject, Returns, Tool, compact_json
from simulators.harness.formats import lenient
from simulators.harness.gemini.settings import flags, redaction
from simulators.harness.gemini.settings.config import Config
from simulators.harness.gemini.settings.plugins import Extension
from simulators.harness.gemini.tools import mcp_results
from simulators.harness.gemini.tools.calls import ToolCall
from simulators.harness.gemini.tools.declarations import Declaration
from simulators.harness.gemini.tools.outcomes import Outcome, untrusted
from simulators.harness.services import mcp

_DEFAULT_TIMEOUT_MS = 600_000.0
_LONGEST_NAME = 63
_MANNERS = mcp.Manners(
    identity={"name": "gemini-cli-mcp-client"},
    protocol="2025-11-25",
    capabilities={"roots": {"listChanged": True}},
    longest_result=40_000,
    farewell=[("close stdin", 2), ("terminate", 2)],
    browses=["prompts", "resources"],
    names_roots=True,
    follows_tool_changes=True,
)
# With these a server says that it speaks only SSE, which the real CLI then tries.
_NOT_STREAMABLE = (404, 405)


class McpConnection:
    def __init__(self, config: Config, name: str, settings: JsonObject) -> None:
        """Raises `McpError`."""
        self.name = name
        self.settings = settings
        self.timeout = lenient.typed(settings, "timeout", default=_DEFAULT_TIMEOUT_MS) / 1000
        if settings.get("type") == "sse":
            config.runtime.not_modelled("MCP over SSE")
        url = lenient.text(settings, "httpUrl") or lenient.text(settings, "url")
        headers = {key: str(value) for key, value in lenient.mapping(settings, "headers").items()}
        address: JsonObject = {"url": url, "headers": headers}
        if not url:
            address = {key: value for key, value in settings.items() if key != "url"}
            address["env"] = redaction.given_to_server(config, name, lenient.mapping(settings, "env"))
        cwd = lenient.typed(settings, "cwd", default=config.cwd)
        env, roots = redaction.for_servers(config) | {"GEMINI_CLI": "1"}, config.workspace_folders()
        try:
            self.client = mcp.connect(config.runtime, _MANNERS, address, cwd, env, self.timeout, roots)
        except mcp.McpRefused as error:
            if error.status in _NOT_STREAMABLE and not settings.keys() & {"type", "httpUrl"}:
                config.runtime.not_modelled("MCP over SSE")
            raise

    def tools(self) -> Iterator[Declaration]:
        wanted, unwanted = (
            lenient.entries(self.settings, "includeTools"),
            lenient.entries(self.settings, "excludeTools"),
        )
        for listed in self.client.tools:
            name = listed["name"]
            if name not in unwanted and (name in wanted or "includeTools" not in self.settings):
                tool = Tool(
                    self._qualified(name), lenient.mapping(listed, "inputSchema"), lenient.text(listed, "description")
                )
                yield _McpTool(tool, self, listed)

    def _qualified(self, tool: str) -> str:
        name = re.sub(r"[^a-zA-Z0-9_.:-]", "_", f"mcp_{self.name.removeprefix('mcp_')}_{tool}")
        return name if len(name) <= _LONGEST_NAME else f"{name[:30]}...{name[-30:]}"


class _McpTool(Declaration):
    def __init__(self, tool: Tool, connection: McpConnection, listed: JsonObject) -> None:
        own_name = listed["name"]
        super().__init__(tool, f"{own_name} ({connection.name} MCP Server)", connection.name, own_name)
        self.connection = connection
        self.annotations = lenient.mapping(listed, "annotations")
        self.output_schema = lenient.mapping(listed, "outputSchema")


def configured(config: Config, extensions: Sequence[Extension]) -> dict[str, JsonObject]:
    """The settings' servers come first, and win over an extension's of the same name."""
    own = config.settings.servers
    tables = [own, *(extension.servers for extension in extensions), own]
    return {name: server for table in tables for name, server in table.items() if isinstance(server, dict)}


def is_blocked(config: Config, name: str) -> bool:
    if named := flags.listed(config.arguments, "--allowed-mcp-server-names"):
        return name not in named
    return name in config.settings.excluded_servers or name not in (config.settings.allowed_servers or [name])


def start_all(config: Config, extensions: Sequence[Extension]) -> list[McpConnection]:
    """A server that does not start is left out, and the run goes on."""
    servers = []
    for name, settings in configured(config, extensions).items():
        try:
            if not is_blocked(config, name):
                servers.append(McpConnection(config, name, settings))
        except mcp.McpError as error:
            config.runtime.console.err(
                f"MCP issues detected. Error during discovery for MCP server '{name}': {error}\n"
            )
    return servers


class McpCall(ToolCall):
    @property
    def _server(self) -> McpConnection:
        assert isinstance(self.tool, _McpTool)
        return self.tool.connection

    def hook_fields(self) -> JsonObject:
        settings = self._server.settings
        place = {key: settings[key] for key in ("command", "args", "cwd", "url") if key in settings}
        place |= {"url": settings["httpUrl"]} if "httpUrl" in settings and "url" not in settings else {}
        names = {"server_name": self.tool.server, "tool_name": self.tool.own_name}
        return {**super().hook_fields(), "mcp_context": names | place}

    def confirmation(self) -> JsonObject:
        names = {"serverName": self.tool.server, "toolName": self.tool.own_name, "toolDisplayName": self.tool.title}
        return {"type": "mcp", "title": "Confirm MCP Tool Execution", **names}

    def perform(self) -> Outcome:
        assert isinstance(self.tool, _McpTool)
        client = self._server.client
        try:
            if client.has_ended:
                raise mcp.McpError("Not connected")
            result = client.call(self.tool.own_name, self.args, self.runtime.cancel, self._server.timeout)
            mcp_results.check(result, self.tool.own_name, self.tool.output_schema)
        except mcp.McpError as error:
            self.output = mcp_results.worded(error)
            return self._failed({"error": {"message": self.output, "isError": True}})
        if result.get("isError"):
            self.output = mcp.text_of(result)
            return self._failed(result)
        outcome = mcp_results.outcome(result, self.tool.own_name)
        self.output = outcome.display
        return outcome

    def scripted(self, returns: Returns) -> Outcome:
        if returns.is_error:
            return self._failed({"content": [{"type": "text", "text": returns.output}], "isError": True})
        return Outcome([{"text": untrusted(returns.output)}], returns.output)

    def _failed(self, result: JsonObject) -> Outcome:
        name = self.tool.own_name
        call = compact_json({"name": name, "args": self.args})
        response = compact_json([{"functionResponse": {"name": name, "response": result}}])
        message = f"MCP tool '{name}' reported tool error for function call: {call} with response: {response}"
        return Outcome(message, f"Error: MCP tool '{name}' reported an error.", "mcp_tool_error")
