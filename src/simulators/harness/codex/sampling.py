"""One model request from its first attempt to its last: its hooks, its retries, and how it fails."""

from __future__ import annotations

from typing import TYPE_CHECKING

from simulators.conversation import Json, Reply
from simulators.harness.codex import failures
from simulators.harness.codex.transcript import usage_fields
from simulators.harness.dialect import TurnOver
from simulators.harness.model import Exchange, ModelError

if TYPE_CHECKING:
    from simulators.harness.codex.session import Session


class Sampling:
    def __init__(self, session: Session, kind: str) -> None:
        self._session = session
        self._kind = kind
        self._retries = failures.Retries(session.runtime, session.config.provider)

    def attempting(self) -> None:
        if not self._retries.repeats:
            self._fire("PreModelRequest")

    def succeeded(self, reply: Reply) -> None:
        usage = usage_fields(reply.usage, with_total=True)
        self._fire("PostModelRequest", status="completed", error=None, token_usage=usage, response_id=reply.id)

    def cancelled(self) -> None:
        self._fire("PostModelRequest", status="cancelled", error=None, token_usage=None, response_id=None)

    def failed(self, error: ModelError, exchange: Exchange) -> float:
        """The seconds to wait before the next attempt. Raises `TurnOver` when there is to be none."""
        session, was_answered = self._session, bool(exchange.headers)
        if (wait := self._retries.repeat(error, was_answered)) is not None:
            return wait
        problem = failures.diagnose(error, f"{session.model.url}/responses", was_answered)
        self._fire("PostModelRequest", status="failed", error=problem.message, token_usage=None, response_id=None)
        if was_answered and error.kind != "status":
            session.thread.note("token_count", info=session.thread.usage or None, rate_limits=None)
            session.host.counted()
        # Our own provider's waits are not slept, so waiting for it without end would spin.
        awaits_network = session.config.has_feature("unbounded_connection_retries") and not session.model.is_ours
        if retry := self._retries.retry(problem, awaits_network):
            notice, wait = retry
            session.host.retrying(notice, problem.message, problem.status)
            return wait
        if problem.message == failures.CONTEXT_FULL:
            session.thread.mark_full(session.window)
            session.host.counted()
        session.error_info = problem.info
        raise TurnOver("failed", problem.message, error)

    def _fire(self, event: str, **fields: Json) -> None:
        which = {"kind": self._kind, "request_id": self._retries.id, "attempt_number": self._retries.attempt}
        self._session.hooks.fire(
            event, {**which, "thread_id": self._session.thread.id, **fields}, subject=self._retries.id
        )
