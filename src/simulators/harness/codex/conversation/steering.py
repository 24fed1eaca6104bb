"""A session that takes more input while a turn runs. As in the real CLI, that cuts short a reply that is streaming."""

import threading
from collections.abc import Callable, Sequence

from simulators.conversation import Message, Reply
from simulators.harness.agent.endings import Ending, Overruled
from simulators.harness.agent.loop import Agent
from simulators.harness.codex.conversation.listener import Listener
from simulators.harness.codex.conversation.prompts import Prompt
from simulators.harness.codex.conversation.session import Session
from simulators.harness.codex.settings.config import Config
from simulators.harness.codex.store.transcript import Thread
from simulators.harness.codex.tools.toolbox import Toolbox
from simulators.harness.model.errors import ModelError
from simulators.harness.model.exchange import Event, Exchange
from simulators.harness.runtime import Runtime
from simulators.harness.system.cancel import Cancel


class _SteerableCancel(Cancel):
    """While a reply streams, steering ends a wait too. In all else it is `plain`, whose state it shares."""

    __slots__ = ("_leave_stream", "is_streaming", "steered")

    def __init__(self, plain: Cancel, leave_stream: Callable[[Exchange], Reply]) -> None:
        self.__dict__ = vars(plain)
        self._leave_stream = leave_stream
        self.steered = Cancel()
        self.is_streaming = False

    def wait(self, seconds: float | None, read: Sequence[int] = (), write: Sequence[int] = ()) -> list[int]:
        if not self.is_streaming:
            return super().wait(seconds, read, write)
        with self.steered.listening() as steered:
            ready = super().wait(seconds, [*read, steered], write)
        if steered in ready:
            raise Overruled(self._leave_stream)
        return ready


class SteerableSession(Session):
    def __init__(self, runtime: Runtime, config: Config, thread: Thread, toolbox: Toolbox, listener: Listener) -> None:
        own = runtime.branch()
        own.cancel = self._cancel = _SteerableCancel(runtime.cancel, self._leave_stream)
        super().__init__(own, config, thread, toolbox, listener)
        self._agent = Agent(self)
        self._lock = threading.Lock()
        self._waiting = 0
        """Messages that the loop has been given and has not yet handed back."""
        self._is_listening = False
        self.has_begun = threading.Event()
        """Set when `steer` can first succeed."""

    def open_turn(self, turn_id: str = "") -> None:
        """An interrupt may have left a stream, and steering that was never heard."""
        with self._lock:
            self._waiting, self._is_listening, self._cancel.is_streaming = 0, False, False
            self._cancel.steered.clear()
        super().open_turn(turn_id)

    def run_turn(self, prompt: Prompt) -> Ending:
        return self._agent.run_turn(prompt)

    def steer(self, prompt: Prompt) -> bool:
        """False when the turn is too near its end to hear it."""
        with self._lock:
            if is_heard := self._is_listening and not self._cancel.is_set and self._agent.steer(prompt):
                self._waiting += 1
                self._cancel.steered.set()
            return is_heard

    def accept(self, prompt: Message) -> None:
        with self._lock:
            self._is_listening = True
        self.has_begun.set()
        super().accept(prompt)

    def accept_steering(self, message: Message) -> None:
        with self._lock:
            self._waiting -= 1
            if not self._waiting:
                self._cancel.steered.clear()
        super().accept_steering(message)

    def on_event(self, event: Event, exchange: Exchange) -> None:
        self._cancel.is_streaming = event.data.get("type") != "response.completed"
        if self._waiting and event.data.get("type") == "response.created":
            raise Overruled(self._leave_stream)
        super().on_event(event, exchange)

    def on_failure(self, error: ModelError, exchange: Exchange, attempt: int) -> float | Reply:
        self._cancel.is_streaming = False
        return super().on_failure(error, exchange, attempt)

    def on_stop(self, reply: Reply) -> bool:
        if self._waiting:
            self.settle()
            return True
        goes_on = super().on_stop(reply)
        with self._lock:
            self._is_listening = goes_on or self._waiting > 0
            return self._is_listening

    def _leave_stream(self, exchange: Exchange) -> Reply:
        self._cancel.is_streaming = False
        return self.give_up(exchange)
