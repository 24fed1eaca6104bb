"""Where the fake claude starts: a subcommand, or a headless run."""

import os
from collections.abc import Iterable

from simulators.conversation import KILLED_BY, Json
from simulators.harness import argv
from simulators.harness.argv import Arguments
from simulators.harness.cancel import Interrupted
from simulators.harness.claude import flags, lifecycle
from simulators.harness.claude.app import App
from simulators.harness.claude.config import Config
from simulators.harness.claude.session import Session
from simulators.harness.errors import Exit, Fatal
from simulators.harness.runtime import Runtime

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
        from simulators.harness.claude import commands

        return commands.run(runtime, arguments)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise Fatal(f"cannot use {error.filename or 'a file'}: {error.strerror or error}") from None


def _run(runtime: Runtime, arguments: Arguments) -> int:
    _check(runtime, arguments)
    config = Config(runtime, arguments)
    runtime.begin_run(config.dir)
    app = App(runtime, config)
    for feature in config.unmodelled():
        runtime.not_modelled(feature)
    for warning in config.warnings:
        runtime.console.err(f"{warning}\n")
    prompts = _prompts(runtime, arguments)
    session = lifecycle.begin(app)
    try:
        _converse(session, prompts)
    except Interrupted:
        app.events.is_muted = app.is_terminated
    finally:
        signal, is_terminated = runtime.cancel.signal, app.is_terminated
        app.events.finish()
        # The last hooks run even after a signal, and their events are never printed.
        app.events.is_muted = True
        runtime.cancel.clear()
        lifecycle.end(app, "other")
    return KILLED_BY + signal if is_terminated else int(session.has_failed and not signal)


def _check(runtime: Runtime, arguments: Arguments) -> None:
    if runtime.strict and (refusal := flags.refusal(arguments)):
        raise Exit(1, refusal)
    for name in arguments.unsupported():
        runtime.not_modelled(name)
    if (effort := arguments.last("--effort")) and effort not in flags.EFFORTS:
        runtime.console.err(f"Warning: Unknown --effort value '{effort}'. Valid values: {', '.join(flags.EFFORTS)}.\n")
    if os.isatty(1) and "--print" not in arguments and "--init-only" not in arguments:
        runtime.not_modelled("the terminal interface; pass -p")
        raise Exit(1)


def _prompts(runtime: Runtime, arguments: Arguments) -> Iterable[Json]:
    if "--init-only" in arguments:
        return []
    if arguments.last("--input-format") == "stream-json":
        from simulators.harness.claude import inputs

        return inputs.streamed(runtime)
    piped = runtime.read_stdin(_STDIN_PATIENCE)
    if piped is None and not os.isatty(0):
        runtime.console.err(
            f"Warning: no stdin data received in {_STDIN_PATIENCE}s, proceeding without it. "
            "Redirect stdin from /dev/null to skip the wait.\n"
        )
    text = "\n".join(filter(None, [*arguments.positionals[:1], piped]))
    if not text.strip():
        raise Exit(1, "Error: Input contained only whitespace." if text else flags.missing_prompt(arguments))
    return [text]


def _converse(session: Session, prompts: Iterable[Json]) -> None:
    for prompt in prompts:
        session.run(prompt)
        while session.app.tasks and not session.has_failed:
            from simulators.harness.claude import tasks

            tasks.report_back(session)
        if session.runtime.cancel.signal:
            raise Interrupted
        session.runtime.cancel.clear()
