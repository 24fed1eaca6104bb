"""Where hooks come from: the settings, a plugin, or the front matter of a skill or an agent."""

from __future__ import annotations

from typing import TYPE_CHECKING

from simulators.conversation import JsonObject
from simulators.harness.formats import lenient

if TYPE_CHECKING:
    from simulators.harness.claude.settings.config import Config
    from simulators.harness.claude.settings.definitions import Definition
    from simulators.harness.claude.settings.plugins import Plugin


class Source:
    def __init__(self, table: JsonObject, plugin: Plugin | None = None) -> None:
        self.table = table
        self.plugin = plugin
        self.env = plugin.env | plugin.option_variables if plugin else {}
        self.session_id = ""
        """A skill's hooks end with the session that has used it."""
        self.agent_id: str | None = None
        """Front matter's hooks hear only of the agent that has loaded them. The main one's id is empty."""

    def hears(self, session_id: str, agent_id: str) -> bool:
        return self.session_id in ("", session_id) and self.agent_id in (None, agent_id)


def configured(config: Config, plugins: list[Plugin]) -> list[Source]:
    brought = [Source(table, plugin) for plugin in plugins for table in plugin.tables("hooks", "hooks/hooks.json")]
    return [Source(config.settings.hooks), *brought]


def of_skill(skill: Definition, session_id: str, agent_id: str) -> Source:
    source = Source(lenient.mapping(skill.fields, "hooks"))
    source.session_id, source.agent_id = session_id, agent_id
    if root := skill.env.get("CLAUDE_PLUGIN_ROOT") or skill.env.get("CLAUDE_SKILL_DIR"):
        source.env = {"CLAUDE_PLUGIN_ROOT": root}
    return source


def of_agent(config: Config, agent: Definition, agent_id: str) -> Source:
    table = dict(lenient.mapping(agent.fields, "hooks")) if agent.may_run_programs(config) else {}
    if agent_id:
        table["SubagentStop"] = lenient.objects(table, "SubagentStop") + lenient.objects(table.pop("Stop", []))
    source = Source(table)
    source.agent_id = agent_id
    return source
