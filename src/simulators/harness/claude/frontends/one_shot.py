"""One prompt, and then the turns in which the model hears of its background tasks."""

import os

from simulators.harness.claude.conversation import lifecycle
from simulators.harness.claude.conversation.session import Session
from simulators.harness.claude.frontends import startup
from simulators.harness.claude.frontends.output import Printer
from simulators.harness.claude.settings import flags
from simulators.harness.formats.argv import Arguments
from simulators.harness.runtime import Runtime
from simulators.harness.system.errors import Exit

_STDIN_PATIENCE = 3


def run(runtime: Runtime, arguments: Arguments) -> int:
    has_turns = "--init-only" not in arguments
    shared = startup.load(runtime, arguments, Printer)
    prompt = _prompt(runtime, arguments) if has_turns else ""
    session = lifecycle.begin(shared, Session)
    return startup.see_through(session, lambda: _converse(session, prompt) if has_turns else None)


def _prompt(runtime: Runtime, arguments: Arguments) -> str:
    piped = runtime.read_stdin(_STDIN_PATIENCE)
    if piped is None and not os.isatty(0):
        runtime.console.err(
            f"Warning: no stdin data received in {_STDIN_PATIENCE}s, proceeding without it. "
            "Redirect stdin from /dev/null to skip the wait.\n"
        )
    text = "\n".join(filter(None, [*arguments.positionals[:1], piped]))
    if not text and ("--resume" in arguments or "--continue" in arguments):
        from simulators.harness.claude.conversation import resuming

        runtime.not_modelled(resuming.DEFERRED_CALL)
    if not text.strip():
        raise Exit(1, "Error: Input contained only whitespace." if text else flags.missing_prompt(arguments))
    return text


def _converse(session: Session, prompt: str) -> None:
    session.run(prompt)
    tasks = session.shared.tasks
    while tasks.background and not session.has_failed:
        if news := tasks.news_of(tasks.background[0]):
            session.run(*news)
