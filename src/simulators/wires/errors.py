"""What the wires' error envelopes have in common."""

from simulators.conversation import Failure, Json, JsonObject

_MESSAGES = {
    400: "Bad request",
    401: "Invalid API key",
    402: "Payment required",
    403: "Permission denied",
    404: "Not found",
    408: "Request timed out",
    413: "Request too large",
    429: "Rate limit exceeded",
    500: "Internal server error",
    502: "Bad gateway",
    503: "Service unavailable",
    504: "Gateway timeout",
    529: "Overloaded",
}


def message_of(failure: Failure) -> str:
    return failure.message or _MESSAGES.get(failure.status, f"Error {failure.status}")


def retry_headers(failure: Failure) -> dict[str, str]:
    """The standard header has only whole seconds, so the SDKs look at the other one first."""
    if (seconds := failure.retry_after) is None:
        return {}
    return {"retry-after": str(-int(-seconds // 1)), "retry-after-ms": str(round(seconds * 1000))}


def read_error(status: int, body: Json) -> Failure:
    """Every wire nests its error under `error`; what a gateway sends instead becomes the message."""
    document = body[0] if isinstance(body, list) and body else body
    error = document.get("error", document) if isinstance(document, dict) else document
    if not isinstance(error, dict):
        return Failure(status, str(error or ""), body=body)
    kind = error.get("type") or error.get("status") or ""
    return Failure(status, str(error.get("message") or ""), str(kind), str(error.get("code") or ""), body=body)


_OPENAI_CODES = {401: "invalid_api_key", 404: "model_not_found", 429: "rate_limit_exceeded"}


def write_openai_error(failure: Failure, request_id: str = "") -> JsonObject:
    usual_type = "server_error" if failure.status >= 500 else "invalid_request_error"
    return {
        "error": {
            "message": message_of(failure),
            "type": failure.type or ("requests" if failure.status == 429 else usual_type),
            "param": failure.param or None,
            "code": failure.code or _OPENAI_CODES.get(failure.status),
        }
    }
