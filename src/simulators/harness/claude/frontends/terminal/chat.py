"""claude's side of the terminal mode."""

from __future__ import annotations

import shlex
from collections.abc import Mapping, Sequence
from contextlib import suppress
from threading import Thread
from typing import TYPE_CHECKING, ClassVar

from simulators.harness.agent.endings import Ended, Ending
from simulators.harness.claude.conversation import lifecycle, requests
from simulators.harness.claude.conversation.endings import ClaudeEnded
from simulators.harness.claude.conversation.session import Session
from simulators.harness.claude.conversation.shared import Shared
from simulators.harness.claude.frontends.terminal.display import Display
from simulators.harness.claude.frontends.terminal.person import Person
from simulators.harness.claude.frontends.terminal.status_line import StatusLine
from simulators.harness.claude.settings import models
from simulators.harness.claude.settings.flags import Mode
from simulators.harness.formats import lenient
from simulators.harness.model.errors import ModelError
from simulators.harness.model.exchange import Exchange
from simulators.harness.services import terminal
from simulators.harness.services.terminal import Entry, Screen, Status
from simulators.harness.system.cancel import Cancel, Interrupted

if TYPE_CHECKING:
    from simulators.harness.claude.tools.calls import ToolCall

_MODES: tuple[Mode, ...] = ("default", "acceptEdits", "plan", "bypassPermissions", "auto")
_RETRY_SECONDS = 1
_IDLE_MS = 60_000
_IDLE = "idle_prompt"
# The line that says how to resume repeats these.
_LASTING_FLAGS = ("--permission-mode", "--settings")


class _TerminalSession(Session):
    screen: Screen
    person: Person

    def on_failure(self, error: ModelError, exchange: Exchange, attempt: int) -> float:
        """A scenario's retries are not waited for, but on the real screen each must stay long enough to be seen."""
        delay = super().on_failure(error, exchange, attempt)
        if self.screen.is_real and self.shared.model.is_ours:
            self.runtime.cancel.wait(min(delay, _RETRY_SECONDS))
        return delay

    def on_results(self, uses: Sequence[ToolCall]) -> None:
        """What was sent meanwhile joins the turn."""
        super().on_results(uses)
        while self.person.remarks:
            self.transcript.add_user([{"type": "text", "text": self.person.remarks.pop(0)}], isMeta=True)
        for prompt in self.screen.take_queued():
            self.screen.add(Entry("prompt", prompt))
            self.runtime.recorder.write("stdin", {"text": f"{prompt}\n"})
            if not self.heed(self.fire_on_prompt("UserPromptSubmit", {"prompt": prompt}), prompt):
                self.transcript.add("attachment", attachment={"type": "queued_command", "prompt": prompt})


class ClaudeChat(terminal.Chat):
    ALIASES: ClassVar[Mapping[str, str]] = {"/quit": "/exit", "/new": "/clear", "/reset": "/clear"}

    def __init__(self, shared: Shared, screen: Screen, display: Display) -> None:
        self._shared = shared
        self._screen = screen
        self._display = display
        shared.toolbox.approver = person = Person(screen)
        self._session = lifecycle.begin(shared, _TerminalSession)
        self._session.screen, self._session.person = screen, person
        self._status_line = StatusLine(self._session, display)
        self._may_remind = False
        arguments = shared.config.arguments
        self._lasting = shlex.join(
            word for flag in _LASTING_FLAGS if flag in arguments for word in (flag, arguments.last(flag))
        )
        self._may_bypass = shared.config.settings.may_bypass and (
            shared.config.mode == "bypassPermissions" or "--allow-dangerously-skip-permissions" in arguments
        )

    def status(self) -> Status:
        shared, model = self._shared, self._session.chosen_model
        is_saved = self._session.transcript.history and "--no-session-persistence" not in shared.config.arguments
        data = {
            "model_title": models.title(model),
            "plan": "Claude Max" if models.is_subscriber(shared.config.env) else "API Usage Billing",
            "effort": requests.effort(shared.config, model) if models.traits(model).efforts else "",
            "title": self._display.title,
            "status_line": self._status_line.text,
            "resume_flags": self._lasting,
        }
        return Status(model, shared.permissions.mode, shared.record.id if is_saved else "", data)

    def has_command(self, name: str) -> bool:
        return name in self._session.command_names()

    def start(self) -> None:
        if self._screen.is_real:
            self._display.replay(self._session.transcript.entries)
            self._status_line.start()

    def take_turn(self, prompt: str) -> Ending:
        ending, tasks = self._session.run(prompt), self._shared.tasks
        while ending.reason == Ended.COMPLETED and (task := next((t for t in tasks.background if t.has_ended), None)):
            if news := tasks.news_of(task):
                ending = self._session.run(*news)
        self._may_remind = True
        # What a hook has against the prompt has been shown already.
        return Ending(Ended.COMPLETED) if "prompt_ending" in self._session.turn.extra else ending

    def clear(self) -> None:
        self._display.title = ""
        self._session.run("/clear")

    def compact(self, instructions: str) -> Ending:
        ending = self._session.run(f"/compact {instructions}")
        return Ending(Ended.COMPLETED) if ending == Ending(ClaudeEnded.LOCAL) else ending

    def next_mode(self) -> None:
        permissions = self._shared.permissions
        modes = [mode for mode in _MODES if mode != "bypassPermissions" or self._may_bypass]
        place = modes.index(permissions.mode) if permissions.mode in modes else -1
        permissions.set_mode(modes[(place + 1) % len(modes)])

    def while_idle(self, unattended_seconds: float) -> None:
        patience = lenient.number(self._shared.config.state.get("messageIdleNotifThresholdMs"), _IDLE_MS) / 1000
        if self._may_remind and unattended_seconds > patience:
            self._may_remind = False
            Thread(target=self._remind, daemon=True).start()

    def _remind(self) -> None:
        fields = {"message": "Claude is waiting for your input", "notification_type": _IDLE}
        with suppress(Interrupted):
            self._shared.hooks.fire("Notification", fields, _IDLE, Cancel())

    def end(self) -> None:
        self._status_line.stop()
        self._shared.hooks.end_session("other" if self._shared.runtime.cancel.last_signal else "prompt_input_exit")
