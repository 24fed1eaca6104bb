"""`gemini -p`: one prompt, and the exit status that its turn leads to."""

from collections.abc import Sequence

from simulators.conversation import Message
from simulators.harness.agent.endings import Ending
from simulators.harness.formats.argv import Arguments
from simulators.harness.gemini.conversation.client import ModelClient
from simulators.harness.gemini.conversation.endings import HOOK_STOPS, EndedBy
from simulators.harness.gemini.conversation.project import Project
from simulators.harness.gemini.conversation.session import Session
from simulators.harness.gemini.frontends.output import Printer
from simulators.harness.gemini.frontends.stops import stop_for
from simulators.harness.gemini.settings.config import BAD_INPUT
from simulators.harness.gemini.store.transcript import Transcript
from simulators.harness.gemini.tools.toolbox import Toolbox
from simulators.harness.runtime import Runtime
from simulators.harness.system.errors import Exit

_STDIN_PATIENCE_SECONDS = 1


def run(
    project: Project, client: ModelClient, transcript: Transcript, earlier: Sequence[Message], printer: Printer
) -> int:
    config = project.config
    toolbox = Toolbox(config, project.extensions)
    session = Session(project, toolbox, client, transcript, printer)
    toolbox.start_servers()
    session.open(earlier)
    typed = _read_prompt(config.runtime, config.arguments)
    prompt = "\n\n".join(filter(None, [session.start("resume" if earlier else "startup"), typed]))
    if not prompt:
        session.end()
        advice = "Input can be provided by piping data into gemini or using the --prompt option."
        raise Exit(BAD_INPUT, f"No input provided via stdin. {advice}")
    printer.begin(client.requested)
    return _report(session, printer, session.answer(prompt))


def _read_prompt(runtime: Runtime, arguments: Arguments) -> str:
    given = arguments.last("--prompt") or " ".join(arguments.positionals)
    return "\n\n".join(filter(None, [runtime.read_stdin(_STDIN_PATIENCE_SECONDS), given]))


def _report(session: Session, printer: Printer, ending: Ending) -> int:
    if ending.reason == EndedBy.NOBODY_TO_ASK:
        return 0
    if stop := stop_for(ending, session.runtime.cancel.signal):
        # At its turn limit the real CLI exits without cleaning up.
        if ending.reason != EndedBy.TURN_LIMIT:
            session.end()
        return printer.fail(stop)
    if ending.reason in HOOK_STOPS:
        printer.stopped(ending.message, by_tool=ending.reason == EndedBy.TOOL_HOOK_STOP)
    printer.finish(ending.message if ending.reason == EndedBy.INVALID_REPLY else "")
    session.end()
    return 0
