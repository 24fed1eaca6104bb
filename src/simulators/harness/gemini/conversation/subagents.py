"""Subagents: a conversation of its own inside one call, which ends when it calls `complete_task`."""

import os
from collections.abc import Sequence

from simulators.conversation import JsonObject, Message, Reply, Text
from simulators.harness.agent.endings import Reason, TurnOver
from simulators.harness.agent.loop import Agent
from simulators.harness.formats import globs
from simulators.harness.gemini.conversation.dialogue import Dialogue
from simulators.harness.gemini.conversation.events import Listener
from simulators.harness.gemini.settings import models
from simulators.harness.gemini.settings.definitions import AgentDefinition
from simulators.harness.gemini.store.transcript import Transcript
from simulators.harness.gemini.tools.calls import ToolCall
from simulators.harness.gemini.tools.context import SubagentReport
from simulators.harness.gemini.tools.declarations import COMPLETE_TASK
from simulators.harness.gemini.tools.events import Approval, ShownCall

_LAST_CHANCE = "You have stopped calling tools without finishing. Call `complete_task` now."
_NOT_INHERITED = ("invoke_agent", "update_topic")


class SubagentEnded(Reason):
    """In the words that the model gets."""

    GOAL = "GOAL"
    MAX_TURNS = "MAX_TURNS"
    NO_COMPLETE_TASK = "ERROR_NO_COMPLETE_TASK_CALL"
    ERROR = "ERROR"


class _OnlyQuestions(Listener):
    """Of a subagent's work, only the calls that need approval reach whoever listens to its parent."""

    def __init__(self, parent: Listener) -> None:
        self._parent = parent

    def approve(self, use: ShownCall, details: JsonObject) -> Approval:
        return self._parent.approve(use, details)

    def result(self, use: ShownCall) -> None:
        if use.was_asked_about:
            self._parent.result(use)


class Subagent(Dialogue):
    role = "subagent"

    def __init__(self, parent: Dialogue, definition: AgentDefinition) -> None:
        self.agent = definition.name
        own_id = parent.runtime.ids.uuid()
        path = os.path.join(parent.project.folder, "chats", parent.transcript.session_id, f"{own_id}.jsonl")
        transcript, listener = Transcript(parent.config, own_id, path), _OnlyQuestions(parent.listener)
        system = Message("system", [Text(definition.prompt)])
        super().__init__(parent.project, parent.toolbox, parent.client, parent.hooks, transcript, listener, system)
        self.model_name = parent.model_name if definition.model == "inherit" else models.resolve(definition.model)
        self.tools = {
            name: tool
            for name, tool in parent.tools.items()
            if name not in _NOT_INHERITED and any(globs.matches(glob, name) for glob in definition.tools)
        }
        self.tools[COMPLETE_TASK.name] = COMPLETE_TASK
        self._activity: list[JsonObject] = []
        self._turns_left = definition.max_turns
        self._warned_of: SubagentEnded | None = None

    def run(self, prompt: str) -> SubagentReport:
        ending = Agent(self).run_turn(Message("user", [Text(prompt)]))
        self.runtime.cancel.check()
        reason = ending.reason if isinstance(ending.reason, SubagentEnded) else SubagentEnded.ERROR
        return SubagentReport(reason.value, ending.message, self._activity)

    def spawn(self, definition: AgentDefinition, prompt: str) -> SubagentReport:
        raise AssertionError("a subagent is not offered invoke_agent")

    def accept(self, prompt: Message) -> None:
        self.transcript.begin("subagent")
        self.remember(prompt)

    def prepare_step(self) -> Reply | None:
        self._turns_left -= 1
        if self._turns_left < 0 and not self._warned_of:
            self._warn(SubagentEnded.MAX_TURNS)
        return None

    def on_results(self, uses: Sequence[ToolCall]) -> None:
        super().on_results(uses)
        self._activity += map(_activity, uses)
        if done := next((use for use in uses if use.tool is COMPLETE_TASK and not use.outcome.error), None):
            raise TurnOver(SubagentEnded.GOAL, done.args["result"])
        self._give_up_if_warned()

    def on_stop(self, reply: Reply) -> bool:
        self._give_up_if_warned()
        self._warn(SubagentEnded.NO_COMPLETE_TASK)
        return True

    def _warn(self, reason: SubagentEnded) -> None:
        self._warned_of, self.answers_tools = reason, False
        self.remember(Message("user", [Text(_LAST_CHANCE)]))

    def _give_up_if_warned(self) -> None:
        if self._warned_of:
            raise TurnOver(self._warned_of, "Agent stopped calling tools but did not call 'complete_task'.")


def _activity(use: ToolCall) -> JsonObject:
    fields = {"id": use.call.id, "type": "tool_call", "content": use.call.name, "displayName": use.tool.title}
    status = "error" if use.outcome.error else "completed"
    return {**fields, "description": use.description, "args": use.call.arguments, "status": status}
