"""The subagents that there are: those built in, and those of extensions, the user and the project."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from simulators.conversation import JsonObject
from simulators.harness.formats import lenient
from simulators.harness.gemini.settings import front_matter, surface
from simulators.harness.gemini.settings.config import Config
from simulators.harness.system import files

_DEFAULT_MAX_TURNS = 30


class AgentDefinition(NamedTuple):
    name: str
    prompt: str
    tools: Sequence[str] = ("*",)
    """Globs, which choose among the parent's tools."""
    model: str = "inherit"
    max_turns: int = _DEFAULT_MAX_TURNS
    description: str = ""


_BUILT_IN = (
    AgentDefinition("generalist", "Carry out the task."),
    AgentDefinition("codebase_investigator", "Study the code.", ("list_directory", "read_file", "glob", "grep_search")),
    AgentDefinition("cli_help", "Answer questions about Gemini CLI.", ()),
)


def available(config: Config, own: Mapping[str, AgentDefinition]) -> dict[str, AgentDefinition]:
    """A file cannot take the place of one that is built in."""
    return {agent.name: agent for agent in (*own.values(), *_BUILT_IN) if _is_on(config, agent.name)}


def found(config: Config, folders: Sequence[str]) -> dict[str, AgentDefinition]:
    """A file with a mistake is reported and left out."""
    agents: dict[str, AgentDefinition] = {}
    for folder in folders:
        for name in sorted(name for name in os.listdir(folder) if name.endswith(".md") and not name.startswith("_")):
            path = os.path.join(folder, name)
            try:
                for agent in _read(config, path):
                    needs_consent = folder == config.project_path("agents") and not _is_acknowledged(
                        config, agent, path
                    )
                    if _is_on(config, agent.name) and (not needs_consent or _loads_anyway(config, agent)):
                        agents[agent.name] = agent
            except (ValueError, OSError) as error:
                config.runtime.console.err(f"Agent loading error: Failed to load agent from {path}: {error}\n")
    return agents


def _is_on(config: Config, name: str) -> bool:
    return lenient.typed(config.settings.agent_overrides, name, "enabled", default=True)


def _is_acknowledged(config: Config, agent: AgentDefinition, path: str) -> bool:
    """A person has accepted this very text of a project's subagent, in the real CLI's terminal."""
    from hashlib import sha256

    accepted = lenient.document(os.path.join(config.folder, "acknowledgments", "agents.json"))
    return lenient.text(accepted, config.cwd, agent.name) == sha256(files.read_bytes(path) or b"").hexdigest()


def _loads_anyway(config: Config, agent: AgentDefinition) -> bool:
    """Where every folder counts as trusted, and in place of the terminal's question."""
    loads = not config.runtime.needs_trust(config.base_url) or (config.is_attended and not config.speaks_acp)
    if loads:
        config.runtime.not_modelled(f"leaving out the project's subagent {agent.name} until a person has accepted it")
    return loads


def _read(config: Config, path: str) -> Iterator[AgentDefinition]:
    """Its settings are in the front matter, and its prompt is below."""
    head, prompt = front_matter.split(path)
    fields = front_matter.parsed(head)
    if isinstance(fields, list) or lenient.text(fields, "agent_card_url") or lenient.text(fields, "agent_card_json"):
        config.runtime.not_modelled("remote agents")
        return
    if not isinstance(fields, dict):
        raise ValueError("YAML frontmatter parsing failed.")
    if problems := list(_problems(fields)):
        raise ValueError("\n".join(["Validation failed: Agent Definition:", *problems]))
    config.runtime.notice(surface.AGENT_KEYS, fields)
    yield AgentDefinition(
        fields["name"],
        prompt,
        fields.get("tools", ["*"]),
        lenient.typed(fields, "model", default="inherit"),
        lenient.typed(fields, "max_turns", default=_DEFAULT_MAX_TURNS),
        fields["description"],
    )


def _problems(fields: JsonObject) -> Iterator[str]:
    if not re.fullmatch(r"[a-z0-9_-]+", lenient.text(fields, "name")):
        yield "name: Name must be a valid slug"
    if not lenient.text(fields, "description"):
        yield "description: Required"
    if not isinstance(tools := fields.get("tools", []), list):
        yield "tools: Expected array"
    else:
        names = {*surface.TOOLS.standings(), "search_file_content", "*"}
        for index, tool in enumerate(map(str, tools)):
            if tool not in names and not tool.startswith(("mcp_", "discovered_tool_")):
                yield f"tools.{index}: Invalid tool name"
    if unknown := [f"'{key}'" for key in fields if key not in surface.AGENT_KEYS.standings()]:
        yield f"Unrecognized key(s) in object: {', '.join(unknown)}"
