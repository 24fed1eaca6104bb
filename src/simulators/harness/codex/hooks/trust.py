"""The hook events, and the hash by which a user's configuration vouches for one hook."""

import json
from typing import Literal, get_args

from simulators.conversation import JsonObject

Event = Literal[
    "PreToolUse",
    "PermissionRequest",
    "PostToolUse",
    "PreCompact",
    "PostCompact",
    "SessionStart",
    "SessionEnd",
    "UserPromptSubmit",
    "SubagentStart",
    "SubagentStop",
    "Stop",
    "Interrupt",
    "PreModelRequest",
    "PostModelRequest",
]
EVENTS: tuple[Event, ...] = get_args(Event)
WITHOUT_MATCHER = ("UserPromptSubmit", "Stop", "Interrupt", "PreModelRequest", "PostModelRequest")
_HURRIED = ("SessionEnd", "Interrupt")
_LONGEST_HURRIED = 3


def timeout_of(event: str, handler: JsonObject) -> int:
    """In seconds. The hooks that hold up an exit get very little."""
    given: int | None = handler.get("timeout")
    if event in _HURRIED:
        return min(max(given or 1, 1), _LONGEST_HURRIED)
    return 600 if given is None else max(given, 1)


def snake_case(event: str) -> str:
    return "".join(f"_{letter.lower()}" if letter.isupper() else letter for letter in event).lstrip("_")


def key(source: str, event: str, group: int, index: int) -> str:
    """The hook's name under `hooks.state`."""
    return f"{source}:{snake_case(event)}:{group}:{index}"


def fingerprint(event: str, matcher: str | None, handler: JsonObject) -> str:
    from hashlib import sha256

    normal = {
        "type": "command",
        "command": handler["command"],
        "timeout": timeout_of(event, handler),
        "async": bool(handler.get("async")),
    }
    if handler.get("statusMessage") is not None:
        normal["statusMessage"] = handler["statusMessage"]
    identity: JsonObject = {"event_name": snake_case(event), "hooks": [normal]}
    if matcher is not None and event not in WITHOUT_MATCHER:
        identity["matcher"] = matcher
    text = json.dumps(identity, sort_keys=True, ensure_ascii=False, separators=(",", ":"))
    return f"sha256:{sha256(text.encode(errors='replace')).hexdigest()}"
