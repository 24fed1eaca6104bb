"""Skills: folders with a `SKILL.md`, which are listed to the model and sent to it whole when a prompt names them."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Literal

from simulators.conversation import JsonObject
from simulators.harness.codex.settings import plugins, validation
from simulators.harness.codex.settings.config import Config
from simulators.harness.runtime import Runtime
from simulators.harness.surface import Names
from simulators.harness.system import files

Scope = Literal["repo", "user"]

KEYS = Names(
    "skill key",
    modelled="""
        description metadata.short-description name interface.brand_color interface.default_prompt
        interface.display_name interface.short_description policy.allow_implicit_invocation
    """,
    not_modelled="dependencies interface.icon_large interface.icon_small policy.products",
)
"""Of the front matter, and of `agents/openai.yaml`."""

_FILE = "SKILL.md"
_DEEPEST = 6
_LONGEST_NAME = 64
_FRONT_MATTER = {"name": str, "description": str, "metadata": {"short-description": str}}
_EXTRAS = {"interface": {"*": str}, "policy": {"allow_implicit_invocation": bool}}


class Skill:
    def __init__(self, path: str, scope: Scope, plugin: plugins.Plugin | None, rules: Sequence[JsonObject]) -> None:
        """`rules` are those of `skills.config`, of which the last that applies wins. Raises `ValueError`."""
        self.path = os.path.realpath(path)
        self.scope = scope
        self.plugin = plugin
        self.text = files.read_text(path)
        fields = _front_matter(self.text)
        name = _one_line(fields.get("name")) or os.path.basename(os.path.dirname(path))
        self.name = f"{plugin.name}:{name}" if plugin else name
        self.description = _one_line(fields.get("description"))
        self.short_description = _one_line((fields.get("metadata") or {}).get("short-description"))
        if not self.description:
            raise ValueError("missing field `description`")
        if len(name) > _LONGEST_NAME:
            raise ValueError(f"invalid name: exceeds maximum length of {_LONGEST_NAME} characters")
        self.extras: JsonObject = {}
        with suppress(OSError, ValueError):
            self.extras = _yaml(files.read_text(os.path.join(os.path.dirname(path), "agents", "openai.yaml")), _EXTRAS)
        own = [rule for rule in rules if rule.get("name") == self.name or self.is_at(rule.get("path"))]
        self.is_enabled = not own or own[-1].get("enabled") is not False
        self.is_listed = (self.extras.get("policy") or {}).get("allow_implicit_invocation") is not False

    def is_at(self, path: str | None) -> bool:
        return bool(path) and os.path.realpath(os.path.expanduser(str(path).replace("\0", ""))) == self.path


class Skills:
    """Those that a thread in the configured folder can use."""

    def __init__(self, runtime: Runtime, config: Config) -> None:
        self.all: list[Skill] = []
        self.errors: dict[str, str] = {}
        """By the file's path."""
        self._omits_descriptions = config.has_feature("omit_skill_descriptions")
        roots: list[tuple[str, plugins.Plugin | None]] = [(folder, None) for folder in config.skill_folders]
        roots += [(folder, plugin) for plugin in plugins.enabled(config) for folder in plugin.skill_folders]
        for root, plugin in roots:
            is_repo = os.path.dirname(os.path.dirname(root)) in config.project_folders and not plugin
            for path in _files_under(root):
                try:
                    skill = Skill(path, "repo" if is_repo else "user", plugin, config.get("skills", "config") or ())
                except (OSError, ValueError) as error:
                    self.errors[path] = str(error)
                    continue
                runtime.notice(KEYS, skill.extras)
                if not any(other.path == skill.path for other in self.all):
                    self.all.append(skill)
        self.all.sort(key=lambda skill: (skill.scope, skill.name, skill.path))

    def listing(self) -> str:
        """For the model; empty when there is nothing to list."""
        shown = [skill for skill in self.all if skill.is_enabled and skill.is_listed]
        about = {skill: "" if self._omits_descriptions else f"{skill.description} " for skill in shown}
        lines = "".join(f"- {skill.name}: {about[skill]}(file: {skill.path})\n" for skill in shown)
        return lines and f"<skills_instructions>\n## Skills\n{lines}</skills_instructions>"

    def named_in(self, parts: Sequence[JsonObject]) -> list[str]:
        """What the model is sent for the skills that a prompt names. A bare name must be one skill's alone."""
        usable = [skill for skill in self.all if skill.is_enabled]
        paths = [part["path"] for part in parts if part["type"] == "skill"]
        text = "\n".join(part["text"] for part in parts if part["type"] == "text")
        mentions = re.findall(r"\[\$[\w:-]+\]\s*\((?:skill://)?([^)]+)\)|\$([\w:-]+)", text, re.ASCII)
        paths += [path for path, _ in mentions]
        names, taken = {name for _, name in mentions}, [skill.name for skill in usable]
        chosen = [skill for path in paths for skill in usable if skill.is_at(path)]
        chosen += [skill for skill in usable if skill.name in names and taken.count(skill.name) == 1]
        return [
            f"<skill>\n<name>{skill.name}</name>\n<path>{skill.path}</path>\n{skill.text}\n</skill>"
            for skill in dict.fromkeys(chosen)
        ]


def _files_under(folder: str, depth: int = 0) -> Iterator[str]:
    names: list[str] = []
    with suppress(OSError):
        names = sorted(os.listdir(folder))
    for name in names:
        path = os.path.join(folder, name)
        if name == _FILE and os.path.isfile(path):
            yield path
        elif depth < _DEEPEST and not name.startswith("."):
            yield from _files_under(path, depth + 1)


def _front_matter(text: str) -> JsonObject:
    if not (found := re.match(r"(?ms)\s*?---[ \t\r]*\n(.+?)^---\s*$", text)):
        raise ValueError("missing YAML frontmatter delimited by ---")
    try:
        return _yaml(found[1], _FRONT_MATTER)
    except ValueError:
        # As in the real CLI, a value that is prose may hold a colon or begin with a bracket.
        return _yaml(re.sub(r"(?m)^([\w-]+:) +(?=[\[{@`]|[^'\"|>\n].*: )", r"\1 >-\n  ", found[1]), _FRONT_MATTER)


def _yaml(text: str, shape: validation.Shape) -> JsonObject:
    import yaml

    try:
        fields: JsonObject = yaml.safe_load(text) or {}
        validation.check(fields, shape)
    except (yaml.YAMLError, validation.Invalid, RecursionError) as error:
        raise ValueError(f"invalid YAML: {_one_line(str(error))}") from None
    return fields


def _one_line(text: str | None) -> str:
    return " ".join((text or "").split())
