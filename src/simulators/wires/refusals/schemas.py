"""Whether a tool's schema is valid JSON Schema. A client sends the same tools with every request, so it remembers."""

import marshal
from collections.abc import Callable
from functools import lru_cache

from simulators.conversation import Json, JsonObject

_LONGEST_REMEMBERED = 50_000
_TYPES = ("array", "boolean", "integer", "null", "number", "object", "string")


def is_json_schema(schema: JsonObject) -> bool:
    packed = marshal.dumps(schema, 2)
    return (_is_valid if len(packed) > _LONGEST_REMEMBERED else _was_valid)(packed)


def _is_plain(schema: Json) -> bool:
    """Surely valid, with only the usual keywords in their usual forms. That spares loading the validator."""
    if not isinstance(schema, dict):
        return isinstance(schema, bool)
    return all(keyword in _USUAL and _USUAL[keyword](value) for keyword, value in schema.items())


def _are_names(value: Json) -> bool:
    return isinstance(value, list) and all(isinstance(name, str) for name in value) and len(set(value)) == len(value)


_USUAL: dict[str, Callable[[Json], bool]] = {
    **dict.fromkeys(("$schema", "title", "description", "format", "pattern"), lambda value: isinstance(value, str)),
    **dict.fromkeys(("minimum", "maximum", "exclusiveMinimum"), lambda value: type(value) in (int, float)),
    **dict.fromkeys(("minLength", "maxLength", "minItems", "maxItems"), lambda n: type(n) is int and n >= 0),
    **dict.fromkeys(("default", "const"), lambda value: True),
    **dict.fromkeys(("items", "additionalProperties", "propertyNames"), _is_plain),
    "anyOf": lambda value: isinstance(value, list) and bool(value) and all(map(_is_plain, value)),
    "enum": lambda value: isinstance(value, list),
    "properties": lambda value: isinstance(value, dict) and all(map(_is_plain, value.values())),
    "required": _are_names,
    "type": lambda value: value in _TYPES,
}


def _is_valid(packed: bytes) -> bool:
    if _is_plain(schema := marshal.loads(packed)):
        return True
    from jsonschema import Draft202012Validator

    # Without a format checker, which would hold `pattern` to Python's regexes.
    return Draft202012Validator(Draft202012Validator.META_SCHEMA).is_valid(schema)


_was_valid = lru_cache(maxsize=1024)(_is_valid)
