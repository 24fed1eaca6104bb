"""Calls in the transcript. Neighbours that change no file are folded into one line, with the thoughts among them."""

import re
from collections import Counter
from collections.abc import Sequence

from simulators.conversation import JsonObject
from simulators.harness.claude.frontends.terminal.look.parts import (
    GREEN,
    GREY,
    RED,
    branch,
    counted,
    diff,
    listing,
    short_path,
)
from simulators.harness.formats import lenient
from simulators.harness.services.terminal import Entry, Scene
from simulators.harness.services.terminal.real.lines import Lines, fitted, line, wrapped

INTERRUPTED = "Interrupted · What should Claude do instead?"

# By tool: while it runs; when it has, and what is then counted.
_FOLDED = {
    "Bash": ("Running", "ran", "shell command"),
    "Read": ("Reading", "read", "file"),
    "Grep": ("Searching for", "searched for", "pattern"),
    "Glob": ("Searching for", "searched for", "pattern"),
}
_NAMES = {"Edit": "Update", "WebFetch": "Fetch", "WebSearch": "Web Search"}
_COLOURS = {"running": GREY, "done": GREEN, "failed": RED}
_MOST_LISTED, _MOST_OF_AN_OUTPUT = 10, 3


def is_folded(entry: Entry) -> bool:
    return entry.kind == "thought" or (entry.kind == "tool" and (entry.name in _FOLDED or bool(_server(entry))))


def was_refused(entry: Entry) -> bool:
    return bool(entry.data.get("was_refused"))


def folded(group: Sequence[Entry], scene: Scene, width: int) -> Lines:
    if running := next((entry for entry in group if entry.progress == "running"), None):
        return _running(running, scene, width)
    refused = [entry for entry in group if was_refused(entry)]
    ran = [entry for entry in group if not was_refused(entry)]
    counts = Counter(_FOLDED[entry.name][1:] for entry in ran if entry.name in _FOLDED)
    thoughts = [entry.ended - entry.began for entry in ran if entry.kind == "thought"]
    deeds = [
        *([f"thought for {max(round(sum(thoughts)), 1)}s"] if thoughts else []),
        *(f"{verb} {counted(number, noun)}" for (verb, noun), number in counts.items()),
        *(f"called {server}" for server in dict.fromkeys(filter(None, map(_server, ran)))),
        *([f"did not run {counted(len(refused), 'call')}"] if refused else []),
    ]
    failures = sum(entry.progress == "failed" for entry in ran)
    summary = ", ".join(deeds) + (f" · {failures} failed" if failures else "")
    lines = list(wrapped(summary[0].upper() + summary[1:], width, "  ", GREY))
    for entry in refused:
        after = scene.entries[scene.entries.index(entry) + 1 :][:1]
        why = INTERRUPTED if after and after[0].kind == "interrupted" else "Not run · rejected"
        lines += [*_gist(entry, scene, width), *branch(why, width, GREY)]
    return lines


def alone(entry: Entry, scene: Scene, width: int) -> Lines:
    bullet = line(("●", _COLOURS[entry.progress]), " ")
    if told := _told(entry):
        headline, details = told
        return [*wrapped(headline, width, bullet), *(branch(details, width, GREY) if details else [])]
    name, path = _NAMES.get(entry.name, entry.name), short_path(entry.text, scene.cwd)
    head = fitted(line(bullet, (name, "bold"), "" if path == "{}" else f"({path})"), width)
    return [head, *([] if entry.progress == "running" else _outcome(entry, path, width))]


def _told(entry: Entry) -> tuple[str, str] | None:
    """The tools that speak to the person are told as what the person did."""
    asked = map(_with_options, lenient.objects(entry.data, "input", "questions"))
    answers = lenient.mapping(entry.data, "detail", "answers")
    match entry.name, "refused" if was_refused(entry) else entry.progress:
        case "AskUserQuestion", "done":
            return "Answered Claude's questions:", "\n".join(f"· {what} → {said}" for what, said in answers.items())
        case "AskUserQuestion", "refused":
            return "Declined to answer Claude's questions:", "\n".join(f"· {what}" for what in asked)
        case "EnterPlanMode", "done":
            return "Entered plan mode", ""
        case "ExitPlanMode", "done":
            return "Approved Claude's plan", ""
        case "ExitPlanMode", "refused":
            return "Rejected Claude's plan", ""
    return None


def _with_options(question: JsonObject) -> str:
    labels = (lenient.text(option, "label") for option in lenient.objects(question, "options"))
    return f"{lenient.text(question, 'question')} ({' / '.join(labels)})"


def _outcome(entry: Entry, path: str, width: int) -> Lines:
    detail = lenient.mapping(entry.data, "detail")
    if was_refused(entry):
        what = {"Write": f"Rejected write to {path}", "Edit": f"Rejected update to {path}"}
        return branch(what.get(entry.name, "Not run · rejected"), width, GREY)
    if entry.progress == "failed":
        return branch(_abridged(f"Error: {re.sub('</?tool_use_error>', '', entry.output)}"), width, RED)
    if patch := lenient.objects(detail, "structuredPatch"):
        marks = Counter(row[:1] for hunk in patch for row in hunk["lines"])
        changes = (f"{verb} {counted(marks[m], 'line')}" for m, verb in (("+", "added"), ("-", "removed")) if marks[m])
        return [*branch(", ".join(changes).capitalize(), width), *diff(patch, width, 5)]
    if detail.get("isAsync"):
        return branch("Backgrounded agent", width)
    if entry.name == "Write":
        content = lenient.text(entry.data, "input", "content")
        wrote = f"Wrote {counted(len(content.splitlines()), 'line')} to {path}"
        return [*branch(wrote, width), *listing(content, width, 5, _MOST_LISTED)]
    return branch(_abridged(entry.output) or "Done", width)


def _running(entry: Entry, scene: Scene, width: int) -> Lines:
    bullet = line(("●", GREY), " ")
    if entry.kind == "thought":
        return [line(bullet, "Thinking…")]
    if server := _server(entry):
        return [line(bullet, f"Calling {server}…")]
    doing = f"{_FOLDED[entry.name][0]} {short_path(entry.text, scene.cwd)}"
    head = fitted(line(bullet, lenient.text(entry.data, "input", "description") or doing), width)
    return [head, *_gist(entry, scene, width)]


def _gist(entry: Entry, scene: Scene, width: int) -> Lines:
    gist = f"$ {entry.text}" if entry.name == "Bash" else short_path(entry.text, scene.cwd)
    return wrapped(_abridged(gist), width, ("  ⎿  ", GREY), GREY)


def _abridged(text: str) -> str:
    rows = text.strip().splitlines()
    hidden = len(rows) - _MOST_OF_AN_OUTPUT
    return "\n".join([*rows[:_MOST_OF_AN_OUTPUT], f"… +{hidden} lines"] if hidden > 1 else rows)


def _server(entry: Entry) -> str:
    return entry.name.split("__")[1] if entry.name.startswith("mcp__") else ""
