"""Messages requests, read and written."""

from simulators.conversation import (
    Attachment,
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
    compact_json,
    text_of,
)
from simulators.wires import tool_choice
from simulators.wires.fields import Fields

_ROLES: dict[str, Role] = {"user": "user", "assistant": "assistant", "system": "system"}


def read(body: JsonObject) -> Request:
    fields = Fields(body)
    model = fields.need("model", str)
    offered = fields.children("tools")
    marks = [(0, 0) for tool in offered if tool.raw("cache_control")]
    messages: list[Message] = []

    def add(role: Role, holder: Fields, key: str) -> None:
        blocks: list[Block] = []
        for part in holder.parts(key):
            if block := read_block(part):
                blocks.append(block)
            if part.raw("cache_control"):
                marks.append((len(messages), len(blocks)))
        messages.append(Message(role, blocks))

    if fields.raw("system") not in (None, "", []):
        add("system", fields, "system")
    for message in fields.children("messages", required=True):
        if message.raw("content") is None:
            raise message.refuse("content", "Field required")
        add(message.choice("role", _ROLES), message, "content")
    if fields.raw("cache_control"):
        marks.append((len(messages), 0))
    tools = [_read_tool(tool) for tool in offered]
    choice = fields.child("tool_choice")
    only_tool = tools[0].name if choice.raw("type") == "any" and len(tools) == 1 else ""
    output = fields.child("output_config").child("format")
    output = output if output.data else fields.child("output_format")
    return Request(
        model,
        messages,
        tools,
        stream=bool(fields.optional("stream", bool)),
        output_schema=output.child("schema").data if output.data else None,
        forced_tool=choice.text("name") or only_tool,
        tool_choice=tool_choice.anthropic(fields),
        max_tokens=fields.limit("max_tokens"),
        stop_sequences=fields.strings("stop_sequences"),
        cache_marks=marks,
        body=body,
    )


def _read_tool(tool: Fields) -> Tool:
    return Tool(tool.text("name") or tool.need("type", str), tool.child("input_schema").data, tool.text("description"))


def read_blocks(holder: Fields, key: str) -> list[Block]:
    return [block for part in holder.parts(key) if (block := read_block(part))]


def read_block(part: Fields) -> Block | None:
    match part.need("type", str):
        case "text":
            return Text(part.need("text", str))
        case "tool_use":
            return Call(part.need("id", str), part.need("name", str), compact_json(part.need("input", dict)))
        case "tool_result":
            return _read_result(part)
        case "thinking":
            return Thought(part.need("thinking", str), signature=part.text("signature"))
        case "image":
            source = part.child("source")
            return Image(source.text("media_type"), source.text("data") or source.text("url"))
    return None


def _read_result(part: Fields) -> Result:
    call_id, failed = part.need("tool_use_id", str), bool(part.optional("is_error", bool))
    if isinstance(text := part.raw("content"), str):
        return Result(call_id, text, failed)
    content = read_blocks(part, "content")
    return Result(call_id, text_of(content, "\n"), failed, images=[b for b in content if isinstance(b, Image)])


def write(request: Request) -> tuple[str, JsonObject]:
    messages = list(request.messages)
    body: JsonObject = {"model": request.model, "max_tokens": request.max_tokens, "stream": request.stream}
    if messages and messages[0].role == "system":
        body["system"] = [write_block(block) for block in messages.pop(0).blocks]
    body["messages"] = _write_messages(messages)
    if request.tools:
        body["tools"] = [
            {"name": t.name, "description": t.description, "input_schema": t.schema} for t in request.tools
        ]
    return "/v1/messages", {**body, **request.body}


def _write_messages(messages: list[Message]) -> list[JsonObject]:
    """Neighbours of one role share a message, as the results of parallel calls must."""
    written: list[JsonObject] = []
    for message in messages:
        content = [write_block(block) for block in message.blocks]
        if written and written[-1]["role"] == message.role:
            written[-1]["content"] += content
        elif content:
            written.append({"role": message.role, "content": content})
    return written


def write_block(block: Block) -> JsonObject:
    match block:
        case Text():
            return {"type": "text", "text": block.text}
        case Call():
            return {"type": "tool_use", "id": block.id, "name": block.name, "input": block.args}
        case Result():
            content = [write_block(Text(block.text)), *map(write_block, block.images)] if block.images else block.text
            return {"type": "tool_result", "tool_use_id": block.call_id, "content": content, "is_error": block.is_error}
        case Thought():
            return {"type": "thinking", "thinking": block.text, "signature": block.signature}
        case Image() | Attachment():
            source = {"type": "base64", "media_type": block.media_type, "data": block.source}
            return {"type": "image" if isinstance(block, Image) else "document", "source": source}
