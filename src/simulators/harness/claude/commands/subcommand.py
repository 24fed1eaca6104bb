"""A subcommand as a row of a table: what it takes, and the function that carries it out."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from simulators.conversation import JsonObject
from simulators.harness.claude.settings import flags, surface
from simulators.harness.claude.settings.config import SCOPES, Config
from simulators.harness.formats import argv
from simulators.harness.formats.argv import Arguments, Flag
from simulators.harness.runtime import Runtime
from simulators.harness.system import files
from simulators.harness.system.errors import Exit

SCOPE = Flag("-s --scope SCOPE", "Whose settings to change", choices=SCOPES)
JSON = Flag("--json", "Print JSON")


class Context(NamedTuple):
    runtime: Runtime
    config: Config
    arguments: Arguments

    def say(self, *lines: str) -> None:
        self.runtime.console.out("".join(f"{line}\n" for line in lines))

    def update(self, path: str, change: Callable[[JsonObject], object]) -> None:
        if not self.config.may_use(path):
            raise Exit(1, f"sim: the fake claude stays out of the account's own CLI folders: {path}")
        try:
            files.update_object(path, change)
        except (ValueError, TypeError, AttributeError):
            raise Exit(1, f"Error: {path} is not valid; fix or remove it") from None


class Subcommand(NamedTuple):
    help: str
    run: Callable[[Context], None]
    takes: str = ""
    """Its positionals, such as `<name> [args...]`."""
    flags: Sequence[Flag] = ()


class Group(NamedTuple):
    help: str
    members: Mapping[str, "Subcommand | Group"]
    """By their names, which `|` joins."""


def dispatch(runtime: Runtime, config: Config, path: str, command: Subcommand | Group, words: Sequence[str]) -> int:
    if isinstance(command, Group):
        return _choose(runtime, config, path, command, words)
    known = (*command.flags, flags.HELP)
    arguments = flags.parse(words, known, runtime.strict)
    if "--help" in arguments:
        runtime.console.out(argv.help_text(f"{path} [options] {command.takes}".strip(), known))
        return 0
    required = [word.strip("<>") for word in command.takes.split() if word.startswith("<")]
    if missing := required[len(arguments.positionals) :]:
        raise Exit(1, f"error: missing required argument '{missing[0]}'")
    for name in arguments.unsupported():
        runtime.not_modelled(f"{path} {name}")
    command.run(Context(runtime, config, arguments))
    return 0


def _choose(runtime: Runtime, config: Config, path: str, group: Group, words: Sequence[str]) -> int:
    name = words[0] if words else ""
    if name in ("", "help", "-h", "--help"):
        rows = [(names, member.help) for names, member in group.members.items()]
        runtime.console.write(1 if name else 2, argv.help_text(f"{path} [command]", [flags.HELP], rows).encode())
        return int(not name)
    group_name = ".".join(path.split()[1:]).replace("plugins", "plugin")
    if surface.SUBCOMMANDS.standings().get(f"{group_name}.{name}") == "not modelled":
        runtime.not_modelled(f"{path} {name}")
        return 1
    for names, member in group.members.items():
        if name in names.split("|"):
            return dispatch(runtime, config, f"{path} {name}", member, words[1:])
    raise Exit(1, f"error: unknown {'option' if name.startswith('-') else 'command'} '{name}'")
