"""MCP servers: how they are started, and the tools that they offer."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from simulators.clients.codex import callable_name
from simulators.harness.codex.settings.validation import os_error
from simulators.harness.codex.tools.context import ToolListener
from simulators.harness.codex.tools.environment import CORE_VARIABLES
from simulators.harness.runtime import Runtime
from simulators.harness.services import mcp
from simulators.harness.system.errors import Exit

if TYPE_CHECKING:
    from simulators.harness.codex.settings.records import McpServerSettings

_STARTUP_SECONDS = 30
_MANNERS = mcp.Manners(
    identity={"name": "codex-mcp-client", "title": "Codex"},
    protocol="2025-06-18",
    capabilities={"elicitation": {"form": {}, "url": {}}},
    longest_result=48_000,
    farewell=[("terminate group", 2)],
    probes=True,
    elicited="decline",
    unknown_method="{}",
    expired={404: ""},
)


class McpServer:
    def __init__(self, runtime: Runtime, name: str, settings: McpServerSettings, cwd: str) -> None:
        """Raises `McpError`."""
        self.name = name
        self.settings = settings
        env = runtime.env
        passed = {key: env[key] for key in (*CORE_VARIABLES, *map(str, settings.get("env_vars", ()))) if key in env}
        self.client = mcp.connect(
            runtime,
            _MANNERS,
            {**settings, "headers": _headers(settings, env)},
            os.path.join(cwd, settings.get("cwd", "")),
            passed,
            settings.get("startup_timeout_sec", _STARTUP_SECONDS),
        )
        self.tools = {callable_name(tool["name"]): tool for tool in self.client.tools if self._offers(tool["name"])}

    def _offers(self, tool: str) -> bool:
        return tool in self.settings.get("enabled_tools", [tool]) and tool not in self.settings.get(
            "disabled_tools", ()
        )


class RequiredServerFailed(Exit):
    def __init__(self, failures: list[str]) -> None:
        self.reason = (
            "error creating thread: Fatal error: Failed to initialize session: "
            f"required MCP servers failed to initialize: {'; '.join(failures)}"
        )
        super().__init__(1, f"Error: thread/start: thread/start failed: {self.reason} (code -32603)")


def start(
    runtime: Runtime, configured: dict[str, McpServerSettings], cwd: str, listener: ToolListener
) -> dict[str, McpServer]:
    """By namespace. A server that does not start is left out, unless it is `required`."""
    servers, failures = {}, []
    for name, settings in sorted(configured.items()):
        if not settings.get("enabled", True):
            continue
        problem = ""
        try:
            servers[f"mcp__{callable_name(name)}"] = McpServer(runtime, name, settings, cwd)
        except mcp.McpError as error:
            cause = error.__cause__
            problem = os_error(cause) if isinstance(cause, OSError) and cause.errno else str(error)
        listener.server_started(name, problem)
        if problem and settings.get("required"):
            failures.append(f"{name}: {problem}")
    if failures:
        raise RequiredServerFailed(failures)
    return servers


def _headers(settings: McpServerSettings, env: dict[str, str]) -> dict[str, str]:
    headers = {name: env[key] for name, key in settings.get("env_http_headers", {}).items() if env.get(key)}
    if token := env.get(settings.get("bearer_token_env_var", "")):
        headers["authorization"] = f"Bearer {token}"
    return {**settings.get("http_headers", {}), **headers}
