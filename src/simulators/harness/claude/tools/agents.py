"""The Agent tool, which gives a task to a subagent."""

from simulators import seeded
from simulators.clients.claude import HAND_BACK
from simulators.conversation import Usage
from simulators.harness.claude.policy import tool_names
from simulators.harness.claude.settings import models
from simulators.harness.claude.tools.calls import ToolCall
from simulators.harness.claude.tools.context import Child
from simulators.harness.claude.tools.worktrees import NoWorktree, Worktree, Worktrees
from simulators.harness.runtime import Runtime

DEFAULT_TYPE = "general-purpose"


def new_id(runtime: Runtime) -> str:
    return f"a{runtime.ids.hex(16)}"


def tools_used(calls: list[str], offered: list[str]) -> list[str]:
    return sorted({name for name in calls if tool_names.canonical(name) in offered})


def tools_line(used: list[str]) -> str:
    return f"<tools-used-before-summary>{', '.join(used)}</tools-used-before-summary>"


class AgentCall(ToolCall):
    _agent: Child | None = None
    _waiting: Child | None = None
    _worktree: Worktree | None = None

    def run(self) -> None:
        agents, kind = self.context.definitions.agents, self.args.get("subagent_type", DEFAULT_TYPE)
        if self._refuse_denied_type():
            return
        if kind not in agents:
            self.fail(f"Agent type '{kind}' not found. Available agents: {', '.join(sorted(agents, key=str.lower))}")
            return
        agent_id = self._new_id()
        if (self.args.get("isolation") or agents[kind].fields.get("isolation")) == "worktree":
            try:
                self._worktree = self._worktrees.create(f"agent-{agent_id}")
            except NoWorktree as error:
                self.fail(f"Cannot create agent worktree: {error}")
                return
        self._agent = agent = self.context.caller.spawn(self.call, self.args, agent_id)
        may_detach = self.context.caller.is_main and self.context.config.has_background
        is_background = may_detach and self.args.get("run_in_background", True)
        agent.task.start(is_background, spawn_depth=agent.depth, prompt=self.args["prompt"])
        if is_background:
            self._launch(agent)
        elif self._work(agent):
            self._hand_back(agent.task.id, agent.report, agent)
        else:
            self.fail(agent.report)

    def pretend(self, output: str) -> None:
        if not self._refuse_denied_type():
            self._hand_back(self._new_id(), output, None)

    def abort(self, is_skipped: bool) -> None:
        super().abort(is_skipped)
        if self._agent:
            self._agent.task.settle()

    def follow_up(self) -> None:
        """A background agent does all its work here, so that its events always come in the same order."""
        if self._waiting:
            self._work(self._waiting)

    def _work(self, agent: Child) -> bool:
        """In its worktree, if it has one, which is kept only when something there has changed."""
        if not self._worktree:
            return agent.work(self.args["prompt"])
        workspace = self.context.workspace
        outer = workspace.cwd, workspace.worktree
        workspace.cwd = workspace.worktree = self._worktree.path
        try:
            went_well = agent.work(self.args["prompt"])
        finally:
            workspace.cwd, workspace.worktree = outer
        if self._worktrees.remove_if_unchanged(self._worktree):
            self._worktree = None
        return went_well

    @property
    def _worktrees(self) -> Worktrees:
        return Worktrees(self.context.runtime, self.context.hooks, self.context.workspace.root)

    def _refuse_denied_type(self) -> bool:
        """Fail if a rule denies this type of agent, and say whether one does."""
        kind = self.args.get("subagent_type", DEFAULT_TYPE)
        if rule := self.context.permissions.first_rule("deny", "Agent", {"subagent_type": kind}):
            source = self.context.config.source_of(rule, "deny")
            self.fail(f"Agent type '{kind}' has been denied by permission rule '{rule}' from {source}.")
        return bool(rule)

    def _new_id(self) -> str:
        return new_id(self.context.runtime)

    def _launch(self, agent: Child) -> None:
        self._waiting = agent
        detail = {
            "isAsync": True,
            "status": "async_launched",
            "agentId": agent.task.id,
            "description": self.args["description"],
            "resolvedModel": agent.model_name,
            "prompt": self.args["prompt"],
            "outputFile": agent.task.output_path,
            "canReadOutputFile": True,
            "canContinueAgent": True,
        }
        said = f"Async agent launched successfully.\nagentId: {agent.task.id}"
        self.succeed([{"type": "text", "text": said}], detail, said)

    def _hand_back(self, agent_id: str, report: str, agent: Child | None) -> None:
        calls, usage = (agent.calls, agent.last_usage) if agent else ([], Usage())
        used, limit = (tools_used(calls, agent.tool_names), agent.turn_limit) if agent else ([], {})
        notes = [f"{limit['note']}\n"] if limit else []
        counts = {"readCount": calls.count("Read"), "bashCount": calls.count("Bash")}
        detail = {
            "status": "completed",
            "prompt": self.args["prompt"],
            "agentId": agent_id,
            "agentType": self.args.get("subagent_type", DEFAULT_TYPE),
            "harnessNoteCount": len(notes),
            "harnessTailCount": 0,
            "adviceNotes": notes,
            **({"turnLimit": limit} if limit else {}),
            "harnessSectionHash": seeded.digest(report, size=8),
            "content": [{"type": "text", "text": text} for text in [*notes, report] if text],
            "resolvedModel": (agent or self.context.caller).model_name,
            "totalDurationMs": agent.progress()["duration_ms"] if agent else 0,
            "totalTokens": usage.total,
            "totalToolUseCount": len(calls),
            "usage": models.api_usage(usage, agent.terms if agent else None),
            **({"toolsUsed": used, "toolStats": counts} if calls else {}),
            **({"toolsUsedLine": tools_line(used)} if calls and report else {}),
            "canContinueAgent": True,
        }
        indented = "\n".join(f"  {text}" for text in report.split("\n"))
        said = f"{HAND_BACK} Its report follows:\n{indented}\n{''.join(notes)}agentId: {agent_id}"
        if worktree := self._worktree:
            place = {"worktreePath": worktree.path, **({"worktreeBranch": worktree.branch} if worktree.branch else {})}
            detail |= place
            said += "".join(f"\n{key}: {value}" for key, value in place.items())
        self.succeed([{"type": "text", "text": said}], detail, report)
