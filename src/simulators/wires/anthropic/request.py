"""Messages requests, read and written."""

from itertools import chain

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
from simulators.history import NO_RECALL, Recall
from simulators.wires import media, tool_choice
from simulators.wires.anthropic.tools import CHANGES, apply_change, read_tools
from simulators.wires.fields import Fields
from simulators.wires.offer import Offer

_ROLES: dict[str, Role] = {"user": "user", "assistant": "assistant", "system": "system"}
# Nothing in these is the user's to say or the client's to answer. Most tell of tools that the provider ran.
_PASSED_OVER = {
    *CHANGES,
    "redacted_thinking",
    "compaction",
    "fallback",
    "tool_reference",
    "browser_state",
    "server_tool_use",
    "mcp_tool_use",
    "mcp_tool_listing",
    "mcp_tool_result",
    "advisor_tool_result",
    "web_search_tool_result",
    "web_fetch_tool_result",
    "tool_search_tool_result",
    "code_execution_tool_result",
    "bash_code_execution_tool_result",
    "text_editor_code_execution_tool_result",
}

_Said = tuple[Message, list[int], list[Fields]]
"""A message, how many of its blocks each of its cache marks covers, and its changes to the tools."""


def read(body: JsonObject, recall: Recall = NO_RECALL) -> Request:
    fields = Fields(body)
    model = fields.need("model", str)
    offer = Offer(chain.from_iterable(fields.each("tools", _read_entry, recall)))
    marks = [(0, 0) for tool in fields.raw("tools") or () if tool.get("cache_control")]
    said = [] if fields.raw("system") in (None, "", []) else [_read_content("system", fields, "system")]
    said += fields.each("messages", _read_message, recall, required=True)
    messages = [message for message, _, _ in said]
    for number, (_, marked, changes) in enumerate(said):
        if marked or changes:
            marks += [(number, count) for count in marked]
            for change in changes:
                apply_change(offer, change)
    if fields.raw("cache_control"):
        marks.append((len(messages), 0))
    tools = offer.tools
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
        unknown=fields.unknown,
        recall=recall,
        omits_thoughts=omits_thoughts(fields),
    )


def omits_thoughts(fields: Fields) -> bool:
    return isinstance(thinking := fields.raw("thinking"), dict) and thinking.get("display") == "omitted"


def _read_entry(entry: Fields) -> list[Tool]:
    return list(read_tools(entry))


def _read_message(message: Fields) -> _Said:
    if message.raw("content") is None and not (message.raw("role") == "system" and message.raw("output_config")):
        raise message.refuse("content", "Field required")
    return _read_content(message.choice("role", _ROLES), message, "content")


def _read_content(role: Role, holder: Fields, key: str) -> _Said:
    blocks: list[Block] = []
    marked, changes, ran_a_tool = [], [], False
    for part in holder.parts(key):
        if block := read_block(part):
            blocks.append(block)
        else:
            ran_a_tool |= part.raw("type") == "server_tool_use"
            changes += [part] if part.raw("type") in CHANGES else part.children("tool_changes")
        if part.raw("cache_control"):
            marked.append(len(blocks))
    return Message(role, blocks, ends_reply=ran_a_tool), marked, changes


def read_blocks(holder: Fields, key: str) -> list[Block]:
    return [block for part in holder.parts(key) if (block := read_block(part))]


def read_block(part: Fields) -> Block | None:
    match kind := part.need("type", str):
        case "text":
            return Text(part.need("text", str))
        case "tool_use":
            call_id, name = part.need("id", str), part.need("name", str)
            return Call(call_id, name, compact_json(part.need("input", dict)), part.text("toolset_name"))
        case "tool_result":
            return _read_result(part)
        case "thinking":
            return Thought(part.need("thinking", str), signature=part.text("signature"))
        case "image":
            source = part.child("source")
            return Image(source.text("media_type"), source.first("data", "url", "file_id"))
        case "document":
            return _read_document(part.child("source"), part.text("title"))
        case "search_result":
            return media.from_text(text_of(read_blocks(part, "content"), "\n"), part.text("title"))
        case "container_upload":
            return media.from_place("", part.text("file_id"))
    if kind not in _PASSED_OVER:
        part.note_unknown("block", kind)
    return None


def _read_document(source: Fields, title: str) -> Block:
    match source.raw("type"):
        case "text":
            return media.from_text(source.text("data"), title)
        case "content":
            return media.from_text(text_of(read_blocks(source, "content"), "\n"), title)
        case "base64":
            return media.from_data(source.text("media_type"), source.text("data"), title)
    return media.from_place("", source.first("url", "file_id"), title)


def _read_result(part: Fields) -> Result:
    call_id, failed = part.need("tool_use_id", str), part.optional("is_error", bool) or part.raw("status") == "failed"
    if isinstance(text := part.raw("content"), str):
        return Result(call_id, text, failed)
    return media.result_of(call_id, read_blocks(part, "content"), failed)


def write(request: Request) -> tuple[str, JsonObject]:
    messages = list(request.messages)
    body: JsonObject = {"model": request.model, "max_tokens": request.max_tokens, "stream": request.stream}
    if messages and messages[0].role == "system":
        body["system"] = [write_block(block) for block in messages.pop(0).blocks]
    body["messages"] = list(request.recall.fold(_Messages, messages).written)
    if request.tools:
        body["tools"] = [
            {"name": t.name, "description": t.description, "input_schema": t.schema} for t in request.tools
        ]
    return "/v1/messages", {**body, **request.body}


class _Messages:
    """Neighbours of one role share a message, as the results of parallel calls must."""

    def __init__(self) -> None:
        self.written: list[JsonObject] = []

    def take(self, message: Message) -> None:
        written, content = self.written, [write_block(block) for block in message.blocks]
        if written and written[-1]["role"] == message.role:
            written[-1] = {"role": message.role, "content": written[-1]["content"] + content}
        elif content:
            written.append({"role": message.role, "content": content})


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
        case Image():
            return {"type": "image", "source": _write_source(block)}
        case Attachment():
            return {"type": "document", "source": _write_source(block)} | ({"title": block.name} if block.name else {})


def _write_source(file: Image | Attachment) -> JsonObject:
    if isinstance(file, Attachment) and not file.source:
        return {"type": "text", "media_type": file.media_type, "data": file.text}
    if file.media_type:
        return {"type": "base64", "media_type": file.media_type, "data": file.source}
    return {"type": "url", "url": file.source} if "://" in file.source else {"type": "file", "file_id": file.source}
