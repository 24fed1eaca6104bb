"""Checks settings, tool arguments and hook answers, and words what is wrong as the real CLI's parser does.

A shape is a type, a tuple of the allowed words, a list that holds its items' shape, or a dict of fields.
In such a dict a name that ends in `!` is required, and `*` stands for every other name.
A function stands for the shape that it picks for a value.
"""

import json
import os

from simulators.conversation import Json, JsonObject

Shape = object

_EXPECTED: dict[object, str] = {str: "a string", bool: "a boolean", int: "u64", float: "f64"}


class Invalid(ValueError):
    def __init__(self, message: str, path: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.path = ".".join(path)


def parse(text: str, shape: Shape = object) -> Json:
    """JSON text of this shape. Raises `Invalid`."""
    try:
        value = json.loads(text)
    except json.JSONDecodeError as error:
        raise Invalid(f"{_syntax_problem(error)} at line {error.lineno} column {error.colno}") from None
    except (ValueError, RecursionError):
        raise Invalid("recursion limit exceeded") from None
    try:
        check(value, shape)
    except Invalid as error:
        lines = text.rstrip().split("\n")
        raise Invalid(f"{error} at line {len(lines)} column {len(lines[-1])}") from None
    return value


def check(value: Json, shape: Shape, path: tuple[str, ...] = ()) -> None:
    """Raises `Invalid`. An optional field that is null counts as absent."""
    if isinstance(shape, dict):
        _demand(isinstance(value, dict), value, "a map", path)
        for name, inner in value.items():
            if inner is not None:
                check(inner, shape.get(name) or shape.get(f"{name}!") or shape.get("*", object), (*path, name))
        for name in shape:
            if name.endswith("!") and value.get(name[:-1]) is None:
                if name[:-1] in value:
                    check(None, shape[name], path)
                raise Invalid(f"missing field `{name[:-1]}`", path)
    elif isinstance(shape, list):
        _demand(isinstance(value, list), value, "a sequence", path)
        for item in value:
            check(item, shape[0], path)
    elif isinstance(shape, tuple):
        _demand(isinstance(value, str), value, "a string", path)
        if value not in shape:
            words = ", ".join(f"`{word}`" for word in shape)
            raise Invalid(f"unknown variant `{value}`, expected one of {words}", path)
    elif callable(shape) and not isinstance(shape, type):
        check(value, shape(value), path)
    elif shape is not object:
        fits = type(value) is shape or (shape is float and type(value) is int)
        _demand(fits and (shape not in (int, float) or 0 <= value < 2**64), value, _EXPECTED[shape], path)


def tagged(variants: dict[str, JsonObject]) -> Shape:
    """A map whose `type` says which fields it has."""

    def pick(value: Json) -> Shape:
        fields = variants.get(str(value.get("type")), {}) if isinstance(value, dict) else {}
        return {"type!": tuple(variants), **fields}

    return pick


def os_error(error: OSError) -> str:
    return f"{os.strerror(error.errno) if error.errno else error.strerror} (os error {error.errno})"


def _demand(holds: bool, value: Json, expected: str, path: tuple[str, ...]) -> None:
    if not holds:
        raise Invalid(f"invalid type: {_described(value)}, expected {expected}", path)


def _described(value: Json) -> str:
    if isinstance(value, str):
        return f"string {json.dumps(value, ensure_ascii=False)}"
    if isinstance(value, int | float):
        kind = "boolean" if isinstance(value, bool) else "integer" if isinstance(value, int) else "floating point"
        return f"{kind} `{json.dumps(value)}`"
    return "null" if value is None else "sequence" if isinstance(value, list) else "map"


def _syntax_problem(error: json.JSONDecodeError) -> str:
    if error.pos >= len(error.doc.rstrip()) or error.msg.startswith("Unterminated"):
        return "EOF while parsing a value"
    if error.msg.startswith("Expecting property name"):
        return "key must be a string"
    return "trailing characters" if error.msg == "Extra data" else "expected value"
