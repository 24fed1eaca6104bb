"""Which class carries out each call, and what the tools keep between calls."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from simulators.conversation import Call, JsonObject
from simulators.harness.codex.settings.config import Config
from simulators.harness.codex.tools import declarations
from simulators.harness.codex.tools.context import ToolContext, ToolListener
from simulators.harness.runtime import Runtime

if TYPE_CHECKING:
    from simulators.harness.codex.settings.plugins import Plugin
    from simulators.harness.codex.tools.calls import ToolCall
    from simulators.harness.codex.tools.mcp_servers import McpServer
    from simulators.harness.codex.tools.shell import ShellCall


class Toolbox:
    """The tools of one conversation. For a fast start, each tool's module is imported when it is first called."""

    def __init__(self) -> None:
        self.servers: dict[str, McpServer] = {}
        """By namespace."""
        self._commands: dict[int, ShellCall] = {}
        """Those that outlasted their call."""
        self._subagent_statuses: dict[str, JsonObject] = {}
        self.has_unawaited_agent = False

    def start_servers(
        self, runtime: Runtime, config: Config, plugins: Sequence[Plugin], listener: ToolListener
    ) -> None:
        configured = {name: server for plugin in plugins for name, server in plugin.servers().items()}
        if configured := configured | config.settings.get("mcp_servers", {}):
            from simulators.harness.codex.tools import mcp_servers

            self.servers = mcp_servers.start(runtime, configured, config.cwd, listener)

    def summaries(self) -> dict[str, str]:
        """The first line of each server's instructions, by namespace."""
        return {name: server.client.instructions.strip().partition("\n")[0] for name, server in self.servers.items()}

    def for_subagent(self) -> Toolbox:
        """It shares only the servers."""
        toolbox = Toolbox()
        toolbox.servers = self.servers
        return toolbox

    def use(self, context: ToolContext, call: Call) -> ToolCall:
        if call.namespace.startswith("mcp__"):
            from simulators.harness.codex.tools.mcp import McpCall

            return McpCall(context, call, self.servers.get(call.namespace))
        agents = "collaboration" if context.config.model.scripts_tools else "multi_agent_v1"
        if call.namespace == agents and call.name in ("spawn_agent", "wait_agent"):
            self.has_unawaited_agent = call.name == "spawn_agent" and not call.dry
            from simulators.harness.codex.tools.agents import SpawnCall, WaitCall

            return (SpawnCall if call.name == "spawn_agent" else WaitCall)(context, call, self._subagent_statuses)
        is_offered = call.namespace in ("", "functions") and declarations.is_enabled(call.name, context.config)
        match call.name if is_offered else "":
            case "exec_command":
                from simulators.harness.codex.tools.apply_patch import HeredocCall, heredoc
                from simulators.harness.codex.tools.shell import ShellCall

                is_patch = heredoc(call.args.get("cmd"))
                return HeredocCall(context, call) if is_patch else ShellCall(context, call, self._commands)
            case "write_stdin":
                from simulators.harness.codex.tools.shell import StdinCall

                return StdinCall(context, call, self._commands)
            case "apply_patch":
                from simulators.harness.codex.tools.apply_patch import PatchCall

                return PatchCall(context, call)
            case "update_plan":
                from simulators.harness.codex.tools.todos import PlanCall

                return PlanCall(context, call)
            case "request_user_input":
                from simulators.harness.codex.tools.dialogs import QuestionCall

                return QuestionCall(context, call)
            case "view_image":
                from simulators.harness.codex.tools.images import ImageCall

                return ImageCall(context, call)
        from simulators.harness.codex.tools.calls import ToolCall

        return ToolCall(context, call)

    @property
    def background(self) -> list[ShellCall]:
        """The commands that have outlasted their call, and still run."""
        return [call for call in list(self._commands.values()) if call.process and not call.process.has_ended]

    def report_exited_commands(self) -> None:
        for command in list(self._commands.values()):
            command.poll()
            command.complete_item()

    def close(self) -> None:
        """For a process that outlives the conversation."""
        for server in self.servers.values():
            server.client.close()
        for command in self._commands.values():
            if command.process:
                command.process.kill()
