"""The conversation that the Agent tool starts, or a skill with `context: fork`."""

import os

from simulators.conversation import Call, Json, JsonObject, Message, Reply, ReplyBlock, Text, Usage
from simulators.harness.agent.endings import Ended, Ending, TurnOver
from simulators.harness.agent.loop import Agent
from simulators.harness.claude.conversation import prompts
from simulators.harness.claude.conversation.dialogue import Dialogue
from simulators.harness.claude.conversation.endings import ClaudeEnded
from simulators.harness.claude.conversation.failures import ApiFailure
from simulators.harness.claude.hooks import sources
from simulators.harness.claude.hooks.answers import Verdict
from simulators.harness.claude.policy import tool_names
from simulators.harness.claude.settings import agent_memory, flags, models, surface
from simulators.harness.claude.settings.definitions import Definition
from simulators.harness.claude.store import messages
from simulators.harness.claude.tools import agent_servers, agents, declarations, expansion
from simulators.harness.claude.tools.agents import DEFAULT_TYPE
from simulators.harness.claude.tools.context import Child, Forked
from simulators.harness.claude.tools.tasks import Status, Task, Tasks
from simulators.harness.formats import lenient
from simulators.harness.system import files

_MAIN_ONLY = (tool_names.OUTPUT_TOOL, "AskUserQuestion", *tool_names.PLAN_DOORS, "ScheduleWakeup", "Workflow")
_OWN_MODES = ("acceptEdits", "dontAsk", "plan")
_KEPT_MODES = ("acceptEdits", "auto", "bypassPermissions")
_DEEPEST = 5
_ACTIVITIES = {"Read": "Reading", "Write": "Writing", "Edit": "Editing"}


