"""The Agent tool, and the conversation that it starts."""

import os

from simulators import seeded
from simulators.clients.claude import HAND_BACK
from simulators.conversation import Call, Json, JsonObject, Message, Reply, ReplyBlock, Text, Usage
from simulators.harness.agent.endings import Ending, TurnOver
from simulators.harness.agent.loop import Agent
from simulators.harness.claude.conversation import prompts
from simulators.harness.claude.conversation.dialogue import Dialogue
from simulators.harness.claude.conversation.failures import ApiFailure
from simulators.harness.claude.hooks.answers import Verdict
from simulators.harness.claude.policy import rules
from simulators.harness.claude.settings import models
from simulators.harness.claude.store.transcript import Transcript
from simulators.harness.claude.tools import declarations as tools
from simulators.harness.claude.tools.calls import Use
from simulators.harness.claude.tools.tasks import Task
from simulators.harness.formats import lenient
from simulators.harness.system import files

_DEFAULT_TYPE = "general-purpose"
_MAIN_ONLY = (tools.OUTPUT_TOOL, "AskUserQuestion", *tools.PLAN_DOORS, "ScheduleWakeup", "Workflow")
_OWN_MODES = ("acceptEdits", "dontAsk", "plan")
_DEEPEST = 5
_ACTIVITIES = {"Read": "Reading", "Write": "Writing", "Edit": "Editing"}


class Subagent(Dialogue):
    is_main = False

    def __init__(self, parent: Dialogue, call: Call, args: JsonObject, agent_id: str) -> None:
        app, self.kind = parent.app, args.get("subagent_type", _DEFAULT_TYPE)
        definition = app.definitions.agents[self.kind]
        self.depth: int = parent.depth + 1 if isinstance(parent, Subagent) else 1
        withheld = (*_MAIN_ONLY, "Agent") if self.depth >= _DEEPEST else _MAIN_ONLY
        names = tools.narrowed([name for name in tools.offered(app) if name not in withheld], definition)
        named = app.config.env.get("CLAUDE_CODE_SUBAGENT_MODEL") or args.get("model") or definition.fields.get("model")
        model = parent.model_name if named in (None, "", "inherit") else models.resolve(str(named), app.config.env)
        transcript = Transcript(app.runtime, app.config, app.session_id, agent_id)
        super().__init__(app, transcript, model, definition.body or prompts.SYSTEM, names)
        self.identity = {"agent_id": agent_id, "agent_type": self.kind}
        self.max_turns = int(lenient.number(definition.fields.get("maxTurns")))
        self.task = Task(app, agent_id, call.id, args["description"], task_type="local_agent", subagent_type=self.kind)
        self._mode = lenient.text(definition.fields, "permissionMode")
        self.calls: list[str] = []
        self.report = ""
        self.last_usage = Usage()
        self._report_ids: list[str] = []

    def work(self, prompt: str) -> bool:
        """Run to the end; whether that went well."""
        ending = self._converse(prompt)
        # The real CLI reports the end of one that was among its tools only after its parent's result.
        if self.runtime.cancel.is_set and self.turn.aborted != "aborted_tools":
            self.task.settle()
        self.runtime.cancel.check()
        if ending.reason == "step_limit":
            raise TurnOver(ending.reason, ending.message)
        if self.turn.failure:
            self._give_up(self.turn.failure)
            return False
        fields: JsonObject = {"report_message_uuids": self._report_ids} if self.report else {}
        fields["usage"] = self.progress()
        if self._is_background:
            fields["summary_is_report"] = True
            files.write_text(self.task.output_path, self.report)
        self.task.finish("completed", self.report or self.task.description, **fields)
        return True

    def _converse(self, prompt: str) -> Ending:
        """In the agent's own permission mode, unless its parent's already lets edits through."""
        app, outer = self.app, self.app.mode
        has_own = self._mode in _OWN_MODES and outer not in ("acceptEdits", "bypassPermissions")
        app.mode = self._mode if has_own else outer
        try:
            return Agent(self).run_turn(Message("user", [Text(prompt)]))
        finally:
            if has_own:
                app.mode = outer

    def progress(self) -> JsonObject:
        elapsed = self.runtime.clock.now() - self.turn.started
        return {"total_tokens": self.context_tokens, "tool_uses": len(self.calls), "duration_ms": elapsed}

    def accept(self, prompt: Message) -> None:
        self.notes += self.app.hooks.fire("SubagentStart", self.identity, self.kind).notes
        entry = self.transcript.add_user(prompt.text)
        if not self._is_background:
            self.show(prompts.in_blocks(entry))

    def show(self, entry: JsonObject, **fields: Json) -> None:
        task = self.task
        about = {"agent_id": task.id, "subagent_type": self.kind, "task_description": task.description}
        fields.pop("api_error_status", None)
        if not self.runtime.cancel.is_set:
            super().show(entry, parent_tool_use_id=task.call_id, **about, **fields)

    def show_block(self, entry: JsonObject, block: ReplyBlock, fields: JsonObject) -> None:
        if isinstance(block, Call):
            self.calls.append(block.name)
            self.task.tell(
                "task_progress",
                description=self._activity(block),
                subagent_type=self.kind,
                usage=self.progress(),
                last_tool_name=block.name,
            )
        if isinstance(block, Call) or self._is_background or "--forward-subagent-text" in self.app.config.arguments:
            self.show(entry, **fields)

    def on_reply(self, reply: Reply) -> None:
        super().on_reply(reply)
        self.last_usage = reply.usage
        if reply.text:
            self.report = reply.text
            self._report_ids = [e["uuid"] for e in self.incoming.entries if "text" in e["message"]["content"][0]]

    def fire_stop(self, fields: JsonObject) -> Verdict:
        return self.fire("SubagentStop", {**fields, "agent_transcript_path": self.transcript.path}, self.kind)

    @property
    def _is_background(self) -> bool:
        return self.task in self.app.tasks

    def _give_up(self, failure: ApiFailure) -> None:
        status = f"HTTP {failure.fields['api_error_status']}, " if "api_error_status" in failure.fields else ""
        details = f"error type {failure.category}, {status}model sent to the API: {self.model_name}"
        self.report = f"Agent terminated early due to an API error: {failure.text} ({details})"
        self.task.finish("failed", self.report, failure={"message": failure.text, "details": details})

    def _activity(self, call: Call) -> str:
        if call.name == "Bash":
            return f"Running {call.args.get('description') or call.args.get('command')}"
        if call.name in _ACTIVITIES and (path := lenient.text(call.args, "file_path")):
            return f"{_ACTIVITIES[call.name]} {path.removeprefix(os.path.join(self.app.cwd, ''))}"
        return self.task.description


