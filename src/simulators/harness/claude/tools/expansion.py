"""Turns a slash command or a skill, with its arguments, into a prompt."""

from __future__ import annotations

import os
import re
import shlex
from typing import TYPE_CHECKING, Literal

from simulators.harness.claude.hooks import sources
from simulators.harness.claude.policy import judge
from simulators.harness.claude.settings import flags, surface
from simulators.harness.claude.tools.context import ToolContext
from simulators.harness.claude.tools.shell import TIMEOUT_MS
from simulators.harness.formats import lenient
from simulators.harness.system import files, process
from simulators.harness.system.capture import MB, MOST_KEPT

if TYPE_CHECKING:
    from simulators.harness.claude.settings.definitions import Definition

_ARGUMENT = r"\$ARGUMENTS\[(\d+)\]|\$(\d+)(?!\w)|\$ARGUMENTS"
_MENTION = r'(?<!\S)@(?:"([^"]+)"|(\S+)\b)'
_INLINE_COMMAND = r"(?s)```!\s*(.*?)\s*```|(?<!\S)!`([^`]+)`"


class ExpansionFailed(Exception):
    """An inline shell command was not allowed, or failed."""

    def __init__(self, message: str, end: Literal["refused", "failed"]) -> None:
        super().__init__(message)
        self.end = end


def invocation(name: str, arguments: str) -> str:
    """How the transcript records that a command was typed."""
    tail = f"\n<command-args>{arguments}</command-args>" if arguments else ""
    return f"<command-message>{name}</command-message>\n<command-name>/{name}</command-name>{tail}"


def expand(context: ToolContext, command: Definition, arguments: str) -> str:
    """Its `allowed-tools` and `effort` hold from here until the turn ends, and its hooks until the session does."""
    context.runtime.notice(surface.SKILL_KEYS, command.fields)
    context.permissions.granted += allowed_tools(context, command)
    context.caller.effort = lenient.text(command.fields, "effort") or context.caller.effort
    if not command.is_forked:
        context.hooks.add(sources.of_skill(command, context.workspace.record.id, context.caller.agent_id))
    text = filled(context, command, _with_arguments(command, arguments))
    return re.sub(_INLINE_COMMAND, lambda found: _output(context, found[1] or found[2] or "", found[0]), text)


def allowed_tools(context: ToolContext, command: Definition) -> list[str]:
    return [filled(context, command, rule) for rule in flags.listed(command.fields.get("allowed-tools"))]


def filled(context: ToolContext, command: Definition, text: str) -> str:
    """With the variables that a command or a skill can name."""
    own = {"CLAUDE_SESSION_ID": context.workspace.record.id, "CLAUDE_PROJECT_DIR": context.config.cwd}
    for name, value in (command.env | own).items():
        text = text.replace(f"${{{name}}}", value)
    return text


def mentioned_files(context: ToolContext, text: str) -> list[str]:
    """A note for the model with the contents of each file that the text names as `@path`."""
    names = re.findall(_MENTION, text)
    paths = dict.fromkeys(context.workspace.absolute(quoted or bare) for quoted, bare in names)
    return [
        f"Contents of {path}:\n{files.read_optional(path) or ''}"
        for path in paths
        if os.path.isfile(path) and context.config.may_use(path) and not context.permissions.denies_path("Read", path)
    ]


def _with_arguments(command: Definition, arguments: str) -> str:
    names = flags.listed(command.fields.get("arguments"))
    try:
        words = shlex.split(arguments)
    except ValueError:
        words = arguments.split()

    def value(found: re.Match[str]) -> str:
        if found.lastgroup == "name":
            return "".join(words[names.index(found["name"]) :][:1])
        if (position := found[1] or found[2]) is None:
            return arguments
        return words[int(position)] if int(position) < len(words) else found[0]

    named = rf"|\$(?P<name>{'|'.join(map(re.escape, names))})(?!\w)" if names else ""
    text, count = re.subn(_ARGUMENT + named, value, command.body)
    return f"{text}\n\nARGUMENTS: {arguments}" if arguments and not count else text


def _output(context: ToolContext, command: str, pattern: str) -> str:
    decision = judge.decide(context.permissions, "Bash", {"command": command})
    if decision.behavior != "allow":
        raise ExpansionFailed(
            f'Shell command permission check failed for pattern "{pattern}": {decision.message}', "refused"
        )
    argv = [process.find_shell(context.config.env), "-c", command]
    timeout = context.config.number("BASH_DEFAULT_TIMEOUT_MS", TIMEOUT_MS) / 1000
    finished = process.run(
        argv,
        context.workspace.cwd,
        context.workspace.child_env(),
        context.runtime.cancel,
        timeout=timeout,
        merge_stderr=True,
    )
    if finished.exit is None:
        raise ExpansionFailed(f'Shell command failed for pattern "{pattern}": it timed out', "failed")
    if finished.is_cut:
        context.runtime.not_modelled(f"an inline command's output past {MOST_KEPT // MB} MB")
    if finished.exit:
        raise ExpansionFailed(f'Shell command failed for pattern "{pattern}": {finished.stdout.strip()}', "failed")
    return finished.stdout.strip()
