"""Reads a schema, in whichever draft or SDK's spelling, as draft 2020-12."""

import json
import math
import re
from collections.abc import Callable

from simulators.conversation import Json, JsonObject
from simulators.engine import budget

TYPES = ("string", "integer", "number", "boolean", "null", "object", "array")
_HOLDS_ONE = (
    *("additionalProperties", "unevaluatedProperties", "propertyNames", "items", "unevaluatedItems", "contains"),
    *("not", "if", "then", "else"),
)
_HOLDS_LIST = ("allOf", "anyOf", "oneOf", "prefixItems")
_HOLDS_NAMED = ("properties", "patternProperties", "dependentSchemas", "$defs", "definitions")
_COUNTS = [end + what for end in ("min", "max") for what in ("Length", "Items", "Properties", "Contains")]
_BOUNDS = {"minimum": "exclusiveMinimum", "maximum": "exclusiveMaximum"}
_MOVED_KEYWORDS = (
    "(?:exclusiveM|m)(?:in|ax)imum|m(?:in|ax)(?:Length|Items|Properties)|multipleOf|pattern|format|default|uniqueItems"
)


class Unusable(Exception):
    """The schema is not one, or is past a limit."""


def _is_number(value: Json) -> bool:
    return type(value) is int or (type(value) is float and math.isfinite(value))


def _are_names(value: Json) -> bool:
    return isinstance(value, list) and all(isinstance(name, str) for name in value)


_SHAPES: dict[str, Callable[[Json], bool]] = {
    **dict.fromkeys((*_HOLDS_LIST, "enum"), lambda value: isinstance(value, list)),
    **dict.fromkeys(_HOLDS_NAMED, lambda value: isinstance(value, dict)),
    **dict.fromkeys(_COUNTS, lambda value: _is_number(value) and value >= 0 and value == int(value)),
    **dict.fromkeys((*_BOUNDS, *_BOUNDS.values()), _is_number),
    **dict.fromkeys(
        ("pattern", "format", "$ref", "$dynamicRef", "$id", "$anchor", "$dynamicAnchor"),
        lambda value: isinstance(value, str),
    ),
    "type": lambda value: all(kind in TYPES for kind in value),
    "multipleOf": lambda value: _is_number(value) and value > 0,
    "required": _are_names,
    "dependentRequired": lambda value: isinstance(value, dict) and all(map(_are_names, value.values())),
}


class Reader:
    def __init__(self) -> None:
        self.schemas: list[JsonObject] = []
        """Each that it has read, at any depth."""

    def read(self, written: Json) -> Json:
        if isinstance(written, bool):
            return written
        if not isinstance(written, dict):
            raise Unusable(f"{json.dumps(written)[:60]} stands where a schema should")
        budget.check()
        schema = _constraints_in(written.get("description")) | {
            _camel_case(key): value for key, value in written.items() if value is not None or key == "const"
        }
        _undo_older_drafts(schema)
        _undo_openapi(schema)
        for key, value in schema.items():
            if key in _SHAPES and not _SHAPES[key](value):
                raise Unusable(f"`{key}` cannot be {json.dumps(value)[:60]}")
            if key in _HOLDS_ONE:
                schema[key] = self.read(value)
            elif key in _HOLDS_LIST:
                schema[key] = [self.read(member) for member in value]
            elif key in _HOLDS_NAMED:
                schema[key] = {name: self.read(member) for name, member in value.items()}
        self.schemas.append(schema)
        return schema


def _undo_older_drafts(schema: JsonObject) -> None:
    # It would also make jsonschema change to a validator that has no budget.
    schema.pop("$schema", None)
    if isinstance(schema.get("required"), bool):
        del schema["required"]
    if isinstance(schema.get("items"), list):
        schema["prefixItems"], schema["items"] = schema["items"], schema.pop("additionalItems", True)
    for bound, exclusive in _BOUNDS.items():
        if isinstance(schema.get(exclusive), bool) and schema.pop(exclusive) and bound in schema:
            schema[exclusive] = schema.pop(bound)
    if isinstance(schema.get("dependencies"), dict):
        for name, needs in schema.pop("dependencies").items():
            key = "dependentRequired" if isinstance(needs, list) else "dependentSchemas"
            if isinstance(others := schema.get(key, {}), dict):
                schema[key] = {**others, name: needs}


def _undo_openapi(schema: JsonObject) -> None:
    """Google writes types in capitals, counts as text, and the members of any enum as text."""
    written = schema.pop("type", [])
    kinds = [str(kind).lower() for kind in (written if isinstance(written, list) else [written])]
    if kinds not in ([], ["any"], ["type_unspecified"]):
        schema["type"] = kinds
    for key in _COUNTS:
        if isinstance(schema.get(key), str):
            schema[key] = _number_or_text(schema[key])
    if written in ("INTEGER", "NUMBER") and _are_names(schema.get("enum")):
        schema["enum"] = [_number_or_text(member) for member in schema["enum"]]


def _constraints_in(description: Json) -> JsonObject:
    """Anthropic's SDK moves the keywords that its API lacks to the description's end: `{maximum: 5, minimum: 1}`."""
    if not isinstance(description, str) or not description.endswith("}"):
        return {}
    words = re.split(rf"(?:\A|, )({_MOVED_KEYWORDS}): ", f"\n\n{description}".partition("\n\n{")[2][:-1])
    pairs = zip(words[1::2], words[2::2], strict=True)
    found = {key: text if key == "pattern" else _number_or_text(text) for key, text in pairs}
    if "uniqueItems" in found:
        found["uniqueItems"] = str(found["uniqueItems"]).lower() == "true"
    return {key: value for key, value in found.items() if key not in _SHAPES or _SHAPES[key](value)}


def _number_or_text(text: str) -> Json:
    return json.loads(text) if re.fullmatch(r"-?(0|[1-9][0-9]{0,99})(\.[0-9]+)?(e[-+]?[0-9]+)?", text) else text


def _camel_case(key: str) -> str:
    first, *rest = key.split("_")
    return first + "".join(word.title() for word in rest)
