"""What each method must be sent. What is wrong is reported in the form of Zod, which the real CLI uses."""

from collections.abc import Mapping

from simulators.conversation import Json, JsonObject
from simulators.harness.formats import lenient
from simulators.harness.gemini.frontends.acp.connection import internal_error

_SESSION = {"sessionId": "string"}
_PLACE = {"cwd": "string", "mcpServers": "array"}
_REQUIRED = {
    "initialize": {"protocolVersion": "number"},
    "authenticate": {"methodId": "string"},
    "session/new": _PLACE,
    "session/load": _PLACE | _SESSION,
    "session/prompt": {"prompt": "array", **_SESSION},
    "session/cancel": _SESSION,
    "session/set_mode": {"modeId": "string", **_SESSION},
    "session/set_model": {"modelId": "string", **_SESSION},
}
_MEDIA = {"data": "string", "mimeType": "string"}
_BLOCKS = {
    "text": {"text": "string"},
    "image": _MEDIA,
    "audio": _MEDIA,
    "resource_link": {"name": "string", "uri": "string"},
    "resource": {"resource": "object"},
}
_LOCAL_SERVER = {"name": "string", "command": "string", "args": "array", "env": "array"}
_REMOTE_SERVER = {"name": "string", "url": "string", "headers": "array"}
_TYPES = {str: "string", int: "number", float: "number", bool: "boolean", list: "array", dict: "object"}


def checked(message: JsonObject) -> JsonObject:
    """The message's `params`. Raises `RequestFailed`."""
    required = _REQUIRED[message["method"]]
    if (received := _type_of(message, "params")) != "object":
        raise internal_error([_wrong_type([], "object", received)])
    params: JsonObject = message["params"]
    issues = _issues(params, required) or [
        {"code": "invalid_union", "errors": [], "path": [key, index], "message": "Invalid input"}
        for key, is_sound in (("prompt", _is_block), ("mcpServers", _is_server))
        if key in required
        for index, item in enumerate(params[key])
        if not is_sound(item)
    ]
    if issues:
        raise internal_error(issues)
    return params


def is_remote(server: Json) -> bool:
    return lenient.text(server, "type") in ("http", "sse")


def _is_block(block: Json) -> bool:
    kind = lenient.text(block, "type")
    return kind in _BLOCKS and not _issues(block, _BLOCKS[kind])


def _is_server(server: Json) -> bool:
    return isinstance(server, dict) and not _issues(server, _REMOTE_SERVER if is_remote(server) else _LOCAL_SERVER)


def _issues(fields: JsonObject, required: Mapping[str, str]) -> list[JsonObject]:
    found = {key: _type_of(fields, key) for key in required}
    return [_wrong_type([key], kind, found[key]) for key, kind in required.items() if found[key] != kind]


def _type_of(fields: JsonObject, key: str) -> str:
    return _TYPES.get(type(fields[key]), "null") if key in fields else "undefined"


def _wrong_type(path: list[str], expected: str, received: str) -> JsonObject:
    message = f"Invalid input: expected {expected}, received {received}"
    return {"expected": expected, "code": "invalid_type", "path": path, "message": message}


def not_among(options: tuple[str, ...], received: str) -> str:
    return f"Invalid enum value. Expected {' | '.join(map(repr, options))}, received '{received}'"
