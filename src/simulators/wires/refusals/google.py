"""What Google's generateContent API refuses, also on Vertex."""

import re
from collections.abc import Iterator
from itertools import pairwise

from simulators.conversation import Block, Call, Json, Message, Refused, Request, Result, Text
from simulators.wires import signatures, vertex
from simulators.wires.fields import Fields
from simulators.wires.google.request import ProtoFields
from simulators.wires.refusals.table import Table, as_read

TABLE = Table(
    as_read,
    overflow=lambda tokens, window: Refused(
        f"The input token count ({tokens}) exceeds the maximum number of tokens allowed ({window})."
    ),
)

_PLACEHOLDERS = {"skip_thought_signature_validator", "context_engineering_is_the_way_to_go"}
_UNKNOWN_TO_VERTEX = ("$schema", "$ref", "$defs", "const", "exclusiveMinimum", "exclusiveMaximum")
_UNKNOWN_TO_GEMINI = ("additionalProperties", *_UNKNOWN_TO_VERTEX)


def _turns(request: Request) -> list[Message]:
    """A streamed reply is often kept as one content for each chunk, and those count as one."""
    turns: list[tuple[Message, list[Block]]] = []
    for message in request.messages:
        if turns and message.role == turns[-1][0].role == "assistant":
            turns[-1][1].extend(message.blocks)
        elif message.role != "system":
            turns.append((message, list(message.blocks)))
    return [first._replace(blocks=blocks) for first, blocks in turns]


def _count(message: Message, kind: type) -> int:
    return sum(isinstance(block, kind) for block in message.blocks)


def _follows_a_cache(request: Request) -> bool:
    """Then its first content is not the conversation's first."""
    return bool(ProtoFields(request.body).raw("cachedContent"))


def _declarations(request: Request) -> Iterator[tuple[str, Fields]]:
    for n, tool in enumerate(ProtoFields(request.body).children("tools")):
        for m, function in enumerate(tool.children("functionDeclarations")):
            yield f"tools[{n}].function_declarations[{m}]", function


@TABLE.always
def empty_message(request: Request) -> None:
    contents = list(ProtoFields(request.body).children("contents"))
    if not contents:
        raise Refused("* GenerateContentRequest.contents: contents is not specified")
    for n, content in enumerate(contents):
        if not content.raw("parts"):
            raise Refused(f"* GenerateContentRequest.contents[{n}].parts: contents.parts must not be empty.")


@TABLE.always
def orphan_result(request: Request) -> None:
    start = [] if _follows_a_cache(request) else [Message("user", ())]
    for before, turn in pairwise([*start, *_turns(request)]):
        if _count(turn, Result) and not _count(before, Call):
            raise Refused("Please ensure that function response turn comes immediately after a function call turn.")


@TABLE.always
def call_first(request: Request) -> None:
    if any(_count(turn, Call) for turn in _turns(request)[:1]) and not _follows_a_cache(request):
        raise Refused(
            "Please ensure that function call turn comes immediately after a user turn "
            "or after a function response turn."
        )


@TABLE.always
def unanswered_call(request: Request) -> None:
    for turn, following in pairwise(_turns(request)):
        if (calls := _count(turn, Call)) and calls != _count(following, Result):
            raise Refused(
                "Please ensure that the number of function response parts is equal to the number of function call "
                "parts of the function call turn."
            )


@TABLE.always
def signature(request: Request) -> None:
    for content in ProtoFields(request.body).children("contents"):
        for given in filter(None, (part.text("thoughtSignature") for part in content.children("parts"))):
            waived = _PLACEHOLDERS & {given, signatures.decode(given).decode(errors="replace")}
            if not waived and not signatures.is_ours(given):
                raise Refused("Corrupted thought signature.")


@TABLE.on_request
def dropped_reasoning(request: Request) -> None:
    """Only the steps since the user last spoke count, and in each content only the first call."""
    contents = [message for message in request.messages if message.role != "system"]
    start = max(
        (n for n, message in enumerate(contents) if message.role == "user" and _count(message, Text)), default=0
    )
    for position, message in enumerate(contents[start:], start + 1):
        first = next((block for block in message.blocks if isinstance(block, Call)), None)
        if first and not first.signature:
            raise Refused(
                "Function call is missing a thought_signature in functionCall parts. "
                f"Additional data, function call `default_api:{first.name}` , position {position}."
            )


@TABLE.always
def tool_name(request: Request) -> None:
    for path, function in _declarations(request):
        if not re.fullmatch("[a-zA-Z_][a-zA-Z0-9_.:-]{0,127}", function.text("name")):
            rule = "Invalid function name. Must start with a letter or an underscore."
            raise Refused(f"* GenerateContentRequest.{path}.name: {rule}")


@TABLE.always
def tool_schema(request: Request) -> None:
    unknown = _UNKNOWN_TO_VERTEX if request.wire == vertex.GEMINI.name else _UNKNOWN_TO_GEMINI
    for path, function in _declarations(request):
        _demand_known_keywords(function.raw("parameters"), f"{path}.parameters", unknown)


def _demand_known_keywords(schema: Json, path: str, unknown: tuple[str, ...]) -> None:
    if not isinstance(schema, dict):
        return
    for key in unknown:
        if key in schema:
            raise Refused(f"Invalid JSON payload received. Unknown name \"{key}\" at '{path}': Cannot find field.")
    for n, member in enumerate(Fields(schema, (path,)).child("properties").data.values()):
        _demand_known_keywords(member, f"{path}.properties[{n}].value", unknown)
    _demand_known_keywords(schema.get("items"), f"{path}.items", unknown)
