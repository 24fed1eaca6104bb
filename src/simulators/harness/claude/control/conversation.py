"""The main conversation, when messages and interrupts can come at any moment."""

from __future__ import annotations

import time
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from simulators.conversation import Json, JsonObject, Message, Reply, Request
from simulators.harness.cancel import Interrupted
from simulators.harness.claude import local, models, objections, prompts, tasks
from simulators.harness.claude.app import App
from simulators.harness.claude.control import backlog
from simulators.harness.claude.control.backlog import Backlog, Prompt
from simulators.harness.claude.control.channel import Bell
from simulators.harness.claude.control.errands import Errands
from simulators.harness.claude.control.stream import Stream
from simulators.harness.claude.session import Session
from simulators.harness.dialect import Ending, TurnOver
from simulators.harness.model import Event, Exchange

if TYPE_CHECKING:
    from simulators.harness.claude.calls import Use

_POLL_SECONDS = 0.02
_CUT_SHORT = ("interrupted", "aborted_streaming", "aborted_tools", "failed")
_UNCHECKED = "prompt_check: the turn was stopped before its prompt was checked"


class Conversation(Session):
    """`serve` is for the main thread. The reader calls the methods below it, up to `accept`, with the lock held."""

    def __init__(self, app: App) -> None:
        super().__init__(app)
        assert isinstance(app.events, Stream)
        self.stream = app.events
        self.backlog = Backlog()
        self.errands = Errands(app.runtime, self.abort)
        self.failure: BaseException | None = None
        """What ends the process at once."""
        self._current: list[Prompt] = []
        """Those of the turn that is running or is about to."""
        self._joined: list[Prompt] = []
        self._seen: set[str] = set()
        self._bell = Bell()
        self._deadline: float | None = None
        """Set when the input has ended."""
        self._next_model = ""
        self._asides: list[JsonObject] = []
        """Entries that wait, because they must not come between a call and its result."""
        self._is_asking_model = self._is_preempted = False

    def serve(self) -> None:
        """Run turns until the input has ended and nothing is left to do. Raises `Interrupted` after a signal."""
        while not self.failure and (current := self._await_turn()):
            self.is_verbatim = current[0].is_verbatim
            self.run(backlog.merged(current), current[0].origin)
        if self.failure:
            raise self.failure

    def submit(self, prompt: Prompt) -> None:
        if prompt.uuid in self._seen:
            self.stream.acknowledge(prompt.content, prompt.uuid)
            return
        self._seen.update(backlog.uuids([prompt]))
        if not self._current:
            self.stream.enter("running")
        self.stream.track(backlog.uuids([prompt]), "queued")
        self.backlog.add(prompt)
        if not self._current:
            self._advance()
        elif prompt.priority == "now" and self._is_asking_model and not self.runtime.cancel.is_set:
            self._is_preempted = True
            self.runtime.cancel.set()

    def interrupt(self) -> None:
        if self._current:
            self._is_preempted = False
            self.runtime.cancel.set()

    def drop(self, dropped: list[Prompt]) -> list[str]:
        """Take messages out of the backlog for good."""
        uuids = backlog.uuids(self.backlog.take(dropped))
        self.stream.track(uuids, "cancelled")
        return uuids

    def switch_model(self, name: str, shows_alias: bool = False) -> None:
        """From the next request on. A conversation that has begun records it as a `/model` command."""
        model = models.resolve(name, self.app.config.env)
        if model != self.chosen_model and self.transcript.history:
            label = f"{name} ({model})" if shows_alias and name not in (model, "default") else model
            outcome = self._draft(f"<local-command-stdout>Set model to `{label}`</local-command-stdout>")
            self.show(outcome, isReplay=True, local_command_run={"command": "model", "args": name})
            self._asides += [self._draft(local.invocation("model", name)), outcome]
            if not self._current:
                self._keep_asides()
        self.chosen_model = self._next_model = model

    def end_input(self) -> None:
        self._deadline = time.monotonic() + tasks.GRACE_SECONDS
        self._bell.ring()

    def abort(self, failure: BaseException) -> None:
        with self.stream.lock:
            self.failure, self.stream.is_muted = failure, True
            self.interrupt()
            self._bell.ring()

    def accept(self, prompt: Message) -> None:
        # An interrupt stays in force, and ends the turn when the prompt has been taken.
        with suppress(Interrupted):
            self.errands.wait(self.runtime.cancel)
        super().accept(prompt)
        if not self._current[0].wants_answer:
            raise TurnOver("local")

    def keep_prompt(self, content: Json, **fields: Json) -> JsonObject:
        last = self._current[-1]
        entry = super().keep_prompt(content, uuid=last.uuid)
        if self.app.checkpoints:
            self.app.checkpoints.begin(entry["uuid"])
        self.stream.echo = entry if last.is_from_host else None
        return entry

    def on_local_command(self, invocation: str) -> None:
        self._replay(invocation, self._current[-1].uuid)

    def request(self, attempt: int) -> Request:
        with self.stream.lock:
            self.model_name, self._next_model = self._next_model or self.model_name, ""
            self._keep_asides()
            self._give_way()
            self._is_asking_model = True
        return super().request(attempt)

    def on_event(self, event: Event, exchange: Exchange) -> None:
        if self._current[-1].uuid and not self.turn.first_request:
            usage = exchange.reply.usage
            self.turn.first_request = {
                "request_sent_wall_ms": self.turn.started,
                "first_request_input_tokens": usage.total - usage.output,
                "first_request_cache_read_input_tokens": usage.cache_read,
            }
        super().on_event(event, exchange)

    def on_reply(self, reply: Reply) -> None:
        with self.stream.lock:
            self._is_asking_model = False
        super().on_reply(reply)

    def is_sent_back(self, last_text: str) -> bool:
        """An interrupt among the Stop hooks comes too late to spoil the turn."""
        try:
            return super().is_sent_back(last_text)
        except Interrupted:
            if self.runtime.cancel.signal:
                raise
            return False

    def on_results(self, uses: Sequence[Use]) -> None:
        super().on_results(uses)
        with self.stream.lock:
            self._give_way("aborted_tools")
            arrived = self.backlog.take_steering()
            self._joined += arrived
        for prompt in [prompt for prompt in arrived if self._admits(prompt)]:
            self.transcript.add("attachment", attachment={"type": "queued_command", "prompt": prompt.content})
            self._replay(prompt.content, prompt.uuid)
        self.stream.join_turn(backlog.uuids(arrived))

    def on_interrupt(self, exchange: Exchange | None, uses: Sequence[Use], unreported: Sequence[Use]) -> None:
        with self.stream.lock:
            self.stream.is_muted |= self.app.is_terminated
            if not self.turn.is_announced:
                self.announce()
                self.turn.extra |= {"num_turns": 0, "errors": [_UNCHECKED]}
            super().on_interrupt(exchange, uses, unreported)

    def mark_interrupted(self, among_calls: bool) -> None:
        """An urgent message leaves no mark: it is the next thing that the model reads."""
        if self._is_preempted and not among_calls:
            blocks = [entry["message"]["content"][0] for entry in self.incoming.entries]
            self.turn.text = blocks[-1].get("text", "") if blocks else ""
            self.turn.has_content |= bool(blocks)
        else:
            self._is_preempted = False
            super().mark_interrupted(among_calls)

    def conclude(self, ending: Ending) -> None:
        """In one piece, so that a message that answers the result finds the session idle."""
        with self.stream.lock:
            ending = Ending("aborted_streaming") if self._is_preempted and ending.reason == "interrupted" else ending
            is_cut_short = ending.reason in _CUT_SHORT
            outcome = "cancelled" if is_cut_short else "completed"
            self.stream.track(backlog.uuids(self._joined), outcome)
            super().conclude(ending)
            self._keep_asides()
            self._take_news()
            idle = {"idle": True} if is_cut_short and not self.backlog.prompts else {}
            self.stream.track(backlog.uuids(self._current), outcome, **idle)
            self._forget_interrupt()
            self._advance()

    def _await_turn(self) -> list[Prompt]:
        """Nothing, when there will be no more."""
        while True:
            with self.stream.lock:
                if self.runtime.cancel.signal:
                    self.runtime.cancel.check()
                if not self._current:
                    self._take_news()
                    self._advance()
                is_over = self._deadline is not None and not self.app.tasks
                if self._current or is_over or self.failure:
                    return [] if self.failure else self._current
                self._bell = bell = Bell()
            # A message and its interrupt may come together, and then the turn has to answer both.
            with suppress(Interrupted):
                self.runtime.cancel.wait(_POLL_SECONDS if self.app.tasks else None, read=[bell.descriptor])

    def _take_news(self) -> None:
        """The model hears of each background task that has ended, in a turn of its own."""
        is_late = self._deadline is not None and time.monotonic() > self._deadline and not self.backlog.prompts
        for task in list(self.app.tasks):
            if is_late and not task.has_ended:
                task.stop()
            if task.has_ended and (news := tasks.news_of(task)):
                frame = {"message": {"content": news.text}, "origin": news.origin, "priority": "later"}
                self.backlog.add(Prompt(frame))

    def _advance(self) -> None:
        """Choose the next turn, or go idle."""
        self._current, self._joined, self._next_model = [], [], ""
        if self.runtime.cancel.signal:
            return
        self._current = self.backlog.take_turn() if self.backlog.prompts else []
        self.stream.enter("running" if self._current else "idle")
        for prompt in self._current[:-1]:
            if prompt.uuid:
                self.stream.acknowledge(prompt.content, prompt.uuid)
        self.stream.begin_turn(backlog.uuids(self._current))
        if self._current:
            self._bell.ring()

    def _forget_interrupt(self) -> None:
        cancel = self.runtime.cancel
        self._is_asking_model = self._is_preempted = False
        if not cancel.last_signal:
            cancel.clear()
        # Looked at again, because a signal can come between any two lines.
        if cancel.last_signal:
            cancel.signal = cancel.signal or cancel.last_signal
            cancel.set()

    def _give_way(self, reason: str = "aborted_streaming") -> None:
        if self.backlog.is_urgent:
            raise TurnOver(reason)

    def _admits(self, prompt: Prompt) -> bool:
        """Whether the hooks let a message join the turn."""
        text = Message("user", prompts.blocks_of({"content": prompt.content})).text
        verdict = self.fire_on_prompt("UserPromptSubmit", {"prompt": text})
        verdict.announce(self.stream)
        return not objections.heed(self, verdict, text)

    def _replay(self, content: Json, uuid: str) -> None:
        self.stream.replay(self._draft(content, uuid))

    def _draft(self, content: Json, uuid: str = "") -> JsonObject:
        return self.transcript.draft("user", message={"role": "user", "content": content}, uuid=uuid)

    def _keep_asides(self) -> None:
        while self._asides:
            self.transcript.keep(self._asides.pop(0))
