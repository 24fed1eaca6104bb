"""generateContent requests, read and written. The model, and whether to stream, are in the path."""

import re
from collections.abc import Iterator
from functools import lru_cache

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
from simulators.history import NO_RECALL, Recall
from simulators.wires import media, tool_choice
from simulators.wires.fields import Fields, Place
from simulators.wires.google import wrappers

_ROLES: dict[str, Role] = {"user": "user", "model": "assistant", "function": "user", "tool": "user"}
# What the provider's own tools did, and what only describes a part.
_PASSED_OVER = {
    "executable_code",
    "code_execution_result",
    "tool_call",
    "tool_response",
    "audio_transcription",
    "thought",
    "thought_signature",
    "media_resolution",
    "media_processing",
}
_COMPUTER_ACTIONS = (
    "open_web_browser wait_5_seconds go_back go_forward search navigate click_at hover_at type_text_at "
    "key_combination scroll_document scroll_at drag_and_drop"
)
_ENUM = "text/x.enum"


@lru_cache(maxsize=256)
def _snake_case(name: str) -> str:
    return re.sub("[A-Z]", lambda capital: "_" + capital[0].lower(), name)


class ProtoFields(Fields):
    """Protobuf's JSON: a key may be in either case, a number in quotes, and one value may stand for a list."""

    __slots__ = ()

    def __init__(self, data: Json, place: Place = (), unknown: list[str] | None = None) -> None:
        super().__init__(data, place, unknown)
        self.raw = lambda key: data.get(_snake_case(key)) if data.get(key) is None else data[key]

    def limit(self, key: str) -> int | None:
        whole = re.fullmatch(r"([0-9]{1,18})(\.0)?", str(self.raw(key)))
        return int(whole[1]) if whole else super().limit(key)

    def children(self, key: str, *, required: bool = False) -> list[Fields]:
        if isinstance(self.raw(key), dict):
            return [self.child(key)]
        return super().children(key, required=required)


def read(body: JsonObject, recall: Recall = NO_RECALL) -> Request:
    fields = ProtoFields(body)
    system = read_parts(fields.child("systemInstruction"))
    messages = [Message("system", system)] if system else []
    messages += fields.each("contents", _read_content, recall, required=True)
    tools = [tool for entry in fields.children("tools") for tool in _read_tools(entry)]
    config = fields.child("generationConfig")
    calling = fields.child("toolConfig").child("functionCallingConfig")
    allowed = calling.strings("allowedFunctionNames") or [tool.name for tool in tools]
    media_type, schema = _output(config)
    return Request(
        "",
        messages,
        tools,
        output_schema=schema if media_type in ("application/json", "APPLICATION_JSON", _ENUM) else None,
        forced_tool=allowed[0] if calling.raw("mode") == "ANY" and len(allowed) == 1 else "",
        tool_choice=tool_choice.google(calling),
        max_tokens=config.limit("maxOutputTokens"),
        stop_sequences=config.strings("stopSequences"),
        body=body,
        bare_output=media_type == _ENUM,
        unknown=fields.unknown,
        recall=recall,
        choices=config.within("candidateCount", 0, 8) or 1,
        logprobs=config.within("logprobs", 0, 20) if config.raw("responseLogprobs") else None,
        omits_thoughts=config.child("thinkingConfig").raw("includeThoughts") is False,
    )


def _read_content(content: Fields) -> Message:
    role = _ROLES.get(content.text("role").lower() or "user") or content.choice("role", _ROLES)
    return Message(role, read_parts(content))


def _output(config: Fields) -> tuple[str, JsonObject]:
    for form in config.children("responseFormat"):
        if (text := form.child("text")).data:
            return text.text("mimeType"), text.child("schema").data
    schema = config.child("responseJsonSchema").data or config.child("responseSchema").data
    return config.text("responseMimeType"), schema


def _read_tools(entry: Fields) -> Iterator[Tool]:
    for function in entry.children("functionDeclarations"):
        yield Tool(function.need("name", str), _schema(function, "parameters"), function.text("description"))
    if entry.raw("computerUse") is not None:
        excluded = entry.child("computerUse").strings("excludedPredefinedFunctions")
        yield from (Tool(name, {}) for name in _COMPUTER_ACTIONS.split() if name not in excluded)


def _schema(function: Fields, key: str) -> JsonObject:
    return function.child(f"{key}JsonSchema").data or function.child(key).data


def read_parts(content: Fields) -> list[Block]:
    return [block for part in content.children("parts") if (block := read_part(part))]


def read_part(part: Fields) -> Block | None:
    if part.raw("functionCall"):
        call, signature = part.child("functionCall"), part.text("thoughtSignature")
        return Call(call.text("id"), call.need("name", str), compact_json(call.child("args").data), signature=signature)
    if (text := part.optional("text", str)) is not None:
        return Thought(text, signature=part.text("thoughtSignature")) if part.raw("thought") else Text(text)
    if (answer := part.child("functionResponse")).data:
        response = answer.child("response").data
        content = [Text(_result_text(response)), *read_parts(answer)]
        result = media.result_of(answer.text("id"), content, "error" in response, answer.need("name", str))
        return result._replace(unwrapped=wrappers.take_off(response, result.name))
    if (file := part.child("inlineData")).data:
        return media.from_data(file.text("mimeType"), file.text("data"), file.text("displayName"))
    if (file := part.child("fileData")).data:
        return media.from_place(file.text("mimeType"), file.text("fileUri"), file.text("displayName"))
    for key, value in part.data.items():
        if value and _snake_case(key) not in _PASSED_OVER and not key.lower().endswith("metadata"):
            part.note_unknown("part", key)
    return None


def _result_text(response: JsonObject) -> str:
    """The wire demands an object, so clients wrap a plain result in one of these keys."""
    value: Json = response
    if len(response) == 1 and response.keys() <= {"output", "result", "content", "error"}:
        [value] = response.values()
    return value if isinstance(value, str) else compact_json(value)


def write(request: Request) -> tuple[str, JsonObject]:
    written = request.recall.fold(_Contents, request.messages)
    body: JsonObject = {"contents": list(written.contents)}
    if written.system:
        body["systemInstruction"] = {"role": "user", "parts": list(written.system)}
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


class _Contents:
    """The results of parallel calls share one content, as they must."""

    def __init__(self) -> None:
        self.system: list[JsonObject] = []
        self.contents: list[JsonObject] = []

    def take(self, message: Message) -> None:
        contents, parts = self.contents, [write_part(block) for block in message.blocks]
        if message.role == "system":
            self.system += parts
        elif parts and contents and "functionResponse" in parts[0] and "functionResponse" in contents[-1]["parts"][-1]:
            contents[-1] = {**contents[-1], "parts": contents[-1]["parts"] + parts}
        elif parts:
            contents.append({"role": "model" if message.role == "assistant" else "user", "parts": parts})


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
