"""The main conversation, when messages and interrupts can come at any moment."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from simulators.conversation import Json, JsonObject, Message, Reply, Request
from simulators.harness.agent.endings import Ended, Ending, TurnOver
from simulators.harness.claude.conversation import local_commands
from simulators.harness.claude.conversation.endings import ClaudeEnded
from simulators.harness.claude.conversation.session import Session
from simulators.harness.claude.conversation.shared import Shared
from simulators.harness.claude.frontends.control import backlog
from simulators.harness.claude.frontends.control.backlog import Prompt
from simulators.harness.claude.frontends.control.reporter import Fate, Reporter
from simulators.harness.claude.frontends.control.turns import Turns
from simulators.harness.claude.frontends.control.worker import Worker
from simulators.harness.claude.settings import models
from simulators.harness.claude.store import messages
from simulators.harness.model.exchange import Event, Exchange
from simulators.harness.system.cancel import Interrupted

if TYPE_CHECKING:
    from simulators.harness.claude.tools.calls import ToolCall

_CUT_SHORT = (Ended.INTERRUPTED, Ended.FAILED, ClaudeEnded.ABORTED_STREAMING, ClaudeEnded.ABORTED_TOOLS)
_UNCHECKED = "prompt_check: the turn was stopped before its prompt was checked"


class LiveSession(Session):
    def __init__(self, shared: Shared) -> None:
        super().__init__(shared)
        assert isinstance(shared.events, Reporter)
        self.reporter = shared.events
        self.turns = Turns(shared.tasks, self.reporter)
        self.worker = Worker(shared.runtime, self.turns.abort)
        self._joined: list[Prompt] = []
        self._next_model = ""
        self._held_entries: list[JsonObject] = []
        """Entries that wait, because they must not come between a call and its result."""

    def serve(self) -> None:
        """Run turns until the input has ended and nothing is left to do. Raises `Interrupted` after a signal."""
        while current := self.turns.next_turn():
            self.is_verbatim, self._joined = current[0].is_verbatim, []
            self.run(backlog.merged(current), current[0].origin)

    def switch_model(self, name: str, shows_alias: bool = False) -> None:
        """From the next request on. A conversation that has begun records it as a `/model` command."""
        model = models.resolve(name, self.shared.config.env)
        if model != self.chosen_model and self.transcript.history:
            label = f"{name} ({model})" if shows_alias and name not in (model, "default") else model
            outcome = self._draft(f"<local-command-stdout>Set model to `{label}`</local-command-stdout>")
            self.show(outcome, isReplay=True, local_command_run={"command": "model", "args": name})
            self._held_entries += [self._draft(local_commands.invocation("model", name)), outcome]
        self.choose_model(name)
        if self.turns.current:
            self._next_model = model
        else:
            self._keep_held_entries()

    def accept(self, prompt: Message) -> None:
        # An interrupt stays in force, and ends the turn when the prompt has been taken.
        with suppress(Interrupted):
            self.worker.wait(self.runtime.cancel)
        super().accept(prompt)
        if not self.turns.current[0].wants_answer:
            raise TurnOver(ClaudeEnded.LOCAL)

    def keep_prompt(self, content: Json, **fields: Json) -> JsonObject:
        last = self.turns.current[-1]
        entry = super().keep_prompt(content, uuid=last.uuid)
        if self.shared.workspace.checkpoints:
            self.shared.workspace.checkpoints.begin(entry["uuid"])
        self.reporter.echo = entry if last.is_from_host else None
        return entry

    def on_local_command(self, invocation: str) -> None:
        self._replay(invocation, self.turns.current[-1].uuid)

    def request(self, attempt: int) -> Request:
        with self.reporter.lock:
            self.model_name, self._next_model = self._next_model or self.model_name, ""
            self._keep_held_entries()
            self._give_way()
            self.turns.is_asking_model = True
        return super().request(attempt)

    def on_event(self, event: Event, exchange: Exchange) -> None:
        if self.turns.current[-1].uuid and not self.turn.first_request:
            usage = exchange.reply.usage
            self.turn.first_request = {
                "request_sent_wall_ms": self.turn.started,
                "first_request_input_tokens": usage.total - usage.output,
                "first_request_cache_read_input_tokens": usage.cache_read,
            }
        super().on_event(event, exchange)

    def on_reply(self, reply: Reply) -> None:
        with self.reporter.lock:
            self.turns.is_asking_model = False
        super().on_reply(reply)

    def is_sent_back(self, last_text: str) -> bool:
        """An interrupt among the Stop hooks comes too late to spoil the turn."""
        try:
            return super().is_sent_back(last_text)
        except Interrupted:
            if self.runtime.cancel.signal:
                raise
            return False

    def on_results(self, uses: Sequence[ToolCall]) -> None:
        super().on_results(uses)
        with self.reporter.lock:
            self._give_way(ClaudeEnded.ABORTED_TOOLS)
            arrived = self.turns.backlog.take_steering()
            self._joined += arrived
        for prompt in [prompt for prompt in arrived if self._admits(prompt)]:
            self.transcript.add("attachment", attachment={"type": "queued_command", "prompt": prompt.content})
            self._replay(prompt.content, prompt.uuid)
        self.reporter.join_turn(backlog.uuids(arrived))

    def on_interrupt(self, exchange: Exchange | None, uses: Sequence[ToolCall], unreported: Sequence[ToolCall]) -> None:
        with self.reporter.lock:
            self.reporter.is_muted |= self.shared.events.is_terminated
            if not self.turn.is_announced:
                self.announce()
                self.turn.extra |= {"num_turns": 0, "errors": [_UNCHECKED]}
            super().on_interrupt(exchange, uses, unreported)

    def mark_interrupted(self, among_calls: bool) -> None:
        """An urgent message leaves no mark: it is the next thing that the model reads."""
        if self.turns.is_preempted and not among_calls:
            blocks = [entry["message"]["content"][0] for entry in self.incoming.entries]
            self.turn.text = blocks[-1].get("text", "") if blocks else ""
            self.turn.has_content |= bool(blocks)
        else:
            self.turns.is_preempted = False
            super().mark_interrupted(among_calls)

    def conclude(self, ending: Ending) -> None:
        """In one piece, so that a message that answers the result finds the session idle."""
        with self.reporter.lock:
            if self.turns.is_preempted and ending.reason == Ended.INTERRUPTED:
                ending = Ending(ClaudeEnded.ABORTED_STREAMING)
            outcome: Fate = "cancelled" if ending.reason in _CUT_SHORT else "completed"
            self.reporter.track(backlog.uuids(self._joined), outcome)
            super().conclude(ending)
            self._keep_held_entries()
            self._next_model = ""
            self.turns.end_turn(outcome)

    def _give_way(self, reason: ClaudeEnded = ClaudeEnded.ABORTED_STREAMING) -> None:
        if self.turns.backlog.is_urgent:
            raise TurnOver(reason)

    def _admits(self, prompt: Prompt) -> bool:
        """Whether the hooks let a message join the turn."""
        text = Message("user", messages.blocks_of({"content": prompt.content})).text
        verdict = self.fire_on_prompt("UserPromptSubmit", {"prompt": text})
        return not self.heed(verdict, text)

    def _replay(self, content: Json, uuid: str) -> None:
        self.reporter.replay(self._draft(content, uuid))

    def _draft(self, content: Json, uuid: str = "") -> JsonObject:
        return self.transcript.draft("user", message={"role": "user", "content": content}, uuid=uuid)

    def _keep_held_entries(self) -> None:
        while self._held_entries:
            self.transcript.keep(self._held_entries.pop(0))
