"""Tool calls in the transcript: a row for those that deal with files or the web, and a box for the others."""

from collections.abc import Sequence
from itertools import groupby

from simulators.harness.formats import lenient
from simulators.harness.gemini.frontends.terminal.look import parts
from simulators.harness.gemini.frontends.terminal.look.parts import ACCENT, BORDER, GREEN, GREY, RED, YELLOW
from simulators.harness.gemini.policy.rules import EDITS, SHELL
from simulators.harness.services.terminal import Entry
from simulators.harness.services.terminal.real.lines import BLANK, Line, Lines, boxed, fitted, line, wrapped

_IN_A_ROW = (*EDITS, "read_file", "list_directory", "glob", "grep_search", "web_fetch", "google_web_search")
_TOPIC = "update_topic"
# A call that has failed is not shown at all, so one that is marked so here was cancelled.
_MARKS = {"running": ("⊶", ACCENT), "done": ("✓", GREEN), "failed": ("-", YELLOW)}
_MARGIN, _FRAME, _DIFF_INDENT = 4, 4, 6
_MOST_OF_A_COMMAND, _MOST_ROWS = 10, 40


def is_shown(call: Entry) -> bool:
    tool = call.data["tool"]
    is_a_plan = tool in EDITS and call.data.get("is_planning")
    is_unanswered = tool == "ask_user" and call.progress != "done"
    return not (call.data.get("is_hidden") or is_a_plan or is_unanswered)


def lines_of(calls: Sequence[Entry], width: int) -> Lines:
    """Those of one reply share a box."""
    lines: list[Line] = []
    for (has_box, _), group in groupby(calls, lambda call: (_has_box(call), call.data["reply"])):
        if has_box:
            inside = [row for call in group for row in (BLANK, *_in_box(call, width - _MARGIN - _FRAME))]
            lines += boxed(inside[1:], width - _MARGIN, BORDER)
        else:
            lines += [row for call in group for row in _in_a_row(call, width - _MARGIN)]
    return lines


def _has_box(call: Entry) -> bool:
    return call.data["tool"] not in (*_IN_A_ROW, _TOPIC)


def _in_box(call: Entry, width: int) -> Lines:
    tool = call.data["tool"]
    header = line(
        _MARKS[call.progress], "  ", (call.name, "bold"), ("" if tool == "ask_user" else f" {call.text}", GREY)
    )
    if call.progress != "done":
        return [header, BLANK]
    if tool == SHELL:
        output = parts.tail(call.output.rstrip("\n"), width, _MOST_OF_A_COMMAND)
        return [header, BLANK, *output, *([BLANK] if call.output and len(output) < _MOST_OF_A_COMMAND else [])]
    text = call.output or lenient.text(call.data, "display", "result")
    return [header, BLANK, *parts.tail(text, width, _MOST_ROWS, is_markdown=True)]


def _in_a_row(call: Entry, width: int) -> Lines:
    if call.data["tool"] == _TOPIC:
        args = call.data["args"]
        title = line((f"  {lenient.text(args, 'title') or 'Topic'}: ", "bold"))
        return wrapped(lenient.text(args, "strategic_intent"), width, title, GREY, indent="  ")
    lead = line("  ", _MARKS[call.progress], "  ", (call.name, "bold"), "  ")
    if not (patch := lenient.text(call.data, "display", "fileDiff")):
        summary = f" → {call.output.strip()}" if call.progress == "done" and call.output else ""
        return [fitted(line(lead, (call.text, GREY), (summary, ACCENT)), width)]
    verdict = (" → Accepted ", ACCENT) if call.progress == "done" else (" → Rejected ", RED)
    header = line(lead, (lenient.text(call.data, "display", "fileName"), GREY), verdict, parts.changed_lines(patch))
    rows = parts.last_rows(parts.diff(patch, width - _DIFF_INDENT), _MOST_ROWS)
    return [fitted(header, width), BLANK, *(line(" " * _DIFF_INDENT, row) for row in rows), BLANK]
