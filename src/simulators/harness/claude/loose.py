"""Reads JSON that people wrote: a value of the wrong type counts as absent."""

from simulators.conversation import Json, JsonObject
from simulators.harness import files


def mapping(value: Json, *path: str) -> JsonObject:
    """The object that lies at the end of a path of keys."""
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def objects(value: Json) -> list[JsonObject]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def strings(value: Json) -> list[str]:
    """A lone string is a list of one."""
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]


def paths(value: Json) -> list[str]:
    return [path for path in strings(value) if path.isprintable()]


def text(value: Json) -> str:
    return value if isinstance(value, str) else ""


def number(value: Json, default: float = 0) -> float:
    """A finite number that is not negative, also from text."""
    try:
        return float(value) if 0 <= float(value) < float("inf") else default
    except (TypeError, ValueError, OverflowError):
        return default


def document(path: str) -> JsonObject:
    """Empty when the file is missing, unreadable or broken."""
    try:
        return files.read_object(path)
    except (OSError, ValueError, RecursionError):
        return {}


def names(values: Json) -> list[str]:
    """Lists of tools or rules, split on the commas and spaces that are outside brackets."""
    words, depth = [""], 0
    for character in ",".join(strings(values)):
        depth = max(0, depth + (character == "(") - (character == ")"))
        if character in ", " and not depth:
            words.append("")
        else:
            words[-1] += character
    return [word for word in words if word]
