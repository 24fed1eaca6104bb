"""Requests that fail: when they are tried again, and what the caller is told when they are not."""

from __future__ import annotations

import json
import re
from http import HTTPStatus
from typing import TYPE_CHECKING

from simulators.conversation import Json, JsonObject, Usage
from simulators.harness.claude.settings import flags, models
from simulators.harness.model.errors import ModelError

if TYPE_CHECKING:
    from simulators.harness.claude.conversation.dialogue import Dialogue

_RETRIED = (401, 408, 409, 429)
_OVERLOADED = 529
_OVERLOADS_BEFORE_FALLBACK = 3
# The real CLI answers a 400 by sending the request again with fewer and fewer features.
# How often, and after how many of them comes the 400 that it reports: when it streams, and when it does not.
_SILENT_RESENDS, _SILENT_RESENDS_WHOLE = (3, 1), (1, 0)
_FIRST_DELAY, _LONGEST_DELAY, _JITTER = 0.5, 32, 0.25
_NULL_USAGE = ("output_tokens_details", "service_tier", "inference_geo", "iterations", "speed")


class ApiFailure:
    """The end of a turn, which is reported as a message that no model wrote."""

    def __init__(self, text: str, category: str, reason: str = "api_error", **fields: Json) -> None:
        self.text = text
        self.category = category
        self.reason = reason
        self.fields = fields
        self.stop_reason = "stop_sequence"

    def message(self, message_id: str) -> JsonObject:
        return synthetic_message(message_id, self.text, self.stop_reason, "")

    def result_fields(self) -> JsonObject:
        return {
            "is_error": True,
            "stop_reason": self.stop_reason,
            "terminal_reason": self.reason,
            "result": self.text,
            "api_error_status": None,
            **{
                key: self.fields[key]
                for key in ("api_error_status", "api_error_type", "api_error")
                if key in self.fields
            },
        }


def synthetic_message(message_id: str, text: str, stop_reason: str, stop_sequence: str | None) -> JsonObject:
    return {
        "id": message_id,
        "type": "message",
        "role": "assistant",
        "model": "<synthetic>",
        "content": [{"type": "text", "text": text}],
        "stop_reason": stop_reason,
        "stop_sequence": stop_sequence,
        "usage": models.api_usage(Usage()) | dict.fromkeys(_NULL_USAGE),
        **dict.fromkeys(("diagnostics", "container", "stop_details", "context_management")),
    }


def no_credential() -> ApiFailure:
    return ApiFailure("Not logged in · Please run /login", "authentication_failed", api_error="no_credential")


def cut_off(limit: int) -> ApiFailure:
    text = (
        f"API Error: Claude's response exceeded the {limit} output token maximum. "
        "To configure this behavior, set the CLAUDE_CODE_MAX_OUTPUT_TOKENS environment variable."
    )
    return ApiFailure(text, "max_output_tokens", api_error="max_output_tokens")


def refused(model: str, message_id: str) -> ApiFailure:
    text = f"API Error: {models.title(model)}'s safeguards flagged this message.\n\nMessage ID: {message_id}"
    failure = ApiFailure(text, "invalid_request", refused_message_id=message_id)
    failure.stop_reason = "refusal"
    return failure


def is_too_long(error: ModelError) -> bool:
    return "prompt is too long" in str(error).lower()


def _is_overload(error: ModelError) -> bool:
    return error.failure.status == _OVERLOADED or error.failure.type == "overloaded_error"


def _is_unpaid(error: ModelError) -> bool:
    return "credit balance is too low" in str(error).lower()


def explain(error: ModelError, model: str, was_answered: bool = False) -> ApiFailure:
    if error.kind != "status":
        return _broken(error, was_answered)
    status, said, known = error.failure.status, _said(error), _known(error)
    quoted: JsonObject = {**known, "api_error_params": {"server_message": said}}
    if is_too_long(error):
        known["api_error_params"] = {"context_full": "single_exchange"}
        return ApiFailure("Prompt is too long", "invalid_request", "prompt_too_long", **known)
    if _is_unpaid(error):
        return ApiFailure("Credit balance is too low", "billing_error", **known)
    match status:
        case 401 if "x-api-key" in said.lower():
            return ApiFailure("Invalid API key · Fix external API key", "authentication_failed", **known)
        case 401:
            quoted["api_error_params"]["own_words"] = "Failed to authenticate."
            return ApiFailure(f"Failed to authenticate. API Error: 401 {said}", "authentication_failed", **quoted)
        case 403:
            return ApiFailure(
                f"API Error: 403 {said}", "authentication_failed", api_error="request_forbidden", **quoted
            )
        case 404:
            text = (
                f"There's an issue with the selected model ({model}). It may not exist or you may not have access "
                "to it. Run --model to pick a different model."
            )
            return ApiFailure(text, "model_not_found", **known)
        case 413:
            text = "Request too large (max 32MB)."
            return ApiFailure(text, "invalid_request", "image_error", api_error="request_too_large", **known)
        case 429:
            return ApiFailure(f"API Error: Request rejected (429) · {said}", "rate_limit", **quoted)
        case _ if status >= 500:
            return ApiFailure(f"API Error: {status} {said.removesuffix('.')}.", "server_error", **quoted)
    return ApiFailure(f"API Error: {status} {said}", "unknown", **quoted)


def _known(error: ModelError) -> JsonObject:
    failure = error.failure
    given = {"api_error_type": failure.type, "request_id": failure.headers.get("request-id")}
    return {"api_error_status": failure.status} | {key: value for key, value in given.items() if value}


