"""Subagents. One takes its whole turn as soon as it is spawned, so that nothing depends on which thread is faster.

Newer models have the `collaboration` tools, where agents have paths and write to each other. Older ones have
`multi_agent_v1`, where they have ids.
"""

from __future__ import annotations

from simulators.conversation import Call, JsonObject, Message, compact_json
from simulators.harness.agent.endings import Ending, TurnOver
from simulators.harness.agent.tool_use import Rejected
from simulators.harness.codex.conversation import prompts
from simulators.harness.codex.conversation.dialogue import Dialogue
from simulators.harness.codex.conversation.listener import Item, Listener
from simulators.harness.codex.conversation.session import Session
from simulators.harness.codex.store.transcript import Thread
from simulators.harness.codex.tools.calls import ToolCall

_BY_PATH = "collaboration"
_DEEPEST = {_BY_PATH: 3, "multi_agent_v1": 1}


class Subagent(Session):
    def __init__(self, parent: Dialogue, name: str, by_path: bool, task: str) -> None:
        keep = parent.thread.path is not None
        thread = Thread.start(parent.runtime, parent.config, keep, "subagent", task)
        super().__init__(parent.runtime, parent.config, thread, Listener(), parent)
        self.path = f"{parent.path}/{name}"
        self._by_path = by_path
        self._task = task

    def work(self) -> JsonObject:
        """Take the turn, and give the item that tells the parent how it went."""
        assert self.parent
        ending = self.take_turn(prompts.user_message(self._task))
        if ending.reason == "step_limit":
            raise TurnOver(ending.reason, ending.message)
        self.parent.subagents[self.thread.id] = status = self._status(ending)
        if self._by_path:
            return _letter("FINAL_ANSWER", self.path, self.parent.path, ending.message or self.last_message or "")
        news = compact_json({"agent_path": self.thread.id, "status": status})
        return prompts.message("user", f"<subagent_notification>\n{news}\n</subagent_notification>")

    def hear(self, message: Message) -> None:
        assert self.parent
        if self._by_path:
            self.thread.add(_letter("NEW_TASK", self.parent.path, self.path, message.text))
        else:
            super().hear(message)

    def _status(self, ending: Ending) -> JsonObject:
        if ending.reason == "completed":
            return {"completed": self.last_message}
        return {"errored": ending.message or ending.reason}


class _AgentCall(ToolCall):
    def __init__(self, dialogue: Dialogue, call: Call) -> None:
        super().__init__(dialogue, call)
        self.by_path = call.namespace == _BY_PATH
        self.names = [_BY_PATH + call.name if self.by_path else call.name]

    def collab_item(self, tool: str, receivers: list[str], prompt: str | None = None) -> Item:
        parties = {"tool": tool, "sender_thread_id": self.dialogue.thread.id, "receiver_thread_ids": receivers}
        fields: JsonObject = {**parties, "prompt": prompt, "agents_states": {}, "status": "in_progress"}
        return Item("collab_tool_call", fields, {"model": self.dialogue.config.model.name})


class SpawnCall(_AgentCall):
    _child: Subagent | None = None

    def check(self) -> None:
        self.shape = {"message!": str, "fork_turns": str, "task_name!" if self.by_path else "task_name": str}
        self.parse_arguments()
        if self.dialogue.path.count("/") > _DEEPEST[self.call.namespace]:
            raise Rejected("Agent depth limit reached. Solve the task yourself.")

    def describe(self) -> Item:
        if not self.dry:
            self._child = Subagent(
                self.dialogue, self.args.get("task_name") or "agent", self.by_path, self.args["message"]
            )
        if self.by_path:
            return self.collab_item("spawn_agent", self._receivers)
        return self.collab_item("spawn_agent", [], self.args["message"])

    def run(self) -> None:
        assert self._child
        by_id = {"agent_id": self._child.thread.id, "nickname": "Ada"}
        self.output = compact_json({"task_name": self._child.path} if self.by_path else by_id)

    def outcome(self) -> JsonObject:
        states = {thread: {"status": "pending_init", "message": None} for thread in self._receivers if not self.by_path}
        return {"receiver_thread_ids": self._receivers, "agents_states": states, **super().outcome()}

    def report(self) -> None:
        super().report()
        if self._child:
            inherits = self.args.get("fork_turns") != "none" if self.by_path else self.args.get("fork_context")
            self._child.thread.add(*(self.dialogue.thread.history if inherits else ()))
            self.dialogue.mail.append(self._child.work())

    @property
    def _receivers(self) -> list[str]:
        return [self._child.thread.id] if self._child else []


class WaitCall(_AgentCall):
    """There is never anything to wait for: every subagent has finished by now."""

    def check(self) -> None:
        self.shape = {"targets": [str], "timeout_ms": int}
        self.parse_arguments()

    def describe(self) -> Item:
        return self.collab_item("wait", self.args.get("targets") or [])

    def run(self) -> None:
        statuses = {
            target: self.dialogue.subagents.get(target, "not_found") for target in self.args.get("targets") or ()
        }
        answer = {"message": "Wait completed."} if self.by_path else {"status": statuses}
        self.output = compact_json({**answer, "timed_out": False})


def _letter(kind: str, author: str, recipient: str, text: str) -> JsonObject:
    heading = f"Message Type: {kind}\nTask name: {recipient}\nSender: {author}\nPayload:\n"
    content = [{"type": "input_text", "text": heading + text}]
    return {"type": "agent_message", "author": author, "recipient": recipient, "content": content}
