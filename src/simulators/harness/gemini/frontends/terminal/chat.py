"""gemini's side of the terminal mode."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from simulators.conversation import JsonObject, Message, Text
from simulators.harness.agent.endings import Ended, Ending, TurnOver
from simulators.harness.gemini.conversation import expansion, failures
from simulators.harness.gemini.conversation.client import ModelClient
from simulators.harness.gemini.conversation.endings import HOOK_STOPS, EndedBy
from simulators.harness.gemini.conversation.project import Project
from simulators.harness.gemini.conversation.session import Session
from simulators.harness.gemini.frontends.stops import stop_for
from simulators.harness.gemini.frontends.terminal import surroundings
from simulators.harness.gemini.frontends.terminal.display import Display
from simulators.harness.gemini.frontends.terminal.person import Person
from simulators.harness.gemini.policy.rules import Mode
from simulators.harness.gemini.settings import surface
from simulators.harness.gemini.store.stats import Stats
from simulators.harness.gemini.store.transcript import Transcript
from simulators.harness.gemini.tools import dialogs
from simulators.harness.gemini.tools.calls import ToolCall
from simulators.harness.gemini.tools.toolbox import Toolbox
from simulators.harness.services import terminal
from simulators.harness.services.terminal import Screen, Status

_NEXT_MODES: dict[Mode, Mode] = {"default": "autoEdit", "autoEdit": "plan", "plan": "default", "yolo": "autoEdit"}


class _TerminalSession(Session):
    def stop_if_told(self, uses: Sequence[ToolCall]) -> None:
        """When the person has declined every call, the model is not told, and the reply is forgotten."""
        super().stop_if_told(uses)
        declinable = [use for use in uses if use.call.name != "update_topic"]
        if declinable and all(use.outcome.error == "cancelled" for use in declinable):
            self.take_back_reply()
            raise TurnOver(EndedBy.DECLINED_CALLS, "Request cancelled.")


class GeminiChat(terminal.Chat):
    ALIASES: ClassVar[Mapping[str, str]] = {
        "/quit": "/exit",
        "/new": "/clear",
        "/compress": "/compact",
        "/summarize": "/compact",
    }

    def __init__(
        self, project: Project, client: ModelClient, transcript: Transcript, earlier: Sequence[Message], screen: Screen
    ) -> None:
        self._project = project
        self._screen = screen
        self._person = Person(screen, project)
        self._display = Display(screen, self._person)
        self._is_resumed = bool(earlier)
        self._about = surroundings.of(project) if screen.is_real else {}
        self._summary: JsonObject = {}
        self._shows_shortcuts = False
        self._news: list[str] = []
        """For the model, with the next prompt."""
        toolbox = Toolbox(project.config, project.extensions)
        self._session = _TerminalSession(project, toolbox, client, transcript, self._display)
        toolbox.start_servers()
        self._session.open(earlier)

    def status(self) -> Status:
        session = self._session
        data = {"may_plan": self._may_plan, "shows_shortcuts": self._shows_shortcuts, "summary": self._summary}
        mode = self._project.permissions.mode
        return Status(session.client.requested, mode, session.transcript.session_id, self._about | data)

    def has_command(self, name: str) -> bool:
        """To the real CLI, a command that it does not know is a prompt."""
        return self._screen.is_real or expansion.has_command(self._project, name)

    def start(self) -> None:
        if self._screen.is_real and self._is_resumed:
            self._display.replay(self._session.transcript.path)
        if not self._project.config.trusted:
            self._screen.notice("This folder is untrusted, so its own configuration is not applied.")
        if context := self._session.start("resume" if self._is_resumed else "startup"):
            self._session.remember(Message("user", [Text(context)]))

    def take_turn(self, prompt: str) -> Ending:
        if self._is_lacking(command := prompt.split()[0]):
            self._session.runtime.notice(surface.SLASH_COMMANDS, {command: True})
            return Ending(Ended.COMPLETED)
        while self._news:
            self._session.remember(Message("user", [Text(self._news.pop(0))]))
        ending = self._session.answer(prompt)
        if ending.reason in HOOK_STOPS:
            return ending._replace(message=f"Agent execution stopped: {ending.message}")
        if self._screen.is_real and ending.error and ending.error.kind == "status":
            ending = ending._replace(message=failures.body_of(ending.error))
        stop = stop_for(ending, 0)
        return ending._replace(message=stop.headline) if stop else ending

    def _is_lacking(self, command: str) -> bool:
        is_built_in = self._screen.is_real and command in surface.SLASH_COMMANDS.standings()
        return is_built_in and not expansion.has_command(self._project, command[1:])

    def clear(self) -> None:
        """A new session begins. This time the context from SessionStart's hooks is dropped."""
        old = self._session
        old.end("clear")
        old.client.stats, self._news, self._person.refusals = Stats(), [], 0
        transcript = Transcript.new(old.config, old.project.folder, old.runtime.ids.uuid())
        self._session = _TerminalSession(old.project, old.toolbox, old.client, transcript, old.listener)
        self._session.open()
        self._session.start("clear")

    def compact(self, instructions: str) -> Ending:
        if self._session.compress("manual"):
            return Ending(Ended.COMPLETED)
        return Ending(Ended.FAILED, "The conversation was not compressed.")

    def next_mode(self) -> None:
        mode = _NEXT_MODES[self._project.permissions.mode]
        self._switch("default" if mode == "plan" and not self._may_plan else mode)

    def takes_key(self, key: str) -> bool:
        scene, settings = self._screen.scene, self._project.config.settings
        was_showing, self._shows_shortcuts = self._shows_shortcuts, False
        if key == "?" and not scene.draft.text and not was_showing:
            self._shows_shortcuts = True
        elif key == "!" and not scene.draft.text:
            self._session.runtime.not_modelled("the shell mode")
            return False
        elif key == "c-y" and settings.disables_yolo:
            self._screen.notice("YOLO mode is disabled in the settings.", "warning")
        elif key == "c-y":
            self._switch("default" if scene.status.mode == "yolo" else "yolo")
        elif key == "c-m" and scene.state == "working" and self._is_command(scene.draft.text):
            scene.hint = "Slash commands cannot be queued"
        else:
            return key == "escape" and was_showing
        return True

    def end(self) -> None:
        session = self._session
        if self._screen.is_real and not session.runtime.cancel.last_signal:
            wall_ms = session.runtime.clock.now() - self._about["began_at"]
            self._summary = session.client.stats.in_full() | {"wall_ms": wall_ms, "refusals": self._person.refusals}
        session.end()

    @property
    def _may_plan(self) -> bool:
        return self._project.config.settings.offers_plan_mode and self._screen.scene.state != "working"

    def _switch(self, mode: Mode) -> None:
        permissions = self._project.permissions
        if mode != "default" and not self._project.config.trusted:
            self._screen.notice("Cannot enable privileged approval modes in an untrusted folder.")
            return
        if permissions.mode == "plan" and self._screen.scene.state == "idle":
            self._news.append(f"User has manually exited Plan Mode. {dialogs.switching_to(mode)}")
        permissions.mode = mode

    def _is_command(self, text: str) -> bool:
        return text.lstrip().startswith("/") and not text.lstrip().startswith(("//", "/*"))
