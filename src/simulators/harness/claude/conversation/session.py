"""The main conversation: prompts come in, and each ends in a result."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from simulators.conversation import Call, Json, JsonObject, Message, Reply, Request, compact_json
from simulators.harness.agent.endings import Ended, Ending, TurnOver
from simulators.harness.agent.loop import Agent
from simulators.harness.claude.conversation import prompts, turn
from simulators.harness.claude.conversation.endings import ClaudeEnded
from simulators.harness.claude.conversation.intake import Intake
from simulators.harness.claude.conversation.shared import Shared
from simulators.harness.claude.conversation.turn import Turn
from simulators.harness.claude.policy import tool_names
from simulators.harness.claude.settings import flags, memory, models
from simulators.harness.claude.settings.definitions import Definition
from simulators.harness.claude.settings.models import Ledger
from simulators.harness.claude.store import messages, transcript
from simulators.harness.claude.tools import declarations
from simulators.harness.formats import lenient
from simulators.harness.model.errors import ModelError
from simulators.harness.model.exchange import Exchange
from simulators.harness.system.cancel import Cancel, Interrupted
from simulators.harness.system.errors import Exit

if TYPE_CHECKING:
    from simulators.harness.claude.tools.calls import ToolCall
    from simulators.harness.claude.tools.context import Child, Forked, Outcome

_OUTPUT_ATTEMPTS, _COMPACTION_ATTEMPTS = 5, 3


class Session(Intake):
    def __init__(self, shared: Shared) -> None:
        arguments = shared.config.arguments
        super().__init__(shared)
        self.agent_name = arguments.last("--agent") or shared.config.settings.agent
        self.model_name = self.chosen_model = self.configured_model()
        self._plans_with_opus = self._configured_name == models.OPUS_FOR_PLANS
        self.take_stock()
        self.identity = {"agent_type": self.agent_name} if self.agent_name else {}
        shared.hooks.identity, shared.hooks.consult, shared.hooks.call_tool = (
            self.identity,
            self.consult,
            self.call_tool,
        )
        if self.agent_name:
            from simulators.harness.claude.hooks import sources

            shared.hooks.add(sources.of_agent(shared.config, self._agent, ""))
        self.max_turns = int(lenient.number(arguments.last("--max-turns")))
        self.loop = Agent(self)
        self.has_failed = False
        """Whether the last result was an error."""
        self._results = self._failed_compactions = 0

    def configured_model(self) -> str:
        return models.resolve(self._configured_name, self.shared.config.env)

    def choose_model(self, name: str) -> None:
        self._plans_with_opus = name == models.OPUS_FOR_PLANS
        model = models.resolve(name, self.shared.config.env)
        self.chosen_model, before = model, self.chosen_model
        if models.traits(model).generation != models.traits(before).generation:
            self.take_stock()

    def take_stock(self) -> None:
        """Work out the system prompt and the tools, which a host can change."""
        config = self.shared.config
        if self.agent_name:
            from simulators.harness.claude.settings import notices

            notices.of_main_agent(self.runtime, self._agent.fields)
        base = config.prompt("--system-prompt") or self._agent.body or prompts.SYSTEM
        style = self.shared.definitions.style_prompt()
        notes = memory.own_notes(config, transcript.memory_folder(config))
        system = "\n\n".join(filter(None, [base, notes, config.prompt("--append-system-prompt"), style]))
        self.shared.toolbox.declarations.model = self.chosen_model
        self.equip(system, declarations.narrowed(self.shared.toolbox.declarations.offered(), self._agent))

    def follow_servers(self) -> None:
        """Take up the tools that MCP servers have added or withdrawn. Those that were loaded stay so."""
        if self.shared.servers.refresh(self.runtime):
            loaded = set(self.tool_names).difference(self.deferred)
            self.take_stock()
            self.deferred = [name for name in self.deferred if name not in loaded]

    def run(self, content: Json, origin: JsonObject | None = None) -> Ending:
        """One turn, up to its result. `content` is text or blocks; `origin` says who began it, if not the user."""
        shared = self.shared
        self.turn, self.model_name, self.effort = Turn(self.runtime.clock.now()), self.chosen_model, ""
        self.turn.extra = {"origin": origin} if origin else {}
        shared.record.prompt_id = self.runtime.ids.uuid()
        shared.permissions.begin_turn()
        self._content = content
        ending = self.loop.run_turn(Message("user", messages.blocks_of({"content": content})))
        if failure := self.turn.failure:
            fields = {**self.model_fields(), "error": failure.category, "last_assistant_message": failure.text}
            try:
                shared.hooks.fire("StopFailure", fields, failure.category)
            except Interrupted:
                shared.events.is_muted |= shared.events.is_terminated
        self.conclude(ending)
        if self.turn.was_interrupted and not self.runtime.cancel.signal:
            self._fire_interrupt()
        return ending

    def _fire_interrupt(self) -> None:
        shared = self.shared
        by_user = {"source": "user", "via": "terminal" if shared.config.is_interactive else "client"}
        fields = {
            "permission_mode": shared.permissions.mode,
            **self.model_fields(),
            "reason": "permission_denied" if self.turn.refused_by else "stop",
            **({"source": "system"} if self.turn.refused_by == "hook" else by_user),
        }
        with suppress(Interrupted):
            shared.hooks.fire("Interrupt", fields, cancel=Cancel())

    def conclude(self, ending: Ending) -> None:
        shared = self.shared
        result = self.turn.result(shared, ending) | {"result_index": self._results}
        self._results += 1
        shared.record.elapsed_ms += result["duration_ms"]
        self.has_failed = bool(result["is_error"])
        self.transcript.remark("cost-state", totalCostUSD=shared.record.ledger.cost, modelUsage=result["modelUsage"])
        shared.events.result(result, turn.plain_text(result, self._budget), shared.record.recent.report())
        shared.record.recent = Ledger()

    def request(self, attempt: int) -> Request:
        config = self.shared.config
        if self.runtime.needs_credentials(config.base_url) and not (
            config.credential or config.cloud or config.key_source
        ):
            from simulators.harness.claude.conversation import failures

            self.fail(failures.no_credential())
        if self._plans_with_opus and attempt == 1:
            self.model_name = models.resolve("opus" if self.shared.permissions.mode == "plan" else "sonnet", config.env)
        if attempt == 1 and self._failed_compactions < _COMPACTION_ATTEMPTS and self._is_full:
            from simulators.harness.claude.conversation import compaction

            self._failed_compactions = 0 if compaction.make_room(self) else self._failed_compactions + 1
        if attempt == 1 and self.shared.events.is_partial:
            self.shared.events.system("status", status="requesting")
        return super().request(attempt)

    def on_failure(self, error: ModelError, exchange: Exchange, attempt: int) -> float:
        from simulators.harness.claude.conversation import compaction, failures

        if failures.is_too_long(error) and attempt == 1 and compaction.on_overflow(self):
            return 0
        return super().on_failure(error, exchange, attempt)

    def on_reply(self, reply: Reply) -> None:
        usage_before = self.turn.usage
        super().on_reply(reply)
        if reply.text:
            self.display(reply.text)
        if 0 < lenient.number(self._budget) <= self.shared.record.ledger.cost:
            # The real CLI stops before it has added this reply to the turn's usage.
            self.turn.usage = usage_before
            raise TurnOver(ClaudeEnded.BUDGET_EXHAUSTED, f"Reached maximum budget (${self._budget})")

    def display(self, text: str) -> None:
        self.turn.id = self.turn.id or self.runtime.ids.uuid()
        ids = {"turn_id": self.turn.id, "message_id": self.runtime.ids.uuid()}
        self.shared.hooks.fire("MessageDisplay", {**ids, "index": 0, "final": True, "delta": text})

    def spawn(self, call: Call, args: JsonObject, agent_id: str) -> Child:
        from simulators.harness.claude.conversation.subagents import Subagent

        return Subagent(self, call.id, args, agent_id)

    def fork(self, call_id: str, name: str, skill: Definition) -> Forked:
        from simulators.harness.claude.conversation.subagents import Fork

        return Fork(self, call_id, name, skill)

    def deliver(self, outcome: Outcome) -> None:
        self.shared.tasks.catch_up(but=[call.id for call in self.incoming.uuids])
        super().deliver(outcome)

    def after_results(self, uses: Sequence[ToolCall]) -> None:
        for news in self.shared.tasks.news_of_commands():
            notice = {"type": "queued_command", "prompt": news, "commandMode": "task-notification"}
            self.transcript.add("attachment", attachment=notice)
        for use in (use for use in uses if use.name == tool_names.OUTPUT_TOOL):
            if not use.is_error:
                self.turn.text = compact_json(use.args)
                self.turn.extra["structured_output"] = use.args
                # Stop hooks are told, but cannot keep the turn going.
                self.fire_stop(self.stop_fields(""))
                raise TurnOver(Ended.COMPLETED)
            self.turn.bad_outputs += 1
        limit = self.shared.config.number("MAX_STRUCTURED_OUTPUT_RETRIES", 0) or _OUTPUT_ATTEMPTS
        if self.turn.bad_outputs >= limit:
            message = f"Failed to provide valid structured output after {limit} attempts"
            message += f" — last StructuredOutput error: {uses[-1].output}"
            raise TurnOver(ClaudeEnded.STRUCTURED_OUTPUT_RETRY_EXHAUSTED, message)

    def is_sent_back(self, last_text: str) -> bool:
        if tool_names.OUTPUT_TOOL in self.tool_names and self.turn.is_first("output nudge"):
            self.nudge(prompts.OUTPUT_NUDGE)
            return True
        return super().is_sent_back(last_text)

    @property
    def _configured_name(self) -> str:
        config = self.shared.config
        own = lenient.text(self._agent.fields, "model").removeprefix("inherit")
        return config.arguments.last("--model") or own or config.env.get("ANTHROPIC_MODEL") or config.settings.model

    @property
    def _agent(self) -> Definition:
        agents, name = self.shared.definitions.agents, self.agent_name or "claude"
        if name not in agents:
            raise Exit(1, f"--agent '{name}' not found. Available agents: {', '.join(agents)}")
        return agents[name]

    @property
    def _is_full(self) -> bool:
        config, tokens = self.shared.config, self.tokens_to_send
        # No threshold is this low by itself, so a plain run need not work its own out.
        if tokens < flags.SMALLEST_WINDOW / 2 and "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE" not in config.env:
            return False
        from simulators.harness.claude.settings.context_window import Window

        return Window(config, self.model_name).is_filled_by(tokens)

    @property
    def _budget(self) -> str:
        return self.shared.config.arguments.last("--max-budget-usd")
