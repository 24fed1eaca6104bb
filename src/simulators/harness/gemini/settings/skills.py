"""Skills: folders with a SKILL.md, whose text the model gets when it asks for it."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from simulators.harness.formats import lenient
from simulators.harness.gemini.settings import front_matter
from simulators.harness.gemini.settings.config import Config

BUILT_IN = ("antigravity-support", "skill-creator")


class Skill:
    def __init__(self, path: str) -> None:
        """Raises `ValueError` or `OSError` for a file that is no skill."""
        head, self.body = front_matter.split(path)
        fields = front_matter.parsed(head)
        name, description = (lenient.text(fields, key) or _by_line(head, key) for key in ("name", "description"))
        self.name = re.sub(r'[:\\/<>*?"|]', "-", name)
        self.description = description
        self.path = path
        self.folder = os.path.dirname(path)


def found(config: Config, folders: Sequence[str]) -> dict[str, Skill]:
    """With those that are switched off one by one."""
    skills: dict[str, Skill] = {}
    for folder in folders if config.settings.has_skills else ():
        for skill in in_folder(folder):
            if (other := skills.get(skill.name)) and other.path != skill.path:
                conflict = f'"{skill.name}" from "{skill.path}" is overriding the same skill from "{other.path}"'
                config.runtime.console.err(f"Skill conflict detected: {conflict}.\n")
            skills[skill.name] = skill
    return skills


def is_on(config: Config, name: str) -> bool:
    return config.settings.has_skills and name.lower() not in map(str.lower, config.settings.disabled_skills)


def in_folder(folder: str) -> Iterator[Skill]:
    """The folder may be a skill itself."""
    names = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
    for name in ("", *(name for name in names if not name.startswith(".") and name != "node_modules")):
        with suppress(ValueError, OSError):
            yield Skill(os.path.join(folder, name, "SKILL.md"))


def _by_line(head: str, key: str) -> str:
    """For front matter that is not quite YAML, such as a description with a colon in it."""
    if not (lines := re.search(rf"(?im)^[ \t]*{key}[ \t]*:(.*(?:\n[ \t]+\S.*)*)", head)):
        raise ValueError(f"A skill needs a {key}.")
    return re.sub(r"""^(["'])(.*)\1$""", r"\2", " ".join(lines[1].split()))
