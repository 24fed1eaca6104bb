"""The journal in words, for a failed test's report and the server's log."""

import json
from collections.abc import Iterable
from typing import cast

from simulators.conversation import Json, JsonObject
from simulators.journal.shapes import Record, Request

_LONGEST_QUOTE = 120
_MOST_LINES = 200


def printable(text: str) -> str:
    """On one line, with nothing that a terminal would obey."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)


def quote(value: Json) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return printable(text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}...")


def line(record: JsonObject) -> str:
    """One record; nothing for a kind that tells no part of the story."""
    entry = cast(Record, record)
    match entry["type"]:
        case "request" if "rule" in entry:
            text = f"{entry['wire']} {entry['model']}: {_asked(entry)} -> {_answered(entry)}"
        case "request" | "service":
            text = f"{entry['method']} {entry['path']} -> {entry['status']} {entry.get('error', '')}"
        case "start":
            text = f"$ {entry['cli']} {' '.join(map(quote, entry['argv']))}"
        case "hook":
            ending = "timed out" if entry["timed_out"] else f"exit {entry['exit']}"
            said = (entry["stdout"] or entry["stderr"]).strip()
            text = f"hook {entry['event']} {quote(entry['command'])} -> {ending} {quote(said) if said else ''}"
        case "tool":
            fate = (
                f"denied by {entry['denied_by']}" if entry["denied"] else "ran" if entry["executed"] else "did not run"
            )
            text = f"tool {entry['name']} {quote(entry['args'])} -> {fate}: {quote(entry['output'])}"
        case "sweep":
            text = f"-- that was the sweep's run {entry['name']} {entry.get('verdict', '')}"
        case _:
            text = ""
    return printable(text.rstrip())


def _asked(entry: Request) -> str:
    if entry["side"]:
        return f"side request {entry['side']}"
    heard = f"user {quote(entry['user'])}" if entry["result"] is None else f"result {quote(entry['result'])}"
    return f"turn {entry['turn']} step {entry['step']}, {heard}"


def _answered(entry: Request) -> str:
    if entry["miss"]:
        return f"MISS: {entry['miss']}"
    parts = [_block(*next(iter(block.items()))) for block in entry["reply"]]
    if fault := entry["fault"]:
        what = fault["kind"] if entry["status"] in (200, None) else entry["status"]
        parts.append(f"fail {what} {'after' if fault['committed'] else 'before'} commit")
    if entry.get("outcome") == "cancelled":
        parts.append(f"the client left after {entry.get('chunks', 0)} chunks")
    return f"[{entry['rule']}] {', '.join(parts) or entry['status']}"


def _block(kind: str, content: Json) -> str:
    if kind == "call":
        return f"call {content['name']} {quote(content.get('args', content.get('raw_args')))}"
    return f"{kind} {quote(content)}"


def tell(journal: Iterable[JsonObject]) -> str:
    lines = list(filter(None, map(line, journal)))
    if (surplus := len(lines) - _MOST_LINES) > 0:
        lines[_MOST_LINES // 2 : -_MOST_LINES // 2] = [f"... {surplus} more ..."]
    return "\n".join(lines)
