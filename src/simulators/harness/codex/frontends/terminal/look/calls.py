"""Calls to tools: in one row on the alternate screen, and each with its output inline."""

import os
import re
from collections.abc import Iterator, Sequence

from simulators.conversation import JsonObject, compact_json
from simulators.harness.codex.frontends.terminal.look.parts import BULLET, branch, counted
from simulators.harness.codex.policy import actions
from simulators.harness.services.terminal import Entry
from simulators.harness.services.terminal.real.lines import Line, Lines, fitted, line, wrapped
from simulators.harness.system import files

_LINES_OF_OUTPUT = 3
_LINES_OF_A_DIFF = 200
_VERBS = {"add": "Added", "delete": "Deleted", "update": "Edited"}
_EXPLORING = {"read": ("Read", "name"), "listFiles": ("List", "path"), "search": ("Search", "query")}
_OF_A_MARK = {"+": "green", "-": "red"}


def is_patch(entry: Entry) -> bool:
    return entry.name == "apply_patch"


def summary(calls: Sequence[Entry], width: int) -> Line:
    last = calls[-1]
    count = f"{len(calls)} tool calls · " if len(calls) > 1 else ""
    has_failed = last.name == "exec_command" and (last.progress == "failed" or last.data.get("declined"))
    status = f" (exit {last.data.get('exit_code') or 1})" if has_failed else ""
    return fitted((f"    ▸ {count}{' '.join(_heading(last))}{status}", "dim"), width)


def in_full(entry: Entry, cwd: str, width: int) -> Lines:
    if is_patch(entry):
        return list(_patch(entry, cwd, width))
    if entry.name == "exec_command" and (steps := _explored(entry.text, cwd)):
        heading = "Exploring" if entry.progress == "running" else "Explored"
        return [line(BULLET, (heading, "bold")), *branch("\n".join(steps), width, "")]
    verb, subject = _heading(entry)
    if "arguments" in entry.data:
        subject += f"({compact_json(entry.data['arguments'])})"
    mark = ("• ", {"running": "dim", "done": "bold green", "failed": "bold red"}[entry.progress])
    head = wrapped(subject, width, line(mark, (f"{verb} ", "bold")), indent=("  │ ", "dim"))
    return head if entry.progress == "running" else [*head, *branch(_output(entry), width)]


def _heading(entry: Entry) -> tuple[str, str]:
    is_running = entry.progress == "running"
    if entry.name == "exec_command":
        return "Running" if is_running else "Ran", entry.text
    return "Calling" if is_running else "Called", entry.name


def _output(entry: Entry) -> str:
    texts = [part.get("text", "") for part in (entry.data.get("result") or {}).get("content", ())]
    rows = ("\n".join(texts) or entry.data.get("aggregated_output", entry.output)).splitlines()
    if (hidden := len(rows) - _LINES_OF_OUTPUT) > 1:
        rows[_LINES_OF_OUTPUT:] = [f"+{hidden} lines (^t to view transcript)"]
    return "\n".join(rows) or "(no output)"


def _explored(script: str, cwd: str) -> list[str]:
    """Empty unless all that it does is read, list or search."""
    found = [(action, *_EXPLORING.get(action["type"], ("", "command"))) for action in actions.of(script, cwd)]
    return [f"{verb} {action[key] or action['command']}" for action, verb, key in found if verb]


def _patch(entry: Entry, cwd: str, width: int) -> Iterator[Line]:
    changes = entry.data["changes"]
    diffs = [list(_rows(change, edit)) for change, edit in zip(changes, entry.data["edits"], strict=True)]
    if len(changes) > 1:
        whole = [row for diff in diffs for row in diff]
        yield line(BULLET, ("Edited ", "bold"), counted(len(changes), "file"), _tally(whole))
    for change, diff in zip(changes, diffs, strict=True):
        path = os.path.relpath(change["path"], cwd) if files.is_inside(change["path"], cwd) else change["path"]
        lead = line(("  └ ", "dim")) if len(changes) > 1 else line(BULLET, (f"{_VERBS[change['kind']]} ", "bold"))
        yield fitted(line(lead, path, _tally(diff)), width)
        digits = len(str(max((number for number, _, _ in diff), default=0)))
        for number, mark, text in diff[:_LINES_OF_A_DIFF]:
            style = _OF_A_MARK.get(mark, "")
            yield from wrapped(text, width, line((f"    {number:{digits}} ", "dim"), (mark, style)), style)
        if len(diff) > _LINES_OF_A_DIFF:
            yield line((f"    +{len(diff) - _LINES_OF_A_DIFF} lines", "dim"))


def _rows(change: JsonObject, edit: JsonObject) -> Iterator[tuple[int, str, str]]:
    """Each with its number and its mark."""
    rows = (edit["diff"] or "").splitlines()
    if change["kind"] != "update":
        yield from ((number, "+" if change["kind"] == "add" else "-", row) for number, row in enumerate(rows, 1))
        return
    old = new = 0
    for row in rows:
        if hunk := re.match(r"@@ -(\d+)\S* \+(\d+)", row):
            old, new = map(int, hunk.groups())
        elif (mark := row[:1]) != "\\":
            yield old if mark == "-" else new, mark, row[1:]
            old, new = old + (mark != "+"), new + (mark != "-")


def _tally(rows: Sequence[tuple[int, str, str]]) -> Line:
    marks = [mark for _, mark, _ in rows]
    return line(" (", (f"+{marks.count('+')}", "green"), " ", (f"-{marks.count('-')}", "red"), ")")
