"""What is not compared of Codex."""

import json
import re
from collections.abc import Iterator
from itertools import groupby

from simulators.conversation import Json, JsonObject
from simulators.verify.comparing.masks.common import hooks_by_input, hooks_by_label, plain_text, shortened
from simulators.verify.comparing.values import get, kind, only

PLACEHOLDERS = [
    (r"(codex-cli(?:-exec)? |OpenAI Codex v)\d[\w.+-]*", r"\1<version>"),
    (r'("userAgent": "[^/"]+)/\d[\w.+-]* \([^)"]*\) [^ "]+', r"\1/<version> (<system>) <terminal>"),
    (r"(?:/usr(?:/local)?)?/bin/bash", "<bash>"),
    (r"sessions/\d{4}/\d\d/\d\d/", "sessions/<date>/"),
    (r"Wall time: [\d.]+", "Wall time: <n>"),
    (r"Chunk ID: \w+", "Chunk ID: <id>"),
    (r"Original token count: \d+", "Original token count: <n>"),
    (r'"version": "sha256:\w+', '"version": "sha256:<hash>'),
    (r'(Transport error: )[^"]*?(\)?")', r"\1<detail>\2"),
]

TYPE_ONLY_KEYS = {
    # Times and process ids.
    "emittedAtMs", "startedAtMs", "completedAtMs", "startedAt", "completedAt", "durationMs", "createdAt", "updatedAt",
    "recencyAt", "processId",
    # The version, the machine, and what the vendor knows about each model.
    "cliVersion", "cli_version", "platformOs", "modelContextWindow", "model_context_window",
    # Paging cursors and unread marks.
    "backwardsCursor", "turnsBackwardsCursor", "itemsBackwardsCursor", "readState", "readStates",
    # The rule that the vendor's shell parser would offer to save.
    "proposedExecpolicyAmendment", "execpolicy_amendment",
}  # fmt: skip

# Notifications that serve the vendor's desktop app. A test double may send them or not.
_OPTIONAL_METHODS = ("remoteControl/status/changed", "thread/readState/changed")
# Notifications that race with the app server's other messages.
_RACING_METHODS = (
    "thread/started", "thread/status/changed", "thread/settings/updated", "thread/goal/cleared", "warning",
    "deprecationNotice",
)  # fmt: skip
# A tool starts before its reply has ended, and the calls of a reply run together.
_RACING_HOOKS = ("PostModelRequest", "PreToolUse", "PostToolUse")

# Lines of stderr that are dropped.
_NOISE = [
    # Remarks on the machine.
    r"bubblewrap",
    r"^WARNING: ",
    r"^warning: Untrusted project",
    # Advice and help.
    r"^- To ",
    r"^\s*tip: ",
    r"^Usage: ",
    r"^\s+codex ",
    r"^For more information",
]

# The entries of a rollout that are kept, by their type and their payload's, and what is kept of each payload.
_ROLLOUT_KEYS = {
    ("session_meta", None): "id session_id timestamp cwd originator cli_version source model_provider",
    ("turn_context", None): "turn_id cwd model approval_policy sandbox_policy",
    ("response_item", "message"): "type role content",
    ("response_item", "reasoning"): "type summary",
    ("response_item", "function_call"): "type name arguments call_id",
    ("response_item", "function_call_output"): "type call_id output",
    ("response_item", "custom_tool_call"): "type name input call_id",
    ("response_item", "custom_tool_call_output"): "type call_id output",
    ("event_msg", "task_started"): "type turn_id model_context_window",
    ("event_msg", "token_count"): "type info",
    ("event_msg", "task_complete"): "type turn_id last_agent_message",
}


def trimmed(result: JsonObject) -> JsonObject:
    for run in result["runs"]:
        run["stdout"] = [_cut(message) for message in run["stdout"] if not _is_optional(message)]
        run["stderr"] = [shortened(line, " <cut>") for line in map(plain_text, run["stderr"]) if not _is_noise(line)]
    for pattern, files in result["files"].items():
        if "rollout-" in pattern:
            files[:] = [list(_conversation(entries)) for entries in files]
    return result


def in_fixed_order(stored: JsonObject, spec: JsonObject) -> JsonObject:
    stored["hooks"] = hooks_by_label(stored["hooks"], lambda payload: payload)
    if spec.get("racing_calls"):
        stored["hooks"] = hooks_by_input(stored["hooks"], lambda event: "reply" if event in _RACING_HOOKS else event)
    for run in stored["runs"]:
        run["stdout"].sort(key=_lane)
        if spec.get("racing_calls"):
            run["stdout"] = _renumbered(_by_command(run["stdout"], ("item.started", "item.completed")))
        if spec.get("parallel_calls"):
            run["stdout"] = _renumbered(_by_command(run["stdout"], ("item.started",)))
    return stored


def _is_noise(line: str) -> bool:
    return any(re.search(pattern, line) for pattern in _NOISE)


def _is_optional(message: Json) -> bool:
    method = get(message, "method")
    is_warning = method in ("configWarning", "warning") or get(message, "item", "type") == "error"
    return method in _OPTIONAL_METHODS or (is_warning and "bubblewrap" in json.dumps(message))


def _cut(message: Json) -> Json:
    if get(message, "method") == "deprecationNotice":
        message["params"]["summary"] = "<prose>"
    if isinstance(text := get(message, "error", "message"), str):  # It goes on to list every variant there is.
        message["error"]["message"] = re.sub(r"(?s)(unknown variant `[^`]*`).*", r"\1", text)
    match get(message, "result", "data"):
        case [model, *_] if get(model, "supportedReasoningEfforts") is not None:  # The catalogue: only its shape.
            message["result"]["data"] = [{key: kind(value) for key, value in model.items()}]
    return message


def _conversation(entries: list[Json]) -> Iterator[JsonObject]:
    for entry in entries:
        payload = get(entry, "payload")
        keys = _ROLLOUT_KEYS.get((get(entry, "type"), get(payload, "type")))
        is_vendor_prompt = get(payload, "role") == "developer" or "<environment_context>" in json.dumps(payload)
        if keys and not is_vendor_prompt:
            yield {"timestamp": entry.get("timestamp"), "type": entry["type"], "payload": only(payload, keys.split())}


def _lane(message: Json) -> str:
    """The app server's messages keep their order within a lane, but the lanes race with each other."""
    if get(message, "id") is not None and "method" not in message:
        return "responses"
    method: str = get(message, "method")
    return method if method in _RACING_METHODS else ""


def _by_command(events: list[Json], racing: tuple[str, ...]) -> list[Json]:
    """The commands of one reply start in any order, and end in any order unless they are made to take their time."""

    def races(event: Json) -> bool:
        return get(event, "type") in racing and get(event, "item", "command") is not None

    ordered: list[Json] = []
    for are_racing, stretch in groupby(events, key=races):
        ordered += sorted(stretch, key=lambda event: event["item"]["command"] if are_racing else "")
    return ordered


def _renumbered(events: list[Json]) -> list[Json]:
    """exec numbers its items as they start."""
    ids: dict[str, str] = {}
    for event in events:
        if (old := get(event, "item", "id")) is not None:
            event["item"]["id"] = ids.setdefault(old, f"item_{len(ids)}")
    return events
