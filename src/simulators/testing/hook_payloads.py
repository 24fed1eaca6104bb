"""Payloads for hooks: those recorded from the real CLIs, and a user's own."""

import json
import re
from collections.abc import Mapping
from copy import deepcopy
from pathlib import Path

from simulators import folders, textfile
from simulators.conversation import Json, JsonObject
from simulators.harness import NAMES, setup
from simulators.scenario.errors import suggestion

# Where the recorded payloads say that they were.
WORKSPACE, HOME = "/workspace", "/home/user"


def demand_cli(cli: str) -> None:
    if cli not in NAMES:
        raise ValueError(f"{cli!r} is no CLI. {suggestion(str(cli), NAMES)}")


def demand_event(cli: str, event: str) -> None:
    demand_cli(cli)
    if event not in (events := setup.of(cli).HOOK_EVENTS):
        raise ValueError(f"'{event}' is no hook event of {cli}. {suggestion(event, events)}")


def recorded(cli: str, event: str, cwd: str) -> JsonObject:
    """As the real CLI sent it, but in `cwd`."""
    demand_event(cli, event)
    text = Path(folders.bundled("fixtures"), "hooks", cli, f"{event}.json").read_text("utf-8")
    payload: JsonObject = json.loads(text.replace(f'"{WORKSPACE}', json.dumps(cwd)[:-1]))
    return payload


def captured(content: bytes, event: str) -> list[JsonObject]:
    """This event's payloads in a file of JSON: bare, in a list, or as the `payload` of a journal's records."""
    payloads = [item.get("payload", item) for item in textfile.json_items(content) if isinstance(item, dict)]
    named = [payload for payload in payloads if isinstance(payload, dict) and "hook_event_name" in payload]
    if found := [payload for payload in named if payload["hook_event_name"] == event]:
        return found
    others = ", ".join(sorted({str(payload["hook_event_name"]) for payload in named}))
    raise textfile.Unreadable(f"it holds no {event} payload{others and f', only {others}'}.")


def check(payload: JsonObject, model: JsonObject) -> None:
    """The CLI's own code relies on these fields. `model` is the recorded payload of the same event."""
    if payload.get("hook_event_name") != model["hook_event_name"]:
        raise ValueError(f"the payload's `hook_event_name` must be {model['hook_event_name']}")
    for key, kind, name in (
        *((key, str, "text") for key in ("session_id", "prompt", "tool_name")),
        *((key, dict, "an object") for key in ("tool_input", "llm_request")),
    ):
        if key in model and not isinstance(payload.get(key), kind):
            raise ValueError(f"the payload's `{key}` must be {name}")


def changed(payload: JsonObject, changes: Mapping[str, Json]) -> JsonObject:
    """A copy with a value at each dotted path. Objects on the way are made as needed."""
    payload = deepcopy(payload)
    for path, value in changes.items():
        holder, key = _place(payload, path)
        holder[key] = value
    return payload


def with_typed(payload: JsonObject, assignment: str) -> JsonObject:
    """For `path=value`. The value is JSON if it parses, unless it replaces text: `prompt=42` stays text."""
    path, equals, text = assignment.partition("=")
    if not equals:
        raise ValueError(f"'{assignment}' is not path=value")
    holder, key = _place(payload := deepcopy(payload), path)
    old = holder.get(key) if isinstance(holder, dict) else holder[key]
    try:
        holder[key] = text if isinstance(old, str) else json.loads(text, parse_constant=int)
    except (ValueError, RecursionError):
        holder[key] = text
    return payload


def _place(payload: JsonObject, path: str) -> tuple[Json, str | int]:
    holder: Json = payload
    *way, last = names = path.split(".")
    if not all(names):
        raise ValueError(f"'{path}' is no dotted path, such as tool_input.command")
    for name in way:
        key = _key(holder, name, path)
        holder = holder.setdefault(key, {}) if isinstance(holder, dict) else holder[key]
    return holder, _key(holder, last, path)


def _key(holder: Json, name: str, path: str) -> str | int:
    if isinstance(holder, dict):
        return name
    if not isinstance(holder, list):
        raise ValueError(f"cannot set {path}: what stands before `{name}` is no object or list")
    if not re.fullmatch(r"-?[0-9]{1,9}", name) or not -len(holder) <= int(name) < len(holder):
        raise ValueError(f"cannot set {path}: a list of {len(holder)} has no item {name}")
    return int(name)
