"""MCP servers: where they are configured, and the tools that they offer."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from simulators.conversation import Json, JsonObject
from simulators.harness.claude.settings.config import Config
from simulators.harness.formats import lenient
from simulators.harness.runtime import Runtime
from simulators.harness.system import files
from simulators.harness.system.errors import Exit

if TYPE_CHECKING:
    from simulators.harness.claude.settings.plugins import Plugin
    from simulators.harness.services.mcp import McpClient

_VARIABLE = r"\$\{(\w+)(?::-([^}]*))?\}"


class McpServer:
    def __init__(self, name: str, source: str, config: Json, env: Mapping[str, str] | None = None) -> None:
        self.name = name
        self.config = lenient.mapping(config)
        self.is_hosted = self.config.get("type") == "sdk"
        """It lives in the host, and is reached through the control protocol."""
        self.source = "sdk" if self.is_hosted else source
        self.origin = {"name": name, "source": self.source}
        self.is_disabled = False
        self.error = ""
        self._env = env or {}
        self.client: McpClient | None = None

    def connect(self, runtime: Runtime, env: Mapping[str, str], folders: Sequence[str]) -> None:
        """A server that cannot be reached is left without a client. `folders` are its roots."""
        from simulators.harness.claude.tools.mcp_manners import MANNERS
        from simulators.harness.services import mcp

        if self.config.get("type") in ("sse", "ws"):
            runtime.not_modelled(f"MCP servers of type {self.config['type']}")
            return
        self.close()
        env = {**env, **self._env}
        timeout = lenient.number(env.get("MCP_TIMEOUT"), 30_000) / 1000
        try:
            self.client = mcp.connect(runtime, MANNERS, _filled(self.config, env), runtime.cwd, env, timeout, folders)
        except mcp.McpError as error:
            self.client, self.error = None, str(error)

    def is_admitted(self, config: Config) -> bool:
        from simulators.harness.claude.policy import server_lists

        filled = _filled(self.config, {**config.env, **self._env})
        return self.is_hosted or server_lists.admit(config.settings.document, self.name, filled)

    def close(self) -> None:
        if self.client:
            self.client.close()

    @property
    def display_name(self) -> str:
        """What the server calls itself."""
        info = lenient.mapping(self.client.info if self.client else {}, "serverInfo")
        return lenient.text(info, "name") or self.name.split(":")[-1]

    def describe(self) -> JsonObject:
        return {**self.origin, "status": "disabled" if self.is_disabled else "connected" if self.client else "failed"}

    def tools(self) -> dict[str, JsonObject]:
        """By the names that the model calls them."""
        listed = self.client.tools if self.client and not self.is_disabled else []
        return {re.sub(r"[^\w-]", "_", f"mcp__{self.name}__{tool.get('name')}"): tool for tool in listed}


class McpServers:
    def __init__(self, servers: list[McpServer]) -> None:
        self.all = servers
        self.tools: dict[str, tuple[McpServer, JsonObject]] = {}
        """By the names that the model calls them, as of the last `list_tools`."""

    def connect(self, runtime: Runtime, env: Mapping[str, str], folders: Sequence[str]) -> None:
        """All but those that live in the host."""
        for server in self.all:
            if not server.is_hosted:
                server.connect(runtime, env, folders)
        self.list_tools()

    def refresh(self, runtime: Runtime) -> bool:
        """Attend to what the servers have sent; whether the tools have changed."""
        known = self.tools
        for server in self.all:
            if server.client:
                server.client.refresh(runtime.cancel)
        self.list_tools()
        return self.tools != known

    def instructions(self) -> dict[str, str]:
        """By server, of those that have any."""
        clients = {server.name: server.client for server in self.all if server.client and not server.is_disabled}
        return {name: clients[name].instructions for name in sorted(clients) if clients[name].instructions}

    def list_tools(self) -> None:
        self.tools = {name: (server, tool) for server in self.all for name, tool in server.tools().items()}


def configured(config: Config, plugins: list[Plugin]) -> list[McpServer]:
    """Of two servers with one name, the one that is nearer to this run wins."""
    servers = [] if "--strict-mcp-config" in config.arguments or config.bare else _saved(config, plugins)
    for given in config.arguments.all("--mcp-config"):
        servers += [McpServer(name, "dynamic", server) for name, server in _from_flag(config, given).items()]
    servers = list({server.name: server for server in servers}.values())
    if barred := [server.name for server in servers if server.source == "dynamic" and not server.is_admitted(config)]:
        config.warnings.append(
            f"Warning: MCP server{'s' * (len(barred) > 1)} blocked by enterprise policy: {', '.join(barred)}"
        )
    return [server for server in servers if server.is_admitted(config)]


def saved_tables(config: Config) -> dict[str, JsonObject]:
    """The servers that each scope has, by name."""
    return {
        "user": lenient.mapping(config.state, "mcpServers"),
        "project": lenient.mapping(lenient.document(os.path.join(config.cwd, ".mcp.json")), "mcpServers"),
        "local": lenient.mapping(config.state, "projects", config.cwd, "mcpServers"),
    }


def _saved(config: Config, plugins: list[Plugin]) -> list[McpServer]:
    tables = saved_tables(config)
    for name in config.settings.disabled_servers:
        tables["project"].pop(name, None)
    brought = [
        McpServer(
            f"plugin:{plugin.name}:{name}", "plugin", lenient.map_strings(server, plugin.with_options), plugin.env
        )
        for plugin in plugins
        for table in plugin.tables("mcpServers", ".mcp.json")
        for name, server in table.items()
    ]
    return brought + [
        McpServer(name, scope, server) for scope in config.scopes for name, server in tables[scope].items()
    ]


def _from_flag(config: Config, given: str) -> JsonObject:
    text = given if given.lstrip().startswith("{") else files.read_optional(config.absolute(given))
    try:
        if text is None:
            raise ValueError(f"MCP config file not found: {config.absolute(given)}")
        if not isinstance(servers := lenient.mapping(json.loads(text)).get("mcpServers"), dict):
            raise ValueError("mcpServers: Invalid input: expected record")
    except (ValueError, RecursionError) as error:
        problem = "MCP config is not a valid JSON" if isinstance(error, json.JSONDecodeError) else error
        raise Exit(1, f"Error: Invalid MCP configuration:\n{problem}") from None
    return servers


def _filled(value: Json, env: Mapping[str, str]) -> Json:
    """With `${NAME}` and `${NAME:-default}` replaced, at every depth."""

    def replacement(found: re.Match[str]) -> str:
        return env.get(found[1], found[0] if found[2] is None else found[2])

    return lenient.map_strings(value, lambda text: re.sub(_VARIABLE, replacement, text))