class Subagent(Dialogue):
    is_main = False

    def __init__(self, parent: Dialogue, call_id: str, args: JsonObject, agent_id: str) -> None:
        shared, self.kind = parent.shared, args.get("subagent_type", DEFAULT_TYPE)
        definition = shared.definitions.agents[self.kind]
        shared.runtime.notice(surface.AGENT_KEYS, definition.fields)
        self.depth: int = parent.depth + 1 if isinstance(parent, Subagent) else 1
        withheld = (*_MAIN_ONLY, "Agent") if self.depth >= _DEEPEST else _MAIN_ONLY
        names = declarations.narrowed(
            [name for name in shared.toolbox.declarations.offered() if name not in withheld], definition
        )
        config, system = shared.config, definition.body or prompts.SYSTEM
        if notes := agent_memory.folder(config, self.kind, lenient.text(definition.fields, "memory")):
            shared.permissions.memory_folders.append(notes)
            system += f"\n\n{agent_memory.prompt(notes)}"
            offered = shared.toolbox.declarations.offered()
            names += [name for name in agent_memory.TOOLS if name in offered and name not in names]
        named = args.get("model") or definition.fields.get("model") or config.env.get("CLAUDE_CODE_SUBAGENT_MODEL")
        model = parent.model_name if named in (None, "", "inherit") else models.resolve(str(named), config.env)
        super().__init__(shared, shared.record.agent_transcript(agent_id), model, system, names)
        self.effort = lenient.text(definition.fields, "effort") or parent.effort
        self.agent_id = agent_id
        self.identity = {"agent_id": agent_id, "agent_type": self.kind}
        self.max_turns = int(lenient.number(definition.fields.get("maxTurns")))
        self.task = Task(
            shared.tasks, agent_id, call_id, args["description"], task_type="local_agent", subagent_type=self.kind
        )
        mode = "" if definition.source == "plugin" else lenient.text(definition.fields, "permissionMode")
        self._mode = flags.mode_named(mode)
        self._definition = definition
        self._is_model_named = bool(named)
        self.calls: list[str] = []
        self.report = ""
        self.turn_limit: JsonObject = {}
        """Empty unless `maxTurns` has ended its work."""
        self.last_usage = Usage()
        self.terms: JsonObject = {}
        self._report_ids: list[str] = []

    def work(self, prompt: str) -> bool:
        """Run to the end; whether that went well."""
        self.transcript.cwd = self.shared.workspace.cwd
        self.transcript.describe(self._about)
        ending = self._converse(prompt)
        self.transcript.describe(self._about | {"finished": True})
        # The real CLI reports the end of one that was among its tools only after its parent's result.
        if self.runtime.cancel.is_set and self.turn.aborted != ClaudeEnded.ABORTED_TOOLS:
            self.task.settle()
        self.runtime.cancel.check()
        if ending.reason == Ended.STEP_LIMIT:
            raise TurnOver(ending.reason, ending.message)
        if self.turn.failure:
            self._give_up(self.turn.failure)
            return False
        fields: JsonObject = {"report_message_uuids": self._report_ids} if self.report else {}
        fields["usage"] = self.progress()
        summary = self.report or self.task.description
        if ending.reason == ClaudeEnded.MAX_TURNS:
            note = f"NOTE: this agent stopped at its {self.max_turns}-turn limit before finishing."
            fields["turn_limit"] = self.turn_limit = {"turns": self.max_turns, "note": note}
            summary = f"{note}\n\n{self.report}".rstrip()
        if self._is_background:
            fields["summary_is_report"] = True
            files.write_text(self.task.output_path, self.report)
        self.task.finish("completed", summary, **fields)
        return True

    def _converse(self, prompt: str) -> Ending:
        """In the agent's own permission mode, unless its parent's already lets edits through."""
        permissions, outer = self.shared.permissions, self.shared.permissions.mode
        own = self._mode if self._mode in _OWN_MODES and outer not in _KEPT_MODES else None
        permissions.mode = own or outer
        hooks, consult = self.shared.hooks, self.shared.hooks.consult
        hooks.add(sources.of_agent(self.shared.config, self._definition, self.agent_id))
        hooks.consult = self.consult
        try:
            with agent_servers.connected(self.tool_context, self._definition) as brought:
                self.tool_names += [name for name in brought if name not in self.tool_names]
                return Agent(self).run_turn(Message("user", [Text(prompt)]))
        finally:
            hooks.consult = consult
            if own:
                permissions.mode = outer

    def spawn(self, call: Call, args: JsonObject, agent_id: str) -> Child:
        return Subagent(self, call.id, args, agent_id)

    def fork(self, call_id: str, name: str, skill: Definition) -> Forked:
        return Fork(self, call_id, name, skill)

    def progress(self) -> JsonObject:
        elapsed = self.runtime.clock.now() - self.turn.started
        return {"total_tokens": self.context_tokens, "tool_uses": len(self.calls), "duration_ms": elapsed}

    def accept(self, prompt: Message) -> None:
        self.notes += self.shared.hooks.fire("SubagentStart", self.identity, self.kind).notes
        entry = self.transcript.add_user(prompt.text)
        if not self._is_background:
            self.show(messages.in_blocks(entry))
        for skill in map(self.shared.definitions.command, flags.listed(self._definition.fields.get("skills"))):
            if skill:
                self.notes.append(expansion.filled(self.tool_context, skill, skill.body))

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
        if isinstance(block, Call) or self._is_background or "--forward-subagent-text" in self.shared.config.arguments:
            self.show(entry, **fields)

    def on_reply(self, reply: Reply) -> None:
        super().on_reply(reply)
        self.last_usage, self.terms = reply.usage, self.shared.record.ledger.terms
        if reply.text:
            self.report = reply.text
            self._report_ids = [e["uuid"] for e in self.incoming.entries if "text" in e["message"]["content"][0]]

    def fire_stop(self, fields: JsonObject) -> Verdict:
        return self.fire("SubagentStop", {**fields, "agent_transcript_path": self.transcript.path}, self.kind)

    @property
    def _is_background(self) -> bool:
        return self.task in self.shared.tasks.background

    @property
    def _about(self) -> JsonObject:
        """For readers of its transcript."""
        return {
            "agentType": self.kind,
            "description": self.task.description,
            "toolUseId": self.task.call_id,
            "spawnDepth": self.depth,
            **dict.fromkeys(("model", "pickedEffortModel"), self.model_name),
            **({} if self._is_model_named else {"modelNotNamed": True}),
            "isBuiltIn": not self._definition.source,
            "requestShape": "background" if self._is_background else "foreground",
            "requestNonInteractive": not self.shared.config.is_interactive,
        }

    def _give_up(self, failure: ApiFailure) -> None:
        status = f"HTTP {failure.fields['api_error_status']}, " if "api_error_status" in failure.fields else ""
        details = f"error type {failure.category}, {status}model sent to the API: {self.model_name}"
        self.report = f"Agent terminated early due to an API error: {failure.text} ({details})"
        self.task.finish("failed", self.report, failure={"message": failure.text, "details": details})

    def _activity(self, call: Call) -> str:
        if call.name == "Bash":
            return f"Running {call.args.get('description') or call.args.get('command')}"
        if call.name in _ACTIVITIES and (path := lenient.text(call.args, "file_path")):
            return f"{_ACTIVITIES[call.name]} {path.removeprefix(os.path.join(self.shared.workspace.cwd, ''))}"
        return self.task.description


