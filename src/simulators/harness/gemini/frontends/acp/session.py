"""A conversation under ACP. The real CLI runs its tools by other code there: in order, singly, and without hooks."""

from collections import Counter
from collections.abc import Sequence
from itertools import takewhile
from typing import cast

from simulators.conversation import Json, JsonObject, Message, Reply, Text, text_of
from simulators.harness.agent.endings import Ended, Ending, TurnOver
from simulators.harness.agent.loop import Agent
from simulators.harness.formats import lenient
from simulators.harness.formats.jsonrpc import RequestFailed
from simulators.harness.gemini.conversation import failures
from simulators.harness.gemini.conversation.client import ModelClient
from simulators.harness.gemini.conversation.dialogue import NO_REPLY
from simulators.harness.gemini.conversation.endings import EndedBy
from simulators.harness.gemini.conversation.project import Project
from simulators.harness.gemini.conversation.session import Session
from simulators.harness.gemini.frontends.acp import catalogue, content, slash_commands
from simulators.harness.gemini.frontends.acp.connection import internal_error
from simulators.harness.gemini.frontends.acp.reporter import Reporter
from simulators.harness.gemini.hooks.answers import Answer, HookEvent
from simulators.harness.gemini.policy.rules import SHELL, Mode
from simulators.harness.gemini.store.transcript import Transcript
from simulators.harness.gemini.tools.calls import ToolCall
from simulators.harness.gemini.tools.outcomes import Outcome, Refusal
from simulators.harness.gemini.tools.toolbox import Toolbox
from simulators.harness.model.errors import ModelError
from simulators.harness.model.exchange import Event, Exchange
from simulators.harness.system.cancel import Interrupted

_COUNTS = {
    "inputTokens": "promptTokenCount",
    "outputTokens": "candidatesTokenCount",
    "cachedReadTokens": "cachedContentTokenCount",
    "thoughtTokens": "thoughtsTokenCount",
}
# The real CLI passes on an error's whole body, unless it has made an error of its own from it.
_STATUSES_PUT_IN_WORDS = (404, 429, 499, 503)


