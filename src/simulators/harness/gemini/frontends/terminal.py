"""The terminal mode: gemini's `Chat`, and what it draws on the shared screen."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from simulators.conversation import JsonObject, Message, Text
from simulators.harness.agent.endings import Ended, Ending, TurnOver
from simulators.harness.formats import lenient
from simulators.harness.gemini.conversation import expansion
from simulators.harness.gemini.conversation.client import ModelClient
from simulators.harness.gemini.conversation.endings import HOOK_STOPS, EndedBy
from simulators.harness.gemini.conversation.events import Listener, Severity
from simulators.harness.gemini.conversation.project import Project
from simulators.harness.gemini.conversation.retries import Retry
from simulators.harness.gemini.conversation.session import Session
from simulators.harness.gemini.frontends.stops import stop_for
from simulators.harness.gemini.store.transcript import Transcript
from simulators.harness.gemini.tools.calls import ToolCall
from simulators.harness.gemini.tools.events import Approval, ShownCall
from simulators.harness.gemini.tools.outcomes import Refusal
from simulators.harness.gemini.tools.toolbox import Toolbox
from simulators.harness.services import terminal
from simulators.harness.services.terminal import Choice, Dialog, Screen, Status

_DECLINED = "[Operation Cancelled] Reason: User denied execution."


def run(project: Project, client: ModelClient, transcript: Transcript, earlier: Sequence[Message]) -> int:
    runtime, arguments = project.config.runtime, project.config.arguments
    screen, toolbox = terminal.screen_for(runtime), Toolbox(project.config, project.extensions)
    session = _TerminalSession(project, toolbox, client, transcript, _Display(screen))
    toolbox.start_servers()
    session.open(earlier)
    first_prompt = arguments.last("--prompt-interactive") or " ".join(arguments.positionals)
    return terminal.run(runtime, screen, _Chat(session, is_resumed=bool(earlier)), first_prompt)


class _Chat(terminal.Chat):
    ALIASES: ClassVar[Mapping[str, str]] = {
        "/quit": "/exit",
        "/new": "/clear",
        "/compress": "/compact",
        "/summarize": "/compact",
    }

    def __init__(self, session: Session, is_resumed: bool) -> None:
        self._session = session
        self._is_resumed = is_resumed

    def status(self) -> Status:
        return Status(self._session.client.requested)

    def has_command(self, name: str) -> bool:
        return expansion.has_command(self._session.project, name)

    def start(self) -> None:
        if context := self._session.start("resume" if self._is_resumed else "startup"):
            self._session.remember(Message("user", [Text(context)]))

    def take_turn(self, prompt: str) -> Ending:
        ending = self._session.answer(prompt)
        if ending.reason in HOOK_STOPS:
            return ending._replace(message=f"Agent execution stopped: {ending.message}")
        stop = stop_for(ending, 0)
        return ending._replace(message=stop.headline) if stop else ending

    def clear(self) -> None:
        """A new session begins. This time the context from SessionStart's hooks is dropped."""
        old = self._session
        old.end("clear")
        transcript = Transcript.new(old.config, old.project.folder, old.runtime.ids.uuid())
        self._session = _TerminalSession(old.project, old.toolbox, old.client, transcript, old.listener)
        self._session.open()
        self._session.start("clear")

    def compact(self, instructions: str) -> Ending:
        if self._session.compress("manual"):
            return Ending(Ended.COMPLETED)
        return Ending(Ended.FAILED, "The conversation was not compressed.")

    def end(self) -> None:
        self._session.end()


class _TerminalSession(Session):
    def stop_if_told(self, uses: Sequence[ToolCall]) -> None:
        """When the person has declined every call, the model is not told, and the reply is forgotten."""
        super().stop_if_told(uses)
        declinable = [use for use in uses if use.call.name != "update_topic"]
        if declinable and all(use.outcome.error == "cancelled" for use in declinable):
            self.take_back_reply()
            raise TurnOver(EndedBy.DECLINED_CALLS, "Request cancelled.")


class _Display(Listener):
    def __init__(self, screen: Screen) -> None:
        self._screen = screen

    def text(self, piece: str) -> None:
        self._screen.text(piece)

    def thought(self, piece: str) -> None:
        self._screen.thought(piece)

    def retry(self, retry: Retry) -> None:
        self._screen.notice(retry.notice)

    def approve(self, use: ShownCall, details: JsonObject) -> Approval:
        dialog = Dialog("tool", [Choice("yes", "Yes")], name=use.tool.title, subject=use.description)
        if self._screen.ask(dialog).value != "yes":
            raise Refusal("cancelled", _DECLINED, "host")
        return "once"

    def running(self, use: ShownCall) -> None:
        self._screen.tool(use.tool.title, use.description)

    def result(self, use: ShownCall) -> None:
        outcome = use.outcome
        shown = lenient.text(outcome.display) or lenient.text(outcome.display, "summary")
        self._screen.result(shown or outcome.message, bool(outcome.error))

    def warning(self, message: str, severity: Severity = "warning") -> None:
        self._screen.notice(message)
