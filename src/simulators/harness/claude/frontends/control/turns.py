"""Which turn runs now, and which comes next. All but `next_turn` and `abort` need the reporter's lock held."""

import time
from contextlib import suppress

from simulators.harness.claude.frontends.control.backlog import Backlog, Prompt, uuids
from simulators.harness.claude.frontends.control.reporter import Fate, Reporter
from simulators.harness.claude.tools.tasks import GRACE_SECONDS, Tasks
from simulators.harness.system.cancel import Bell, Interrupted

_POLL_SECONDS = 0.02


class Turns:
    def __init__(self, tasks: Tasks, reporter: Reporter) -> None:
        self._tasks = tasks
        self._reporter = reporter
        self._cancel = tasks.runtime.cancel
        self.backlog = Backlog()
        self.current: list[Prompt] = []
        """Those of the turn that is running or is about to."""
        self.is_asking_model = False
        self.is_preempted = False
        """It was an urgent message that cancelled the turn."""
        self.failure: BaseException | None = None
        """What ends the process at once."""
        self._seen: set[str] = set()
        self._bell = Bell()
        self._deadline: float | None = None
        """For background commands, once the input has ended."""

    def submit(self, prompt: Prompt) -> None:
        if prompt.uuid in self._seen:
            self._reporter.acknowledge(prompt.content, prompt.uuid)
            return
        self._seen.update(uuids([prompt]))
        if not self.current:
            self._reporter.enter("running")
        self._reporter.track(uuids([prompt]), "queued")
        self.backlog.add(prompt)
        if not self.current:
            self._advance()
        elif prompt.priority == "now" and self.is_asking_model and not self._cancel.is_set:
            self.is_preempted = True
            self._cancel.set()

    def interrupt(self) -> None:
        if self.current:
            self.is_preempted = False
            self._cancel.set()

    def drop(self, dropped: list[Prompt]) -> list[str]:
        """Take messages out of the backlog for good."""
        gone = uuids(self.backlog.take(dropped))
        self._reporter.track(gone, "cancelled")
        return gone

    def end_input(self) -> None:
        self._deadline = time.monotonic() + GRACE_SECONDS
        self._bell.ring()

    def abort(self, failure: BaseException) -> None:
        with self._reporter.lock:
            self.failure, self._reporter.is_muted = failure, True
            self.interrupt()
            self._bell.ring()

    def next_turn(self) -> list[Prompt]:
        """Waits for it; empty when there will be no more. Raises the `failure`, or `Interrupted` after a signal."""
        while True:
            with self._reporter.lock:
                if self.failure:
                    raise self.failure
                if self._cancel.signal:
                    raise Interrupted
                if not self.current:
                    self._take_news()
                    self._advance()
                if self.current or (self._deadline is not None and not self._tasks.background):
                    return self.current
                self._bell = bell = Bell()
            # A message and its interrupt may come together, and then the turn has to answer both.
            with suppress(Interrupted):
                self._cancel.wait(_POLL_SECONDS if self._tasks.background else None, read=[bell.descriptor])

    def end_turn(self, outcome: Fate) -> None:
        self._take_news()
        idle = {"idle": True} if outcome == "cancelled" and not self.backlog.prompts else {}
        self._reporter.track(uuids(self.current), outcome, **idle)
        self.current, self.is_asking_model, self.is_preempted = [], False, False
        self._cancel.clear_interrupt()
        if not self._cancel.signal:
            self._advance()

    def _take_news(self) -> None:
        """The model hears of each background task that has ended, in a turn of its own."""
        is_late = self._deadline is not None and time.monotonic() > self._deadline
        for task in list(self._tasks.background):
            if is_late and not task.has_ended:
                task.stop()
            if task.has_ended and (news := self._tasks.news_of(task)):
                text, origin = news
                frame = {"message": {"content": text}, "origin": origin, "priority": "later"}
                self.backlog.add(Prompt(frame))

    def _advance(self) -> None:
        """Choose the next turn, or go idle."""
        self.current = self.backlog.take_turn() if self.backlog.prompts else []
        self._reporter.enter("running" if self.current else "idle")
        for prompt in self.current[:-1]:
            if prompt.uuid:
                self._reporter.acknowledge(prompt.content, prompt.uuid)
        self._reporter.begin_turn(uuids(self.current))
        if self.current:
            self._bell.ring()
