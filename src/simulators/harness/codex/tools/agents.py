"""`spawn_agent` and `wait_agent`.

Newer models have them in `collaboration`, where agents have paths and write to each other. Older ones have them in
`multi_agent_v1`, where they have ids.
"""

from simulators.conversation import Call, JsonObject, compact_json
from simulators.harness.agent.tool_use import Rejected
from simulators.harness.codex.settings import roles
from simulators.harness.codex.store.items import Item
from simulators.harness.codex.tools.calls import ToolCall
from simulators.harness.codex.tools.context import Subagent, ToolContext

_BY_PATH = "collaboration"
_DEEPEST = {_BY_PATH: 3, "multi_agent_v1": 1}


class _AgentCall(ToolCall):
    def __init__(self, context: ToolContext, call: Call, statuses: dict[str, JsonObject]) -> None:
        """`statuses` say how each subagent has ended, by its thread's id."""
        super().__init__(context, call)
        self.statuses = statuses
        self.by_path = call.namespace == _BY_PATH
        self.names = [_BY_PATH + call.name if self.by_path else call.name]

    def collab_item(self, tool: str, receivers: list[str], prompt: str | None = None) -> Item:
        parties = {"tool": tool, "sender_thread_id": self.context.thread.id, "receiver_thread_ids": receivers}
        fields: JsonObject = {**parties, "prompt": prompt, "agents_states": {}, "status": "in_progress"}
        return Item("collab_tool_call", fields, {"model": self.context.config.model.name})


class SpawnCall(_AgentCall):
    _child: Subagent | None = None

    def check(self) -> None:
        name = "task_name!" if self.by_path else "task_name"
        self.shape = {"message!": str, "fork_turns": str, "agent_type": str, name: str}
        self.parse_arguments()
        if self._role not in roles.defined(self.context.config):
            raise Rejected(f"unknown agent_type '{self._role}'")
        if self.context.thread.agent_path.count("/") > _DEEPEST[self.call.namespace]:
            raise Rejected("Agent depth limit reached. Solve the task yourself.")

    def describe(self) -> Item:
        if not self.dry:
            name = self.args.get("task_name") or "agent"
            self._child = self.context.spawn(name, self.args["message"], self.by_path, self._role)
        if self.by_path:
            return self.collab_item("spawn_agent", self._receivers)
        return self.collab_item("spawn_agent", [], self.args["message"])

    def run(self) -> None:
        assert self._child
        by_id = {"agent_id": self._child.thread.id, "nickname": "Ada"}
        self.output = compact_json({"task_name": self._child.thread.agent_path} if self.by_path else by_id)

    def outcome(self) -> JsonObject:
        states = {thread: {"status": "pending_init", "message": None} for thread in self._receivers if not self.by_path}
        return {"receiver_thread_ids": self._receivers, "agents_states": states, **super().outcome()}

    def report(self) -> None:
        super().report()
        if self._child:
            inherits = self.args.get("fork_turns") != "none" if self.by_path else self.args.get("fork_context")
            if inherits and self._role != "default":
                self.context.runtime.not_modelled("a role's instructions for a subagent that inherits the history")
            self._child.thread.add(*(self.context.thread.history if inherits else ()))
            self.statuses[self._child.thread.id] = self._child.work()

    @property
    def _role(self) -> str:
        return self.args.get("agent_type") or "default"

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
        statuses = {target: self.statuses.get(target, "not_found") for target in self.args.get("targets") or ()}
        answer = {"message": "Wait completed."} if self.by_path else {"status": statuses}
        self.output = compact_json({**answer, "timed_out": False})
