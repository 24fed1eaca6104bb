"""The subagents that there are: those built in, and those of extensions, the user and the project."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from simulators.harness.formats import lenient
from simulators.harness.gemini.settings.config import Config
from simulators.harness.gemini.settings.plugins import Extension
from simulators.harness.system import files

_DEFAULT_MAX_TURNS = 30


class AgentDefinition(NamedTuple):
    name: str
    prompt: str
    tools: Sequence[str] = ("*",)
    """Globs, which choose among the parent's tools."""
    model: str = "inherit"
    max_turns: int = _DEFAULT_MAX_TURNS


_BUILT_IN = (
    AgentDefinition("generalist", "Carry out the task."),
    AgentDefinition("codebase_investigator", "Study the code.", ("list_directory", "read_file", "glob", "grep_search")),
    AgentDefinition("cli_help", "Answer questions about Gemini CLI.", ()),
)


def agents(config: Config, extensions: Sequence[Extension]) -> dict[str, AgentDefinition]:
    folders = [os.path.join(extension.path, "agents") for extension in extensions]
    folders += [os.path.join(config.folder, "agents"), config.project_path("agents")]
    found = [agent for folder in folders for agent in _read_folder(folder)]
    return {agent.name: agent for agent in (*_BUILT_IN, *found)}


def _read_folder(folder: str) -> Iterator[AgentDefinition]:
    """Markdown files, with the agent's settings in their front matter and its prompt below."""
    for name in sorted(os.listdir(folder)) if os.path.isdir(folder) else ():
        text = files.read_optional(os.path.join(folder, name)) if name.endswith(".md") else None
        if parts := re.match(r"(?s)---\r?\n(.*?)\r?\n---(.*)", text or ""):
            import yaml

            try:
                settings = yaml.safe_load(parts[1])
            except (yaml.YAMLError, ValueError, RecursionError):
                continue
            if lenient.text(settings, "name"):
                yield AgentDefinition(
                    settings["name"],
                    parts[2].strip(),
                    lenient.entries(settings, "tools") if "tools" in settings else ["*"],
                    lenient.typed(settings, "model", default="inherit"),
                    lenient.typed(settings, "max_turns", default=_DEFAULT_MAX_TURNS),
                )
