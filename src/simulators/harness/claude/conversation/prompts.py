"""What the model is sent: headers, system text, memory files, and the wrappers around injected text."""

from simulators.clients.claude import BILLING_LINE, STEERING_PREFIX, STOP_FEEDBACK, SUBAGENT_MARK
from simulators.conversation import Block, Call, JsonObject, Message, Refused, Result, Text
from simulators.harness.claude.settings.config import Config
from simulators.harness.claude.settings.memory import Memory
from simulators.harness.formats import lenient
from simulators.wires.anthropic.request import read_blocks
from simulators.wires.fields import Fields

SYSTEM = "You are a coding agent. Use the tools that you are offered to do what the user asks."
INTERRUPTED = "[Request interrupted by user]"
INTERRUPTED_TOOL = "[Request interrupted by user for tool use]"
REJECTED = "The user doesn't want to proceed with this tool use. It was stopped; wait for the user to say what is next."
CANCELLED = (
    "The user doesn't want to take this action right now. "
    "STOP what you are doing and wait for the user to tell you how to proceed."
)
SKIPPED = "[Tool call skipped: your task was stopped before this call ran.]"
SILENT = "[Your previous response had no visible output. Please continue and produce a user-visible response.]"
CUT_OFF = "Output token limit hit. Go on from where the reply was cut off."
REFUSED = "Your response above was stopped by a safety classifier. Do not repeat it."
OUTPUT_NUDGE = (
    "[structured-output-enforce] You MUST call the StructuredOutput tool to complete this request. Call this tool now."
)


def entrypoint(config: Config) -> str:
    given = config.env.get("CLAUDE_CODE_ENTRYPOINT", "cli")
    return "sdk-cli" if given == "cli" and not config.is_interactive else given


def credential(config: Config) -> dict[str, str]:
    """The headers that authenticate; none when there is nothing to authenticate with."""
    key = config.env.get("ANTHROPIC_API_KEY")
    token = config.env.get("ANTHROPIC_AUTH_TOKEN") or ("" if key else config.env.get("CLAUDE_CODE_OAUTH_TOKEN"))
    return ({"x-api-key": key} if key else {}) | ({"authorization": f"Bearer {token}"} if token else {})


def headers(config: Config, version: str, session_id: str) -> dict[str, str]:
    custom = (line.partition(":") for line in config.env.get("ANTHROPIC_CUSTOM_HEADERS", "").splitlines())
    return {
        "accept": "application/json",
        "anthropic-version": "2023-06-01",
        "anthropic-beta": ",".join(["claude-code-20250219", *config.arguments.all("--betas")]),
        "user-agent": f"claude-cli/{version} (external, {entrypoint(config)})",
        "x-app": "cli",
        "x-claude-code-session-id": session_id,
        **credential(config),
        **{name.strip().lower(): value.strip() for name, colon, value in custom if colon},
    }


def system(config: Config, version: str, text: str, deferred: list[str], is_subagent: bool) -> Message:
    billing = f"{BILLING_LINE} cc_version={version}; cc_entrypoint={entrypoint(config)};"
    parts = [f"{billing} {SUBAGENT_MARK};" if is_subagent else billing, text, f"Working directory: {config.cwd}"]
    if deferred:
        parts.append("\n".join(["These deferred tools can be loaded with ToolSearch:", *deferred]))
    return Message("system", [Text(part) for part in parts if part])


def instructions(memories: list[Memory]) -> list[Message]:
    text = "\n\n".join(f"Contents of {memory.path}:\n\n{memory.text.strip()}" for memory in memories)
    return [Message("user", [Text(reminder(text))])] if memories else []


def reminder(text: str) -> str:
    return f"<system-reminder>\n{text}\n</system-reminder>"


def stop_feedback(reason: str) -> str:
    return STOP_FEEDBACK + reason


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


def without_repeats(history: list[Message]) -> list[Message]:
    """Of calls that share an id, only the first goes back to the model, with the first result."""
    seen: set[tuple[type, str]] = set()

    def is_new(block: Block) -> bool:
        if not isinstance(block, Call | Result):
            return True
        key = (type(block), block.id if isinstance(block, Call) else block.call_id)
        is_repeat = key in seen
        seen.add(key)
        return not is_repeat

    thinned = (message._replace(blocks=list(filter(is_new, message.blocks))) for message in history)
    return [message for message, whole in zip(thinned, history, strict=True) if message.blocks or not whole.blocks]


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
