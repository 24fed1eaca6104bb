"""The terminal mode: gemini's `Chat`, and what it draws on the shared screen."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from simulators.conversation import JsonObject, Message, Text
from simulators.harness.agent.endings import Ending, TurnOver
from simulators.harness.formats import lenient
from simulators.harness.gemini.conversation import expansion, failures
from simulators.harness.gemini.conversation.project import App
from simulators.harness.gemini.conversation.session import Session
from simulators.harness.gemini.frontends.output import Listener
from simulators.harness.gemini.store.transcript import Transcript
from simulators.harness.gemini.tools.calls import Refusal, Use
from simulators.harness.services import terminal
from simulators.harness.services.terminal import Screen

_DECLINED = "[Operation Cancelled] Reason: User denied execution."


def run(app: App, earlier: Sequence[Message]) -> int:
    arguments, screen = app.config.arguments, Screen(app.runtime)
    first_prompt = arguments.last("--prompt-interactive") or " ".join(arguments.positionals)
    return terminal.run(app.runtime, screen, _Chat(app, screen, earlier), first_prompt)


class _Chat(terminal.Chat):
    ALIASES: ClassVar[Mapping[str, str]] = {
        "/quit": "/exit",
        "/new": "/clear",
        "/compress": "/compact",
        "/summarize": "/compact",
    }

    def __init__(self, app: App, screen: Screen, earlier: Sequence[Message]) -> None:
        self._app = app
        self._display = _Display(screen)
        self._session = _TerminalSession(app, self._display, earlier)
        self._source = "resume" if earlier else "startup"

    @property
    def model(self) -> str:
        return self._app.requested_model

    def has_command(self, name: str) -> bool:
        return expansion.has_command(self._app, name)

    def start(self) -> None:
        if context := self._session.start(self._source):
            self._session.remember(Message("user", [Text(context)]))

    def take_turn(self, prompt: str) -> Ending:
        ending = self._session.answer(prompt)
        if ending.reason.startswith("stopped"):
            return ending._replace(message=f"Agent execution stopped: {ending.message}")
        stop = failures.stop_for(ending, 0)
        return ending._replace(message=stop.headline) if stop else ending

    def clear(self) -> None:
        """A new session begins. This time the context from SessionStart's hooks is dropped."""
        app = self._app
        self._session.end("clear")
        app.switch_to(Transcript.new(app.config, app.project, app.runtime.ids.uuid()))
        self._session = _TerminalSession(app, self._display, [])
        self._session.start("clear")

    def compact(self, instructions: str) -> Ending:
        if self._session.compress("manual"):
            return Ending("completed")
        return Ending("failed", "The conversation was not compressed.")

    def end(self) -> None:
        self._session.end()


class _TerminalSession(Session):
    def stop_if_told(self, uses: Sequence[Use]) -> None:
        """When the person has declined every call, the model is not told, and the reply is forgotten."""
        super().stop_if_told(uses)
        declinable = [use for use in uses if use.call.name != "update_topic"]
        if declinable and all(use.outcome.error == "cancelled" for use in declinable):
            self.take_back_reply()
            raise TurnOver("declined", "Request cancelled.")


class _Display(Listener):
    def __init__(self, screen: Screen) -> None:
        self._screen = screen

    def text(self, piece: str) -> None:
        self._screen.text(piece)

    def thought(self, piece: str) -> None:
        self._screen.thought(piece)

    def retry(self, retry: failures.Retry) -> None:
        self._screen.notice(retry.notice)

    def approve(self, use: Use, details: JsonObject) -> None:
        if not self._screen.approves(use.tool.title, use.description):
            raise Refusal("cancelled", _DECLINED, "host")

    def running(self, use: Use) -> None:
        self._screen.tool(use.tool.title, use.description)

    def result(self, use: Use) -> None:
        outcome = use.outcome
        shown = lenient.text(outcome.display) or lenient.text(outcome.display, "summary")
        self._screen.result(shown or outcome.message, bool(outcome.error))

    def warning(self, message: str, severity: str = "warning") -> None:
        self._screen.notice(message)
