"""Chat Completions requests. They are only read: no fake CLI speaks this wire."""

from simulators.conversation import (
    Block,
    Call,
    Image,
    JsonObject,
    Message,
    Request,
    Result,
    Role,
    Text,
    Thought,
    Tool,
    text_of,
)
from simulators.wires import images, tool_choice
from simulators.wires.fields import Fields

_ROLES: dict[str, Role] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "assistant": "assistant",
    "tool": "user",
    "function": "user",
}


def read(body: JsonObject) -> Request:
    fields = Fields(body)
    model = fields.need("model", str)
    messages = [_read_message(message) for message in fields.children("messages", required=True)]
    tools = [_read_tool(tool) for tool in fields.children("tools")]
    output = fields.child("response_format")
    wants_json = output.raw("type") in ("json_schema", "json_object")
    limit = fields.limit("max_completion_tokens")
    fields.child("stream_options")
    return Request(
        model,
        messages,
        tools,
        stream=bool(fields.optional("stream", bool)),
        output_schema=output.child("json_schema").child("schema").data if wants_json else None,
        forced_tool=_forced_tool(fields, tools),
        tool_choice=tool_choice.openai(fields),
        max_tokens=fields.limit("max_tokens") if limit is None else limit,
        stop_sequences=fields.strings("stop"),
        body=body,
    )


def _forced_tool(fields: Fields, tools: list[Tool]) -> str:
    choice = fields.raw("tool_choice")
    if isinstance(choice, str):
        return tools[0].name if choice == "required" and len(tools) == 1 else ""
    return fields.child("tool_choice").child("function").text("name")


def _read_tool(tool: Fields) -> Tool:
    freeform = tool.raw("type") == "custom"
    function = tool.child("custom" if freeform else "function")
    return Tool(
        function.need("name", str), function.child("parameters").data, function.text("description"), "", freeform
    )


def _read_message(message: Fields) -> Message:
    role = message.choice("role", _ROLES)
    blocks = [block for part in message.parts("content") if (block := _read_part(part))]
    if message.raw("role") in ("tool", "function"):
        call_id = message.need("tool_call_id", str) if message.raw("role") == "tool" else ""
        pictures = [block for block in blocks if isinstance(block, Image)]
        return Message(role, [Result(call_id, text_of(blocks, "\n"), name=message.text("name"), images=pictures)])
    if role == "assistant":
        if reasoning := message.text("reasoning_content"):
            blocks.insert(0, Thought(reasoning))
        blocks += map(read_call, message.children("tool_calls"))
    return Message(role, blocks)


def _read_part(part: Fields) -> Block | None:
    match part.need("type", str):
        case "text":
            return Text(part.need("text", str))
        case "image_url":
            url = part.raw("image_url")
            return images.from_url(url if isinstance(url, str) else part.child("image_url").need("url", str))
    return None


def read_call(call: Fields) -> Call:
    freeform = call.raw("custom") is not None
    function = call.child("custom" if freeform else "function")
    arguments = function.text("input" if freeform else "arguments")
    return Call(call.need("id", str), function.need("name", str), arguments, freeform=freeform)
