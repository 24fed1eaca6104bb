"""Reads JSON that people wrote: a value of the wrong type counts as absent.

Each reader takes the value itself, or a document and the path of keys that leads to it.
"""

import json
from collections.abc import Callable
from typing import TypeVar

from simulators.conversation import Json, JsonObject
from simulators.harness.system import files

Value = TypeVar("Value")


def at(value: Json, *path: str) -> Json:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def typed(value: Json, *path: str, default: Value) -> Value:
    """Of the default's type. An integer will do for a float, but a boolean for neither."""
    kinds = (int, float) if isinstance(default, float) else (type(default),)
    found: Value = at(value, *path)
    return found if type(found) in kinds else default


def text(value: Json, *path: str) -> str:
    return typed(value, *path, default="")


def mapping(value: Json, *path: str) -> JsonObject:
    return found if isinstance(found := at(value, *path), dict) else {}


def objects(value: Json, *path: str) -> list[JsonObject]:
    found = at(value, *path)
    return [item for item in found if isinstance(item, dict)] if isinstance(found, list) else []


def strings(value: Json, *path: str) -> list[str]:
    """A lone string is a list of one."""
    found = at(value, *path)
    return [item for item in (found if isinstance(found, list) else [found]) if isinstance(item, str)]


def entries(value: Json, *path: str) -> list[str]:
    """As `strings`, but a lone empty string is an empty list."""
    return strings(at(value, *path) or None)


def file_names(value: Json, *path: str) -> list[str]:
    return [name for name in strings(value, *path) if name.isprintable()]


def number(value: Json, default: float = 0) -> float:
    """A finite number that is not negative, also from text."""
    try:
        return float(value) if 0 <= float(value) < float("inf") else default
    except (TypeError, ValueError, OverflowError):
        return default


def json_object(source: str) -> JsonObject | None:
    """None for text that is not JSON, or is JSON of another kind."""
    try:
        value: Json = json.loads(source)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def document(path: str) -> JsonObject:
    """Empty when the file is missing, unreadable or broken."""
    try:
        return files.read_object(path)
    except (OSError, ValueError, RecursionError):
        return {}


def map_strings(value: Json, change: Callable[[str], str]) -> Json:
    """A copy with every string changed, at every depth. Keys stay."""
    if isinstance(value, dict):
        return {key: map_strings(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [map_strings(item, change) for item in value]
    return change(value) if isinstance(value, str) else value
