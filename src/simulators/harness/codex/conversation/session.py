"""A conversation: its turns, the hooks around them, and its compaction."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from simulators.conversation import JsonObject, Message, Reply
from simulators.harness.agent.endings import Ended, Ending, TurnOver
from simulators.harness.agent.loop import Agent
from simulators.harness.codex.conversation import prompts
from simulators.harness.codex.conversation.dialogue import Dialogue
from simulators.harness.codex.conversation.endings import CodexEnded, error_info, has_completed
from simulators.harness.codex.conversation.listener import Listener
from simulators.harness.codex.settings.config import Config
from simulators.harness.codex.settings.models import ModelInfo
from simulators.harness.codex.store.items import Item
from simulators.harness.codex.store.transcript import Thread, text_message
from simulators.harness.codex.tools.context import Subagent
from simulators.harness.codex.tools.toolbox import Toolbox
from simulators.harness.model.exchange import Exchange
from simulators.harness.runtime import Runtime
from simulators.harness.system.cancel import Cancel, Interrupted
from simulators.wires.responses.request import write_items

if TYPE_CHECKING:
    from simulators.harness.codex.conversation.compaction import Trigger
    from simulators.harness.codex.tools.calls import ToolCall


class Session(Dialogue):
    def __init__(
        self,
        runtime: Runtime,
        config: Config,
        thread: Thread,
        toolbox: Toolbox,
        listener: Listener,
        parent: Dialogue | None = None,
    ) -> None:
        super().__init__(runtime, config, thread, toolbox, listener, parent)
        self._began = 0
        self._starts: list[str] = [thread.origin]
        """The sources for which SessionStart is still to fire."""
        self._inputs: list[str] = []
        self._stop_was_blocked = False

    def begin_turn(self, turn_id: str = "") -> None:
        self.open_turn(turn_id)
        self.listener.turn_started()

    def open_turn(self, turn_id: str = "") -> None:
        """Without telling the listener."""
        self._began = self.runtime.clock.now()
        self.thread.turn_id = turn_id or self.runtime.ids.uuid(self._began)
        self.last_message, self._inputs, self._stop_was_blocked = None, [], False
        self._attempts = self._broken_off = None
        began = {"turn_id": self.thread.turn_id, "started_at": self._began // 1000}
        self.thread.note("task_started", **began, model_context_window=self.config.window)

    def finish_turn(self, ending: Ending) -> None:
        now = self.runtime.clock.now()
        ended = {"turn_id": self.thread.turn_id, "completed_at": now // 1000, "duration_ms": now - self._began}
        if ending.reason is Ended.INTERRUPTED:
            self.thread.note("turn_aborted", **ended, reason="interrupted")
        elif has_completed(ending):
            last = self.last_message if (self.last_message or "").strip() else None
            self.thread.note("task_complete", **ended, last_agent_message=last)
        else:
            error = {"message": ending.message, "codex_error_info": error_info(ending)}
            self.thread.note("task_complete", **ended, last_agent_message=None, error=error)

    def run_turn(self, prompt: prompts.Prompt) -> Ending:
        return Agent(self).run_turn(prompt)

    def take_turn(self, prompt: prompts.Prompt) -> Ending:
        self.begin_turn()
        ending = self.run_turn(prompt)
        self.finish_turn(ending)
        return ending

    def compact(self) -> Ending:
        """At the user's wish. It is all that its turn does."""
        try:
            self._compact(self.config.model, "manual")
        except TurnOver as over:
            return over.ending
        except Interrupted:
            self.on_interrupt(None, (), ())
            return Ending(Ended.INTERRUPTED)
        return Ending(Ended.COMPLETED)

    def close(self) -> None:
        """A thread in which nothing has happened leaves no rollout."""
        if self.thread.entries:
            self.thread.flush()
        self.hooks.fire("SessionEnd", {"reason": "other"}, ["other"], Cancel())

    def accept(self, prompt: Message) -> None:
        before = ModelInfo(self.thread.settings.get("model") or self.config.model.name)
        if self._is_full or not self.config.model.can_read_history_of(before):
            self._compact(before)
        self.record_settings()
        self._fire_session_starts()
        self._hear(prompt)

    def accept_steering(self, message: Message) -> None:
        self._hear(message)

    def _hear(self, message: Message) -> None:
        assert isinstance(message, prompts.Prompt)
        if isinstance(message, prompts.Letter):
            self.thread.add(message.item)
            return
        if not message.parts:
            return
        answers = self.hooks.fire("UserPromptSubmit", {"prompt": message.typed})
        if answers.stops or answers.blocks:
            self.hooks.add_context(answers)
            raise TurnOver(CodexEnded.STOPPED_BY_HOOK)
        self._inputs.append(message.typed)
        self.thread.add(*write_items([message]))
        self.items.show(Item("user_message", {}, {"parts": message.parts, "client_id": message.client_id}))
        if message.may_name_skills and (skills := self.skills()):
            self.thread.add(*(text_message("user", text) for text in skills.named_in(message.parts)))
        self.hooks.add_context(answers)

    def spawn(self, name: str, task: str, by_path: bool, role: str) -> Subagent:
        from simulators.harness.codex.conversation import subagents
        from simulators.harness.codex.settings import roles

        config = roles.applied(self.runtime, self.config, roles.defined(self.config)[role])
        thread = self.thread.start_child(config, name, task)
        thread.agent_type = role
        child = Session(self.runtime, config, thread, self.toolbox.for_subagent(), Listener(), self)

        def work() -> JsonObject:
            ending = child.take_turn(subagents.assignment(self.thread, thread, task, by_path))
            if ending.reason is Ended.STEP_LIMIT:
                raise TurnOver(ending.reason, ending.message)
            self._mail.append(subagents.report(self.thread, thread, ending, child.last_message, by_path))
            return subagents.status(ending, child.last_message)

        return Subagent(thread, work)

    def make_room(self) -> None:
        self._compact(self.config.model)
        self._fire_session_starts()

    def on_stop(self, reply: Reply) -> bool:
        self.settle()
        self.listener.answered()
        if self.toolbox.has_unawaited_agent:
            self.runtime.not_modelled("a subagent that runs beside its parent: it has taken its whole turn at once")
        fields = {
            "stop_hook_active": self._stop_was_blocked,
            "last_assistant_message": (reply.stop != "refusal" and reply.text) or None,
        }
        answers = self.hooks.fire("Stop", fields)
        if answers.blocks and not answers.stops:
            self._stop_was_blocked = True
            self.thread.add(prompts.stop_feedback((answer.run_id, answer.reason) for answer in answers.blocks))
            fragments = [{"text": answer.reason, "hookRunId": answer.run_id} for answer in answers.blocks]
            self.items.show(Item("hook_prompt", {}, {"fragments": fragments}), f"msg_{self.runtime.ids.uuid()}")
            return True
        if not answers.stops and not self.thread.parent:
            self.hooks.notify(self._inputs, self.last_message)
        return False

    def on_interrupt(self, exchange: Exchange | None, uses: Sequence[ToolCall], unreported: Sequence[ToolCall]) -> None:
        self.thread.add(*(use.result() for use in uses if use not in unreported))
        self._answer_open_calls({use.call.id: use.abandon() for use in unreported})
        if exchange and exchange.headers:
            self.listener.counted()
        self._count()
        self.thread.add(prompts.interruption())
        if not self.thread.parent:
            self.hooks.fire("Interrupt", {}, cancel=Cancel())

    def _compact(self, model: ModelInfo, trigger: Trigger = "auto") -> None:
        from simulators.harness.codex.conversation import compaction

        compaction.compact(self, model, trigger)
        self._starts.append("compact")

    def _fire_session_starts(self) -> None:
        while self._starts:
            source = self._starts.pop(0)
            answers = self.hooks.fire("SessionStart", {"source": source}, [source])
            self.hooks.add_context(answers)
            if answers.stops:
                raise TurnOver(CodexEnded.STOPPED_BY_HOOK)

    def record_settings(self) -> None:
        config, thread = self.config, self.thread
        settings: JsonObject = {
            "cwd": config.cwd,
            "approval_policy": config.approval,
            "sandbox_policy": self.permissions.sandbox.as_recorded(),
        }
        if not thread.history:
            thread.add(*self.opening())
        elif any(thread.settings.get(key) != value for key, value in settings.items()):
            thread.add(*prompts.changed_settings(self.runtime, config))
        self._answer_open_calls({})
        if config.collaboration:
            if config.collaboration != thread.settings.get("sim_collaboration"):
                thread.add(*prompts.collaboration(config))
            settings["sim_collaboration"] = config.collaboration
        settings |= {"model": config.model.name, "effort": config.settings.get("model_reasoning_effort")}
        thread.record(
            "turn_context", {"turn_id": self.thread.turn_id, **settings, "approvals_reviewer": config.reviewer}
        )

    def _answer_open_calls(self, texts: dict[str, str]) -> None:
        """A provider refuses a history in which a call has no result, as an interrupt or a crash leaves it."""
        history = self.thread.history
        answered = {item.get("call_id") for item in history if item["type"].endswith("_output")}
        calls = [item for item in history if item["type"] in ("function_call", "custom_tool_call")]
        for call in (call for call in calls if call.get("call_id") not in answered):
            text = texts.get(call.get("call_id", ""), "aborted")
            self.thread.add({"type": f"{call['type']}_output", "call_id": call.get("call_id"), "output": text})
