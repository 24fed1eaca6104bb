"""Where the fake `gemini` starts: it reads the flags and settings, and picks a command or a front end."""

import os

from simulators.conversation import Message
from simulators.harness.formats import lenient
from simulators.harness.gemini.conversation.client import ModelClient, connect
from simulators.harness.gemini.conversation.project import Project
from simulators.harness.gemini.frontends import one_shot
from simulators.harness.gemini.frontends.output import printer_for
from simulators.harness.gemini.frontends.stops import Stop
from simulators.harness.gemini.settings import auth, flags
from simulators.harness.gemini.settings.config import BAD_INPUT, Config
from simulators.harness.gemini.store.stats import Stats
from simulators.harness.gemini.store.transcript import Transcript, project_folder
from simulators.harness.runtime import Runtime
from simulators.harness.system.errors import Exit

VERSION = "0.72.0"

_UNTRUSTED = 55
_LISTINGS = ("--list-extensions", "--list-sessions", "--delete-session")


def main(runtime: Runtime) -> int:
    arguments = flags.parse_main(runtime)
    if "--help" in arguments or "--version" in arguments:
        runtime.console.out(flags.help_text() if "--help" in arguments else f"{runtime.version}\n")
        return 0
    config = Config(runtime, arguments)
    _check_flags(config)
    if arguments.command or any(name in arguments for name in _LISTINGS):
        from simulators.harness.gemini.commands import dispatch

        return dispatch.run(config)
    runtime.begin_run(config.folder)
    if config.speaks_acp:
        from simulators.harness.gemini.frontends.acp import main as acp

        return acp.run(config)
    if config.has_dialogs and config.is_trust_open:
        from simulators.harness.gemini.frontends.terminal import main as terminal

        config = terminal.settle_trust(config)
    return _run_session(config)


def _check_flags(config: Config) -> None:
    runtime, arguments = config.runtime, config.arguments
    if runtime.strict and "--worktree" in arguments and not config.settings.has_worktrees:
        problem = "The --worktree flag is only available when experimental.worktrees is enabled in your settings."
        raise flags.refusal(problem, flags.USAGE, flags.FLAGS)
    if "--prompt-interactive" in arguments and not os.isatty(0):
        raise Exit(BAD_INPUT, "Error: The --prompt-interactive flag cannot be used when input is piped from stdin.")
    for name in arguments.unsupported():
        runtime.not_modelled(name)
    if "--list-models" in arguments:
        raise Exit(1)


def _run_session(config: Config) -> int:
    folder = project_folder(config)
    transcript, earlier = _choose_session(config, folder)
    stats = Stats()
    printer = printer_for(config, transcript.session_id, stats)
    if problem := auth.problem(config):
        return printer.refuse(Stop("Error", problem, auth.NO_CREDENTIALS))
    _check_trust(config)
    client = ModelClient(config, connect(config), stats)
    project = Project(config, folder)
    if config.is_attended:
        from simulators.harness.gemini.frontends.terminal import main as terminal

        return terminal.run(project, client, transcript, earlier)
    return one_shot.run(project, client, transcript, earlier, printer)


def _choose_session(config: Config, project: str) -> tuple[Transcript, list[Message]]:
    """The transcript to write to, and the conversation so far."""
    arguments, chosen_id = config.arguments, flags.session_id(config.arguments)
    earlier: list[Message] = []
    if chosen_id or "--resume" in arguments or "--session-file" in arguments:
        from simulators.harness.gemini.store import saved_sessions

        if chosen_id:
            saved_sessions.check_unused(project, chosen_id)
        elif "--session-file" in arguments:
            earlier = saved_sessions.to_import(config, arguments.last("--session-file")).history()
        elif resumed := saved_sessions.to_resume(config, project):
            return Transcript(config, resumed.id, resumed.path), resumed.history()
    return Transcript.new(config, project, chosen_id or config.runtime.ids.uuid()), earlier


def _check_trust(config: Config) -> None:
    if not (config.trusted or config.has_dialogs):
        advice = "Use `--skip-trust`, or set `GEMINI_CLI_TRUST_WORKSPACE=true`."
        raise Exit(_UNTRUSTED, f"Gemini CLI is not running in a trusted directory. {advice}")
    table = config.project_hooks
    hooks = [
        hook for event in table for group in lenient.objects(table, event) for hook in lenient.objects(group, "hooks")
    ]
    if hooks:
        names = "".join(f"  - {lenient.text(hook, 'name') or lenient.text(hook, 'command')}\n" for hook in hooks)
        heading = "WARNING: The following project-level hooks have been detected in this workspace:"
        config.runtime.console.err(f"{heading}\n{names}")