def _said(error: ModelError) -> str:
    """Of a gateway's page, only the title."""
    status = error.failure.status
    if not re.match(r"(?i)\s*<(!doctype html|html)", str(error)):
        return str(error)
    if title := re.search(r"(?is)<title>(.+?)</title>", str(error)):
        return title[1].strip().removeprefix(f"{status} ")
    return next((known.phrase for known in HTTPStatus if known == status), "")


def _broken(error: ModelError, was_answered: bool) -> ApiFailure:
    if error.kind != "connection":
        text = "API Error: API returned an empty or malformed response (HTTP 200)"
        params = {"body_kind": _body_kind(error.text)}
        return ApiFailure(text, "unknown", api_error="unexpected_response", api_error_params=params)
    if "refused" in str(error):
        code, text = "ECONNREFUSED", "Connection refused — a firewall or proxy may be blocking it"
    else:
        code, text = "ECONNRESET", "Connection to the API was lost" if was_answered else "Connection dropped"
    params = ({} if was_answered else {"connection": "network"}) | {"connection_code": code}
    return ApiFailure(
        f"API Error: {text} ({code})", "server_error", api_error="connection_failed", api_error_params=params
    )


def _body_kind(text: str) -> str:
    try:
        json.loads(text)
    except ValueError:
        return "not-json" if text else "empty"
    return "json-not-message"


class Retries:
    """The failed attempts at one model call."""

    def __init__(self, dialogue: Dialogue) -> None:
        self._dialogue = dialogue
        self._app = dialogue.app
        self._reset()

    def _reset(self) -> None:
        self.streams = True
        self._limit = self._app.config.number("CLAUDE_CODE_MAX_RETRIES", 10)
        self._retries = self._resends = self._overloads = self._truncations = 0
        self._refusal: ModelError | None = None

    def next_delay(self, error: ModelError, had_begun: bool) -> float | None:
        """The seconds until the next attempt; None when there is to be none."""
        status = error.failure.status if error.kind == "status" else None
        self._overloads = self._overloads + 1 if _is_overload(error) else 0
        self._truncations += error.kind == "truncated"
        if (trigger := self._fallback_trigger(status)) and self._fall_back(trigger, error):
            return 0
        if self._is_swamped:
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
            return ApiFailure("API Error: Repeated 529 Overloaded errors.", "server_error", **_known(error))
        reported = self._refusal if self._refusal and error.failure.status == 400 else error
        return explain(reported, self._dialogue.model_name, was_answered)

    @property
    def has_thinking_options(self) -> bool:
        """They are the second feature to go."""
        return self._resends < 2

    @property
    def _is_swamped(self) -> bool:
        return self._overloads >= _OVERLOADS_BEFORE_FALLBACK and "opus" in self._dialogue.model_name

    def _stop_streaming(self) -> float:
        """The count starts again, with what is left of the limit."""
        self.streams, self._limit, self._retries = False, self._limit - self._retries - 1, 0
        return 0

    def _fallback_trigger(self, status: int | None) -> str:
        if status == _OVERLOADED:
            return "overloaded" if self._overloads >= _OVERLOADS_BEFORE_FALLBACK else ""
        return "model_not_found" if status == 404 else "server_error" if (status or 0) >= 500 else ""

    def _after_refusal(self, status: int, error: ModelError) -> float | None:
        if is_too_long(error) or _is_unpaid(error) or status not in (400, 403):
            return None
        resends, reported = _SILENT_RESENDS if self.streams else _SILENT_RESENDS_WHOLE
        if status == 400 and self._resends < resends:
            self._refusal = error if self._resends <= reported else self._refusal
            self._resends += 1
            return 0
        # A model that has begun an answer in this turn is known to work.
        return 0 if not self._dialogue.turn.message_ids and self._fall_back("last_resort", error) else None

    def _announce(self, status: int | None, error: ModelError) -> float:
        backoff = min(_FIRST_DELAY * 2 ** min(self._retries, 10), _LONGEST_DELAY)
        delay: float = (error.failure.retry_after or backoff) * (1 + _JITTER * self._app.runtime.ids.fraction())
        self._retries += 1
        categories = {None: "unknown", 401: "authentication_failed", 429: "rate_limit", _OVERLOADED: "overloaded"}
        self._app.events.system(
            "api_retry",
            attempt=self._retries,
            max_retries=self._limit,
            retry_delay_ms=round(delay * 1000),
            error_status=status,
            error=categories.get(status, "server_error"),
        )
        return delay

    def _fall_back(self, trigger: str, error: ModelError) -> bool:
        original, config = self._dialogue.model_name, self._app.config
        chain = [models.resolve(name, config.env) for name in flags.listed(config.arguments.last("--fallback-model"))]
        spares = chain[len(chain) - chain[::-1].index(original) :] if original in chain else chain
        if not chain and trigger in ("last_resort", "model_not_found") and original in models.LAST_RESORTS:
            spares = [models.LAST_RESORTS[original]]
        if not spares:
            return False
        old, said = models.title(original), f"{error.failure.status} {error}"
        why = {
            "model_not_found": f"because {old} is not available",
            "last_resort": f"because {old} returned an error that could not be retried ({said})",
        }.get(trigger, f"due to high demand for {old}")
        self._app.events.system(
            "model_fallback",
            trigger=trigger,
            original_model=original,
            fallback_model=spares[0],
            content=f"Switched to {models.title(spares[0])} {why}",
        )
        self._dialogue.model_name = spares[0]
        self._reset()
        return True
