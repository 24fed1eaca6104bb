"""generateContent requests, read and written. The model, and whether to stream, are in the path."""

import re
from collections.abc import Sequence
from functools import cache

from simulators.conversation import (
    Attachment,
    Block,
    Call,
    Image,
    Json,
    JsonObject,
    Message,
    Request,
    Result,
    Role,
    Text,
    Thought,
    Tool,
    compact_json,
)
from simulators.wires import tool_choice
from simulators.wires.fields import Fields, Place

_ROLES: dict[str, Role] = {"user": "user", "model": "assistant", "function": "user", "tool": "user"}


@cache
def _snake_case(name: str) -> str:
    return re.sub("[A-Z]", lambda capital: "_" + capital[0].lower(), name)


class ProtoFields(Fields):
    """Protobuf's JSON: a key may be in either case, and a single value may stand for a list of one."""

    __slots__ = ()

    def __init__(self, data: Json, place: Place = ()) -> None:
        super().__init__(data, place)
        self.raw = lambda key: data.get(_snake_case(key)) if data.get(key) is None else data[key]

    def children(self, key: str, *, required: bool = False) -> list[Fields]:
        if isinstance(self.raw(key), dict):
            return [self.child(key)]
        return super().children(key, required=required)


def read(body: JsonObject) -> Request:
    fields = ProtoFields(body)
    system = read_parts(fields.child("systemInstruction"))
    messages = [Message("system", system)] if system else []
    for content in fields.children("contents", required=True):
        messages.append(Message(content.choice("role", _ROLES) if content.raw("role") else "user", read_parts(content)))
    tools = [
        Tool(function.need("name", str), _schema(function, "parameters"), function.text("description"))
        for tool in fields.children("tools")
        for function in tool.children("functionDeclarations")
    ]
    config = fields.child("generationConfig")
    calling = fields.child("toolConfig").child("functionCallingConfig")
    allowed = calling.strings("allowedFunctionNames") or [tool.name for tool in tools]
    schema = config.child("responseJsonSchema").data or config.child("responseSchema").data
    return Request(
        "",
        messages,
        tools,
        output_schema=schema if config.raw("responseMimeType") == "application/json" else None,
        forced_tool=allowed[0] if calling.raw("mode") == "ANY" and len(allowed) == 1 else "",
        tool_choice=tool_choice.google(calling),
        max_tokens=config.limit("maxOutputTokens"),
        stop_sequences=config.strings("stopSequences"),
        body=body,
    )


def _schema(function: Fields, key: str) -> JsonObject:
    return function.child(f"{key}JsonSchema").data or function.child(key).data


def read_parts(content: Fields) -> list[Block]:
    return [block for part in content.children("parts") if (block := _read_part(part))]


def _read_part(part: Fields) -> Block | None:
    if part.raw("functionCall"):
        call, signature = part.child("functionCall"), part.text("thoughtSignature")
        return Call(call.text("id"), call.need("name", str), compact_json(call.child("args").data), signature=signature)
    if (text := part.optional("text", str)) is not None:
        return Thought(text, signature=part.text("thoughtSignature")) if part.raw("thought") else Text(text)
    if (answer := part.child("functionResponse")).data:
        response = answer.child("response").data
        pictures = [block for block in read_parts(answer) if isinstance(block, Image)] if answer.raw("parts") else ()
        return Result(
            answer.text("id"), _result_text(response), "error" in response, answer.need("name", str), pictures
        )
    for key, source in (("inlineData", "data"), ("fileData", "fileUri")):
        if (media := part.child(key)).text("mimeType").startswith("image/"):
            return Image(media.text("mimeType"), media.text(source))
    return None


def _result_text(response: JsonObject) -> str:
    """The wire demands an object, so clients wrap a plain result in one of these keys."""
    value: Json = response
    if len(response) == 1 and response.keys() <= {"output", "result", "content", "error"}:
        [value] = response.values()
    return value if isinstance(value, str) else compact_json(value)


def write(request: Request) -> tuple[str, JsonObject]:
    body: JsonObject = {"contents": write_contents(request.messages)}
    if system := [write_part(block) for m in request.messages if m.role == "system" for block in m.blocks]:
        body["systemInstruction"] = {"role": "user", "parts": system}
    if request.tools:
        functions = [
            {"name": t.name, "description": t.description, "parametersJsonSchema": t.schema} for t in request.tools
        ]
        body["tools"] = [{"functionDeclarations": functions}]
    config = dict(request.body.get("generationConfig", {}))
    if request.output_schema is not None:
        config |= {"responseMimeType": "application/json", "responseJsonSchema": request.output_schema}
    method = "streamGenerateContent?alt=sse" if request.stream else "generateContent"
    return f"/v1beta/models/{request.model}:{method}", {**body, **request.body, "generationConfig": config}


def write_contents(messages: Sequence[Message]) -> list[JsonObject]:
    """The results of parallel calls share one content, as they must."""
    contents: list[JsonObject] = []
    for message in messages:
        parts = [write_part(block) for block in message.blocks]
        if message.role == "system" or not parts:
            continue
        if contents and "functionResponse" in parts[0] and "functionResponse" in contents[-1]["parts"][-1]:
            contents[-1]["parts"] += parts
        else:
            contents.append({"role": "model" if message.role == "assistant" else "user", "parts": parts})
    return contents


def write_part(block: Block) -> JsonObject:
    match block:
        case Text():
            return {"text": block.text}
        case Thought():
            return {"text": block.text, "thought": True}
        case Call():
            call = ({"id": block.id} if block.id else {}) | {"name": block.name, "args": block.args}
            return {"functionCall": call} | ({"thoughtSignature": block.signature} if block.signature else {})
        case Result():
            response = {"error" if block.is_error else "output": block.text}
            answer = ({"id": block.call_id} if block.call_id else {}) | {"name": block.name, "response": response}
            return {"functionResponse": answer}
        case Image() | Attachment():
            return {"inlineData": {"mimeType": block.media_type, "data": block.source}}
