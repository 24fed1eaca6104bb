"""JSON-RPC messages."""

import json
from typing import NamedTuple

from simulators.conversation import Json, JsonObject

PARSE_ERROR = -32700
INVALID_REQUEST = -32600
METHOD_NOT_FOUND = -32601
INVALID_PARAMS = -32602
INTERNAL_ERROR = -32603
CANCELLED = -32800
HEADER_MISMATCH = -32020
UNSUPPORTED_VERSION = -32022

Id = int | str


class Message(NamedTuple):
    """A request; without an id, a notification; without a method, a client's reply."""

    id: Id | None
    method: str | None
    params: JsonObject

    @property
    def cancels(self) -> Id | None:
        is_cancellation = self.id is None and self.method == "notifications/cancelled"
        return _as_id(self.params.get("requestId")) if is_cancellation else None


class Reply(NamedTuple):
    body: JsonObject
    """Holds `result` or `error`."""
    delay: float = 0

    def encoded(self, request_id: Id | None) -> bytes:
        whole = {"jsonrpc": "2.0", "id": request_id, **self.body}
        return json.dumps(whole, ensure_ascii=False, separators=(",", ":")).encode(errors="backslashreplace")


def failure(code: int, message: str, data: Json = None) -> Reply:
    return Reply({"error": {"code": code, "message": message, **({} if data is None else {"data": data})}})


class Refusal(Exception):
    def __init__(self, code: int, message: str, data: Json = None) -> None:
        self.reply = failure(code, message, data)


class Malformed(Exception):
    """Bytes that are no message. `value` is as much as could be read."""

    def __init__(self, code: int, value: Json) -> None:
        self.code = code
        self.is_request = isinstance(value, dict) and {"id", "method"} <= value.keys()
        self.id = _as_id(value["id"]) if self.is_request else None

    def reply(self, when_invalid: str) -> Reply:
        return failure(self.code, "Parse error" if self.code == PARSE_ERROR else when_invalid)


def parse(data: bytes) -> Message:
    """Raises `Malformed`."""
    value: Json = None
    try:
        value = json.loads(data.decode("utf-8-sig", "replace"))
        # Half of a surrogate pair is JSON to Python, but it is not text.
        json.dumps(value, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        raise Malformed(PARSE_ERROR, value) from None
    match value:
        case {"jsonrpc": "2.0", "method": str(method)} if isinstance(value.get("params"), dict | None):
            request_id = _as_id(value.get("id"))
            # Some clients send their notifications with `"id": null`.
            if request_id is not None or "id" not in value or method.startswith("notifications/"):
                return Message(request_id, method, value.get("params") or {})
        case {"jsonrpc": "2.0", "id": _, "result": {}} | {"jsonrpc": "2.0", "id": _, "error": {}}:
            return Message(None, None, {})
    raise Malformed(INVALID_REQUEST, value)


def _as_id(value: Json) -> Id | None:
    return value if isinstance(value, Id) and not isinstance(value, bool) else None