class LiveSession(Session):
    def __init__(
        self, project: Project, toolbox: Toolbox, client: ModelClient, transcript: Transcript, reporter: Reporter
    ) -> None:
        super().__init__(project, toolbox, client, transcript, reporter)
        self.reporter = reporter
        self._spent: dict[str, Counter[str]] = {}
        """This turn's tokens, by model."""
        self._chosen_for = client.requested
        self._just_chosen = ""

    def set_mode(self, mode: str) -> None:
        if all(mode != offered["id"] for offered in catalogue.modes(self.config)):
            raise internal_error(f"Invalid or unavailable mode: {mode}")
        if mode in ("autoEdit", "yolo") and not self.config.trusted:
            raise internal_error("Cannot enable privileged approval modes in an untrusted folder.")
        self.tool_context.switch_mode(cast(Mode, mode))

    def take_turn(self, prompt: Sequence[JsonObject]) -> JsonObject:
        """The answer to `session/prompt`. Raises `RequestFailed` or `HostGone`."""
        self._spent, self.met_a_limit = {}, False
        self.reporter.begin_turn()
        try:
            ending = self._run(prompt)
        except Interrupted:
            ending = Ending(Ended.INTERRUPTED)
        if ending.reason == Ended.INTERRUPTED:
            return {"stopReason": "cancelled"}
        if ending.reason == Ended.STEP_LIMIT:
            self.runtime.console.err(f"{ending.message}\n")
        elif ending.error:
            raise _api_error(ending.error, ending.message)
        self._count_round()
        is_cut_short = self.met_a_limit or ending.reason in (EndedBy.TURN_LIMIT, Ended.STEP_LIMIT)
        return {"stopReason": "max_turn_requests" if is_cut_short else "end_turn", **self._usage()}

    def prepare_step(self) -> Reply | None:
        if self._chosen_for != (requested := self.client.requested):
            self._chosen_for, self.model_name = requested, ""
        had_model = bool(self.model_name)
        instead = super().prepare_step()
        self._just_chosen = self._just_chosen if had_model else self.model_name
        return instead

    def on_event(self, event: Event, exchange: Exchange) -> None:
        self.runtime.cancel.check()
        super().on_event(event, exchange)

    def on_failure(self, error: ModelError, exchange: Exchange, attempt: int) -> float | Reply | None:
        """A reply that stays invalid ends the turn as if the model had said nothing."""
        try:
            return super().on_failure(error, exchange, attempt)
        except TurnOver as over:
            if over.ending.reason != EndedBy.INVALID_REPLY:
                raise
            return NO_REPLY

    def on_reply(self, reply: Reply) -> None:
        super().on_reply(reply)
        if reply.calls:
            self._count_round()

    def in_running_order(self, uses: Sequence[ToolCall]) -> Sequence[ToolCall]:
        return uses

    def batches(self, uses: Sequence[ToolCall]) -> Sequence[Sequence[ToolCall]]:
        return [[use] for use in uses]

    def fire_for_tool(self, event: HookEvent, fields: JsonObject) -> Answer:
        return Answer()

    def on_results(self, uses: Sequence[ToolCall]) -> None:
        for use in uses:
            use.outcome.display = _saved_display(use)
        super().on_results(uses)

    def stop_if_told(self, uses: Sequence[ToolCall]) -> None:
        if self.runtime.cancel.is_set:
            raise TurnOver(Ended.INTERRUPTED)

    def on_interrupt(self, exchange: Exchange | None, uses: Sequence[ToolCall], unreported: Sequence[ToolCall]) -> None:
        """Every call still gets its update. Those that had not begun count as denied."""
        super().on_interrupt(exchange, uses, unreported)
        for use in unreported:
            if not self.reporter.is_running(use):
                use.reject(Refusal("policy_violation" if use.tool.name in self.tools else "tool_not_registered", ""))
            elif use.tool.name == SHELL:
                use.outcome = Outcome("Command was cancelled by user.", "Command cancelled by user.")
            else:
                use.outcome = Outcome("Tool call aborted", error="cancelled")
            self.reporter.result(use)

    def _run(self, prompt: Sequence[JsonObject]) -> Ending:
        blocks = content.blocks(self.project, self.reporter, prompt)
        words = text_of(list(takewhile(lambda block: isinstance(block, Text), blocks))).strip()
        if said := slash_commands.answer(self.project, self.client.requested, words):
            self.reporter.say(said)
            return Ending(Ended.COMPLETED)
        return Agent(self).run_turn(Message("user", blocks))

    def _count_round(self) -> None:
        """The real CLI counts only the last reply before the tools or the end, and after the first round names the
        model as it was asked for: `auto`, say."""
        counts, model = self.reporter.counts, self._just_chosen or self.client.requested
        self.reporter.counts, self._just_chosen = {}, ""
        if tokens := +Counter({name: lenient.typed(counts, key, default=0) for name, key in _COUNTS.items()}):
            self._spent.setdefault(model, Counter()).update(tokens)

    def _usage(self) -> JsonObject:
        total = sum(self._spent.values(), Counter[str]())
        usage = {"inputTokens": 0, "outputTokens": 0, **total}
        usage["totalTokens"] = total["inputTokens"] + total["outputTokens"]
        by_model = [{"model": model, "token_count": _quota(tokens)} for model, tokens in self._spent.items()]
        return {"usage": usage, "_meta": {"quota": {"token_count": _quota(total), "model_usage": by_model}}}


def _quota(tokens: Counter[str]) -> JsonObject:
    return {"input_tokens": tokens["inputTokens"], "output_tokens": tokens["outputTokens"]}


def _saved_display(use: ToolCall) -> Json:
    """What `session/load` can show later. Of a command the real CLI saves a screen, which it does not replay."""
    if use.outcome.error:
        return None if use.outcome.error in ("cancelled", "tool_not_registered") else use.outcome.message
    return None if use.tool.name == SHELL else use.outcome.display


def _api_error(error: ModelError, message: str) -> RequestFailed:
    status = error.failure.status
    if status not in (0, *_STATUSES_PUT_IN_WORDS):
        message = failures.body_of(error)
    return RequestFailed(message, 500 if status in (0, 404) else status)
