"""What is not compared of Gemini CLI."""

import json
import re

from simulators.conversation import Json, JsonObject
from simulators.verify.comparing.masks.common import hooks_by_input, numbered, plain_text, replaced, shortened
from simulators.verify.comparing.values import get, without

PLACEHOLDERS = [
    (r"PGID: \d+", "PGID: <pid>"),
    (r"\b[0-9a-f]{64}\b", "<sha256>"),
]

TYPE_ONLY_KEYS = {"duration_ms", "durationMs", "totalDurationMs", "totalLatencyMs"}

# A string that holds one of these is kept up to there. The rest is free, and may be missing.
_OPENINGS = [
    r'Tool "[^"]+" not found\.',
    r"Tool execution denied by policy\.",
    r"Path not in workspace",
    r"Could not find an exact match",
    r"MCP tool '[^']+' reported tool error",
    r"^\[API Error: [^\n]*\](?=\n)",
    r"^\[API Error: .*\](?=\nPlease wait)",
    r"must specify the GEMINI_API_KEY environment variable\.",
    r"Reached max session turns for this session\.",
    r"Please set an Auth method",
    r"\[System: You previously (?:returned an empty response|generated thoughts)",
    r"not running in a trusted directory",
]
# Applied to every string, in this order.
_CUTS = [
    (r"(?s)<session_context>.*?</session_context>", "<session_context/>"),
    (r"session-\d{4}-\d\d-\d\dT\d\d-\d\d(-\d+)?-[0-9a-f]{8}\.jsonl", "session-<minute>-<id>.jsonl"),
    *((rf"(?s)({opening}).*", r"\1") for opening in _OPENINGS),
    (r"(?s)^( +\d+\. ).+ \([^()]+\)( \[[0-9a-f-]{36}\])$", r"\1<title> (<age>)\2"),  # A line of --list-sessions.
]

# Lists whose entries are free, with the keys that every entry needs.
_CATALOGUES = {"availableModels": ["modelId", "name"], "availableCommands": ["name", "description"]}
# Strings that are free, by the key that holds their object.
_FREE_TEXTS = {
    "authMethods": ["name", "description"],
    "availableModes": ["name", "description"],
    "agentInfo": ["version"],
}
# Keys of a saved tool call that a test double need not have.
_OPTIONAL_CALL_KEYS = {"description", "renderOutputAsMarkdown"}

# Lines of stderr that are dropped, by how they start.
_NOISE = [
    # Remarks on the machine.
    r"Warning: (256-color|True color|Basic terminal)",
    r"Ripgrep is not",
    r"\[STARTUP\]",
    # Stack frames and dumps of objects.
    r"\s+at .*[:(]",
    r"\s*\}",
    r"\s+(jsonrpc|id|method|params|sessionId|prompt|code|message|data|status|cause|reason|retryDelayMs): ",
    r"Error handling request",
    # Notices.
    r"The extension you are about",
    r".*Warning: Linking",
    r"These hooks will be executed",
    r"please review the project",
    r"Hook execution for",
    r"(\[WARNING\] )?Hook\(s\)",
    r"Warning: --allowed-tools",
]

# A call's id holds the time in milliseconds.
_CALL_ID = r"(\w+_)\d{13}(_\d+)"


def trimmed(result: JsonObject) -> JsonObject:
    for run in result["runs"]:
        # With `-o json` an error goes to stderr. Under a key of its own it is compared in full.
        run["stderr_json"], run["stderr"] = _documents_and_lines(run["stderr"])
        if len(run["stdout"]) == 1 and re.fullmatch(r"\d+\.\d+\.\d+\S*", str(run["stdout"][0])):
            run["stdout"] = ["<version>"]
    for pattern, files in result["files"].items():
        if "/chats/" in pattern:
            files[:] = [_conversation(records) for records in files]
    masked: JsonObject = json.loads(numbered(json.dumps(_cut(result)), _CALL_ID, r"\1<ms:{number}>\2"))
    return masked


def in_fixed_order(stored: JsonObject, spec: JsonObject) -> JsonObject:
    """A model that the case does not name came from the vendor's catalogue, so only its position counts."""
    case_text = json.dumps(spec)
    if spec.get("racing_calls"):
        stored["hooks"] = hooks_by_input(stored["hooks"], lambda event: event)
    for run in stored["runs"]:
        for event in run["stdout"]:
            if isinstance(models := get(event, "stats", "models"), dict):
                event["stats"]["models"] = {
                    name if name in case_text else f"<model:{position}>": usage
                    for position, (name, usage) in enumerate(models.items(), 1)
                }
    return stored


def _cut(value: Json, key: str = "") -> Json:
    match value:
        case str():
            return replaced(value, _CUTS)
        case list() if _is_catalogue(value, key):
            return [dict.fromkeys(_CATALOGUES[key], "<text>")]
        case list():
            return [_cut(item, key) for item in value]
        case dict():
            free = [name for name in _FREE_TEXTS.get(key, []) if isinstance(value.get(name), str)]
            return {name: "<text>" if name in free else _cut(item, name) for name, item in value.items()}
    return value


def _is_catalogue(items: list[Json], key: str) -> bool:
    if key not in _CATALOGUES or not items:
        return False
    return all(isinstance(item, dict) and item.keys() >= set(_CATALOGUES[key]) for item in items)


def _documents_and_lines(stderr: list[Json]) -> tuple[list[Json], list[str]]:
    """The JSON documents on stderr, and the other lines that are worth reading, each once."""
    text = "\n".join(map(plain_text, stderr)).partition("Usage: gemini")[0]
    documents, lines = [], []
    while text:
        document, text = _take_document(text)
        if document is None:
            line, _, text = text.partition("\n")
            line = shortened(_cut(re.sub(r"\S*gemini-client-error\S*", "<report>", line)))
            if line.strip() and not _is_noise(line) and line not in lines:
                lines.append(line)
        elif document not in documents:
            documents.append(document)
    return documents, lines


def _take_document(text: str) -> tuple[Json, str]:
    """The JSON document that the text starts with, or None, and the rest."""
    rest = text.removeprefix("[ERROR] ")
    if not rest.startswith(("{", "[")):
        return None, text
    try:
        document, end = json.JSONDecoder().raw_decode(rest)
    except ValueError:
        return None, text
    return document, rest[end:]


def _is_noise(line: str) -> bool:
    return any(re.match(pattern, line) for pattern in _NOISE)


def _conversation(records: list[Json]) -> list[Json]:
    """A chat file as a reader takes it: the header, then the last version of each message."""
    messages = {}
    for record in records[1:]:
        if isinstance(record, dict) and "id" in record:
            message = messages[record["id"]] = record | {"id": "<id>"}
            if "toolCalls" in record:
                message["toolCalls"] = [without(call, _OPTIONAL_CALL_KEYS) for call in record["toolCalls"]]
    return [*records[:1], *messages.values()]
