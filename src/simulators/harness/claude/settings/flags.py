"""The command line, and its refusals in the real CLI's words."""

import os
from collections.abc import Collection, Sequence
from typing import Literal, cast

from simulators.conversation import Json
from simulators.harness.formats import argv, lenient
from simulators.harness.formats.argv import Arguments, Flag, UsageError
from simulators.harness.system.errors import Exit

MODES = ("acceptEdits", "auto", "bypassPermissions", "manual", "dontAsk", "plan", "default")
Mode = Literal["acceptEdits", "auto", "bypassPermissions", "default", "dontAsk", "plan"]
SMALLEST_WINDOW = 100_000
EFFORTS = ("low", "medium", "high", "xhigh", "max")
HELP = Flag("-h --help", "Show this help")

FLAGS = (
    Flag("-p --print", "Answer and exit; implied without a terminal"),
    Flag("--output-format FORMAT", "What stdout carries", choices=("text", "json", "stream-json")),
    Flag("--input-format FORMAT", "What stdin carries", choices=("text", "stream-json")),
    Flag("--verbose", "Print every event, and not only the result"),
    Flag("--include-partial-messages", "Also print the API's stream events"),
    Flag("--include-hook-events", "Also print the start and the answer of every hook"),
    Flag("--forward-subagent-text", "Also print what subagents say and think"),
    Flag("--replay-user-messages", "Echo streamed user messages"),
    Flag("--await-initialize", "Read the initialize request before the settings", hidden=True),
    Flag("--json-schema SCHEMA", "Ask for an answer that fits this JSON Schema"),
    Flag("--model MODEL", "A model's name or alias"),
    Flag("--fallback-model MODEL", "Models to try when the first is overloaded or fails"),
    Flag("--effort LEVEL", "The effort to request"),
    Flag("--thinking MODE", "Whether to request thinking", hidden=True),
    Flag("--thinking-display DISPLAY", "How much of the thinking to request", hidden=True),
    Flag("--max-thinking-tokens TOKENS", "The budget for thinking, on a model that takes one", hidden=True),
    Flag("--task-budget TOKENS", "The budget to request for the whole task", hidden=True),
    Flag("--betas BETAS...", "Values for the anthropic-beta header"),
    Flag("--max-turns TURNS", "The most model calls in a turn", hidden=True),
    Flag("--max-budget-usd AMOUNT", "Stop when the reported cost reaches this"),
    Flag("--system-prompt PROMPT", "Replace the system prompt"),
    Flag("--system-prompt-file FILE", "The same, from a file", hidden=True),
    Flag("--append-system-prompt PROMPT", "Add to the system prompt"),
    Flag("--append-system-prompt-file FILE", "The same, from a file", hidden=True),
    Flag("--permission-mode MODE", "How calls are approved", choices=MODES),
    Flag("--dangerously-skip-permissions", "Allow every call that no rule denies"),
    Flag("--allow-dangerously-skip-permissions", "Let a host switch to bypassPermissions"),
    Flag("--permission-prompt-tool TOOL", "An MCP tool that answers permission prompts, or stdio", hidden=True),
    Flag("--permission-prompts TARGET", "Whether that tool is asked", choices=("host", "none")),
    Flag("--allowedTools --allowed-tools TOOLS...", "Rules that allow calls"),
    Flag("--disallowedTools --disallowed-tools TOOLS...", "Rules that deny calls"),
    Flag("--tools TOOLS...", "The built-in tools to offer"),
    Flag("--add-dir DIRECTORIES...", "More folders that count as the workspace"),
    Flag("--settings FILE-OR-JSON", "Settings that beat all others"),
    Flag("--setting-sources SOURCES", "Which of user, project and local to load"),
    Flag("--mcp-config CONFIGS...", "MCP servers, as files or JSON"),
    Flag("--strict-mcp-config", "Use no other MCP servers"),
    Flag("--plugin-dir PATH", "Load a plugin from a folder"),
    Flag("--agents JSON-OR-FILE", "Define subagents"),
    Flag("--agent AGENT", "Run the session as this agent"),
    Flag("--disable-slash-commands", "Load no commands or skills"),
    Flag("--bare", "Load no hooks, installed plugins or CLAUDE.md"),
    Flag("--init", "Run Setup hooks first", hidden=True),
    Flag("--init-only", "Run Setup and SessionStart hooks, then exit", hidden=True),
    Flag("--maintenance", "Run Setup hooks first, for maintenance", hidden=True),
    Flag("-c --continue", "Go on with this folder's latest session"),
    Flag("-r --resume [VALUE]", "Go on with a session, by id or name"),
    Flag("--resume-session-at MESSAGE", "Go on from an earlier message of that session", hidden=True),
    Flag("--fork-session", "Go on in a copy of that session"),
    Flag("--session-id UUID", "The id of the new session"),
    Flag("-n --name NAME", "A name to resume the session by"),
    Flag("--no-session-persistence", "Write no transcript"),
    Flag("--session-mirror", "Also print the transcript's lines", hidden=True),
    Flag("-v --version", "Show the version"),
    HELP,
    Flag("--allow-account-switch", "There are no accounts", "ignored"),
    Flag("--initialize-fields FIELDS", "Every field of initialize is read anyway", "ignored", hidden=True),
    Flag("--ax-screen-reader", "There is no screen", "ignored"),
    Flag("--no-chrome", "There is no browser", "ignored"),
    Flag("-d --debug [FILTER]", "There is no debug log", "ignored"),
    Flag("--debug-file PATH", "There is no debug log", "ignored"),
    Flag("--debug-to-stderr", "There is no debug log", "ignored", hidden=True),
    Flag("--exclude-dynamic-system-prompt-sections", "The system prompt is short anyway", "ignored"),
    Flag("--system-prompt-snapshot ON|OFF", "The system prompt is not stored", "ignored", ("on", "off")),
    Flag("--ide", "There is no editor", "ignored"),
    Flag("--remote-control-session-name-prefix PREFIX", "There is no remote control", "ignored"),
    Flag("--teammate-mode MODE", "There are no teammates", "ignored", ("auto", "tmux", "iterm2", "in-process"), True),
    Flag("--enable-auto-mode", "The auto mode needs no enabling", "ignored", hidden=True),
    Flag("--agent-color COLOR", "There are no colours", "ignored", hidden=True),
    Flag("--workload TAG", "Nothing is billed", "ignored", hidden=True),
    Flag("--correlation-id ID", "There is no telemetry", "ignored", hidden=True),
    Flag("--autocompact AUTO|TOKENS", "The context size that compacts"),
    Flag("--bg --background", "Run detached", "unsupported"),
    Flag("--brief", "Offer a tool that messages the user", "unsupported"),
    Flag("--chrome", "Drive a browser", "unsupported"),
    Flag("--cloud [DESCRIPTION]", "Run in the cloud", "unsupported"),
    Flag("--desktop", "Open the desktop app", "unsupported"),
    Flag("--environment ENVIRONMENT_ID", "Run in a cloud environment", "unsupported"),
    Flag("--file SPECS...", "Download files first", "unsupported"),
    Flag("--from-pr [VALUE]", "Resume a pull request's session", "unsupported"),
    Flag("--managed-settings JSON", "Settings of an administrator", "unsupported", hidden=True),
    Flag("--plugin-url URL", "Download a plugin", "unsupported"),
    Flag("--prompt-suggestions [VALUE]", "Predict the next prompt", "unsupported"),
    Flag("--remote-control [NAME]", "Be driven from elsewhere", "unsupported"),
    Flag("--restricted", "Run with fewer tools and settings", "unsupported"),
    Flag("--resume-drops-turn MESSAGE", "Check what an earlier resume leaves out", "unsupported", hidden=True),
    Flag("--safe-mode", "Run without customisations", "unsupported"),
    Flag("--teleport [SESSION]", "Resume a cloud session", "unsupported"),
    Flag("--tmux", "Run inside tmux", "unsupported"),
    Flag("-w --worktree [NAME]", "Run in a new git worktree"),
    Flag("--advisor MODEL", "Consult a second model", "unsupported", hidden=True),
    Flag("--agent-id ID", "Run as this teammate", "unsupported", hidden=True),
    Flag("--agent-name NAME", "The teammate's name", "unsupported", hidden=True),
    Flag("--agent-type TYPE", "The teammate's type", "unsupported", hidden=True),
    Flag("--append-subagent-system-prompt PROMPT", "Add to subagents' prompts", "unsupported", hidden=True),
    Flag("--append-subagent-system-prompt-file FILE", "The same, from a file", "unsupported", hidden=True),
    Flag("--args-from-env", "Read flags from a variable", "unsupported", hidden=True),
    Flag("--await-claim", "Wait until a host claims the session", "unsupported", hidden=True),
    Flag("--channels SERVERS...", "Take messages from MCP servers", "unsupported", hidden=True),
    Flag("--dangerously-load-development-channels SERVERS...", "The same, unlisted", "unsupported", hidden=True),
    Flag("--managed-settings-in-initialize", "Take managed settings from the host", "unsupported", hidden=True),
    Flag("--messaging-socket-path PATH", "Where other sessions reach this one", "unsupported", hidden=True),
    Flag("--parent-session-id ID", "The session of the team's lead", "unsupported", hidden=True),
    Flag("--plan-mode-instructions TEXT", "Replace the plan mode's instructions", "unsupported", hidden=True),
    Flag("--plan-mode-required", "Make a teammate plan first", "unsupported", hidden=True),
    Flag("--plugin-dir-no-mcp PATH", "Load a plugin without its servers", "unsupported", hidden=True),
    Flag("--prefill TEXT", "Fill the prompt line", "unsupported", hidden=True),
    Flag("--proactivity LEVEL", "How much to do unasked", "unsupported", hidden=True),
    Flag("--project-config-root DIR", "Read the project's settings from elsewhere", "unsupported", hidden=True),
    Flag("--rc [NAME]", "Be driven from elsewhere", "unsupported", hidden=True),
    Flag("--remote [DESCRIPTION]", "Run in the cloud", "unsupported", hidden=True),
    Flag("--rewind-files MESSAGE", "Restore the files, and exit", "unsupported", hidden=True),
    Flag("--sdk-url URL", "Reach the host through a WebSocket", "unsupported", hidden=True),
    Flag("--team-name NAME", "The teammate's team", "unsupported", hidden=True),
)

