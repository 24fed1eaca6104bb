"""The items of a Responses conversation, read."""

from collections.abc import Mapping

from simulators.conversation import Block, Call, Json, Message, Result, Role, Text, Thought, compact_json
from simulators.history import NO_RECALL, Recall
from simulators.wires import media, signatures
from simulators.wires.fields import Fields
from simulators.wires.responses.tools import runs_on_server

_ROLES: dict[str, Role] = {"user": "user", "assistant": "assistant", "system": "system", "developer": "system"}

# The calls of OpenAI's own tools that a client may run, and the key that holds each one's arguments.
_BUILT_IN_CALLS = {
    "shell_call": "action",
    "local_shell_call": "action",
    "apply_patch_call": "operation",
    "computer_call": "action",
    "tool_search_call": "arguments",
    "video_read_call": "",
    "video_metadata_call": "",
}
_BUILT_IN_OUTPUTS = {"tool_search_output", *(f"{kind}_output" for kind in _BUILT_IN_CALLS)}
_ENVELOPE = ("type", "id", "call_id", "status", "execution", "caller", "pending_safety_checks")
# What the provider did within a reply. The client has nothing to answer.
_HOSTED = {
    "web_search_call",
    "file_search_call",
    "code_interpreter_call",
    "image_generation_call",
    "mcp_call",
    "clock_call",
    "clock_call_output",
    "program",
    "program_output",
    "multi_agent_call",
    "multi_agent_call_output",
}
# Neither side says anything with these.
_SETTINGS = {
    "additional_tools",
    "configuration_update",
    "compaction_trigger",
    "current_time_reminder",
    "reasoning_deadline",
    "item_reference",
    "mcp_list_tools",
}


def type_of(item: Mapping[str, Json]) -> Json:
    """A message and a reference may both leave their type out."""
    return item.get("type") or ("item_reference" if item.keys() - {"type"} == {"id"} else "message")


def read_history(holder: Fields, key: str, recall: Recall = NO_RECALL) -> tuple[list[Message], list[Fields]]:
    """The messages, and the items that are more than that or depend on others."""
    messages = holder.each(key, _read_alone, recall)
    others = {number: holder.item(key, number) for number, message in enumerate(messages) if message is None}
    is_hosted: dict[str, bool] = {}
    for number, item in others.items():
        messages[number] = _read_other(item, is_hosted)
    return list(filter(None, messages)), list(others.values())


def _read_alone(item: Fields) -> Message | None:
    kind = item.text("type") or type_of(item.data)
    return None if kind in _SETTINGS or kind in _BUILT_IN_CALLS else read_item(item) or _read_approval(item)


def _read_other(item: Fields, is_hosted: dict[str, bool]) -> Message | None:
    kind = item.text("type") or type_of(item.data)
    if kind in _HOSTED:
        return Message("assistant", ())
    if kind not in _BUILT_IN_CALLS and kind not in _BUILT_IN_OUTPUTS:
        if kind not in _SETTINGS:
            item.note_unknown("item", kind)
        return None
    # An output comes from the side that its call went to.
    if is_hosted.setdefault(item.first("call_id", "id"), runs_on_server(item)):
        return Message("assistant", ())
    if kind in _BUILT_IN_CALLS:
        return Message("assistant", [_read_built_in_call(item, kind)])
    return Message("user", [_read_built_in_output(item, kind)])


def read_item(item: Fields) -> Message | None:
    """Messages, reasoning, and the calls of the client's own tools with their results."""
    match kind := item.text("type") or "message":
        case "message":
            return Message(item.choice("role", _ROLES), _read_parts(item, "content"))
        case "function_call" | "custom_tool_call":
            freeform = kind == "custom_tool_call"
            arguments = item.text("input" if freeform else "arguments")
            call = Call(item.need("call_id", str), item.need("name", str), arguments, item.text("namespace"), freeform)
            return Message("assistant", [call])
        case "function_call_output" | "custom_tool_call_output":
            # An output that names its tool may come without a call.
            call_id = item.text("call_id") if item.raw("name") else item.need("call_id", str)
            return Message("user", [media.result_of(call_id, _read_parts(item, "output"), name=item.text("name"))])
        case "reasoning":
            parts = item.children("summary") or item.children("content")
            thought = Thought("\n".join(part.text("text") for part in parts), signature=item.text("encrypted_content"))
            return Message("assistant", [thought])
        case "agent_message":
            parts = item.children("content")
            return Message(
                "user", [Text("".join(part.text("text") or part.text("encrypted_content") for part in parts))]
            )
        case "compaction":
            summary = signatures.decode(item.text("encrypted_content")).decode(errors="replace")
            return Message("system", [Text(summary)])
    if kind in _BUILT_IN_CALLS and not runs_on_server(item):
        return Message("assistant", [_read_built_in_call(item, kind)])
    return None


def _read_parts(holder: Fields, key: str) -> list[Block]:
    blocks: list[Block] = []
    for part in holder.parts(key, "input_text"):
        match kind := part.need("type", str):
            case "input_text" | "output_text":
                blocks.append(Text(part.need("text", str)))
            case "refusal":
                blocks.append(Text(part.text("refusal")))
            case "input_image":
                blocks.append(media.image_at(part.first("image_url", "file_id")))
            case "input_file" | "input_audio" | "input_video_reference":
                place = part.first("file_data", "file_url", "audio_url", "file_id", "video_id")
                blocks.append(media.from_place("", place, part.text("filename")))
            case _:
                part.note_unknown("block", kind)
    return blocks


def _read_approval(item: Fields) -> Message | None:
    """A hosted MCP call that waits for the client's consent ends a reply, as any call does."""
    if item.raw("type") == "mcp_approval_request":
        call = Call(item.text("id"), item.text("name"), item.text("arguments"), item.text("server_label"))
        return Message("assistant", [call])
    if item.raw("type") == "mcp_approval_response":
        return Message("user", [Result(item.text("approval_request_id"), item.text("reason"), not item.raw("approve"))])
    return None


def _read_built_in_call(item: Fields, kind: str) -> Call:
    arguments = item.raw(_BUILT_IN_CALLS[kind]) or {k: v for k, v in item.data.items() if k not in _ENVELOPE}
    text = arguments if isinstance(arguments, str) else compact_json(arguments)
    return Call(item.text("call_id"), kind.removesuffix("_call"), text)


def _read_built_in_output(item: Fields, kind: str) -> Result:
    call_id, output = item.first("call_id", "id"), item.raw("output")
    match kind:
        case "shell_call_output" if not isinstance(output, str):
            commands = item.children("output")
            printed = [text for command in commands for key in ("stdout", "stderr") if (text := command.text(key))]
            # A command that timed out has no exit code.
            statuses = [command.child("outcome").optional("exit_code", int) for command in commands]
            status = next((status for status in statuses if status != 0), 0)
            return Result(call_id, "\n".join(printed), status != 0, exit=status)
        case "computer_call_output":
            return Result(call_id, "", images=[media.image_at(item.child("output").first("image_url", "file_id"))])
        case "tool_search_output":
            return Result(call_id, "\n".join(tool.first("name", "type") for tool in item.children("tools")))
    text = output or "" if isinstance(output, str | None) else compact_json(output)
    return Result(call_id, text, item.raw("status") == "failed")
