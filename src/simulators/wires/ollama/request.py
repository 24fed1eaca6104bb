"""Ollama's requests. They are only read: no fake CLI speaks this wire."""

from simulators.conversation import (
    Block,
    Call,
    Image,
    JsonObject,
    Message,
    Refused,
    Request,
    Role,
    Text,
    Thought,
    Tool,
    compact_json,
)
from simulators.history import NO_RECALL, Recall
from simulators.wires import media
from simulators.wires.fields import Fields

_ROLES: dict[str, Role] = {"system": "system", "developer": "system", "assistant": "assistant"}
# An image comes with no type. This is how the others that Ollama takes begin, in base64.
_IMAGE_TYPES = {"/9j/": "image/jpeg", "UklG": "image/webp"}


def read_chat(body: JsonObject, recall: Recall = NO_RECALL) -> Request:
    fields = Fields(body)
    messages = [_read_message(message) for message in fields.children("messages")]
    tools = [_read_function(tool.child("function")) for tool in fields.children("tools")]
    return _request(fields, messages)._replace(tools=tools, recall=recall)


def read_generate(body: JsonObject, recall: Recall = NO_RECALL) -> Request:
    fields = Fields(body)
    system = [Message("system", [Text(text)])] if (text := fields.text("system")) else []
    return _request(fields, [*system, Message("user", _content(fields, "prompt"))] if fields.text("prompt") else [])


def _request(fields: Fields, messages: list[Message]) -> Request:
    if not (model := fields.text("model")):
        raise Refused("model is required")
    for key in filter(fields.raw, ("context", "suffix", "logprobs")):
        fields.note_unknown("field", key)
    options = fields.child("options")
    limit = options.optional("num_predict", int) or 0
    return Request(
        model,
        messages,
        stream=fields.optional("stream", bool) is not False,
        output_schema=_schema(fields),
        max_tokens=limit if limit > 0 else None,
        stop_sequences=options.strings("stop"),
        omits_thoughts=fields.raw("think") is False,
        body=fields.data,
        unknown=fields.unknown,
    )


def _schema(fields: Fields) -> JsonObject | None:
    wanted = fields.raw("format")
    if isinstance(wanted, dict):
        return wanted
    if wanted not in (None, "", "json"):
        raise Refused(f'invalid format: {compact_json(wanted)}; expected "json" or a valid JSON Schema object')
    return {} if wanted else None


def _read_function(function: Fields) -> Tool:
    return Tool(function.text("name"), function.child("parameters").data, function.text("description"))


def _content(holder: Fields, key: str) -> list[Block]:
    images = [Image(_IMAGE_TYPES.get(data[:4], "image/png"), data) for data in holder.strings("images")]
    return [Text(text), *images] if (text := holder.text(key)) else [*images]


def _read_message(message: Fields) -> Message:
    """Ollama takes any role. Clients often drop a call's id, so results pair up by position."""
    role, blocks = message.text("role").lower(), _content(message, "content")
    if role == "tool":
        return Message("user", [media.result_of("", blocks, name=message.text("tool_name"))])
    if thinking := message.text("thinking"):
        blocks.insert(0, Thought(thinking))
    return Message(_ROLES.get(role, "user"), [*blocks, *map(read_call, message.children("tool_calls"))])


def read_call(call: Fields) -> Call:
    function = call.child("function")
    return Call("", function.text("name"), compact_json(function.child("arguments").data))
