"""Responses requests, read and written."""

from collections.abc import Iterator, Mapping, Sequence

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
    text_of,
)
from simulators.wires import images, signatures, tool_choice
from simulators.wires.fields import Fields

_ROLES: dict[str, Role] = {"user": "user", "assistant": "assistant", "system": "system", "developer": "system"}


def read(body: JsonObject) -> Request:
    fields = Fields(body)
    model = fields.need("model", str)
    if fields.raw("input") is None and not fields.raw("previous_response_id"):
        raise fields.refuse("input", "Field required")
    messages = [Message("system", [Text(text)])] if (text := fields.text("instructions")) else []
    tools = list(_read_tools(fields))
    for item in Fields({"input": input_items(body)}).children("input"):
        if item.raw("type") in ("additional_tools", "tool_search_output"):
            tools += _read_tools(item)
        elif message := read_item(item):
            messages.append(message)
    output = fields.child("text").child("format")
    return Request(
        model,
        messages,
        tools,
        stream=bool(fields.optional("stream", bool)),
        output_schema=output.child("schema").data if output.raw("type") in ("json_schema", "json_object") else None,
        forced_tool=_forced_tool(fields, tools),
        tool_choice=tool_choice.openai(fields),
        max_tokens=fields.limit("max_output_tokens"),
        body=body,
    )


def input_items(body: Mapping[str, Json]) -> Json:
    """`input` as a list, which a string is short for."""
    value = body.get("input")
    return [{"role": "user", "content": value}] if isinstance(value, str) else [] if value is None else value


def asks_for_compaction(request: Request) -> bool:
    return any(item.get("type") == "compaction_trigger" for item in input_items(request.body)[-1:])


def _forced_tool(fields: Fields, tools: list[Tool]) -> str:
    choice = fields.raw("tool_choice")
    if isinstance(choice, str):
        return tools[0].name if choice == "required" and len(tools) == 1 else ""
    return fields.child("tool_choice").text("name")


def _read_tools(holder: Fields, namespace: str = "") -> Iterator[Tool]:
    """The tools that the client runs. Hosted ones, such as web search, have no name."""
    for tool in holder.children("tools"):
        kind = tool.need("type", str)
        if kind == "namespace":
            yield from _read_tools(tool, tool.need("name", str))
        elif kind in ("function", "custom"):
            schema = tool.child("parameters").data
            yield Tool(tool.need("name", str), schema, tool.text("description"), namespace, kind == "custom")


def read_item(item: Fields) -> Message | None:
    match kind := item.text("type") or "message":
        case "message":
            return Message(item.choice("role", _ROLES), _read_parts(item, "content"))
        case "function_call" | "custom_tool_call":
            freeform = kind == "custom_tool_call"
            arguments = item.text("input" if freeform else "arguments")
            call = Call(item.need("call_id", str), item.need("name", str), arguments, item.text("namespace"), freeform)
            return Message("assistant", [call])
        case "function_call_output" | "custom_tool_call_output":
            output = _read_parts(item, "output")
            pictures = [block for block in output if isinstance(block, Image)]
            return Message("user", [Result(item.need("call_id", str), text_of(output, "\n"), images=pictures)])
        case "reasoning":
            summary = "\n".join(part.text("text") for part in item.children("summary"))
            return Message("assistant", [Thought(summary, signature=item.text("encrypted_content"))])
        case "agent_message":
            parts = item.children("content")
            return Message(
                "user", [Text("".join(part.text("text") or part.text("encrypted_content") for part in parts))]
            )
        case "compaction":
            summary = signatures.decode(item.text("encrypted_content")).decode(errors="replace")
            return Message("system", [Text(summary)])
    return None


def _read_parts(holder: Fields, key: str) -> list[Block]:
    blocks: list[Block] = []
    for part in holder.parts(key, "input_text"):
        match part.need("type", str):
            case "input_text" | "output_text":
                blocks.append(Text(part.need("text", str)))
            case "refusal":
                blocks.append(Text(part.text("refusal")))
            case "input_image":
                blocks.append(images.from_url(part.text("image_url") or part.text("file_id")))
    return blocks


def write(request: Request) -> tuple[str, JsonObject]:
    body: JsonObject = {"model": request.model, "stream": request.stream, "input": write_items(request.messages)}
    if request.tools:
        body["tools"] = _write_tools(request.tools)
    if request.output_schema is not None:
        output = {"type": "json_schema", "name": "output_schema", "strict": True, "schema": request.output_schema}
        body["text"] = {"format": output}
    return "/responses", {**body, **request.body}


def _write_tools(tools: Sequence[Tool]) -> list[JsonObject]:
    written: dict[str, list[JsonObject]] = {"": []}
    for tool in tools:
        shape = (
            {"type": "custom"} if tool.freeform else {"type": "function", "strict": False, "parameters": tool.schema}
        )
        written.setdefault(tool.namespace, []).append({**shape, "name": tool.name, "description": tool.description})
    plain = written.pop("")
    return plain + [{"type": "namespace", "name": name, "description": "", "tools": t} for name, t in written.items()]


def write_items(messages: Sequence[Message]) -> list[JsonObject]:
    items: list[JsonObject] = []
    freeform_calls = set()
    for message in messages:
        role = "developer" if message.role == "system" else message.role
        content: list[JsonObject] | None = None
        for block in message.blocks:
            if isinstance(block, Text | Image | Attachment):
                if content is None:
                    items.append({"type": "message", "role": role, "content": (content := [])})
                content.append(_write_part(block, role))
                continue
            content = None
            if isinstance(block, Thought):
                items.append(write_reasoning(block))
            elif isinstance(block, Call):
                items.append(write_call(block))
                if block.freeform:
                    freeform_calls.add(block.id)
            else:
                kind = "custom_tool_call_output" if block.call_id in freeform_calls else "function_call_output"
                items.append({"type": kind, "call_id": block.call_id, "output": block.text})
    return items


def _write_part(block: Text | Image | Attachment, role: str) -> JsonObject:
    if isinstance(block, Attachment):
        return {"type": "input_file", "filename": block.name, "file_data": images.to_url(block)}
    if isinstance(block, Image):
        return {"type": "input_image", "image_url": images.to_url(block)}
    if role == "assistant":
        return {"type": "output_text", "text": block.text, "annotations": []}
    return {"type": "input_text", "text": block.text}


def write_reasoning(thought: Thought) -> JsonObject:
    summary = [{"type": "summary_text", "text": thought.text}] if thought.text else []
    return {"type": "reasoning", "summary": summary, "encrypted_content": thought.signature or None}


def write_call(call: Call) -> JsonObject:
    kind, key = ("custom_tool_call", "input") if call.freeform else ("function_call", "arguments")
    namespace = {"namespace": call.namespace} if call.namespace else {}
    return {"type": kind, "call_id": call.id, "name": call.name, **namespace, key: call.arguments}
