"""The command line, read and refused as yargs does it."""

from collections.abc import Collection, Iterator, Sequence

from simulators.harness.formats import argv
from simulators.harness.formats.argv import Arguments, Flag, UsageError
from simulators.harness.runtime import Runtime
from simulators.harness.system.errors import Exit

USAGE = "gemini [options] [command]"
COMMON = (
    Flag("-d --debug", "Log more", "ignored"),
    Flag("-h --help", "Show this help"),
)
FLAGS = (
    Flag("-p --prompt TEXT", "Answer this prompt, after whatever is on stdin, and exit"),
    Flag("-m --model NAME", "The model, or auto"),
    Flag("-o --output-format FORMAT", "text, json or stream-json", choices=("text", "json", "stream-json")),
    Flag("-y --yolo", "Approve every tool call"),
    Flag("--approval-mode MODE", "default, auto_edit, yolo or plan", choices=("default", "auto_edit", "yolo", "plan")),
    Flag("--allowed-tools NAMES", "Tools that need no approval"),
    Flag("--policy PATHS", "Policy files or folders, in place of the user's"),
    Flag("--admin-policy PATHS", "Policy files or folders that outrank all others"),
    Flag("--allowed-mcp-server-names NAMES", "Start only these MCP servers"),
    Flag("--include-directories PATHS", "More folders that tools may use"),
    Flag("--skip-trust", "Run in a folder that is not trusted"),
    Flag("-e --extensions NAMES", "Use only these extensions, or none"),
    Flag("-l --list-extensions", "List the extensions and exit"),
    Flag("-r --resume [SESSION]", "Go on with a session: latest, its number or its id"),
    Flag("--session-id ID", "The id of the new session"),
    Flag("--session-file PATH", "Start from the messages in this file"),
    Flag("--list-sessions", "List this project's sessions and exit"),
    Flag("--delete-session [SESSION]", "Delete a session by its number or id, and exit"),
    Flag("--raw-output", "Keep ANSI codes in the model's text"),
    Flag("--accept-raw-output-risk", "Keep them, without the warning"),
    Flag("--screen-reader", "Plain layout for the terminal UI", "ignored"),
    Flag("-s --sandbox", "Run in a container", "unsupported"),
    Flag("-w --worktree [NAME]", "Run in a new git worktree", "unsupported"),
    Flag("-i --prompt-interactive TEXT", "Answer this prompt, and stay in the terminal"),
    Flag("--acp", "Speak the Agent Client Protocol"),
    Flag("--experimental-acp", "The older name of --acp"),
    Flag("--list-models", "List the models and exit", "unsupported"),
    Flag("--fake-responses [PATH]", "Replay model responses", "unsupported", hidden=True),
    Flag("--fake-responses-non-strict [PATH]", "Replay them in any order", "unsupported", hidden=True),
    Flag("--record-responses [PATH]", "Record model responses", "unsupported", hidden=True),
    Flag("--isCommand", "Act as if a subcommand had been given", "unsupported", hidden=True),
    Flag("-v --version", "Show the version"),
    *COMMON,
)
COMMANDS = {
    "mcp": "Add, remove and list MCP servers",
    "extensions": "Install, remove and list extensions",
    "skills": "Install, remove and list skills",
    "hooks": "Not modelled",
    "gemma": "Not modelled",
    "models": "Not modelled",
}
ALIASES = {"extension": "extensions", "skill": "skills", "hook": "hooks"}


def help_text() -> str:
    return argv.help_text(USAGE, FLAGS, COMMANDS.items())


def parse_main(runtime: Runtime) -> Arguments:
    arguments = parse(runtime, runtime.argv, FLAGS, USAGE, {*COMMANDS, *ALIASES})
    if runtime.strict and "--help" not in arguments and (problem := _conflict(arguments)):
        raise refusal(problem, USAGE, FLAGS)
    return arguments


def parse(
    runtime: Runtime,
    words: Sequence[str],
    flags: Sequence[Flag],
    usage: str,
    commands: Collection[str] = (),
    passes_unknown: bool = False,
) -> Arguments:
    """With `passes_unknown`, a flag that is not in the table is a positional."""
    # A request for help or the version is answered whatever else is wrong.
    strict = runtime.strict and {"-h", "--help", "--version"}.isdisjoint(words)
    try:
        plain = list(_in_plain_spelling(words, flags, commands))
        return argv.parse(_unknown_last(plain, flags) if passes_unknown else plain, flags, commands, strict)
    except UsageError as error:
        raise refusal(_wording(error), usage, flags) from None


