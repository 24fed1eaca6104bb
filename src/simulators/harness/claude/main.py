"""Where the fake claude starts: a subcommand, a terminal, a two-way session or a single prompt."""

import os

from simulators.harness.claude.conversation import lifecycle
from simulators.harness.claude.conversation.session import Session
from simulators.harness.claude.settings import flags
from simulators.harness.formats import argv
from simulators.harness.formats.argv import Arguments
from simulators.harness.runtime import Runtime
from simulators.harness.system.errors import Exit, Fatal

VERSION = "2.1.358"

_STDIN_PATIENCE = 3


def main(runtime: Runtime) -> int:
    arguments = flags.parse(runtime.argv, flags.FLAGS, runtime.strict, (*flags.COMMANDS, *flags.OTHER_COMMANDS))
    if "--version" in arguments:
        runtime.console.out(f"{runtime.version} (Claude Code)\n")
        return 0
    if "--help" in arguments:
        runtime.console.out(argv.help_text("claude [options] [command] [prompt]", flags.FLAGS, flags.COMMANDS.items()))
        return 0
    try:
        if not arguments.command:
            return _run(runtime, arguments)
        from simulators.harness.claude.commands import main as commands

        return commands.run(runtime, arguments)
    except OSError as error:
        raise Fatal(f"cannot use {error.filename or 'a file'}: {error.strerror or error}") from None


def _run(runtime: Runtime, arguments: Arguments) -> int:
    _check(runtime, arguments)
    if flags.is_interactive(arguments):
        from simulators.harness.claude.frontends import terminal as interactive

        return interactive.run(runtime, arguments)
    has_turns = "--init-only" not in arguments
    if has_turns and arguments.last("--input-format") == "stream-json":
        from simulators.harness.claude.frontends.control import main as control

        return control.run(runtime, arguments)
    app = lifecycle.load(runtime, arguments)
    prompt = _prompt(runtime, arguments) if has_turns else ""
    session = lifecycle.begin(app, Session)
    return lifecycle.see_through(session, lambda: _converse(session, prompt) if has_turns else None)


def _check(runtime: Runtime, arguments: Arguments) -> None:
    if runtime.strict and (refusal := flags.refusal(arguments)):
        raise Exit(1, refusal)
    for name in arguments.unsupported():
        runtime.not_modelled(name)
    if (effort := arguments.last("--effort")) and effort not in flags.EFFORTS:
        runtime.console.err(f"Warning: Unknown --effort value '{effort}'. Valid values: {', '.join(flags.EFFORTS)}.\n")


def _prompt(runtime: Runtime, arguments: Arguments) -> str:
    piped = runtime.read_stdin(_STDIN_PATIENCE)
    if piped is None and not os.isatty(0):
        runtime.console.err(
            f"Warning: no stdin data received in {_STDIN_PATIENCE}s, proceeding without it. "
            "Redirect stdin from /dev/null to skip the wait.\n"
        )
    text = "\n".join(filter(None, [*arguments.positionals[:1], piped]))
    if not text.strip():
        raise Exit(1, "Error: Input contained only whitespace." if text else flags.missing_prompt(arguments))
    return text


def _converse(session: Session, prompt: str) -> None:
    session.run(prompt)
    while session.app.tasks and not session.has_failed:
        from simulators.harness.claude.tools import tasks

        if news := tasks.news_of(session.app.tasks[0]):
            session.run(*news)