class Fork(Subagent):
    """`call_id` is empty when a slash command has started it. Its messages then wait for the turn's `init`."""

    def __init__(self, parent: Dialogue, call_id: str, name: str, skill: Definition) -> None:
        shared, agent_id = parent.shared, agents.new_id(parent.runtime)
        self._wanted = lenient.text(skill.fields, "agent") or DEFAULT_TYPE
        kind = self._wanted if self._wanted in shared.definitions.agents else DEFAULT_TYPE
        args = {"subagent_type": kind, "description": skill.description, "model": skill.fields.get("model")}
        super().__init__(parent, call_id or f"forked-command-{name}", args, agent_id)
        self.task = _ForkTask(self.task, shared.tasks, f"/{name}", call_id, kind)
        self._skill = skill
        self._held: list[tuple[JsonObject, JsonObject]] | None = None if call_id else []

    def follow(self, arguments: str) -> bool:
        """What the skill allows is allowed only here."""
        permissions = self.shared.permissions
        outer = list(permissions.granted)
        try:
            prompt = expansion.expand(self.tool_context, self._skill, arguments)
            self.task.start(is_background=False, spawn_depth=self.depth, prompt=prompt)
            went_well = self.work(prompt)
        finally:
            permissions.granted = outer
        if self.kind != self._wanted:
            self.report = (
                f"NOTE: the agent '{self._wanted}' that this skill names is not loaded. "
                f"The skill uses '{self.kind}' instead, with that agent's tools and instructions.\n{self.report}"
            )
        return went_well

    def show(self, entry: JsonObject, **fields: Json) -> None:
        if self._held is None:
            super().show(entry, **fields)
        else:
            self._held.append((entry, fields))

    def show_held(self) -> None:
        for entry, fields in self._held or ():
            super().show(entry, **fields)


class _ForkTask(Task):
    """It tells only of its start and its end, and goes by the skill's command."""

    def __init__(self, usual: Task, tasks: Tasks, command: str, real_call_id: str, kind: str) -> None:
        super().__init__(tasks, usual.id, usual.call_id, usual.description, task_type="local_agent", subagent_type=kind)
        self._command = command
        self._link = {"tool_use_id": real_call_id} if real_call_id else {}

    def tell(self, subtype: str, **fields: Json) -> None:
        if subtype != "task_progress":
            fields["description" if subtype == "task_started" else "summary"] = self._command
            ids = {"task_id": self.id, "run_id": self.run_id, **self._link}
            self._tasks.events.system(subtype, **ids, **fields, skip_transcript=True, ambient=True)

    def finish(self, status: Status, summary: str, **fields: Json) -> None:
        self.status = status
        self.tell("task_notification", status=status, output_file=self.output_path)
