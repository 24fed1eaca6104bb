"""The tool that hands the model a skill's text, and opens the skill's folder to the other tools."""

import os
from collections.abc import Iterator

from simulators.conversation import JsonObject
from simulators.harness.gemini.settings import skills
from simulators.harness.gemini.tools.calls import ToolCall
from simulators.harness.gemini.tools.outcomes import InvalidArguments, Outcome

_MOST_ITEMS = 200
_NOT_OPENED = ("node_modules", ".git", "dist", "__pycache__")
_ACTIVATED = """\
<activated_skill name="{name}">
  <instructions>
    {body}
  </instructions>

  <available_resources>
    {resources}
  </available_resources>
</activated_skill>"""


class SkillCall(ToolCall):
    def validate(self) -> None:
        name = self.args["name"]
        if name not in self.context.skills and not (name in skills.BUILT_IN and skills.is_on(self.config, name)):
            raise InvalidArguments("params/name must be equal to one of the allowed values")

    def confirmation(self) -> JsonObject:
        return super().confirmation() | {"title": f"Activate Skill: {self.args['name']}"}

    @property
    def description(self) -> str:
        name = str(self.args.get("name"))
        skill = self.context.skills.get(name)
        return f'"{name}": {skill.description}' if skill else f'"{name}" (?) unknown skill'

    def perform(self) -> Outcome:
        if (skill := self.context.skills.get(self.args["name"])) is None:
            return self.lacking(f"the built-in skill {self.args['name']}")
        self.context.workspace.add_folder(skill.folder)
        lines, summary = list(_tree(skill.folder)), f"Showing up to {_MOST_ITEMS} items (files + folders)."
        if len(lines) > _MOST_ITEMS:
            self.runtime.not_modelled(f"cutting the list of a skill's files at {_MOST_ITEMS}")
        if any(line.endswith("/...") for line in lines):
            summary += " Folders or files indicated with ... contain more items not shown."
        resources = "\n".join([summary, "", f"{skill.folder}/", *lines])
        display = f"Skill **{skill.name}** activated. Resources loaded from `{skill.folder}`:\n\n{resources}"
        return Outcome(_ACTIVATED.format(name=skill.name, body=skill.body, resources=resources), display)


def _tree(folder: str) -> Iterator[str]:
    """Files come before folders, and links are left out."""
    with os.scandir(folder) as listing:
        entries = sorted((e for e in listing if not e.is_symlink()), key=lambda e: (e.is_dir(), e.name.lower()))
    for entry in entries:
        branch, indent = ("└───", "    ") if entry is entries[-1] else ("├───", "│   ")
        if not entry.is_dir():
            yield branch + entry.name
        elif entry.name in _NOT_OPENED:
            yield f"{branch}{entry.name}/..."
        else:
            yield f"{branch}{entry.name}/"
            yield from (indent + line for line in _tree(entry.path))
