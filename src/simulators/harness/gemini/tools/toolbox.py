"""The tools that there are, which of them the model is offered, and which class carries out each."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from simulators.conversation import Call
from simulators.harness.gemini.policy.permissions import Permissions
from simulators.harness.gemini.policy.rules import SHELL
from simulators.harness.gemini.settings.config import Config
from simulators.harness.gemini.settings.plugins import Extension
from simulators.harness.gemini.tools.declarations import BUILT_IN, FORMER_NAMES, Declaration, declare

if TYPE_CHECKING:
    from simulators.harness.gemini.tools.calls import ToolCall
    from simulators.harness.gemini.tools.context import ToolContext
    from simulators.harness.gemini.tools.mcp_servers import McpServer


class Toolbox:
    def __init__(self, config: Config, extensions: Sequence[Extension]) -> None:
        self._config = config
        self._extensions = extensions
        self._known = {tool.name: tool for tool in BUILT_IN}
        self._servers: list[McpServer] = []

    def start_servers(self) -> None:
        has_any = self._config.settings.servers or any(extension.servers for extension in self._extensions)
        if has_any and self._config.trusted:
            from simulators.harness.gemini.tools import mcp_servers

            self._servers = mcp_servers.start(self._config, self._extensions)
            self.follow_servers()

    def follow_servers(self) -> None:
        """Take up the tools that the servers have now."""
        for server in self._servers:
            server.client.refresh(self._config.runtime.cancel)
        self._known = {name: tool for name, tool in self._known.items() if not tool.server}
        self._known |= {tool.name: tool for server in self._servers for tool in server.tools()}

    def instructions(self) -> dict[str, str]:
        """By server, of those that have any."""
        return {server.name: server.client.instructions for server in self._servers if server.client.instructions}

    def close_servers(self) -> None:
        for server in self._servers:
            server.client.close()

    def offered(self, permissions: Permissions, model: str) -> dict[str, Declaration]:
        hidden = {name for extension in self._extensions for name in extension.excluded_tools}
        settings = self._config.settings
        if not (model.startswith("gemini-2") and settings.keeps_todos):
            hidden.add("write_todos")
        if not self._config.has_dialogs:
            hidden.add("ask_user")
        if not settings.narrates_topics:
            hidden.add("update_topic")
        if not settings.offers_plan_mode:
            hidden.add("enter_plan_mode")
        hidden.add("enter_plan_mode" if permissions.mode == "plan" else "exit_plan_mode")
        return {name: tool for name, tool in self._known.items() if name not in hidden and permissions.offers(tool)}

    def use(self, context: ToolContext, offered: Mapping[str, Declaration], call: Call) -> ToolCall:
        name = FORMER_NAMES.get(call.name, call.name)
        tool = offered.get(name) or declare(name, name, "", "")
        return _class_for(tool)(context, call, tool, offered, name in self._known)


def _class_for(tool: Declaration) -> type[ToolCall]:
    if tool.server:
        from simulators.harness.gemini.tools.mcp import McpCall

        return McpCall
    # A run in which the model calls nothing loads none of these.
    from simulators.harness.gemini.tools import agents, calls, dialogs, edit, notes, read, search, shell, skills

    built_in: dict[str, type[ToolCall]] = {
        SHELL: shell.ShellCall,
        "read_file": read.ReadCall,
        "write_file": edit.WriteCall,
        "replace": edit.EditCall,
        "list_directory": search.ListCall,
        "glob": search.GlobCall,
        "grep_search": search.GrepCall,
        "update_topic": notes.TopicCall,
        "write_todos": notes.TodosCall,
        "enter_plan_mode": notes.PlanCall,
        "activate_skill": skills.SkillCall,
        "exit_plan_mode": dialogs.ExitPlanCall,
        "ask_user": dialogs.AskCall,
        "invoke_agent": agents.AgentCall,
        "complete_task": agents.CompleteTaskCall,
    }
    return built_in.get(tool.name, calls.ToolCall)
