"""What is not compared of Claude Code."""

import json
import re

from simulators.conversation import Json, JsonObject
from simulators.verify.comparing.masks.common import hooks_by_input, hooks_by_label
from simulators.verify.comparing.values import get, only, without

PLACEHOLDERS = [
    (r"/claude-\d+/", "/claude-<uid>/"),
    (r"\b2\.\d+\.\d+\b", "<version>"),
    (r"\ba[0-9a-f]{16}\b", "<agent>"),
    (r"-blob-\d{13}-\w{6}\b", "-blob-<id>"),
    (r"\bmessages\.\d+\.content\b", "messages.<n>.content"),  # A refusal counts the vendor's own messages too.
]

TYPE_ONLY_KEYS = {
    # Times.
    "duration_ms", "duration_api_ms", "ttft_ms", "ttft_stream_ms", "time_to_request_ms", "first_content_frame_ms",
    "thinking_duration_ms", "request_sent_wall_ms", "retry_delay_ms", "totalDurationMs", "end_time",
    "seconds_since_last_response",
    # Prices.
    "total_cost_usd", "costUSD", "estimated_cache_write_usd",
    # Ids.
    "pid", "run_id", "output_file", "harnessSectionHash",
    # Estimates, and offsets into the vendor's wording.
    "estimated_tokens", "estimated_tokens_delta", "post_tokens", "total_tokens", "prompt_hook_notice",
    # What the vendor knows about each model, and how the CLI describes itself.
    "contextWindow", "maxOutputTokens", "canonicalModel", "costBasis", "effort", "context_window",
    "per_turn_effort_active", "clientInfo", "protocolVersion",
    # The vendor's own statistics.
    "toolStats", "refused", "not_refused",
}  # fmt: skip

# Keys that a test double need not have.
_OPTIONAL_KEYS = {"messaging_socket_path", "bashEditDiff", "nearbyLines", "contentNotInModelContext"}
# Keys that hold only what the vendor ships.
_EMPTIED_KEYS = {
    "capabilities", "terminal_slash_commands", "available_output_styles", "models", "subagent_stats", "denial_words",
}  # fmt: skip
# Lists in which a case's own entries, named "qa-..." or "PLUGIN:...", stand among the vendor's.
_CATALOGUES = {"slash_commands", "skills", "agents", "commands"}
_UNORDERED_LISTS = _CATALOGUES | {"tools", "mcp_servers"}
_CORE_TOOLS = {"Task", "Bash", "Read", "Write", "Edit", "StructuredOutput"}

# A message that starts with one of these is kept up to there. The rest is free, and may be missing.
_OPENINGS = [
    r"Permission to use \w+ has been denied because",
    r"\w+ in '[^']*' needs approval\.",
    r"Found \d+ matches of the string to replace",
    r"The user doesn't want to proceed with this tool use\.",
    r"InputValidationError:",
    r"Hook JSON output validation failed",
    r"A hook blocked the turn from ending \d+ consecutive times",
    r"This session is being continued",
    r"Output token limit hit\.",
    r"Prompt is too long",
    r"Auto mode can't check actions in this session\.",
    r"Auto mode is unavailable: its safety check does not run for this session, so \w+ was not run\.",
    r"this call did not run\. It came with no tool_use id",
    r"API Error: API returned an empty or malformed response \(HTTP 200\)",
    r"API Error: Connection (?:dropped|to the API was lost) \(ECONNRESET\)",
    r"API Error: Repeated 529 Overloaded errors\.",
    r"Ignoring \d+ permissions\.allow entr(?:y|ies)",
    r"Error: --resume requires a valid session ID",
    r"Claude Code doesn't recognize the model",
    r"Skill \S+ cannot be used with Skill tool due to disable-model-invocation\.",
    r"NOTE: this agent stopped at its \d+-turn limit before finishing\.",
]
_OPENING = re.compile(rf"(?s)^((?:<tool_use_error>)?(?:Error: )?(?:{'|'.join(_OPENINGS)})).*?(</tool_use_error>)?$")

# Where advice starts, after a result or an error. It is dropped.
_ADVICE_STARTS = [
    "\n\nYou may not have seen this part",
    "\n\nThis tool's input schema was not",
    " — it loads in place",
    " This is a server-side issue",
    " Add the directory with /add-dir",
    " Ask the user to add the directory with /add-dir",
    ", because a settings file can lift that block",
    " Remove the override from your settings",
]
_ADVICE = re.compile(rf"(?s)(?:{'|'.join(_ADVICE_STARTS)}).*")

# What is kept of a transcript's entry, of the entry's message, and of the message's usage.
_ENTRY_KEYS = {
    "type", "uuid", "parentUuid", "sessionId", "timestamp", "cwd", "version", "gitBranch", "userType", "entrypoint",
    "isSidechain", "isMeta", "isCompactSummary", "isApiErrorMessage", "message", "toolUseResult",
    "sourceToolAssistantUUID",
}  # fmt: skip
_MESSAGE_KEYS = ["id", "role", "model", "content", "stop_reason"]
_USAGE_KEYS = ["input_tokens", "output_tokens"]

