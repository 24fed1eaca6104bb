"""Calls and their results, as a client is shown them."""

from simulators.conversation import Json, JsonObject
from simulators.harness.formats import lenient
from simulators.harness.gemini.policy.rules import EDITS, SHELL
from simulators.harness.gemini.store.transcript import shown_id
from simulators.harness.gemini.tools import titles
from simulators.harness.gemini.tools.events import ShownCall

_COLUMNS = 80
_KINDS = {
    SHELL: "execute",
    **dict.fromkeys(EDITS, "edit"),
    **dict.fromkeys(("read_file", "list_background_processes", "read_background_output"), "read"),
    **dict.fromkeys(("list_directory", "glob", "grep_search", "google_web_search"), "search"),
    **dict.fromkeys(("update_topic", "invoke_agent"), "think"),
    "web_fetch": "fetch",
}


def kind(tool_name: str) -> str:
    return _KINDS.get(tool_name, "other")


def text(words: str) -> JsonObject:
    return {"type": "text", "text": words}


def thought(parts: JsonObject) -> JsonObject:
    return text(f"**{lenient.text(parts, 'subject')}**\n{lenient.text(parts, 'description')}")


def content(display: Json) -> list[JsonObject]:
    """From what a tool has for the user, of which only text and changes to a file can be shown."""
    if not (isinstance(display, dict) and "fileName" in display):
        return [{"type": "content", "content": text(display)}] if display and isinstance(display, str) else []
    old, new = display.get("originalContent"), display.get("newContent")
    change = "add" if not old else "modify" if new else "delete"
    return [
        {"type": "diff", "path": display.get("filePath"), "oldText": old, "newText": new, "_meta": {"kind": change}}
    ]


def announced(use: ShownCall, status: str, details: Json = None) -> JsonObject:
    return _call(use, status, [*content(details), *content(titles.explanation(use.tool, use.args))])


def completed(use: ShownCall) -> JsonObject:
    has_screen = use.tool.name == SHELL and (use.exit is not None or use.output)
    return _call(use, "completed", content(_on_a_screen(use.output) if has_screen else use.outcome.display))


def failed(use: ShownCall, message: str) -> JsonObject:
    fields = {"status": "failed", "content": content(message), "kind": kind(use.tool.name)}
    return {"toolCallId": shown_id(use.call), **fields}


def _call(use: ShownCall, status: str, shown: list[JsonObject]) -> JsonObject:
    fields = {"toolCallId": shown_id(use.call), "status": status, "title": use.description, "content": shown}
    return {**fields, "locations": _locations(use), "kind": kind(use.tool.name)}


def _on_a_screen(output: str) -> str:
    """The real CLI runs a command in a terminal, and shows that terminal's rows."""
    lines = [line.expandtabs() or " " for line in output.split("\n")]
    rows = (line[start : start + _COLUMNS] for line in lines for start in range(0, len(line), _COLUMNS))
    return "\n".join(row.ljust(_COLUMNS) for row in rows).strip()


def _locations(use: ShownCall) -> list[JsonObject]:
    if use.tool.name not in ("read_file", *EDITS):
        return []
    line = {"line": use.args["start_line"]} if "start_line" in use.args and use.tool.name == "read_file" else {}
    return [{"path": use.place("file_path"), **line}]
