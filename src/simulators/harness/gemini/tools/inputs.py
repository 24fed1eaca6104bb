"""How a call's input breaks its tool's schema, in the real CLI's words."""

from collections.abc import Iterator

from simulators.conversation import Json, JsonObject
from simulators.harness.formats import lenient

_TYPES: dict[str, tuple[type, ...]] = {
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "array": (list,),
    "object": (dict,),
}


def schema_problem(schema: JsonObject, args: JsonObject) -> str:
    """The first thing wrong with the arguments, in the words of Ajv."""
    return next(_problems(schema, args, "params"), "")


def _problems(schema: JsonObject, value: Json, path: str) -> Iterator[str]:
    if (kind := lenient.text(schema, "type")) in _TYPES and type(value) not in _TYPES[kind]:
        yield f"{path} must be {kind}"
    if isinstance(allowed := schema.get("enum"), list) and value not in allowed:
        yield f"{path} must be equal to one of the allowed values"
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from _problems(lenient.mapping(schema, "items"), item, f"{path}/{index}")
    elif isinstance(value, dict):
        fields = lenient.mapping(schema, "properties")
        for name in lenient.entries(schema, "required"):
            if name not in value:
                yield f"{path} must have required property '{name}'"
        # The real CLI adds that one to every tool.
        unknown = value.keys() - {*fields, "wait_for_previous"}
        if unknown and schema.get("additionalProperties") is False and "patternProperties" not in schema:
            yield f"{path} must NOT have additional properties"
        for name in filter(value.__contains__, fields):
            yield from _problems(lenient.mapping(fields, name), value[name], f"{path}/{name}")