class AgentUse(Use):
    _agent: Subagent | None = None
    _waiting: Subagent | None = None

    def run(self) -> None:
        agents, kind = self.app.definitions.agents, self.args.get("subagent_type", _DEFAULT_TYPE)
        if self._refuse_denied_type():
            return
        if kind not in agents:
            self.fail(f"Agent type '{kind}' not found. Available agents: {', '.join(sorted(agents, key=str.lower))}")
            return
        self._agent = agent = Subagent(self.dialogue, self.call, self.args, self._new_id())
        may_detach = self.dialogue.is_main and not self.app.config.env.get("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS")
        is_background = may_detach and self.args.get("run_in_background", True)
        agent.task.start(is_background, spawn_depth=agent.depth, prompt=self.args["prompt"])
        if is_background:
            self._launch(agent)
        elif agent.work(self.args["prompt"]):
            self._hand_back(agent.task.id, agent.report, agent)
        else:
            self.fail(agent.report)

    def pretend(self, output: str) -> None:
        if not self._refuse_denied_type():
            self._hand_back(self._new_id(), output, None)

    def abort(self) -> None:
        super().abort()
        if self._agent:
            self._agent.task.settle()

    def follow_up(self) -> None:
        """A background agent does all its work here, so that its events always come in the same order."""
        if self._waiting:
            self._waiting.work(self.args["prompt"])

    def _refuse_denied_type(self) -> bool:
        """Fail if a rule denies this type of agent, and say whether one does."""
        kind = self.args.get("subagent_type", _DEFAULT_TYPE)
        for rule in self.app.rules["deny"]:
            if rules.touches(self.app, [rule], "Agent", {"subagent_type": kind}):
                source = self.app.config.source_of(rule, "deny")
                self.fail(f"Agent type '{kind}' has been denied by permission rule '{rule}' from {source}.")
                return True
        return False

    def _new_id(self) -> str:
        return f"a{self.app.runtime.ids.hex(16)}"

    def _launch(self, agent: Subagent) -> None:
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

    def _hand_back(self, agent_id: str, report: str, agent: Subagent | None) -> None:
        calls, usage = (agent.calls, agent.last_usage) if agent else ([], Usage())
        used = list(dict.fromkeys(name for name in calls if agent and tools.canonical(name) in agent.tool_names))
        line = f"<tools-used-before-summary>{', '.join(used)}</tools-used-before-summary>"
        counts = {"readCount": calls.count("Read"), "bashCount": calls.count("Bash")}
        detail = {
            "status": "completed",
            "prompt": self.args["prompt"],
            "agentId": agent_id,
            "agentType": self.args.get("subagent_type", _DEFAULT_TYPE),
            "harnessNoteCount": 0,
            "harnessTailCount": 0,
            "adviceNotes": [],
            "harnessSectionHash": seeded.digest(report, size=8),
            "content": [{"type": "text", "text": report}] if report else [],
            "resolvedModel": (agent or self.dialogue).model_name,
            "totalDurationMs": agent.progress()["duration_ms"] if agent else 0,
            "totalTokens": usage.total,
            "totalToolUseCount": len(calls),
            "usage": models.api_usage(usage),
            **({"toolsUsed": used, "toolStats": counts} if calls else {}),
            **({"toolsUsedLine": line} if calls and report else {}),
            "canContinueAgent": True,
        }
        indented = "\n".join(f"  {text}" for text in report.split("\n"))
        said = f"{HAND_BACK} Its report follows:\n{indented}\nagentId: {agent_id}"
        self.succeed([{"type": "text", "text": said}], detail, report)
