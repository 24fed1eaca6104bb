"""Small operations on the JSON values that a CLI's output is made of."""

import json
from collections.abc import Container, Iterable

from simulators.conversation import Json, JsonObject

STILL_RUNNING = "still running"
"""In place of an exit status."""

_KINDS = {bool: "bool", int: "number", float: "number", str: "string", list: "list", dict: "object"}


def get(value: Json, *keys: str) -> Json:
    """What is under these keys, or None: any line of a CLI's output may be plain text."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def only(mapping: JsonObject, keys: Iterable[str]) -> JsonObject:
    return {key: mapping[key] for key in keys if key in mapping}


def without(mapping: JsonObject, keys: Container[str]) -> JsonObject:
    return {key: value for key, value in mapping.items() if key not in keys}


def kind(value: Json) -> str:
    return f"<{_KINDS.get(type(value), 'null')}>"


def parsed(text: str) -> list[Json]:
    """Output as a list: one JSON document, or else the lines that are not blank, each parsed if it is JSON."""
    document = _json_or_text(text.strip())
    if not isinstance(document, str):
        return [document]
    return [_json_or_text(line) for line in text.split("\n") if line.strip()]


def _json_or_text(text: str) -> Json:
    try:
        return json.loads(text) if text.startswith(("{", "[")) else text
    except ValueError:
        return text