COMMANDS = {
    "auth": "Show the authentication status",
    "mcp": "Add, list and remove MCP servers",
    "plugin": "Manage plugins from local marketplaces",
    "plugins": "The same",
}
OTHER_COMMANDS = (
    *("accept-program", "agents", "attach", "auto-mode", "doctor", "gateway", "import", "install", "kill", "logs"),
    *("purge", "remote-control", "respawn", "rm", "setup-token", "stop", "ultrareview", "update", "upgrade"),
)


def parse(words: Sequence[str], flags: Sequence[Flag], strict: bool, commands: Collection[str] = ()) -> Arguments:
    try:
        return argv.parse(words, flags, commands, strict, greedy=True)
    except UsageError as error:
        raise Exit(1, f"error: {_wording(error, flags)}") from None


def give(arguments: Arguments, name: str, *values: str) -> None:
    """As if the flag had ended the command line."""
    arguments.given.append((next(flag for flag in FLAGS if flag.name == name), list(values)))


def is_interactive(arguments: Arguments) -> bool:
    is_headless = "--print" in arguments or "--init-only" in arguments
    return not is_headless and arguments.last("--input-format") != "stream-json" and os.isatty(0) and os.isatty(1)


def mode_named(name: str) -> Mode | None:
    """`manual` is another name for `default`."""
    return cast(Mode, name.replace("manual", "default")) if name in MODES else None


