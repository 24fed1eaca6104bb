"""What the main conversation and a subagent's have in common: asking the model, and going on from its reply."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING, NoReturn

from simulators.conversation import (
    Call,
    JsonObject,
    Message,
    Reply,
    Request,
    Text,
    Usage,
)
from simulators.harness.agent.dialect import Dialect
from simulators.harness.agent.endings import Ended, TurnOver
from simulators.harness.claude.conversation import prompts, requests
from simulators.harness.claude.conversation.endings import ClaudeEnded
from simulators.harness.claude.conversation.participant import Participant
from simulators.harness.claude.conversation.replies import Incoming
from simulators.harness.claude.conversation.shared import Shared
from simulators.harness.claude.settings import models
from simulators.harness.claude.store import messages
from simulators.harness.claude.store.transcript import Transcript
from simulators.harness.model.errors import ModelError
from simulators.harness.model.exchange import Event, Exchange
from simulators.history import Recall
from simulators.wires.anthropic.reply import STOP_REASONS

if TYPE_CHECKING:
    from simulators.harness.claude.conversation.retries import Retries
    from simulators.harness.claude.settings.definitions import Definition
    from simulators.harness.claude.tools.calls import ToolCall
    from simulators.harness.claude.tools.context import Child, Forked, Outcome, ToolContext
    from simulators.harness.services.hooks import HookRun

    _Dialect = Dialect[ToolCall]
else:  # A run without calls never loads `ToolCall`.
    _Dialect = Dialect


class Dialogue(Participant, _Dialect):
    overtake_after = 0.5

    def __init__(self, shared: Shared, transcript: Transcript, model_name: str, system: str, names: list[str]) -> None:
        super().__init__(shared, transcript, model_name, system, names)
        self.model = shared.model
        self.max_turns = 0
        self.incoming = Incoming(self)
        self._recall = Recall()
        self._hit_limit = False
        """The last reply ended at its limit, and the turn goes on from there."""
        self._retries: Retries | None = None
        self._cut_off: tuple[Incoming, str] | None = None
        """The last stream that broke, with its text, which is kept if the provider never recovers."""

    @property
    def max_tokens(self) -> int:
        return requests.max_tokens(self.shared.config, self.model_name)

    def compose(self, history: Sequence[Message], retries: Retries | None = None) -> Request:
        """The `retries` so far may have given up streaming, or the options of thinking."""
        shared, stream = self.shared, retries is None or retries.streams
        limit = requests.max_tokens(shared.config, self.model_name, stream, self._hit_limit)
        display = (
            requests.display(shared.config, self.is_main) if retries is None or retries.has_thinking_options else ""
        )
        offered = [shared.toolbox.declarations.of(name) for name in self.tool_names if name not in self.deferred]
        fields = requests.fields(shared.config, self.model_name, shared.record.id, limit, display, self.effort)
        return Request(
            models.for_the_api(self.model_name),
            [self.system, *prompts.instructions(shared.memory), *history],
            offered,
            stream,
            max_tokens=limit,
            body=fields if offered else fields | {"tools": []},
            headers=prompts.headers(shared.config, self.runtime.version, shared.record.id),
        )

    def request(self, attempt: int) -> Request:
        if attempt == 1:
            self._retries = self._cut_off = None
            self.follow_servers()
        if self.notes:
            self.transcript.add("attachment", attachment={"type": "hook_additional_context", "content": self.notes})
            self.notes = []
        self.incoming = Incoming(self)
        history = self._recall.fold(messages.WithoutRepeats, self.transcript.history).messages
        return self.compose(history, self._retries)

    def follow_servers(self) -> None:
        """A subagent keeps the tools that it began with."""

    def on_event(self, event: Event, exchange: Exchange) -> None:
        self.incoming.take(event, exchange)

    def on_failure(self, error: ModelError, exchange: Exchange, attempt: int) -> float:
        from simulators.harness.claude.conversation.retries import Retries

        self.incoming.abandon()
        if exchange.request.stream:
            is_dropped = error.kind != "garbage" and not exchange.finished_blocks
            self._cut_off = (self.incoming, exchange.reply.text) if is_dropped and exchange.reply.text else None
        self.turn.usage = self.turn.usage.plus(exchange.reply.usage)
        if error.kind != "stream":
            self._charge_unfinished(exchange.reply)
        self._retries = self._retries or Retries(self.shared, self.turn)
        delay = self._retries.next_delay(error, self.model_name, had_begun=bool(self.incoming.id))
        self.model_name = self._retries.model
        if delay is None:
            failure = self._retries.failure(error, was_answered=bool(exchange.headers))
            if self._cut_off and failure.category == "server_error":
                incoming, text = self._cut_off
                incoming.keep_cut_off(text)
                self.display(text)
            self.fail(failure)
        return delay

    def on_reply(self, reply: Reply) -> None:
        turn = self.turn
        self._hit_limit = False
        self.incoming.keep(reply)
        self.shared.record.charge(self.model_name, reply.usage)
        self.context_tokens = reply.usage.total
        turn.api_ms += (elapsed := self.incoming.elapsed)
        self.shared.record.api_ms += elapsed
        if turn.is_first("reply"):
            turn.first_reply = self.runtime.clock.now()
        turn.has_content |= bool(reply.blocks)
        turn.usage = turn.usage.plus(reply.usage)
        turn.stop_reason = STOP_REASONS[reply.stop]
        turn.text = reply.blocks[-1].text if reply.blocks and isinstance(reply.blocks[-1], Text) else ""

    @property
    def tool_context(self) -> ToolContext:
        from simulators.harness.claude.tools.context import ToolContext

        shared = self.shared
        return ToolContext(
            self.runtime,
            shared.workspace,
            shared.permissions,
            shared.hooks,
            shared.events,
            shared.definitions,
            shared.toolbox.declarations,
            shared.tasks,
            caller=self,
        )

    def use(self, call: Call) -> ToolCall:
        return self.shared.toolbox.use(self.tool_context, call)

    @abstractmethod
    def spawn(self, call: Call, args: JsonObject, agent_id: str) -> Child: ...

    @abstractmethod
    def fork(self, call_id: str, name: str, skill: Definition) -> Forked: ...

    def call_tool(self, hook: JsonObject, payload: JsonObject) -> HookRun:
        from simulators.harness.claude.tools import mcp_hooks

        return mcp_hooks.run(self.shared.servers, hook, payload, self.runtime.cancel)

    def consult(self, hook: JsonObject, payload: JsonObject) -> JsonObject:
        from simulators.harness.claude.conversation import judgements

        return judgements.of_hook(self, hook, payload)

    def review(self, call: JsonObject) -> JsonObject:
        from simulators.harness.claude.conversation import judgements

        return judgements.of_call(self, call)

    def defer(self, call: JsonObject) -> NoReturn:
        """The turn ends with the call still open, for whoever runs the CLI to decide on."""
        self.turn.stop_reason = "tool_deferred"
        self.turn.extra["deferred_tool_use"] = call
        self.transcript.add("attachment", attachment={"type": messages.DEFERRED, "toolUseID": call["id"]})
        raise TurnOver(ClaudeEnded.TOOL_DEFERRED)

    def deliver(self, outcome: Outcome) -> None:
        source = self.incoming.uuids[outcome.call]
        links = {"sourceToolAssistantUUID": source, "parentUuid": source}
        self.show(self.add_user([outcome.block], toolUseResult=outcome.detail, **links), **outcome.shown)
        self.incoming.keep_more()
        if outcome.interrupter:
            self.turn.refused_by = outcome.interrupter
            self.runtime.cancel.set()
        else:
            self.turn.calls.append((outcome.is_denied, outcome.is_read_only))

    def batches(self, uses: Sequence[ToolCall]) -> Sequence[Sequence[ToolCall]]:
        """Neighbours that only read run together."""
        return [list(batch) for _, batch in groupby(uses, lambda use: use.is_read_only or use)]

    def on_results(self, uses: Sequence[ToolCall]) -> None:
        if any(use.interrupter for use in uses):
            self.mark_interrupted(among_calls=True)
            raise TurnOver(Ended.INTERRUPTED)
        self.turn.stop_blocks = 0
        responses = {use.call.id: use.content for use in uses}  # Of calls that share an id, the last stands for all.
        calls = [use.summary() | {"tool_response": responses[use.call.id]} for use in uses]
        verdict = self.fire("PostToolBatch", {"tool_calls": calls})
        verdict.announce(self.shared.events)
        for use in uses:
            use.follow_up()
        if verdict.halt is not None or verdict.blocks or any(use.halts for use in uses):
            raise TurnOver(ClaudeEnded.HOOK_STOPPED)
        self.after_results(uses)
        self._next_round()

    def after_results(self, uses: Sequence[ToolCall]) -> None:
        """The last chance to end the turn before the model sees the results."""

    def on_stop(self, reply: Reply) -> bool:
        if reply.stop in ("length", "refusal"):
            from simulators.harness.claude.conversation import continuations

            if reply.stop == "length":
                continuations.after_cut_off(self, self.max_tokens)
                self._hit_limit = True
            else:
                continuations.after_refusal(self, reply)
        elif not reply.text.strip() and self.is_main and self.turn.is_first("silence"):
            self.nudge(prompts.SILENT)
        else:
            return self.is_sent_back(reply.text)
        return True

    def is_sent_back(self, last_text: str) -> bool:
        """Run the Stop hooks, and say whether they want more."""
        verdict = self.fire_stop(self.stop_fields(last_text))
        if not self.shared.hooks.awaits("Stop" if self.is_main else "SubagentStop"):
            return False
        from simulators.harness.claude.conversation import continuations

        if not continuations.after_stop_hooks(self, verdict):
            return False
        self._next_round()
        return not continuations.overrules_stop_hooks(self)

    def on_interrupt(self, exchange: Exchange | None, uses: Sequence[ToolCall], unreported: Sequence[ToolCall]) -> None:
        self.shared.events.is_muted |= self.shared.events.is_terminated
        if exchange:
            self.incoming.keep_aborted(exchange)
            self._charge_unfinished(exchange.reply)
        for use in unreported:
            use.abort(is_skipped=bool(self.turn.refused_by))
        self.mark_interrupted(among_calls=bool(uses))

    def mark_interrupted(self, among_calls: bool) -> None:
        self.turn.was_interrupted = True
        if among_calls:
            self.turn.aborted = ClaudeEnded.ABORTED_TOOLS
        marker = messages.INTERRUPTED_TOOL if among_calls else prompts.INTERRUPTED
        entry = self.add_user([{"type": "text", "text": marker}])
        if self.is_main:
            self.show(entry)

    def _charge_unfinished(self, reply: Reply) -> None:
        """The real CLI guesses a token for three characters."""
        if reply.id:
            self.shared.record.charge(self.model_name, Usage(reply.usage.input, round(len(reply.text) / 3)))

    def _next_round(self) -> None:
        self.turn.rounds += 1
        if 0 < self.max_turns <= self.turn.rounds:
            self.turn.user_messages = self.max_turns + 1
            raise TurnOver(ClaudeEnded.MAX_TURNS, f"Reached maximum number of turns ({self.max_turns})")
