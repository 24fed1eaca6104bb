"""The colours and the small pieces that the rest share."""

import os
from collections.abc import Sequence

from simulators.conversation import JsonObject
from simulators.harness.formats import lenient
from simulators.harness.services.terminal.real.lines import Line, Lines, wrapped
from simulators.harness.system import files

WHITE, GREY, RULE, FAINT = "color(231)", "color(248)", "color(244)", "color(239)"
CLAY, GREEN, RED, BLUE = "color(174)", "color(114)", "color(211)", "color(153)"
POINTER = "\N{HEAVY RIGHT-POINTING ANGLE QUOTATION MARK ORNAMENT}"
# As on the real screen, the last space of these two does not break.
PROMPT, BRANCH = f"{POINTER}\xa0", "  ⎿ \xa0"

_OF_A_MARK = {"+": f"{GREEN} on color(22)", "-": f"{CLAY} on color(52)"}


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number} {noun if number == 1 else plural or f'{noun}s'}"


def short_path(path: str, cwd: str) -> str:
    return os.path.relpath(path, cwd) if os.path.isabs(path) and files.is_inside(path, cwd) else path


def branch(text: str, width: int, style: str = "") -> Lines:
    """What hangs under a call."""
    return wrapped(text, width, (BRANCH, GREY), style)


def listing(content: str, width: int, margin: int, most: int) -> Lines:
    rows = content.splitlines()
    shown = [wrapped(row, width, (f"{n:{margin + 2}} ", "dim")) for n, row in enumerate(rows[:most], 1)]
    rest = wrapped(f"… +{len(rows) - most} lines", width, " " * margin, GREY) if len(rows) > most else []
    return [*(line for row in shown for line in row), *rest]


def diff(patch: Sequence[JsonObject], width: int, margin: int) -> Lines:
    lines: list[Line] = []
    for hunk in patch:
        old, new = hunk["oldStart"], hunk["newStart"]
        for mark, text in ((row[:1], row[1:]) for row in lenient.strings(hunk, "lines") if not row.startswith("\\")):
            number, style = old if mark == "-" else new, _OF_A_MARK.get(mark, "")
            lines += wrapped(text, width, (f"{' ' * margin}{number:2} {mark}", style or "dim"), style)
            old, new = old + (mark != "+"), new + (mark != "-")
    return lines