# The events that a tool call causes.
_TOOL_EVENT_TYPES = ("user", "control_request")
_TOOL_EVENT_SUBTYPES = ("permission_denied", "hook_started", "hook_response")


def trimmed(result: JsonObject) -> JsonObject:
    for files in result["files"].values():
        files[:] = [_conversation(lines) if _is_transcript(lines) else lines for lines in files]
    return _cut_object(result)


def in_fixed_order(stored: JsonObject, spec: JsonObject) -> JsonObject:
    stored["hooks"] = hooks_by_label(stored["hooks"], lambda payload: without(payload, TYPE_ONLY_KEYS))
    if spec.get("racing_calls"):
        stored["hooks"] = hooks_by_input(stored["hooks"], lambda event: event)
    for run in stored["runs"]:
        run["stdout"] = _in_order(run["stdout"])
    return {key: _relaxed(item, key) for key, item in stored.items()}


def _is_transcript(lines: list[Json]) -> bool:
    return any(isinstance(line, dict) and "parentUuid" in line for line in lines)


def _conversation(lines: list[Json]) -> list[JsonObject]:
    """The user's and the assistant's entries, each linked to the nearest one of them before it."""
    spoken, parents_of_dropped = [], {}
    for entry in lines:
        if get(entry, "type") in ("user", "assistant"):
            spoken.append(entry)
        elif isinstance(entry, dict) and "uuid" in entry:
            parents_of_dropped[entry["uuid"]] = entry.get("parentUuid")
    for entry in spoken:
        while entry.get("parentUuid") in parents_of_dropped:
            entry["parentUuid"] = parents_of_dropped[entry["parentUuid"]]
        message = entry.get("message", {})
        entry["message"] = only(message, _MESSAGE_KEYS)
        if "usage" in message:
            entry["message"]["usage"] = {key: message["usage"].get(key) for key in _USAGE_KEYS}
    return [{key: value for key, value in entry.items() if key in _ENTRY_KEYS} for entry in spoken]


def _cut(value: Json, key: str = "") -> Json:
    match value:
        case list() | dict() if key in _EMPTIED_KEYS:
            return type(value)()
        case str():
            return _OPENING.sub(r"\1<cut>\2", _ADVICE.sub("", value))
        case list():
            return [_cut(item) for item in _own_items(value, key) if not _is_built_in(item)]
        case dict():
            return _cut_object(value)
    return value


def _cut_object(value: JsonObject) -> JsonObject:
    value = {key: _cut(item, key) for key, item in without(value, _OPTIONAL_KEYS).items()}
    # The message has a subagent's report wrapped in prose, and tool_use_result has it bare.
    if isinstance(result := value.get("tool_use_result"), dict) and "agentId" in result:
        for block in value["message"]["content"]:
            block["content"] = [{"type": "text", "text": "<cut>"}]
    return value


def _own_items(items: list[Json], key: str) -> list[Json]:
    if key == "tools":
        return [tool for tool in items if not isinstance(tool, str) or tool in _CORE_TOOLS or tool.startswith("mcp__")]
    if key in _CATALOGUES:
        return [item for item in items if _comes_from_case(item)]
    if "Built-in plugins:" in items:
        return items[: items.index("Built-in plugins:")]
    return items


def _comes_from_case(item: Json) -> bool:
    name = str(item.get("name", "") if isinstance(item, dict) else item)
    return name.startswith("qa-") or ":" in name


def _is_built_in(item: Json) -> bool:
    return isinstance(item, dict) and str(item.get("source", item.get("id"))).endswith("@builtin")


def _in_order(events: list[Json]) -> list[Json]:
    ordered: list[Json] = []
    for event in events:
        ordered.insert(_place_of(event, ordered), event)
    return ordered


def _place_of(event: Json, earlier: list[Json]) -> int:
    """The answer to initialize races with other requests, and a tool may start before its reply has ended."""
    if get(event, "type") == "control_response" and get(event, "response", "request_id") == "init":
        return 0
    if reply := _reply_id(event):
        for place in range(len(earlier), 0, -1):
            if _reply_id(earlier[place - 1]) == reply:
                return place
            if not _is_tool_event(earlier[place - 1]):
                break
    return len(earlier)


def _reply_id(event: Json) -> Json:
    if get(event, "type") not in ("assistant", "stream_event"):
        return None
    return event.get("api_message_id") or get(event, "message", "id")


def _is_tool_event(event: Json) -> bool:
    return get(event, "type") in _TOOL_EVENT_TYPES or get(event, "subtype") in _TOOL_EVENT_SUBTYPES


def _relaxed(value: Json, key: str = "") -> Json:
    match value:
        case list() if key == "tool_result_meta":
            return [[meta.get("id"), get(meta, "permission_decision", "decision")] for meta in value]
        case list() if key in _UNORDERED_LISTS:
            return sorted(map(_relaxed, value), key=lambda item: json.dumps(item, sort_keys=True))
        case list():
            return [_relaxed(item) for item in value]
        case dict():
            return {key: _relaxed(item, key) for key, item in value.items()}
    return value
