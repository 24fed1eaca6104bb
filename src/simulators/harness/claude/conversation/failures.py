"""What the caller is told when a request has failed for good."""

from __future__ import annotations

import json
import re
from http import HTTPStatus
from typing import Literal

from simulators.conversation import Json, JsonObject, Usage
from simulators.harness.claude.settings import models
from simulators.harness.model.errors import ModelError

_NULL_USAGE = ("output_tokens_details", "service_tier", "inference_geo", "iterations", "speed")


_TerminalReason = Literal["api_error", "image_error", "prompt_too_long"]


class ApiFailure:
    """The end of a turn, which is reported as a message that no model wrote."""

    def __init__(self, text: str, category: str, reason: _TerminalReason = "api_error", **fields: Json) -> None:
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
    """The API has no code for this or for `is_unpaid`: only its words set them apart from any other 400."""
    return "prompt is too long" in str(error).lower()


def is_unpaid(error: ModelError) -> bool:
    return "credit balance is too low" in str(error).lower()


def explain(error: ModelError, model: str, was_answered: bool = False) -> ApiFailure:
    if error.kind != "status":
        return _broken(error, was_answered)
    status, said, known = error.failure.status, _said(error), known_fields(error)
    quoted: JsonObject = {**known, "api_error_params": {"server_message": said}}
    if is_too_long(error):
        known["api_error_params"] = {"context_full": "single_exchange"}
        return ApiFailure("Prompt is too long", "invalid_request", "prompt_too_long", **known)
    if is_unpaid(error):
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


def known_fields(error: ModelError) -> JsonObject:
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
    if error.socket == "refused":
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
