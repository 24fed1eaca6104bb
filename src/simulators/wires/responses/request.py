"""Responses requests, read and written."""

from collections.abc import Mapping, Sequence

from simulators.conversation import (
    Attachment,
    Call,
    Image,
    Json,
    JsonObject,
    Message,
    Request,
    Text,
    Thought,
    Tool,
)
from simulators.history import NO_RECALL, Recall
from simulators.wires import media, tool_choice
from simulators.wires.fields import Fields
from simulators.wires.offer import Offer
from simulators.wires.responses.items import read_history
from simulators.wires.responses.tools import apply_update, read_tools

# Each names something on the server that can stand in for `input`.
_HELD_INPUT = ("previous_response_id", "conversation", "prompt")
_LOGPROBS = "message.output_text.logprobs"


def read(body: JsonObject, recall: Recall = NO_RECALL) -> Request:
    fields = Fields(body)
    model = fields.text("model") if fields.raw("prompt") else fields.need("model", str)
    if fields.raw("input") is None and not any(map(fields.raw, _HELD_INPUT)):
        raise fields.refuse("input", "Field required")
    messages = [Message("system", [Text(text)])] if (text := fields.text("instructions")) else []
    offer = Offer(read_tools(fields.children("tools")))
    output = fields.child("text").child("format")
    holder = Fields({"input": input_items(body)}, unknown=fields.unknown)
    history, others = read_history(holder, "input", recall)
    messages += history
    for item in others:
        if item.raw("type") in ("additional_tools", "tool_search_output"):
            offer.define(read_tools(item.children("tools")))
        elif item.raw("type") == "configuration_update":
            apply_update(offer, item.child("tools"))
            output = item.child("text").child("format") if item.raw("text") else output
    tools = offer.tools
    return Request(
        model,
        messages,
        tools,
        stream=bool(fields.optional("stream", bool)),
        output_schema=output.child("schema").data if output.raw("type") in ("json_schema", "json_object") else None,
        forced_tool=_forced_tool(fields, tools),
        tool_choice=tool_choice.openai(fields),
        max_tokens=fields.cap("max_output_tokens"),
        body=body,
        unknown=fields.unknown,
        recall=recall,
        logprobs=fields.within("top_logprobs", 0, 20) if _LOGPROBS in fields.strings("include") else None,
    )


def input_items(body: Mapping[str, Json]) -> Json:
    """`input` as a list, which a string is short for."""
    value = body.get("input")
    return [{"role": "user", "content": value}] if isinstance(value, str) else [] if value is None else value


def conversation_id(body: JsonObject) -> str:
    given = body.get("conversation")
    return (given or "") if isinstance(given, str | None) else Fields(body).child("conversation").need("id", str)


def asks_for_compaction(request: Request) -> bool:
    return any(item.get("type") == "compaction_trigger" for item in input_items(request.body)[-1:])


def _forced_tool(fields: Fields, tools: list[Tool]) -> str:
    choice = fields.raw("tool_choice")
    if isinstance(choice, str):
        return tools[0].name if choice == "required" and len(tools) == 1 else ""
    return fields.child("tool_choice").text("name")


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
        return {"type": "input_file", "filename": block.name, "file_data": media.to_url(block)}
    if isinstance(block, Image):
        return {"type": "input_image", "image_url": media.to_url(block)}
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
