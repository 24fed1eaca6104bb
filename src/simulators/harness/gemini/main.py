"""Where the fake `gemini` starts, and its one-shot run."""

import os

from simulators.conversation import Message
from simulators.harness.agent.endings import Ending
from simulators.harness.formats import lenient
from simulators.harness.formats.argv import Arguments
from simulators.harness.gemini.conversation import failures
from simulators.harness.gemini.conversation.project import App, connect
from simulators.harness.gemini.conversation.session import Session
from simulators.harness.gemini.frontends import output as events
from simulators.harness.gemini.settings import auth, flags
from simulators.harness.gemini.settings.config import BAD_INPUT, Config
from simulators.harness.gemini.store.stats import Stats
from simulators.harness.gemini.store.transcript import Transcript, project_folder
from simulators.harness.runtime import Runtime
from simulators.harness.system.errors import Exit

VERSION = "0.72.0"

_UNTRUSTED = 55
_STDIN_PATIENCE_SECONDS = 1
_LISTINGS = ("--list-extensions", "--list-sessions", "--delete-session")


def main(runtime: Runtime) -> int:
    arguments = flags.parse_main(runtime)
    if "--help" in arguments or "--version" in arguments:
        runtime.console.out(flags.help_text() if "--help" in arguments else f"{runtime.version}\n")
        return 0
    config = Config(runtime, arguments)
    _check_flags(config)
    if arguments.command or any(name in arguments for name in _LISTINGS):
        from simulators.harness.gemini.commands import dispatch as commands

        return commands.run(config)
    runtime.begin_run(config.folder)
    if config.speaks_acp:
        from simulators.harness.gemini.frontends.acp import main as acp

        return acp.run(config)
    return _run_session(config)


def _check_flags(config: Config) -> None:
    runtime, arguments = config.runtime, config.arguments
    if runtime.strict and "--worktree" in arguments and not config.get("experimental.worktrees", False):
        problem = "The --worktree flag is only available when experimental.worktrees is enabled in your settings."
        raise flags.refusal(problem, flags.USAGE, flags.FLAGS)
    if "--prompt-interactive" in arguments and not os.isatty(0):
        raise Exit(BAD_INPUT, "Error: The --prompt-interactive flag cannot be used when input is piped from stdin.")
    for name in arguments.unsupported():
        runtime.not_modelled(name)
    if "--list-models" in arguments:
        raise Exit(1)


def _run_session(config: Config) -> int:
    project = project_folder(config)
    transcript, earlier = _choose_session(config, project)
    stats = Stats()
    printer = events.printer(config, transcript.session_id, stats)
    if problem := auth.problem(config):
        return printer.refuse(failures.Stop("Error", problem, auth.NO_CREDENTIALS))
    _check_trust(config)
    app = App(config, project, transcript, stats, connect(config))
    app.start_servers()
    if config.is_attended:
        from simulators.harness.gemini.frontends import terminal as interactive

        return interactive.run(app, earlier)
    return _run_once(app, printer, earlier)


def _run_once(app: App, printer: events.Printer, earlier: list[Message]) -> int:
    session = Session(app, printer, earlier)
    typed = _read_prompt(app.runtime, app.config.arguments)
    prompt = "\n\n".join(filter(None, [session.start("resume" if earlier else "startup"), typed]))
    if not prompt:
        session.end()
        advice = "Input can be provided by piping data into gemini or using the --prompt option."
        raise Exit(BAD_INPUT, f"No input provided via stdin. {advice}")
    printer.begin(app.requested_model)
    return _report(session, printer, session.answer(prompt))


def _choose_session(config: Config, project: str) -> tuple[Transcript, list[Message]]:
    """The transcript to write to, and the conversation so far."""
    arguments, chosen_id = config.arguments, flags.session_id(config.arguments)
    earlier: list[Message] = []
    if chosen_id or "--resume" in arguments or "--session-file" in arguments:
        from simulators.harness.gemini.store import sessions as saved

        if chosen_id:
            saved.check_unused(project, chosen_id)
        elif "--session-file" in arguments:
            earlier = saved.to_import(config, arguments.last("--session-file")).history()
        elif resumed := saved.to_resume(config, project):
            return Transcript(config, resumed.id, resumed.path), resumed.history()
    return Transcript.new(config, project, chosen_id or config.runtime.ids.uuid()), earlier


def _check_trust(config: Config) -> None:
    if not config.trusted:
        advice = "Use `--skip-trust`, or set `GEMINI_CLI_TRUST_WORKSPACE=true`."
        raise Exit(_UNTRUSTED, f"Gemini CLI is not running in a trusted directory. {advice}")
    table = lenient.mapping(config.project, "hooks")
    hooks = [
        hook for event in table for group in lenient.objects(table, event) for hook in lenient.objects(group, "hooks")
    ]
    if hooks:
        names = "".join(f"  - {lenient.text(hook, 'name') or lenient.text(hook, 'command')}\n" for hook in hooks)
        heading = "WARNING: The following project-level hooks have been detected in this workspace:"
        config.runtime.console.err(f"{heading}\n{names}")


def _read_prompt(runtime: Runtime, arguments: Arguments) -> str:
    given = arguments.last("--prompt") or " ".join(arguments.positionals)
    return "\n\n".join(filter(None, [runtime.read_stdin(_STDIN_PATIENCE_SECONDS), given]))


def _report(session: Session, printer: events.Printer, ending: Ending) -> int:
    if ending.reason == "abandoned":
        return 0
    if stop := failures.stop_for(ending, session.runtime.cancel.signal):
        # At its turn limit the real CLI exits without cleaning up.
        if ending.reason != "turn_limit":
            session.end()
        return printer.fail(stop)
    if ending.reason in ("stopped", "stopped_at_tool"):
        printer.stopped(ending.message, by_tool=ending.reason == "stopped_at_tool")
    printer.finish(ending.message if ending.reason == "invalid_reply" else "")
    session.end()
    return 0
