"""Finds the subcommand that was asked for, and checks its arguments."""

from collections.abc import Mapping, Sequence

from simulators.harness.formats import argv
from simulators.harness.gemini.commands import sessions
from simulators.harness.gemini.commands.subcommand import Subcommand
from simulators.harness.gemini.settings import flags
from simulators.harness.gemini.settings.config import Config


def run(config: Config) -> int:
    arguments = config.arguments
    name = flags.ALIASES.get(arguments.command, arguments.command)
    if name == "extensions":
        from simulators.harness.gemini.commands import plugins

        return _run_one_of(config, name, plugins.COMMANDS)
    if name == "mcp":
        from simulators.harness.gemini.commands import mcp

        return _run_one_of(config, name, mcp.COMMANDS)
    if name == "skills":
        from simulators.harness.gemini.commands import skills

        return _run_one_of(config, name, skills.COMMANDS)
    if name:
        config.runtime.not_modelled(f"the subcommand {name}")
        return 1
    # --list-extensions prints nothing: without a terminal, the real CLI swallows its own list.
    if "--list-sessions" in arguments:
        sessions.list_all(config)
    elif "--delete-session" in arguments:
        sessions.delete(config, arguments.last("--delete-session"))
    return 0


def _run_one_of(config: Config, group: str, commands: Mapping[str, Subcommand]) -> int:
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
