"""What `/command` and `@file` in a prompt stand for."""

import os
import re
import shlex
from collections.abc import Iterator

from simulators.clients.gemini import ATTACHMENTS
from simulators.conversation import Block, Text
from simulators.harness.agent.endings import TurnOver
from simulators.harness.formats import lenient
from simulators.harness.gemini.conversation.endings import EndedBy
from simulators.harness.gemini.conversation.project import Project
from simulators.harness.gemini.policy.rules import ALLOW, SHELL, ToolName
from simulators.harness.gemini.settings import environment, surface
from simulators.harness.gemini.tools import shell
from simulators.harness.gemini.tools.ignores import Ignores
from simulators.harness.gemini.tools.read import read_for_model, read_image
from simulators.harness.system import files, process

_ARGS = "{{args}}"
_MENTION = r"(?<!\\)@((?:\\.|[^\s,;!?()\[\]{}.]|\.(?=\S))+)"
_INJECTION = r"([!@])\{((?:[^{}]|\{\{args\}\}|\{[^{}]*\})*)\}"


def expand(project: Project, prompt: str) -> list[Block]:
    if prompt.startswith("/") and (expanded := _command(project, prompt.strip())) is not None:
        return [Text(expanded)]
    ignores = Ignores(project.config, {})
    places = {name: os.path.abspath(name.replace("\\ ", " ")) for name in re.findall(_MENTION, prompt)}
    found = {
        name: path
        for name, path in places.items()
        if os.path.exists(path) and not project.workspace.why_out_of_reach(path) and not ignores.hide(path)
    }
    if not found:
        return [Text(prompt)]
    tidied = Text(re.sub(_MENTION, lambda mention: _tidied(mention, found), prompt).strip())
    attached = [block for path in dict.fromkeys(found.values()) for block in _attachment(path)]
    return [tidied, Text(ATTACHMENTS), *attached, Text("\n--- End of content ---")] if attached else [tidied]


def has_command(project: Project, name: str) -> bool:
    return _template(project, name) is not None


def _tidied(mention: re.Match[str], found: dict[str, str]) -> str:
    """Once one mention is a real path, each gets a space in front: even the one in an email address."""
    space = "" if mention.string.endswith(" ", 0, mention.start()) else " "
    return f"{space}@{os.path.relpath(found[mention[1]]) if mention[1] in found else mention[1]}"


def _attachment(path: str) -> Iterator[Block]:
    """A folder is only named."""
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return
    if image := read_image(path):
        yield image
    elif text := read_for_model(path):
        yield Text(f"\nContent from @{os.path.relpath(path)}:\n")
        yield Text(text)


def _files_at(project: Project, name: str) -> list[str]:
    place = os.path.abspath(name)
    if not os.path.exists(place) or project.workspace.why_out_of_reach(place):
        return []
    readable = [path for path in files.below(place) or [place] if os.path.isfile(path) and os.access(path, os.R_OK)]
    return sorted(path for path in readable if not project.workspace.why_out_of_reach(path))


def _command(project: Project, typed: str) -> str | None:
    """None when there is no such command, and the prompt goes to the model as it is."""
    name, *rest = typed[1:].split(maxsplit=1) or [""]
    if (template := _template(project, name)) is None:
        _notice(project, name)
        return None
    args = "".join(rest)
    # One pass, so that nothing in the arguments is taken for an injection.
    text = re.sub(f"{re.escape(_ARGS)}|{_INJECTION}", lambda found: _injected(project, name, found, args), template)
    return f"{text}\n\n{typed}" if args and _ARGS not in template else text


def _notice(project: Project, name: str) -> None:
    """The real CLI would carry out these itself."""
    if f"/{name}" in surface.SLASH_COMMANDS.standings():
        project.config.runtime.not_modelled(f"the command /{name}")
    elif "/" not in name and (project.config.settings.servers or any(each.servers for each in project.extensions)):
        project.config.runtime.not_modelled(f"an MCP server's prompt as a command, which /{name} may be")


def _template(project: Project, name: str) -> str | None:
    """`commands/a/b.toml` is `/a:b`. The project's win over the user's, and both over an extension's."""
    config = project.config
    folders = [config.project_path("commands"), os.path.join(config.folder, "commands")]
    folders += [os.path.join(extension.path, "commands") for extension in project.extensions]
    for folder in filter(None, folders):
        path = os.path.join(folder, *name.split(":")) + ".toml"
        if os.path.isfile(path) and "/" not in name and ".." not in name:
            import tomllib

            try:
                return lenient.text(tomllib.loads(files.read_optional(path) or ""), "prompt") or None
            except (ValueError, OSError) as error:
                project.config.runtime.console.err(
                    f"[ERROR] [FileCommandLoader] Failed to parse TOML file {path}: {error}\n"
                )
    return None


def _injected(project: Project, name: str, found: re.Match[str], args: str) -> str:
    if found[0] == _ARGS:
        return args
    if found[1] == "@":
        return "".join(read_for_model(path) or "" for path in _files_at(project, found[2].strip())) or found[0]
    return _output_of(project, name, found[2].strip().replace(_ARGS, shlex.quote(args)))


def _output_of(project: Project, name: str, command: str) -> str:
    if project.permissions.judge(ToolName(SHELL), {"command": command}).decision != ALLOW:
        raise TurnOver(
            EndedBy.BAD_INPUT, f'{name} cannot be run. Blocked command: "{command}". Reason: Blocked by policy.'
        )
    env = environment.for_commands(project.config)
    argv = [process.find_shell(env), "-c", command]
    finished = shell.start(argv, project.config.cwd, env).wait(None, project.config.runtime.cancel)
    failure = f"\n[Shell command '{command}' exited with code {finished.exit}]" if finished.exit else ""
    return shell.printed(finished).strip() + failure
