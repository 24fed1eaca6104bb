"""Checks structured output against the caller's JSON Schema, in the words of the real CLI's validator."""

from jsonschema import Draft7Validator, SchemaError, ValidationError
from referencing import Registry
from referencing.exceptions import Unresolvable

from simulators.conversation import Json, JsonObject

_DEMANDS = {
    "anyOf": "must match a schema in anyOf",
    "const": "must be equal to constant",
    "enum": "must be equal to one of the allowed values",
    "maximum": "must be <= {}",
    "maxItems": "must NOT have more than {} items",
    "maxLength": "must NOT have more than {} characters",
    "minimum": "must be >= {}",
    "minItems": "must NOT have fewer than {} items",
    "minLength": "must NOT have fewer than {} characters",
    "pattern": 'must match pattern "{}"',
    "type": "must be {}",
}


def flaw(schema: Json) -> str:
    """What keeps this from being a schema; empty when nothing does."""
    try:
        Draft7Validator.check_schema(schema)
    except SchemaError as error:
        return error.message
    return "" if isinstance(schema, dict) else "it must be an object"


def mismatches(schema: JsonObject, value: Json) -> list[str]:
    try:
        # The empty registry keeps a remote `$ref` from being fetched.
        errors = list(Draft7Validator(schema, registry=Registry()).iter_errors(value))
    except Unresolvable as error:
        return [f"root: can't resolve reference {error.ref}"]
    return [f"{''.join(f'/{key}' for key in error.absolute_path) or 'root'}: {_demand(error)}" for error in errors]


def _demand(error: ValidationError) -> str:
    if error.validator == "required":
        return f"must have required property {error.message.removesuffix(' is a required property')}"
    if error.validator == "additionalProperties":
        extra = error.message.partition("'")[2].partition("'")[0]
        return f"must NOT have additional properties ('{extra}' is not allowed)"
    wanted = error.validator_value
    demand = _DEMANDS.get(str(error.validator))
    return (
        demand.format(",".join(map(str, wanted)) if isinstance(wanted, list) else wanted) if demand else error.message
    )