def listed(values: Json) -> list[str]:
    """Lists of tools or rules, split on the commas and spaces that are outside brackets."""
    words, depth = [""], 0
    for character in ",".join(lenient.strings(values)):
        depth = max(0, depth + (character == "(") - (character == ")"))
        if character in ", " and not depth:
            words.append("")
        else:
            words[-1] += character
    return [word for word in words if word]


def _wording(error: UsageError, flags: Sequence[Flag]) -> str:
    if error.flag is None or error.problem == "unwanted":
        from difflib import get_close_matches

        word = f"{error.flag.name}={error.word}" if error.flag else error.word
        near = get_close_matches(word, [name for flag in flags for name in flag.names], 1, 0.8)
        return f"unknown option '{word}'" + (f"\n(Did you mean {near[0]}?)" if near else "")
    option = f"option '{', '.join(error.flag.names)} <{error.flag.value.lower()}>'"
    if error.problem == "missing":
        return f"{option} argument missing"
    listed = ", ".join(choice for choice in error.flag.choices if choice != "default")
    return f"{option} argument '{error.word}' is invalid. Allowed choices are {listed}."


def window_size(given: str) -> int:
    """The value of `--autocompact` in tokens, where a small number counts thousands; 0 for `auto` or a bad one."""
    scale = {"k": 1000, "m": 1_000_000}.get(given[-1:].lower())
    number = lenient.number(given[:-1] if scale else given)
    return int(number * (scale or (1000 if number <= 1000 else 1)))


