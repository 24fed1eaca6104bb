"""A transcript's entries, as the messages that the model is sent."""

from simulators.clients.claude import STEERING_PREFIX
from simulators.conversation import Block, Call, JsonObject, Message, Refused, Result, Text
from simulators.harness.formats import lenient
from simulators.wires.anthropic.request import read_blocks
from simulators.wires.fields import Fields

DEFERRED = "hook_deferred_tool"
INTERRUPTED_TOOL = "[Request interrupted by user for tool use]"


def reminder(text: str) -> str:
    return f"<system-reminder>\n{text}\n</system-reminder>"


def in_blocks(entry: JsonObject) -> JsonObject:
    """A user entry whose content is a list, as most events have it."""
    content = entry["message"]["content"]
    blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
    return {**entry, "message": {"role": "user", "content": blocks}}


def message_of(entry: JsonObject) -> Message | None:
    """A transcript's entry as the model gets it, if it does."""
    kind, message = entry.get("type"), lenient.mapping(entry, "message")
    if kind == "attachment" and lenient.mapping(entry, kind).get("type") == "hook_additional_context":
        return Message("system", [Text(text) for text in lenient.strings(entry[kind].get("content"))])
    if kind == "attachment" and lenient.mapping(entry, kind).get("commandMode") == "task-notification":
        return Message("system", [Text(lenient.text(entry, kind, "prompt"))])
    if entry.get("subtype") == "local_command" and lenient.text(entry, "content"):
        return Message("user", [Text(entry["content"])])
    if kind == "attachment" and lenient.mapping(entry, kind).get("type") == "queued_command":
        return _steering(message_of({"type": "user", "message": {"content": entry[kind].get("prompt")}}))
    if kind not in ("user", "assistant") or entry.get("isApiErrorMessage"):
        return None
    if entry.get("isMeta") and isinstance(message.get("content"), str):
        return Message("user", [Text(reminder(message["content"]))])
    try:
        return Message(kind, blocks_of(message))
    except Refused:
        return None


def _steering(said: Message | None) -> Message | None:
    if said is None:
        return None
    attached = [block for block in said.blocks if not isinstance(block, Text)]
    return Message("user", [Text(reminder(STEERING_PREFIX + said.text)), *attached])


def blocks_of(message: JsonObject) -> list[Block]:
    """Without empty text, which the API refuses. Raises `Refused` when the content is malformed."""
    return [block for block in read_blocks(Fields(message), "content") if not isinstance(block, Text) or block.text]


class WithoutRepeats:
    """Of calls that share an id, only the first goes back to the model, with the first result."""

    def __init__(self) -> None:
        self.messages: list[Message] = []
        self._seen: set[tuple[type, str]] = set()

    def take(self, message: Message) -> None:
        blocks = list(filter(self._is_new, message.blocks))
        if blocks or not message.blocks:
            self.messages.append(message._replace(blocks=blocks))

    def _is_new(self, block: Block) -> bool:
        if not isinstance(block, Call | Result):
            return True
        key = (type(block), block.id if isinstance(block, Call) else block.call_id)
        is_repeat = key in self._seen
        self._seen.add(key)
        return not is_repeat


def with_every_result(history: list[Message]) -> list[Message]:
    """A process that was killed leaves calls without results, which the API would refuse."""
    answered = {block.call_id for message in history for block in message.blocks if isinstance(block, Result)}
    mended: list[Message] = []
    missing: list[Result] = []
    for message in [*history, Message("user", [])]:
        if missing and message.role != "assistant":
            mended.append(Message("user", missing))
            missing = []
        calls = [block for block in message.blocks if isinstance(block, Call)]
        missing += [Result(call.id, INTERRUPTED_TOOL, is_error=True) for call in calls if call.id not in answered]
        mended.append(message)
    return mended[:-1]
