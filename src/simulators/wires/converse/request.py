"""Converse requests. They are only read: no fake CLI speaks this wire. The model is in the path."""

import json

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
    compact_json,
    text_of,
)
from simulators.wires import tool_choice
from simulators.wires.fields import Fields

_ROLES: dict[str, Role] = {"user": "user", "assistant": "assistant", "system": "system"}


def read(body: JsonObject) -> Request:
    fields = Fields(body)
    config = fields.child("toolConfig")
    tools = [_read_tool(tool.child("toolSpec")) for tool in config.children("tools") if tool.raw("toolSpec")]
    marks = [(0, 0) for tool in config.children("tools") if tool.raw("cachePoint")]
    messages: list[Message] = []

    def add(role: Role, holder: Fields, key: str) -> None:
        blocks: list[Block] = []
        for part in holder.children(key, required=True):
            if part.raw("cachePoint"):
                marks.append((len(messages), len(blocks)))
            elif block := read_block(part):
                blocks.append(block)
        messages.append(Message(role, blocks))

    if fields.raw("system"):
        add("system", fields, "system")
    for message in fields.children("messages", required=True):
        add(message.choice("role", _ROLES), message, "content")
    choice, inference = config.child("toolChoice"), fields.child("inferenceConfig")
    only_tool = tools[0].name if "any" in choice.data and len(tools) == 1 else ""
    return Request(
        "",
        messages,
        tools,
        output_schema=_output_schema(fields.child("outputConfig").child("textFormat")),
        forced_tool=choice.child("tool").text("name") or only_tool,
        tool_choice=tool_choice.converse(choice),
        max_tokens=inference.limit("maxTokens"),
        stop_sequences=inference.strings("stopSequences"),
        cache_marks=marks,
        body=body,
    )


def _output_schema(text_format: Fields) -> JsonObject | None:
    """The schema comes as JSON inside a string."""
    if not text_format.data:
        return None
    holder = text_format.child("structure").child("jsonSchema")
    try:
        return Fields(json.loads(holder.need("schema", str)), (holder.at("schema"),)).data
    except (ValueError, RecursionError):
        raise holder.refuse("schema", "Input should be valid JSON") from None


def _read_tool(spec: Fields) -> Tool:
    return Tool(spec.need("name", str), spec.child("inputSchema").child("json").data, spec.text("description"))


def read_block(part: Fields) -> Block | None:
    if (text := part.optional("text", str)) is not None:
        return Text(text)
    if "json" in part.data:
        return Text(compact_json(part.raw("json")))
    if (use := part.child("toolUse")).data:
        return Call(use.need("toolUseId", str), use.need("name", str), compact_json(use.raw("input") or {}))
    if (result := part.child("toolResult")).data:
        content = [block for child in result.children("content") if (block := read_block(child))]
        images = [block for block in content if isinstance(block, Image)]
        return Result(
            result.need("toolUseId", str), text_of(content, "\n"), result.raw("status") == "error", images=images
        )
    if (reasoning := part.child("reasoningContent").child("reasoningText")).data:
        return Thought(reasoning.text("text"), signature=reasoning.text("signature"))
    if (image := part.child("image")).data:
        return Image(f"image/{image.text('format')}", image.child("source").text("bytes"))
    return None
