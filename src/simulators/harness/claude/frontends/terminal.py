"""The terminal mode: claude's `Chat`, and what it draws on the shared screen."""

from __future__ import annotations

from collections.abc import Mapping
from threading import Timer
from typing import TYPE_CHECKING, ClassVar

from simulators.conversation import Json, JsonObject, compact_json
from simulators.harness.agent.endings import Ended, Ending
from simulators.harness.claude.conversation import lifecycle
from simulators.harness.claude.conversation.endings import ClaudeEnded
from simulators.harness.claude.conversation.session import Session
from simulators.harness.claude.conversation.shared import Shared
from simulators.harness.claude.events import Events
from simulators.harness.claude.frontends import startup
from simulators.harness.claude.policy.decisions import Decision
from simulators.harness.claude.tools import approvals
from simulators.harness.claude.tools.approvals import Approver, Ruling
from simulators.harness.formats import lenient
from simulators.harness.formats.argv import Arguments
from simulators.harness.runtime import Runtime
from simulators.harness.services import terminal
from simulators.harness.services.terminal import Screen

if TYPE_CHECKING:
    from simulators.harness.claude.tools.calls import ToolCall

_SUBJECTS = ("command", "file_path", "pattern", "url", "skill", "description")


def run(runtime: Runtime, arguments: Arguments) -> int:
    screen = Screen(runtime)
    shared = startup.load(runtime, arguments, lambda runtime, _: _Display(screen, runtime))
    shared.toolbox.approver = _Person(screen)
    return terminal.run(runtime, screen, _Chat(shared), "".join(arguments.positionals[:1]))


class _Chat(terminal.Chat):
    ALIASES: ClassVar[Mapping[str, str]] = {"/quit": "/exit", "/new": "/clear", "/reset": "/clear"}

    def __init__(self, shared: Shared) -> None:
        self._shared = shared
        self._session = lifecycle.begin(shared, Session)

    @property
    def model(self) -> str:
        return self._session.chosen_model

    def has_command(self, name: str) -> bool:
        return name in self._session.command_names()

    def take_turn(self, prompt: str) -> Ending:
        ending, tasks = self._session.run(prompt), self._shared.tasks
        while ending.reason == Ended.COMPLETED and (task := next((t for t in tasks.background if t.has_ended), None)):
            if news := tasks.news_of(task):
                ending = self._session.run(*news)
        # What a hook has against the prompt has been shown already.
        return Ending(Ended.COMPLETED) if "prompt_ending" in self._session.turn.extra else ending

    def clear(self) -> None:
        self._session.run("/clear")

    def compact(self, instructions: str) -> Ending:
        ending = self._session.run(f"/compact {instructions}")
        return Ending(Ended.COMPLETED) if ending == Ending(ClaudeEnded.LOCAL) else ending

    def end(self) -> None:
        self._shared.hooks.end_session("other" if self._shared.runtime.cancel.last_signal else "prompt_input_exit")


class _Person(Approver):
    def __init__(self, screen: Screen) -> None:
        self._screen = screen

    def decide(self, use: ToolCall, decision: Decision) -> Ruling:
        """A no also ends the turn, so that the person can say what to do instead."""
        if ruling := approvals.ask_hooks(use, decision):
            return ruling
        reminder = Timer(approvals.REMINDER_SECONDS, approvals.remind, [use, "Claude needs your permission"])
        reminder.start()
        try:
            is_allowed = self._screen.approves(use.name, _subject(use.args))
        finally:
            reminder.cancel()
        return Ruling(is_allowed, interrupts=not is_allowed)


class _Display(Events):
    def __init__(self, screen: Screen, runtime: Runtime) -> None:
        super().__init__(runtime, is_streaming=False, is_partial=True)
        self._screen = screen
        self._streamed = ""
        """The id of the last reply whose text came in pieces."""

    def emit(self, event: JsonObject) -> None:
        if not self.is_muted:
            self._draw(event)
            self._console.reached(event["type"])

    def result(self, fields: JsonObject, plain: str, recent_usage: JsonObject) -> None:
        self.emit({"type": "result"})

    def _draw(self, event: JsonObject) -> None:
        screen = self._screen
        match event:
            case {"event": {"delta": {"text": str(text)}}}:
                self._streamed = event["api_message_id"]
                screen.text(text)
            case {"event": {"delta": {"thinking": str(text)}}}:
                screen.thought(text)
            case {"event": {"type": "content_block_stop"}}:
                screen.end_line()
            case {"type": "assistant" | "user"}:
                for block in lenient.objects(event, "message", "content"):
                    self._draw_block(event, block)
            case {"subtype": "informational" | "model_fallback"}:
                screen.notice(event["content"])
            case {"subtype": "api_retry"}:
                screen.notice(f"The request failed. Retry {event['attempt']} of {event['max_retries']}.")

    def _draw_block(self, event: JsonObject, block: JsonObject) -> None:
        message = event["message"]
        if block["type"] == "tool_use":
            self._screen.tool(block["name"], _subject(block["input"]))
        elif block["type"] == "tool_result":
            self._screen.result(_text(block["content"]), bool(block.get("is_error")))
        elif "hook_feedback" in event:
            self._screen.notice(block["text"])
        elif message.get("model") not in (None, "<synthetic>") and message["id"] != self._streamed:
            self._screen.text(lenient.text(block, "text"))


def _subject(args: JsonObject) -> str:
    return next((args[key] for key in _SUBJECTS if lenient.text(args, key)), compact_json(args))


def _text(content: Json) -> str:
    return lenient.text(content) or "\n".join(lenient.text(block, "text") for block in lenient.objects(content))
