"""`gemini skills`. Like the real ones, all but `list` print on stderr. A `ValueError` is a refusal."""

import os
import shutil
from collections.abc import Iterator

from simulators.harness.formats import lenient
from simulators.harness.formats.argv import Arguments, Flag
from simulators.harness.gemini.commands.subcommand import Subcommand, is_confirmed
from simulators.harness.gemini.settings import plugins, skills
from simulators.harness.gemini.settings.config import Config, read_settings, rewrite_settings
from simulators.harness.gemini.settings.skills import Skill
from simulators.harness.system import files
from simulators.harness.system.errors import Exit

_SCOPES = ("workspace", "user")


def _list(config: Config, arguments: Arguments) -> None:
    found = skills.found(config, plugins.skill_folders(config, plugins.active(config)))
    config.runtime.console.out("Discovered Agent Skills:\n\n" if found else "No skills discovered.\n")
    for name in sorted(found, key=str.lower):
        state, skill = "Enabled" if skills.is_on(config, name) else "Disabled", found[name]
        config.runtime.console.out(
            f"{name} [{state}]\n  Description: {skill.description}\n  Location:    {skill.path}\n\n"
        )


def _enable(config: Config, arguments: Arguments) -> None:
    name = arguments.positionals[0]
    places = [_switch(config, scope, name, enabled=True) for scope in _SCOPES if name in _disabled(config, scope)]
    done = f"enabled by removing it from the disabled list in {' and '.join(places)} settings"
    config.runtime.console.err(f'Skill "{name}" {done if places else "is already enabled"}.\n')


def _disable(config: Config, arguments: Arguments) -> None:
    name, scope, done = arguments.positionals[0], arguments.last("--scope", "workspace"), "is already disabled"
    if name not in _disabled(config, scope):
        done = f"disabled by adding it to the disabled list in {_switch(config, scope, name, enabled=False)} settings"
    config.runtime.console.err(f'Skill "{name}" {done}.\n')


def _install(config: Config, arguments: Arguments) -> None:
    source, scope = arguments.positionals[0], arguments.last("--scope", "user")
    if source.startswith(("git@", "http://", "https://")) or source.lower().endswith(".skill"):
        config.runtime.not_modelled("installing a skill from a repository or an archive")
        raise Exit(1)
    for skill, place in _cleared_places(config, arguments, "installation"):
        shutil.copytree(skill.folder, place, symlinks=True)
        config.runtime.console.err(f"Successfully installed skill: {skill.name} (scope: {scope}, location: {place})\n")


def _link(config: Config, arguments: Arguments) -> None:
    for skill, place in _cleared_places(config, arguments, "linking"):
        os.symlink(skill.folder, place)
    config.runtime.console.err("\nSuccessfully linked skills.\n")


def _uninstall(config: Config, arguments: Arguments) -> None:
    name, scope = arguments.positionals[0], arguments.last("--scope", "user")
    folder = _path(config, scope, "skills")
    if skill := next((each for each in skills.in_folder(folder) if each.name == name and each.folder != folder), None):
        _remove(skill.folder)
        said = f"Successfully uninstalled skill: {name} (scope: {scope}, location: {skill.folder})"
    else:
        said = f'Skill "{name}" is not installed in the {scope} scope.'
    config.runtime.console.err(f"{said}\n")


def _cleared_places(config: Config, arguments: Arguments, action: str) -> Iterator[tuple[Skill, str]]:
    """Each skill of the source, and where it is to go. One of the same name that was there is gone."""
    source = os.path.abspath(os.path.join(arguments.positionals[0], arguments.last("--path")))
    config.runtime.console.err(f"Searching for skills in {source}...\n")
    if config.runtime.home.is_off_limits(source) or not (found := list(skills.in_folder(source))):
        raise ValueError(f"No valid skills found in {source}. Ensure a SKILL.md file exists with valid frontmatter.")
    if "--consent" not in arguments and not is_confirmed(config):
        raise ValueError(f"Skill {action} cancelled by user.")
    folder = _path(config, arguments.last("--scope", "user"), "skills")
    os.makedirs(folder, exist_ok=True)
    for skill in found:
        place = os.path.join(folder, skill.name)
        if skill.name in ("", os.curdir, os.pardir):
            raise ValueError("Invalid skill name: Path traversal detected.")
        if not os.path.islink(place) and (files.is_inside(skill.folder, place) or files.is_inside(place, skill.folder)):
            raise ValueError(f"Cannot put {skill.folder} at {place}: one is inside the other.")
        if os.path.lexists(place):
            config.runtime.console.err(f'Skill "{skill.name}" already exists. Overwriting...\n')
            _remove(place)
        yield skill, place


def _remove(place: str) -> None:
    (os.remove if os.path.islink(place) else shutil.rmtree)(place)


def _path(config: Config, scope: str, name: str) -> str:
    folder = config.folder if scope == "user" else os.path.join(config.cwd, ".gemini")
    if config.runtime.home.is_off_limits(folder):
        raise ValueError(f"sim: a fake does not use {folder}, which is the real CLI's.")
    return os.path.join(folder, name)


def _disabled(config: Config, scope: str) -> list[str]:
    return lenient.entries(read_settings(_path(config, scope, "settings.json")), "skills", "disabled")


def _switch(config: Config, scope: str, name: str, enabled: bool) -> str:
    """Gives the place, as a message names it."""
    path, others = _path(config, scope, "settings.json"), [each for each in _disabled(config, scope) if each != name]
    change = {"skills": {"disabled": others if enabled else [*others, name]}}
    rewrite_settings(path, lambda settings: files.merged(settings, change))
    return f"{scope} ({path})"


_CONSENT = Flag("--consent", "Do not ask for confirmation")
_SCOPE = Flag("--scope SCOPE", "user or workspace", choices=_SCOPES)
COMMANDS = {
    "list": Subcommand("", "List the skills", _list, Flag("--all", "With those that are built in", "unsupported")),
    "enable": Subcommand("<name>", "Switch a skill on", _enable),
    "disable": Subcommand("<name>", "Switch it off", _disable, _SCOPE._replace(spelling="-s --scope SCOPE")),
    "install": Subcommand(
        "<source>",
        "Copy skills from a local folder",
        _install,
        _SCOPE,
        _CONSENT,
        Flag("--path PATH", "A folder inside the source"),
    ),
    "link": Subcommand("<path>", "Use skills where they are", _link, _SCOPE, _CONSENT),
    "uninstall": Subcommand("<name>", "Remove a skill", _uninstall, _SCOPE),
}