def refusal(problem: str, usage: str, flags: Sequence[Flag]) -> Exit:
    return Exit(1, f"{problem}\n{argv.help_text(usage, flags).rstrip()}")


def listed(arguments: Arguments, name: str) -> list[str]:
    """The values of a flag that can be repeated, or given a list with commas."""
    return [item.strip() for value in arguments.all(name) for item in value.split(",") if item.strip()]


def _in_plain_spelling(words: Sequence[str], flags: Sequence[Flag], commands: Collection[str]) -> Iterator[str]:
    """yargs also takes `--outputFormat`, `--no-yolo`, `--yolo=true` and `--sandbox false`."""
    known = {spelling: flag for flag in flags for name in flag.names for spelling in (name, _camel_case(name))}
    left = list(words)
    while left and left[0] != "--" and left[0] not in commands:
        word = left.pop(0)
        name, equals, value = word.partition("=")
        if (flag := known.get(name)) is None:
            if not (word.startswith("--no-") and f"--{word[5:]}" in known):
                yield word
        elif flag.value:
            if not equals and left and (left[0] in commands or left[0][1:].isdecimal()):
                # It is the value, although it looks like a subcommand or a flag.
                equals, value = "=", left.pop(0)
            yield name if name in flag.names and not equals else flag.name + equals + value
        else:
            if not equals:
                value = left.pop(0) if left[:1] in (["true"], ["false"]) else "true"
            if value == "true":
                yield flag.name
    yield from left


def _unknown_last(words: Sequence[str], flags: Sequence[Flag]) -> list[str]:
    """The flags of the table with their values, then `--` and all the other words."""
    known = {name: flag for flag in flags for name in flag.names}
    own, others, left = list[str](), list[str](), list(words)
    while left and (word := left.pop(0)) != "--":
        flag = known.get(word.partition("=")[0])
        (own if flag else others).append(word)
        while flag and flag.value and word in known and left and not left[0].startswith("-"):
            own.append(left.pop(0))
            if "..." not in flag.value:
                break
    return [*own, "--", *others, *left]


def _camel_case(name: str) -> str:
    bare = name.lstrip("-")
    first, *others = bare.split("-")
    return name.removesuffix(bare) + first + "".join(word.capitalize() for word in others)


def _wording(error: UsageError) -> str:
    name = error.word.partition("=")[0].lstrip("-")
    if error.problem == "missing":
        return f"Not enough arguments following: {name}"
    if error.problem == "choice" and error.flag:
        choices = ", ".join(f'"{choice}"' for choice in error.flag.choices)
        return f'Invalid values:\n  Argument: {error.flag.name[2:]}, Given: "{error.word}", Choices: {choices}'
    name = name.removeprefix("no-")
    return f"Unknown arguments: {name}, {_camel_case(name)}" if "-" in name else f"Unknown argument: {name}"


def _conflict(arguments: Arguments) -> str:
    if sum(name in arguments for name in ("--resume", "--session-id", "--session-file")) > 1:
        return "The flags --resume, --session-id, and --session-file are mutually exclusive. Please provide only one."
    if arguments.last("--prompt") and arguments.positionals:
        return "Cannot use both a positional prompt and the --prompt (-p) flag together"
    if arguments.last("--prompt") and arguments.last("--prompt-interactive"):
        return "Cannot use both --prompt (-p) and --prompt-interactive (-i) together"
    if "--yolo" in arguments and "--approval-mode" in arguments:
        return "Cannot use both --yolo (-y) and --approval-mode together. Use --approval-mode=yolo instead."
    return ""


def session_id(arguments: Arguments) -> str:
    """It becomes part of a path, so it is checked even when the rest of the command line is not."""
    given = arguments.last("--session-id").strip()
    if "--session-id" in arguments and not given:
        raise refusal("The --session-id option cannot be empty.", USAGE, FLAGS)
    if not all(letter.isascii() and (letter.isalnum() or letter in "-_") for letter in given):
        problem = f'Invalid session ID "{given}": Only alphanumeric characters, dashes, and underscores are allowed.'
        raise refusal(problem, USAGE, FLAGS)
    return given
