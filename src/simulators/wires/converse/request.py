"""Converse requests. They are only read: no fake CLI speaks this wire. The model is in the path."""

import json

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
from simulators.wires.anthropic.request import omits_thoughts
from simulators.wires.fields import Fields
from simulators.wires.offer import Offer

_ROLES: dict[str, Role] = {"user": "user", "assistant": "assistant", "system": "system"}
_TOOL_CHANGES = {"toolAddition": True, "toolRemoval": False}
# Reasoning is among these when it is redacted, and a call when the provider ran it.
_PASSED_OVER = {*_TOOL_CHANGES, "cachePoint", "reasoningContent", "toolUse"}
_DOCUMENT_TYPES = {"txt": "text/plain", "md": "text/markdown", "csv": "text/csv", "html": "text/html"}


def read(body: JsonObject, recall: Recall = NO_RECALL) -> Request:
    fields = Fields(body)
    config = fields.child("toolConfig")
    offer = Offer(_read_tool(tool.child("toolSpec")) for tool in config.children("tools") if tool.raw("toolSpec"))
    marks = [(0, 0) for tool in config.children("tools") if tool.raw("cachePoint")]
    messages: list[Message] = []

    def add(role: Role, holder: Fields, key: str) -> None:
        blocks: list[Block] = []
        for part in holder.children(key, required=True):
            if part.raw("cachePoint"):
                marks.append((len(messages), len(blocks)))
            elif (block := read_block(part)) is None:
                for change in part.data.keys() & _TOOL_CHANGES:
                    offer.switch(part.child(change).child("tool").text("name"), on=_TOOL_CHANGES[change])
            elif not (role == "assistant" and isinstance(block, Result)):
                blocks.append(block)
        messages.append(Message(role, blocks))

    if fields.raw("system"):
        add("system", fields, "system")
    is_managed = "promptVariables" in body or ":prompt/" in fields.text("model")
    for message in fields.children("messages", required=not is_managed):
        add(message.choice("role", _ROLES), message, "content")
    tools = offer.tools
    choice, inference = config.child("toolChoice"), fields.child("inferenceConfig")
    only_tool = tools[0].name if "any" in choice.data and len(tools) == 1 else ""
    return Request(
        "",
        messages,
        tools,
        output_schema=_output_schema(fields),
        forced_tool=choice.child("tool").text("name") or only_tool,
        tool_choice=tool_choice.converse(choice),
        max_tokens=inference.limit("maxTokens"),
        stop_sequences=inference.strings("stopSequences"),
        cache_marks=marks,
        body=body,
        unknown=fields.unknown,
        recall=recall,
        omits_thoughts=omits_thoughts(_models_own(fields)),
    )


def _output_schema(fields: Fields) -> JsonObject | None:
    """Converse's own field has the schema as JSON inside a string."""
    if not (text_format := fields.child("outputConfig").child("textFormat")).data:
        return _models_own_schema(fields)
    holder = text_format.child("structure").child("jsonSchema")
    try:
        return Fields(json.loads(holder.need("schema", str)), (holder.at("schema"),)).data
    except (ValueError, RecursionError):
        raise holder.refuse("schema", "Input should be valid JSON") from None


def _models_own(fields: Fields) -> Fields:
    key = "additionalModelRequestFields"
    return fields.child(key) if isinstance(fields.raw(key), dict) else Fields({})


def _models_own_schema(fields: Fields) -> JsonObject | None:
    """Asked for in Anthropic's or OpenAI's form, among the fields that Bedrock hands on."""
    own = _models_own(fields)
    for form in (own.child("output_config").child("format"), own.child("output_format"), own.child("response_format")):
        if form.raw("type") in ("json_schema", "json_object"):
            return form.child("schema").data or form.child("json_schema").child("schema").data
    return None


def _read_tool(spec: Fields) -> Tool:
    return Tool(spec.need("name", str), spec.child("inputSchema").child("json").data, spec.text("description"))


def _read_blocks(holder: Fields) -> list[Block]:
    return [block for part in holder.children("content") if (block := read_block(part))]


def read_block(part: Fields) -> Block | None:
    if (text := part.optional("text", str)) is not None:
        return Text(text)
    if "json" in part.data:
        return Text(compact_json(part.raw("json")))
    if (use := part.child("toolUse")).data and use.raw("type") != "server_tool_use":
        return Call(use.need("toolUseId", str), use.need("name", str), compact_json(use.raw("input") or {}))
    if (result := part.child("toolResult")).data:
        return media.result_of(result.need("toolUseId", str), _read_blocks(result), result.raw("status") == "error")
    if (reasoning := part.child("reasoningContent").child("reasoningText")).data:
        return Thought(reasoning.text("text"), signature=reasoning.text("signature"))
    if (guarded := part.child("guardContent")).data:
        return read_block(guarded.child("text") if guarded.raw("text") else guarded)
    if (cited := part.child("citationsContent")).data:
        return Text(text_of(_read_blocks(cited)))
    if (found := part.child("searchResult")).data:
        return media.from_text(text_of(_read_blocks(found), "\n"), found.text("title"))
    for kind, value in part.data.items():
        if value and kind in ("image", "document", "audio", "video"):
            return _read_file(kind, part.child(kind))
        if value and kind not in _PASSED_OVER:
            part.note_unknown("block", kind)
    return None


def _read_file(kind: str, file: Fields) -> Block:
    form, name, source = file.text("format"), file.text("name"), file.child("source")
    media_type = _DOCUMENT_TYPES.get(form, f"application/{form}") if kind == "document" else f"{kind}/{form}"
    if text := source.text("text") or text_of(_read_blocks(source), "\n"):
        return media.from_text(text, name)
    if uri := source.child("s3Location").text("uri"):
        return media.from_place(media_type, uri, name)
    return media.from_data(media_type, source.text("bytes"), name)
