"""How a call's input breaks its tool's schema, in the real CLI's words."""

import json
import re
from collections.abc import Iterator
from typing import Literal

from simulators.conversation import Json, JsonObject

_TYPES: dict[str, tuple[type, ...]] = {
    "string": (str,),
    "boolean": (bool,),
    "integer": (int,),
    "number": (int, float),
    "array": (list,),
    "object": (dict,),
}


Problem = tuple[Literal["type", "enum", "characters", "missing", "unexpected"], str]
"""Its kind, and its wording."""


def problems(schema: JsonObject, value: Json, name: str = "") -> Iterator[Problem]:
    """`name` is the path of the value within the input."""
    if type(value) not in _TYPES[wanted := schema["type"]]:
        yield "type", f"The parameter `{name}` type is expected as `{wanted}` but provided as {json.dumps(value)}"
    elif value not in schema.get("enum", [value]):
        yield "enum", f"The parameter `{name}` must be one of {', '.join(schema['enum'])}"
    elif wanted == "array":
        for index, item in enumerate(value):
            yield from problems(schema["items"], item, f"{name}[{index}]")
    elif wanted == "object":
        yield from _among_fields(schema, value, f"{name}." if name else "")
    elif name in ("file_path", "path", "command") and re.search(r"[\0\ud800-\udfff]", value):
        yield "characters", f"The parameter `{name}` contains a null byte or a broken character"


def _among_fields(schema: JsonObject, fields: JsonObject, lead: str) -> Iterator[Problem]:
    for key in schema.get("required", ()):
        if key not in fields:
            yield "missing", f"The required parameter `{lead}{key}` is missing"
    for key, value in fields.items():
        if key in schema.get("properties", ()):
            yield from problems(schema["properties"][key], value, lead + key)
        elif schema.get("additionalProperties") is False:
            yield "unexpected", f"An unexpected parameter `{lead}{key}` was provided"
