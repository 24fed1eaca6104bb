"""What both of OpenAI's formats refuse."""

import re
from collections.abc import Iterator

from simulators.conversation import Json, Refused, Request
from simulators.wires.fields import Fields

# A vendor's prefix, a tag as Ollama has them, or another maker's family.
_FOREIGN = re.compile(
    "/|^(?!ft:).*:|gpt-oss|llama|qwen|qwq|[a-z]stral|mixtral|pixtral|voxtral|deepseek|glm|gemini|gemma|claude|grok|kimi"
    "|moonshot|minimax|nemotron|granite|hermes|jamba|olmo|smollm|ernie|hunyuan|doubao|cohere"
    "|^(?:command|compound|sonar|phi|nova|mimo|yi|zai)(?![a-z])",
    re.IGNORECASE,
)


def is_foreign(model: str) -> bool:
    """Whether the name shows that a compatible server is meant. One that shows nothing counts as OpenAI's."""
    return bool(_FOREIGN.search(model))


def invalid(path: str, problem: str, code: str) -> Refused:
    return Refused(f"Invalid '{path}': {problem}", param=path, code=code)


def demand_length(path: str, text: str, longest: int) -> None:
    if len(text) > longest:
        expected = f"Expected a string with maximum length {longest}, but got a string with length {len(text)} instead."
        raise invalid(path, f"string too long. {expected}", "string_above_max_length")


def _functions(request: Request) -> Iterator[tuple[str, Fields]]:
    """Chat nests a function's fields, and Responses has them on the tool."""
    for n, tool in enumerate(Fields(request.body).children("tools") if request.tools else ()):
        if tool.raw("function"):
            yield f"tools[{n}].function", tool.child("function")
        elif tool.raw("type") == "function":
            yield f"tools[{n}]", tool


def output_format(request: Request) -> Fields:
    body = Fields(request.body)
    return body.child("response_format") if body.raw("response_format") else body.child("text").child("format")


def negative_limit(request: Request) -> None:
    for key in request.body.keys() & ("max_tokens", "max_completion_tokens", "max_output_tokens"):
        if type(request.body[key]) is int:
            Fields(request.body).limit(key)


def tool_name(request: Request) -> None:
    for path, function in _functions(request):
        if not re.fullmatch("[a-zA-Z0-9_-]+", function.text("name")):
            expected = "Expected a string that matches the pattern '^[a-zA-Z0-9_-]+$'."
            raise invalid(f"{path}.name", f"string does not match pattern. {expected}", "invalid_value")


def strict_schema(request: Request) -> None:
    for path, function in _functions(request):
        if function.raw("strict") and (flaw := next(_flaws(function.raw("parameters"), ()), "")):
            message = f"Invalid schema for function '{function.text('name')}': {flaw}"
            raise Refused(message, param=f"{path}.parameters", code="invalid_function_parameters")
    if request.output_schema is None:
        return
    output = output_format(request)
    holder = output.child("json_schema") if output.raw("json_schema") else output
    if holder.raw("strict") and (flaw := next(_flaws(holder.raw("schema"), ()), "")):
        param = "response_format" if holder is not output else "text.format.schema"
        message = f"Invalid schema for response_format '{holder.text('name')}': {flaw}"
        raise Refused(message, param=param, code="invalid_json_schema")


def _flaws(schema: Json, context: tuple[str, ...]) -> Iterator[str]:
    if not isinstance(schema, dict) or not (schema or context):
        return
    here, fields = f"In context={context!r}, ", Fields(schema, ("schema", *context))
    if "oneOf" in schema:
        yield f"{here}'oneOf' is not permitted."
    if not schema.keys() & {"type", "anyOf", "$ref", "enum", "const", "allOf"}:
        yield f"{here}schema must have a 'type' key."
    if "object" in fields.strings("type"):
        if schema.get("additionalProperties") is not False:
            yield f"{here}'additionalProperties' is required to be supplied and to be false."
        for key in sorted(fields.child("properties").data.keys() - set(fields.strings("required"))):
            rule = "'required' is required to be supplied and to be an array including every key in properties."
            yield f"{here}{rule} Missing '{key}'."
    for key in ("properties", "$defs", "definitions"):
        for name, member in fields.child(key).data.items():
            yield from _flaws(member, (*context, key, name))
    for index, branch in enumerate(fields.optional("anyOf", list) or ()):
        yield from _flaws(branch, (*context, "anyOf", str(index)))
    yield from _flaws(schema.get("items"), (*context, "items"))
