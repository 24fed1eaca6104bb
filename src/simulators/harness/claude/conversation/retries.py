"""When a request that has failed is tried again, and with which model."""

from typing import Literal

from simulators.harness.claude.conversation import failures, usage_limit
from simulators.harness.claude.conversation.failures import ApiFailure
from simulators.harness.claude.conversation.shared import Shared
from simulators.harness.claude.conversation.turn import Turn
from simulators.harness.claude.settings import flags, models
from simulators.harness.model.errors import ModelError

_RETRIED = (401, 408, 409, 429)
_OVERLOADED = 529
_OVERLOADS_BEFORE_FALLBACK = 3
# The real CLI answers a 400 by sending the request again with fewer and fewer features.
# How often, and after how many of them comes the 400 that it reports: when it streams, and when it does not.
_SILENT_RESENDS, _SILENT_RESENDS_WHOLE = (3, 1), (1, 0)
_FIRST_DELAY, _LONGEST_DELAY, _JITTER = 0.5, 32, 0.25


_Trigger = Literal["overloaded", "model_not_found", "server_error", "last_resort"]


class Retries:
    """The failed attempts at one model call."""

    def __init__(self, shared: Shared, turn: Turn) -> None:
        self._shared = shared
        self._turn = turn
        self.model = ""
        """For the next attempt: the one that has failed, or its fallback."""
        self._reset()

    def _reset(self) -> None:
        self.streams = True
        self._limit = self._shared.config.number("CLAUDE_CODE_MAX_RETRIES", 10)
        self._retries = self._resends = self._overloads = self._truncations = 0
        self._refusal: ModelError | None = None

    def next_delay(self, error: ModelError, model: str, had_begun: bool) -> float | None:
        """The seconds until the next attempt; None when there is to be none."""
        self.model = model
        status = error.failure.status if error.kind == "status" else None
        if status == 401:
            self._shared.config.helped_key = None
        self._overloads = self._overloads + 1 if _is_overload(error) else 0
        self._truncations += error.kind == "truncated"
        if (trigger := self._fallback_trigger(status)) and self._fall_back(trigger, error):
            return 0
        if self._is_swamped or usage_limit.is_reached(self._shared.config, error):
            return None
        is_cut_for_good = error.kind == "truncated" and (self._truncations > 1 or not had_begun)
        if self.streams and (error.kind in ("stream", "garbage") or status == 404 or is_cut_for_good):
            return self._stop_streaming()
        if not self.streams and error.kind not in ("status", "connection"):
            return None
        if status is not None and status < 500 and status not in _RETRIED:
            return self._after_refusal(status, error)
        if self._retries < self._limit and error.failure.headers.get("x-should-retry") != "false":
            return self._announce(status, error)
        return self._stop_streaming() if self.streams and had_begun else None

    def failure(self, error: ModelError, was_answered: bool) -> ApiFailure:
        """What the caller is told when `error` is the last."""
        if self._is_swamped:
            return ApiFailure(
                "API Error: Repeated 529 Overloaded errors.", "server_error", **failures.known_fields(error)
            )
        reported = self._refusal if self._refusal and error.failure.status == 400 else error
        return usage_limit.report(self._shared, error) or failures.explain(reported, self.model, was_answered)

    @property
    def has_thinking_options(self) -> bool:
        """They are the second feature to go."""
        return self._resends < 2

    @property
    def _is_swamped(self) -> bool:
        return self._overloads >= _OVERLOADS_BEFORE_FALLBACK and "opus" in self.model

    def _stop_streaming(self) -> float:
        """The count starts again, with what is left of the limit."""
        self.streams, self._limit, self._retries = False, self._limit - self._retries - 1, 0
        return 0

    def _fallback_trigger(self, status: int | None) -> _Trigger | None:
        if status == _OVERLOADED:
            return "overloaded" if self._overloads >= _OVERLOADS_BEFORE_FALLBACK else None
        return "model_not_found" if status == 404 else "server_error" if (status or 0) >= 500 else None

    def _after_refusal(self, status: int, error: ModelError) -> float | None:
        if failures.is_too_long(error) or failures.is_unpaid(error) or status not in (400, 403):
            return None
        resends, reported = _SILENT_RESENDS if self.streams else _SILENT_RESENDS_WHOLE
        if status == 400 and self._resends < resends:
            self._refusal = error if self._resends <= reported else self._refusal
            self._resends += 1
            return 0
        # A model that has begun an answer in this turn is known to work. A person is left to choose for themselves.
        may_fall_back = not self._turn.message_ids and not self._shared.config.has_real_screen
        return 0 if may_fall_back and self._fall_back("last_resort", error) else None

    def _announce(self, status: int | None, error: ModelError) -> float:
        backoff = min(_FIRST_DELAY * 2 ** min(self._retries, 10), _LONGEST_DELAY)
        delay: float = (error.failure.retry_after or backoff) * (1 + _JITTER * self._shared.runtime.ids.fraction())
        self._retries += 1
        categories = {None: "unknown", 401: "authentication_failed", 429: "rate_limit", _OVERLOADED: "overloaded"}
        self._shared.events.system(
            "api_retry",
            attempt=self._retries,
            max_retries=self._limit,
            retry_delay_ms=round(delay * 1000),
            error_status=status,
            error=categories.get(status, "server_error"),
        )
        return delay

    def _fall_back(self, trigger: _Trigger, error: ModelError) -> bool:
        original, config = self.model, self._shared.config
        named = flags.listed(config.arguments.last("--fallback-model")) or config.settings.fallback_models
        chain = [models.resolve(name, config.env) for name in named]
        spares = chain[len(chain) - chain[::-1].index(original) :] if original in chain else chain
        if (
            not chain
            and not config.cloud
            and trigger in ("last_resort", "model_not_found")
            and original in models.LAST_RESORTS
        ):
            spares = [models.LAST_RESORTS[original]]
        if not spares:
            return False
        old, said = models.title(original), f"{error.failure.status} {error}"
        why = {
            "model_not_found": f"because {old} is not available",
            "last_resort": f"because {old} returned an error that could not be retried ({said})",
        }.get(trigger, f"due to high demand for {old}")
        self._shared.events.system(
            "model_fallback",
            trigger=trigger,
            original_model=original,
            fallback_model=spares[0],
            content=f"Switched to {models.title(spares[0])} {why}",
        )
        self.model = spares[0]
        self._reset()
        return True


def _is_overload(error: ModelError) -> bool:
    return error.failure.status == _OVERLOADED or error.failure.type == "overloaded_error"
