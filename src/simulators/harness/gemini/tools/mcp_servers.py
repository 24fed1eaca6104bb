"""MCP servers: where they are configured, and the tools that they offer."""

import re
from collections.abc import Iterator, Sequence

from simulators.conversation import JsonObject, Tool
from simulators.harness.formats import lenient
from simulators.harness.gemini.settings import environment, flags
from simulators.harness.gemini.settings.config import Config
from simulators.harness.gemini.settings.plugins import Extension
from simulators.harness.gemini.tools.declarations import Declaration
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


class McpServer:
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
            address["env"] = environment.given_to_server(config, name, lenient.mapping(settings, "env"))
        cwd = lenient.typed(settings, "cwd", default=config.cwd)
        env, roots = environment.for_servers(config) | {"GEMINI_CLI": "1"}, config.workspace_folders()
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
                yield McpTool(tool, self, listed)

    def _qualified(self, tool: str) -> str:
        name = re.sub(r"[^a-zA-Z0-9_.:-]", "_", f"mcp_{self.name.removeprefix('mcp_')}_{tool}")
        return name if len(name) <= _LONGEST_NAME else f"{name[:30]}...{name[-30:]}"


class McpTool(Declaration):
    def __init__(self, tool: Tool, connection: McpServer, listed: JsonObject) -> None:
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


def start(config: Config, extensions: Sequence[Extension]) -> list[McpServer]:
    """A server that does not start is left out, and the run goes on."""
    servers = []
    for name, settings in configured(config, extensions).items():
        try:
            if not is_blocked(config, name):
                servers.append(McpServer(config, name, settings))
        except mcp.McpError as error:
            config.runtime.console.err(
                f"MCP issues detected. Error during discovery for MCP server '{name}': {error}\n"
            )
    return servers
