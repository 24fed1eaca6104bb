"""The subcommands and flags that run no turn."""

import os
import shutil
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime

from simulators.harness.formats import argv, lenient
from simulators.harness.formats.argv import Arguments, Flag
from simulators.harness.gemini.conversation import compaction as asides
from simulators.harness.gemini.conversation import project as app
from simulators.harness.gemini.settings import auth, flags
from simulators.harness.gemini.settings.config import Config
from simulators.harness.gemini.store import sessions as saved
from simulators.harness.gemini.store.transcript import Transcript, project_folder
from simulators.harness.model.errors import ModelError

_LONGEST_TITLE = 100
_AGES = (("day", 86_400), ("hour", 3_600), ("minute", 60))


class Command:
    def __init__(
        self, operands: str, summary: str, action: Callable[[Config, Arguments], None] | None, *options: Flag
    ) -> None:
        """`operands` are spelt `<required>`, `[optional]` or `[many..]`. Without an `action` it is not modelled."""
        self.operands = operands
        self.summary = summary
        self.action = action
        self.flags = (*options, *flags.COMMON)


def run(config: Config) -> int:
    arguments = config.arguments
    name = flags.ALIASES.get(arguments.command, arguments.command)
    if name == "extensions":
        from simulators.harness.gemini.commands import plugins as plugin_commands

        return _run_one_of(config, name, plugin_commands.COMMANDS)
    if name == "mcp":
        from simulators.harness.gemini.commands import mcp as mcp_commands

        return _run_one_of(config, name, mcp_commands.COMMANDS)
    if name:
        config.runtime.not_modelled(f"the subcommand {name}")
        return 1
    # --list-extensions prints nothing: without a terminal, the real CLI swallows its own list.
    if "--list-sessions" in arguments:
        _list_sessions(config)
    elif "--delete-session" in arguments:
        _delete_session(config, arguments.last("--delete-session"))
    return 0


def _run_one_of(config: Config, group: str, commands: Mapping[str, Command]) -> int:
    runtime, usage = config.runtime, f"gemini {group} <command>"
    chosen = flags.parse(runtime, config.arguments.rest, flags.COMMON, usage, commands)
    if (command := commands.get(chosen.command)) is None:
        if "--help" not in chosen:
            problem = _count_problem(config, "" if chosen.positionals else "<command>", chosen.positionals)
            raise flags.refusal(problem, usage, flags.COMMON)
        rows = [(f"{name} {each.operands}", each.summary) for name, each in commands.items()]
        runtime.console.out(argv.help_text(usage, flags.COMMON, rows))
        return 0
    usage = f"gemini {group} {chosen.command} {command.operands}"
    arguments = flags.parse(runtime, chosen.rest, command.flags, usage, passes_unknown="[args..]" in usage)
    if "--help" in arguments:
        runtime.console.out(argv.help_text(usage, command.flags))
        return 0
    if problem := _count_problem(config, command.operands, arguments.positionals):
        raise flags.refusal(problem, usage, command.flags)
    if command.action is None:
        runtime.not_modelled(f"the subcommand {group} {chosen.command}")
        return 1
    for name in arguments.unsupported():
        runtime.not_modelled(name)
    try:
        command.action(config, arguments)
    except (ValueError, OSError) as error:
        runtime.console.err(f"{error}\n")
        return 1
    return 0


def _count_problem(config: Config, operands: str, given: Sequence[str]) -> str:
    if len(given) < (needed := operands.count("<")):
        return f"Not enough non-option arguments: got {len(given)}, need at least {needed}"
    extra = () if ".." in operands or not config.runtime.strict else given[len(operands.split()) :]
    return f"Unknown argument{'s' * (len(extra) > 1)}: {', '.join(extra)}" if extra else ""


def _list_sessions(config: Config) -> None:
    config.runtime.begin_run(config.folder)
    sessions = saved.all_in(project_folder(config))
    if not sessions:
        config.runtime.console.out(saved.NONE_FOUND)
        return
    _give_title(config, saved.latest(sessions))
    lines = [f"\nAvailable sessions for this project ({len(sessions)}):\n"]
    for number, session in enumerate(sessions, 1):
        title = lenient.text(session.header, "summary") or session.first_prompt
        title = title if len(title) <= _LONGEST_TITLE else f"{title[: _LONGEST_TITLE - 3]}..."
        lines.append(f"  {number}. {title} ({_age(config, session)}) [{session.id}]\n")
    config.runtime.console.out("".join(lines))


def _give_title(config: Config, session: saved.Saved) -> None:
    if "summary" in session.header or auth.problem(config):
        return
    try:
        reply = app.ask_once(config, app.connect(config), asides.title_request(session.history()))
    except ModelError:
        return
    session.header["summary"] = " ".join(reply.text.split())
    Transcript(config, session.id, session.path).set({"summary": session.header["summary"]})


def _delete_session(config: Config, reference: str) -> None:
    console = config.runtime.console
    config.runtime.begin_run(config.folder)
    sessions = saved.all_in(project_folder(config))
    if not sessions:
        console.err("No sessions found for this project.")
    elif (session := saved.find(sessions, reference)) is None:
        console.err(f'Invalid session identifier "{reference}". Use --list-sessions to see available sessions.')
    else:
        os.remove(session.path)
        if session.id in os.listdir(chats := os.path.dirname(session.path)):
            shutil.rmtree(os.path.join(chats, session.id), ignore_errors=True)
        console.out(f"Deleted session {sessions.index(session) + 1}: {session.first_prompt} ({_age(config, session)})")


def _age(config: Config, session: saved.Saved) -> str:
    try:
        seconds = config.runtime.clock.now() / 1000 - datetime.fromisoformat(session.last_updated).timestamp()
    except ValueError:
        seconds = 0
    for unit, length in _AGES:
        if (count := int(seconds // length)) > 0:
            return f"{count} {unit}{'s' * (count > 1)} ago"
    return "Just now"
