"""Chat Completions requests. They are only read: no fake CLI speaks this wire."""

from simulators.conversation import (
    Block,
    Call,
    JsonObject,
    Message,
    Request,
    Role,
    Text,
    Thought,
    Tool,
    compact_json,
    text_of,
)
from simulators.history import NO_RECALL, Recall
from simulators.wires import media, tool_choice
from simulators.wires.fields import Fields

_ROLES: dict[str, Role] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "assistant": "assistant",
    "tool": "user",
    "function": "user",
}


def read(body: JsonObject, recall: Recall = NO_RECALL) -> Request:
    fields = Fields(body)
    model = fields.need("model", str)
    messages = fields.each("messages", _read_message, recall, required=True)
    tools = [tool for tool in fields.each("tools", _read_tool, recall) if tool]
    tools += map(_read_function, fields.children("functions"))
    output = fields.child("response_format")
    wants_json = output.raw("type") in ("json_schema", "json_object")
    limit = fields.cap("max_completion_tokens")
    fields.child("stream_options")
    return Request(
        model,
        messages,
        tools,
        stream=bool(fields.optional("stream", bool)),
        output_schema=output.child("json_schema").child("schema").data if wants_json else None,
        forced_tool=_forced_tool(fields, tools),
        tool_choice=tool_choice.openai(fields),
        max_tokens=fields.cap("max_tokens") if limit is None else limit,
        stop_sequences=fields.strings("stop"),
        body=body,
        unknown=fields.unknown,
        recall=recall,
        choices=fields.within("n", 1, 128),
        logprobs=fields.within("top_logprobs", 0, 20) if fields.raw("logprobs") else None,
    )


def _forced_tool(fields: Fields, tools: list[Tool]) -> str:
    choice = fields.raw("tool_choice")
    if isinstance(choice, str):
        return tools[0].name if choice == "required" and len(tools) == 1 else ""
    if isinstance(fields.raw("function_call"), dict):
        return fields.child("function_call").text("name")
    return fields.child("tool_choice").child("function").text("name")


def _read_tool(entry: Fields) -> Tool | None:
    kind = entry.text("type") or "function"
    if kind == "custom":
        return _read_function(entry.child("custom"))._replace(freeform=True)
    if kind == "function" or entry.raw("function"):
        return _read_function(entry.child("function"))
    entry.note_unknown("tool", kind)
    return None


def _read_function(function: Fields) -> Tool:
    return Tool(function.need("name", str), function.child("parameters").data, function.text("description"))


def _read_message(message: Fields) -> Message:
    role = message.choice("role", _ROLES)
    blocks = _read_parts(message, "content")
    if message.raw("role") in ("tool", "function"):
        call_id = message.need("tool_call_id", str) if message.raw("role") == "tool" else ""
        return Message(role, [media.result_of(call_id, blocks, name=message.text("name"))])
    if role == "assistant":
        if isinstance(reasoning := message.text("reasoning_content") or message.raw("reasoning"), str) and reasoning:
            blocks.insert(0, Thought(reasoning))
        if refusal := message.text("refusal"):
            blocks.append(Text(refusal))
        if (function := message.child("function_call")).data:
            blocks.append(Call("", function.need("name", str), function.text("arguments")))
        blocks += map(read_call, message.children("tool_calls"))
    return Message(role, blocks)


def _read_parts(holder: Fields, key: str) -> list[Block]:
    return [block for part in holder.parts(key) if (block := _read_part(part))]


def _read_part(part: Fields) -> Block | None:
    match kind := part.need("type", str):
        case "text" | "refusal":
            return Text(part.need(kind, str))
        case "image_url":
            return media.image_at(_url(part, kind))
        case "file":
            file = part.child("file") if part.raw("file") else part
            return media.from_place("", file.first("file_data", "file_id"), file.text("filename"))
        case "input_audio" if isinstance(part.raw(kind), dict):
            return media.from_data(f"audio/{part.child(kind).text('format')}", part.child(kind).text("data"))
        # The rest are in the forms that compatible servers have added.
        case "input_audio" | "audio_url" | "video_url" | "document_url":
            return media.from_place("", _url(part, kind))
        case "thinking":
            return Thought(text_of(_read_parts(part, kind)))
    part.note_unknown("block", kind)
    return None


def _url(part: Fields, key: str) -> str:
    url = part.raw(key)
    return url if isinstance(url, str) else part.child(key).need("url", str)


def read_call(call: Fields) -> Call:
    freeform = call.raw("custom") is not None
    function = call.child("custom" if freeform else "function")
    key = "input" if freeform else "arguments"
    arguments = compact_json(function.raw(key)) if isinstance(function.raw(key), dict) else function.text(key)
    return Call(call.need("id", str), function.need("name", str), arguments, freeform=freeform)
