"""A session that takes more input while a turn runs. As in the real CLI, that cuts short a reply that is streaming."""

import threading
from collections.abc import Sequence

from simulators.conversation import Call, Failure, Message, Reply
from simulators.harness.agent.endings import Ending
from simulators.harness.agent.loop import Agent
from simulators.harness.codex.conversation.prompts import Prompt
from simulators.harness.codex.conversation.session import Session
from simulators.harness.codex.frontends.app_server import dynamic_tools
from simulators.harness.codex.frontends.app_server.audience import Audience
from simulators.harness.codex.frontends.app_server.reporter import Reporter
from simulators.harness.codex.settings.config import Config
from simulators.harness.codex.store.transcript import Thread
from simulators.harness.codex.tools.calls import ToolCall
from simulators.harness.model.errors import ModelError
from simulators.harness.model.exchange import Event, Exchange
from simulators.harness.system.cancel import Cancel

_STEERED = "steered"


class _SteerableCancel(Cancel):
    """While a reply streams, steering ends a wait too."""

    def __init__(self) -> None:
        super().__init__()
        self.steered = Cancel()
        self.is_streaming = False

    def wait(self, seconds: float | None, read: Sequence[int] = (), write: Sequence[int] = ()) -> list[int]:
        if not self.is_streaming:
            return super().wait(seconds, read, write)
        with self.steered.listening() as steered:
            ready = super().wait(seconds, [*read, steered], write)
        if steered in ready:
            raise ModelError(_STEERED, Failure(0, ""))
        return ready


class LiveSession(Session):
    def __init__(self, config: Config, thread: Thread, audience: Audience) -> None:
        runtime = audience.hub.runtime.branch()
        runtime.cancel = self._switch = _SteerableCancel()
        self.reporter = Reporter(self, audience)
        super().__init__(runtime, config, thread, self.reporter)
        self._audience = audience
        self._agent = Agent(self)
        self._lock = threading.Lock()
        self._waiting = 0
        """Messages that the loop has been given and has not yet handed back."""
        self._is_listening = False
        self.has_begun = threading.Event()
        """Set when `steer` can first succeed."""

    def run_turn(self, prompt: Prompt) -> Ending:
        return self._agent.run_turn(prompt)

    def steer(self, prompt: Prompt) -> bool:
        """False when the turn is too near its end to hear it."""
        with self._lock:
            if is_heard := self._is_listening and not self._switch.is_set and self._agent.steer(prompt):
                self._waiting += 1
                self._switch.steered.set()
            return is_heard

    def accept(self, prompt: Message) -> None:
        with self._lock:
            self._waiting, self._is_listening, self._switch.is_streaming = 0, True, False
            self._switch.steered.clear()
        self.has_begun.set()
        super().accept(prompt)

    def accept_steering(self, message: Message) -> None:
        with self._lock:
            self._waiting -= 1
            if not self._waiting:
                self._switch.steered.clear()
        super().accept_steering(message)

    def on_event(self, event: Event, exchange: Exchange) -> None:
        self._switch.is_streaming = event.data.get("type") != "response.completed"
        if self._waiting and event.data.get("type") == "response.created":
            raise ModelError(_STEERED, Failure(0, ""))
        super().on_event(event, exchange)

    def on_failure(self, error: ModelError, exchange: Exchange, attempt: int) -> float | Reply:
        self._switch.is_streaming = False
        if error.kind != _STEERED:
            return super().on_failure(error, exchange, attempt)
        return self.give_up(exchange)

    def use(self, call: Call) -> ToolCall:
        if dynamic_tools.is_declared(call, self.thread.dynamic_tools):
            return dynamic_tools.DynamicCall(self, call, self._audience)
        return super().use(call)

    def on_stop(self, reply: Reply) -> bool:
        if self._waiting:
            self.settle()
            return True
        goes_on = super().on_stop(reply)
        with self._lock:
            self._is_listening = goes_on or self._waiting > 0
            return self._is_listening