def refusal(arguments: Arguments) -> str:
    """What is wrong with these values, or with these flags together; empty when nothing is."""
    streams_in = arguments.last("--input-format") == "stream-json"
    streams_out = arguments.last("--output-format") == "stream-json"
    resumes = "--resume" in arguments or "--continue" in arguments
    turns, budget = arguments.last("--max-turns", "1"), arguments.last("--max-budget-usd", "1")
    if lenient.number(turns.removeprefix("-"), -1) < 0:
        return f"error: option '--max-turns <turns>' argument '{turns}' is invalid. must be a number"
    if not lenient.number(budget):
        return (
            f"error: option '--max-budget-usd <amount>' argument '{budget}' is invalid. "
            "--max-budget-usd must be a number greater than 0"
        )
    if (size := arguments.last("--autocompact", "auto")) != "auto" and window_size(size) < SMALLEST_WINDOW:
        return (
            f"error: option '--autocompact <auto|tokens>' argument '{size}' is invalid. "
            "It must be 'auto', or at least 100k (e.g. 500k, 200000, or 200 as shorthand)"
        )
    if "--session-id" in arguments and resumes and "--fork-session" not in arguments:
        return "Error: --session-id with --continue or --resume also needs --fork-session."
    if "--session-id" in arguments and not is_uuid(arguments.last("--session-id")):
        return "Error: Invalid session ID. Must be a valid UUID."
    if streams_in and not streams_out:
        return "Error: --input-format=stream-json requires output-format=stream-json."
    if "--replay-user-messages" in arguments and not streams_in:
        return "Error: --replay-user-messages requires both --input-format=stream-json and --output-format=stream-json."
    for name in ("--include-partial-messages", "--forward-subagent-text"):
        if name in arguments and not streams_out:
            return f"Error: {name} requires --print and --output-format=stream-json."
    if streams_out and "--verbose" not in arguments:
        return "Error: When using --print, --output-format=stream-json requires --verbose"
    return ""


def missing_prompt(arguments: Arguments) -> str:
    for flag, values in arguments.given:
        if flag.name == "--allowedTools" and len(values) > 1 and " " in values[-1].partition("(")[0]:
            return (
                f'"{values[-1]}" was read as a value of --allowedTools, not as a prompt'
                " · put a prompt before --allowedTools, or after -- on its own"
            )
    return "Error: Input must be provided either through stdin or as a prompt argument when using --print"


def is_uuid(text: str) -> bool:
    return [len(part) for part in text.split("-")] == [8, 4, 4, 4, 12] and set(text.lower()) <= set("0123456789abcdef-")
