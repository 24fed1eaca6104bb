"""What is asked for again, and after how long."""

import re

from simulators.conversation import Failure
from simulators.harness.gemini.conversation.failures import (
    QUOTA_STATUSES,
    InvalidReply,
    as_logged,
    asked_wait,
    body_of,
    message_of,
)
from simulators.harness.gemini.settings.config import Config
from simulators.harness.model.errors import ModelError

_MAX_ATTEMPTS = 10
_FIRST_WAIT, _LONGEST_WAIT = 5.0, 30.0
_STREAM_ATTEMPTS = 4


class Retry:
    def __init__(self, cause: str, attempt: int, limit: int, seconds: float, restarts_reply: bool = False) -> None:
        """`attempt` is the one that has failed."""
        self.cause = cause
        self.attempt = attempt
        self.limit = limit
        self.seconds = seconds
        self.restarts_reply = restarts_reply
        self.notice = f"[Retry {attempt}/{limit}] {cause}. Retrying in {max(1, round(seconds))}s..."


class Retries:
    """One request's budgets: one for getting a stream at all, and one for streams that then go wrong."""

    def __init__(self, config: Config) -> None:
        self._runtime = config.runtime
        self._limit = min(config.settings.max_attempts, _MAX_ATTEMPTS)
        self._refusals = 0
        self._broken_streams = 0
        self._wait = _FIRST_WAIT

    def after_broken_stream(self, error: ModelError) -> Retry | None:
        self._broken_streams += 1
        self._refusals, self._wait = 0, _FIRST_WAIT
        attempt, limit = self._broken_streams, min(self._limit, _STREAM_ATTEMPTS)
        return Retry(_cause(error), attempt, limit, 2.0 ** (attempt - 1), True) if attempt < limit else None

    def after_refusal(self, error: ModelError) -> Retry | None:
        wait = self._wait_after(error)
        return None if wait is None else Retry(_cause(error), self._refusals, self._limit, wait)

    def _wait_after(self, error: ModelError) -> float | None:
        status, asked = error.failure.status, asked_wait(error.failure)
        if _is_final(error.failure) or asked > _LONGEST_WAIT:
            return None
        self._refusals += 1
        attempt = f"Attempt {self._refusals} failed"
        if self._refusals >= self._limit:
            self._runtime.console.err(f"{attempt}: {message_of(error)}. Max attempts reached\n")
            return None
        wait, chance = max(self._wait, asked), self._runtime.ids.fraction()
        self._wait = min(_LONGEST_WAIT, wait * 2)
        if asked:
            wait = min(_LONGEST_WAIT, wait * (1 + 0.2 * chance))
            self._runtime.console.err(f"{attempt}: {message_of(error)}. Retrying after {round(wait * 1000)}ms...\n")
            return wait
        with_status = f" with status {status}" if status else ""
        self._runtime.console.err(f"{attempt}{with_status}. Retrying with backoff... {as_logged(error)}\n")
        return wait * (0.7 + 0.6 * chance)


def _cause(error: ModelError) -> str:
    if isinstance(error, InvalidReply):
        return error.failure.code
    if error.kind == "status":
        return body_of(error)
    return {"refused": "ECONNREFUSED", "reset": "ECONNRESET"}.get(error.socket or "closed", "UND_ERR_SOCKET")


def _is_final(failure: Failure) -> bool:
    if failure.status in QUOTA_STATUSES:
        daily = "PerDay" in str(failure.body)
        return daily or re.search(r"(?i)limit:\s*0(?!\d|\.\d)", failure.message) is not None
    return 0 < failure.status < 500
