"""What a call to one of the scenario's tools answers."""

from collections import defaultdict

from simulators.conversation import Json, JsonObject, as_text
from simulators.engine.answer import Miss
from simulators.engine.script import Script, Template
from simulators.engine.templates import Renderer
from simulators.mcp_server.rpc import INTERNAL_ERROR, INVALID_PARAMS, Reply, failure
from simulators.scenario.errors import suggestion
from simulators.seeded import digest

_TYPE_NAMES = {str: "string", int: "integer", float: "number", bool: "boolean", list: "array", dict: "object"}
_PLAIN_KEYWORDS = {"type", "properties", "required", "title", "description", "default"}


def listed(script: Script) -> list[JsonObject]:
    return [
        {"name": name, "description": tool["description"], "inputSchema": tool["schema"]}
        for name, tool in script["mcp_tools"].items()
    ]


def call(script: Script, name: str, args: JsonObject) -> Reply:
    if (tool := script["mcp_tools"].get(name)) is None:
        return failure(INVALID_PARAMS, f"Unknown tool: {name}. {suggestion(name, script['mcp_tools'])}")
    try:
        if not _plainly_fits(args, tool["schema"]) and (problem := _problem_with(args, tool["schema"])):
            return _result(f"Invalid arguments for {name}: {problem}", fails=True)
        answer = _render(tool["answer"], args, digest(script["seed"], name, as_text(args)))
    except (Miss, RecursionError) as error:
        return failure(INTERNAL_ERROR, f"sim: tool '{name}' cannot answer: {error}")
    reply = _result(answer, tool["fails"]) if tool["code"] is None else failure(tool["code"], as_text(answer))
    return reply._replace(delay=tool["delay"])


def _render(template: Template, args: JsonObject, seed: str) -> Json:
    """A call has no conversation, so its arguments stand in for the facts as well."""
    variables = defaultdict(lambda: None, args, args=args)
    return Renderer(variables, variables, seed).render(template)


def _plainly_fits(value: Json, schema: Json) -> bool:
    """Spares most calls jsonschema, which takes longer to import than all the rest. False only means "ask it"."""
    if not isinstance(schema, dict) or not schema.keys() <= _PLAIN_KEYWORDS:
        return False
    if schema.get("type") not in (None, _TYPE_NAMES.get(type(value))):
        return False
    return not isinstance(value, dict) or (
        all(name in value for name in schema.get("required", ()))
        and all(
            _plainly_fits(value[name], part) for name, part in schema.get("properties", {}).items() if name in value
        )
    )


def _problem_with(args: JsonObject, schema: JsonObject) -> str:
    from jsonschema import validators
    from jsonschema.exceptions import best_match
    from referencing import Registry
    from referencing.exceptions import Unresolvable

    # An empty registry keeps a `$ref` from being fetched.
    validator = validators.validator_for(schema)(schema, registry=Registry())
    try:
        error = best_match(validator.iter_errors(args))
    except Unresolvable as unresolved:
        raise Miss(str(unresolved)) from None
    return f"{error.json_path}: {error.message}" if error else ""


def _result(answer: Json, fails: bool) -> Reply:
    structured = {"structuredContent": answer} if isinstance(answer, dict) else {}
    return Reply({"result": {"content": [{"type": "text", "text": as_text(answer)}], **structured, "isError": fails}})
