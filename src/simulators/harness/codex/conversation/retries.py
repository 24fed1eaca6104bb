"""One request to the model from its first attempt to its last. It says how long to wait, and never waits."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from simulators.conversation import Json, Reply
from simulators.harness.agent.endings import Ended, TurnOver
from simulators.harness.codex.conversation.endings import GivenUp
from simulators.harness.codex.conversation.listener import Listener
from simulators.harness.codex.hooks.runner import Hooks
from simulators.harness.codex.settings.config import Config
from simulators.harness.codex.store.transcript import Thread, usage_fields
from simulators.harness.model.errors import ModelError
from simulators.harness.model.exchange import Exchange
from simulators.harness.model.source import Model
from simulators.harness.runtime import Runtime

if TYPE_CHECKING:
    from simulators.harness.codex.conversation.failures import Problem
    from simulators.harness.codex.hooks.trust import Event
    from simulators.harness.codex.settings.records import ProviderSettings

Purpose = Literal["sampling", "foreground_compaction"]

_FIRST_WAIT = 0.2
_FIRST_NETWORK_WAIT = 5
_LONGEST_WAIT = 60


class Attempts:
    """The hooks around each attempt, and what follows when one fails."""

    def __init__(
        self,
        purpose: Purpose,
        runtime: Runtime,
        config: Config,
        thread: Thread,
        model: Model,
        hooks: Hooks,
        listener: Listener,
    ) -> None:
        self._purpose = purpose
        self._config = config
        self._thread = thread
        self._model = model
        self._hooks = hooks
        self._listener = listener
        self._retries = _Retries(runtime, config.provider)

    def begin(self) -> None:
        if not self._retries.repeats:
            self._fire("PreModelRequest")

    def succeeded(self, reply: Reply) -> None:
        usage = usage_fields(reply.usage, with_total=True)
        self._fire("PostModelRequest", status="completed", error=None, token_usage=usage, response_id=reply.id)

    def cancelled(self) -> None:
        self._fire("PostModelRequest", status="cancelled", error=None, token_usage=None, response_id=None)

    def failed(self, error: ModelError, exchange: Exchange) -> float:
        """The seconds to wait before the next attempt. Raises `TurnOver` when there is to be none."""
        from simulators.harness.codex.conversation.failures import diagnose

        was_answered = bool(exchange.headers)
        if (wait := self._retries.repeat(error, was_answered)) is not None:
            return wait
        problem = diagnose(error, f"{self._model.url}/responses", was_answered)
        self._fire("PostModelRequest", status="failed", error=problem.message, token_usage=None, response_id=None)
        if was_answered and error.kind != "status":
            self._thread.note("token_count", info=self._thread.usage or None, rate_limits=None)
            self._listener.counted()
        # Our own provider's waits are not slept, so waiting for it without end would spin.
        awaits_network = self._config.has_feature("unbounded_connection_retries") and not self._model.is_ours
        if retry := self._retries.retry(problem, awaits_network):
            notice, wait = retry
            self._listener.retrying(notice, problem.message, problem.status)
            return wait
        if problem.windows is not None:
            self._thread.note("token_count", info=self._thread.usage or None, rate_limits=None)
            self._listener.limited(problem.windows)
        if problem.kind == "contextWindowExceeded":
            self._thread.mark_full(self._config.window)
            self._listener.counted()
        raise TurnOver(Ended.FAILED, problem.message, GivenUp(error, problem.info))

    def _fire(self, event: Event, **fields: Json) -> None:
        which = {"kind": self._purpose, "request_id": self._retries.id, "attempt_number": self._retries.attempt}
        self._hooks.fire(event, {**which, "thread_id": self._thread.id, **fields}, subject=self._retries.id)


class _Retries:
    """For one request. An inner loop repeats it silently, inside an outer one that says so."""

    def __init__(self, runtime: Runtime, provider: ProviderSettings) -> None:
        self.id = runtime.ids.uuid()
        self.attempt = 1
        """Of the outer loop."""
        self.repeats = 0
        """Of the inner loop, within this attempt."""
        self._ids = runtime.ids
        self._most_repeats: int = provider.get("request_max_retries", 4)
        self._most_retries: int = provider.get("stream_max_retries", 5)
        self._retries = 0

    def repeat(self, error: ModelError, was_answered: bool) -> float | None:
        """The wait before a silent repeat, if one is due."""
        is_transient = error.failure.status >= 500 if error.kind == "status" else not was_answered
        if not is_transient or self.repeats >= self._most_repeats:
            return None
        self.repeats += 1
        return error.failure.retry_after or self._backoff(self.repeats)

    def retry(self, problem: Problem, awaits_network: bool) -> tuple[str, float] | None:
        """The notice and the wait before another attempt, if one is due."""
        self.attempt, self.repeats = self.attempt + 1, 0
        if problem.is_offline and awaits_network:
            return "Reconnecting... waiting for network", min(_FIRST_NETWORK_WAIT * (self.attempt - 1), _LONGEST_WAIT)
        if not problem.retryable or self._retries >= self._most_retries:
            return None
        self._retries += 1
        wait = self._backoff(self._retries) if problem.wait is None else problem.wait
        return f"Reconnecting... {self._retries}/{self._most_retries}", wait

    def _backoff(self, number: int) -> float:
        return min(_FIRST_WAIT * 2.0 ** min(number - 1, 10), _LONGEST_WAIT) * (0.9 + 0.2 * self._ids.fraction())
