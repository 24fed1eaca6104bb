"""Slash commands, skills and agents: Markdown files with a few fields at the top."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from simulators.clients.claude import SKILL_HEADING
from simulators.conversation import JsonObject
from simulators.harness.claude.settings.config import Config
from simulators.harness.formats import lenient
from simulators.harness.system import files
from simulators.harness.system.errors import Exit

if TYPE_CHECKING:
    from simulators.harness.claude.settings.plugins import Plugin

_READ_ONLY = {"disallowedTools": "Agent Edit Write NotebookEdit"}
_BUILT_IN_AGENTS: dict[str, JsonObject] = {
    "claude": {},
    "Explore": _READ_ONLY,
    "general-purpose": {},
    "Plan": _READ_ONLY,
    "statusline-setup": {"tools": "Read Edit"},
}

_BUILT_IN_STYLES = ("Proactive", "Concise", "Explanatory", "Learning")
# Where a folder's name is not the key in a plugin's manifest.
_MANIFEST_KEYS = {"output-styles": "outputStyles"}


class Definition:
    def __init__(self, fields: JsonObject, body: str, source: str = "", env: dict[str, str] | None = None) -> None:
        self.fields = fields
        self.body = body
        self.source = source
        self.env = env or {}
        """The variables that its body can name."""
        self.is_for_users = self._switch("user-invocable", default=True)
        self.is_for_models = not self._switch("disable-model-invocation", default=False)
        self.is_forked = fields.get("context") == "fork"
        """A skill that runs in a subagent."""
        self.override = ""
        """What `skillOverrides` says of it."""

    def take_override(self, override: str) -> None:
        self.override = override
        self.is_for_users &= override != "off"

    @property
    def is_withheld(self) -> bool:
        """From the model, by a setting."""
        return self.override in ("off", "user-invocable-only")

    def may_run_programs(self, config: Config) -> bool:
        """A plugin's agent can bring no hooks or servers, and a project's only when the project is trusted."""
        return self.source != "plugin" and (self.source != "projectSettings" or config.is_trusted)

    @property
    def description(self) -> str:
        text = self.body.partition("\n")[2] if self.body.startswith(SKILL_HEADING) else self.body
        return lenient.text(self.fields, "description") or text.strip().partition("\n")[0].lstrip("# ")

    @property
    def pitch(self) -> str:
        """What the model is told of it beside its name. Only a skill's first line can stand in for a description."""
        about = self.description if self.body.startswith(SKILL_HEADING) else lenient.text(self.fields, "description")
        said = (about, lenient.text(self.fields, "when_to_use"))
        return "" if self.override == "name-only" else " ".join(filter(None, said))

    @property
    def is_listed(self) -> bool:
        """Among the skills of `init`."""
        return self.is_for_users and bool(self.fields.keys() & {"description", "when_to_use"})

    def _switch(self, name: str, default: bool) -> bool:
        return str(self.fields.get(name, default)).lower() in ("true", "yes", "on", "1")


class Definitions:
    def __init__(self, config: Config, plugins: list[Plugin]) -> None:
        self._config = config
        self.plugins = plugins
        self.reload()

    def reload(self) -> None:
        has_commands = "--disable-slash-commands" not in self._config.arguments
        self.skills = dict(self._load("skills")) if has_commands else {}
        self.commands = dict(self._load("commands")) | self.skills if has_commands else {}
        for name, override in lenient.mapping(self._config.settings.document, "skillOverrides").items():
            if name in self.commands and self.commands[name].source != "plugin":
                self.commands[name].take_override(str(override))
        built_in = {name: Definition(fields, "") for name, fields in _BUILT_IN_AGENTS.items()}
        self.agents = built_in | dict(self._load("agents")) | _flag_agents(self._config)

    def command(self, name: str) -> Definition | None:
        """A skill also answers to the `name` in its front matter, with or without its plugin's."""
        for listed, skill in () if name in self.commands else self.skills.items():
            if (own := lenient.text(skill.fields, "name")) and name in (own, f"{listed.rpartition(':')[0]}:{own}"):
                return skill
        return self.commands.get(name)

    def offer(self) -> str:
        """What the model is told of those that it may load."""
        lines = [
            f"- {name}: {command.pitch}".rstrip(": ")
            for name, command in self.commands.items()
            if command.is_for_models and not command.is_withheld
        ]
        return "\n".join(["\n\nThe Skill tool can load these:", *lines]) if lines else ""

    def output_styles(self) -> dict[str, Definition]:
        """All but `default`. They are read when they are asked for, which a plain run never does."""
        built_in = {name: Definition({}, f"Answer in the style called {name}.") for name in _BUILT_IN_STYLES}
        return built_in | dict(self._load("output-styles"))

    def style_prompt(self) -> str:
        """What the chosen output style tells the model; nothing, when there is no such style."""
        name = self._config.settings.output_style
        style = None if name == "default" else self.output_styles().get(name)
        return f"# Output Style: {name}\n{style.body.strip()}" if style else ""

    def _load(self, kind: str) -> Iterator[tuple[str, Definition]]:
        for scope, folder in self._config.folders().items():
            yield from _read_all(kind, os.path.join(folder, kind), f"{scope}Settings", {})
        for plugin in self.plugins:
            for path in plugin.paths(_MANIFEST_KEYS.get(kind, kind), kind):
                for name, definition in _read_all(kind, path, "plugin", plugin.env | plugin.options):
                    yield f"{plugin.name}:{name}", definition


def files_of(kind: str, place: str) -> list[str]:
    """The skills, commands or agents in a folder; or the one that `place` is."""
    below = files.below(place, follow_links=True)
    ending = "/SKILL.md" if kind == "skills" else ".md"
    return [path for path in sorted(below) or [place] if path.endswith(ending) and os.access(path, os.R_OK)]


def _read_all(kind: str, place: str, source: str, env: dict[str, str]) -> Iterator[tuple[str, Definition]]:
    for path in files_of(kind, place):
        from simulators.harness.claude.settings import front_matter

        fields, body = front_matter.split(files.read_optional(path) or "")
        if kind == "skills":
            folder = os.path.dirname(path)
            body = f"{SKILL_HEADING} {folder}\n\n{body}"
            yield os.path.basename(folder), Definition(fields, body, source, env | {"CLAUDE_SKILL_DIR": folder})
        else:
            stem = (os.path.relpath(path, place) if path != place else os.path.basename(path)).removesuffix(".md")
            name = lenient.text(fields, "name") if kind in ("agents", "output-styles") else ""
            yield name or stem.replace("/", ":"), Definition(fields, body, source, env)


def _flag_agents(config: Config) -> dict[str, Definition]:
    given = config.arguments.last("--agents") or "{}"
    text = given if given.lstrip().startswith("{") else files.read_optional(config.absolute(given))
    try:
        agents = lenient.mapping(json.loads(text or given))
    except (ValueError, RecursionError) as error:
        raise Exit(1, f"Error: Invalid --agents configuration:\ninvalid JSON: {error}") from None
    fields = {name: lenient.mapping(agent) for name, agent in agents.items()}
    return {name: Definition(agent, lenient.text(agent, "prompt"), "flagSettings") for name, agent in fields.items()}
