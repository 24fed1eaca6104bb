"""Interactions requests. They are only read: no fake CLI speaks this wire."""

from collections.abc import Iterator
from itertools import groupby

from simulators.conversation import (
    Block,
    Call,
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
from simulators.history import NO_RECALL, Recall
from simulators.wires import media, tool_choice
from simulators.wires.fields import Fields
from simulators.wires.offer import Offer

_MEDIA = ("image", "audio", "video", "document")
_SPEAKERS: dict[str, Role] = {"user_input": "user", "system_input": "system", "model_output": "assistant"}
_HOSTED = ("code_execution", "file_search", "google_maps", "google_search", "retrieval", "tool_search", "url_context")
_HOSTED_STEPS = {
    f"{tool}_{half}" for tool in (*_HOSTED, "mcp_server_tool", "processing") for half in ("call", "result")
}
_GOING_ON = ("previous_interaction_id", "continuation_token", "cached_content")
_OTHER_FORMATS = ("text", "image", "audio", "video")


def input_steps(body: JsonObject) -> list[JsonObject]:
    """`input` may be a text, a piece of content, a step, or a list of either."""
    given = body.get("input")
    items = Fields({"input": [given] if isinstance(given, dict) else given}).parts("input")
    steps: list[JsonObject] = []
    for is_content, group in groupby(items, lambda item: item.need("type", str) in ("text", *_MEDIA)):
        members = [item.data for item in group]
        steps += [{"type": "user_input", "content": members}] if is_content else members
    return steps


def read(body: JsonObject, recall: Recall = NO_RECALL) -> Request:
    fields = Fields(body)
    model = fields.text("agent") or fields.need("model", str)
    if fields.raw("input") is None and not any(map(fields.raw, _GOING_ON)):
        raise fields.refuse("input", "Field required")
    offer, config = Offer(_read_tools(fields, "tools")), fields.child("generation_config")
    messages = [Message("system", [Text(text)])] if (text := fields.text("system_instruction")) else []
    for step in Fields({"input": input_steps(body)}, unknown=fields.unknown).children("input"):
        offer.define(_read_tools(step, "added_tools"))
        for tool in _read_tools(step, "removed_tools"):
            offer.switch(tool.name, on=False)
        if message := read_step(step):
            messages.append(message)
    for key in filter(fields.raw, ("continuation_token", "cached_content", "webhook_config")):
        fields.note_unknown("field", key)
    choice = tool_choice.interactions(config)
    allowed = choice.among or [tool.name for tool in offer.tools]
    return Request(
        model,
        messages,
        offer.tools,
        stream=bool(fields.optional("stream", bool)),
        output_schema=_schema(fields),
        forced_tool=allowed[0] if choice.mode == "required" and len(allowed) == 1 else "",
        tool_choice=choice,
        omits_thoughts=config.raw("thinking_summaries") == "none",
        max_tokens=config.limit("max_output_tokens"),
        stop_sequences=config.strings("stop_sequences"),
        body=body,
        unknown=fields.unknown,
        recall=recall,
    )


def _schema(fields: Fields) -> JsonObject | None:
    """A format is that of a kind of output, or else a bare schema."""
    is_list = isinstance(fields.raw("response_format"), list)
    for form in fields.children("response_format") if is_list else [fields.child("response_format")]:
        if form.data and form.raw("type") not in _OTHER_FORMATS:
            return form.data
        if form.raw("schema") or form.raw("mime_type") == "application/json":
            return form.child("schema").data
    return {} if fields.raw("response_mime_type") == "application/json" else None


def _read_tools(holder: Fields, key: str) -> Iterator[Tool]:
    for tool in holder.children(key):
        if (kind := tool.need("type", str)) == "function":
            yield Tool(tool.need("name", str), tool.child("parameters").data, tool.text("description"))
        elif kind not in (*_HOSTED, "mcp_server"):
            tool.note_unknown("tool", kind)


def read_step(step: Fields) -> Message | None:
    match kind := step.need("type", str):
        case "user_input" | "system_input" | "model_output":
            return Message(_SPEAKERS[kind], _read_content(step, "content"))
        case "thought":
            thought = Thought(text_of(_read_content(step, "summary")), signature=step.text("signature"))
            return Message("assistant", [thought])
        case "function_call":
            arguments = compact_json(step.child("arguments").data)
            return Message("assistant", [Call(step.need("id", str), step.need("name", str), arguments)])
        case "function_result":
            return Message("user", [_read_result(step)])
    if kind in _HOSTED_STEPS:
        return Message("assistant", [])
    step.note_unknown("step", kind)
    return None


def _read_result(step: Fields) -> Result:
    result = step.raw("result")
    is_content = isinstance(result, list) and all(isinstance(part, dict) and "type" in part for part in result)
    content = _read_content(step, "result") if is_content or isinstance(result, str) else [Text(compact_json(result))]
    return media.result_of(step.need("call_id", str), content, bool(step.raw("is_error")), step.text("name"))


def _read_content(holder: Fields, key: str) -> list[Block]:
    return [block for part in holder.parts(key) if (block := _read_part(part))]


def _read_part(part: Fields) -> Block | None:
    if (kind := part.need("type", str)) == "text":
        return Text(part.text("text"))
    if kind not in _MEDIA:
        part.note_unknown("block", kind)
        return None
    media_type = part.text("mime_type") or ("" if kind == "document" else f"{kind}/*")
    if data := part.text("data"):
        return media.from_data(media_type, data)
    return media.from_place(media_type, part.text("uri"))
