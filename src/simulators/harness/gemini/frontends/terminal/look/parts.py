"""Colours, and the pieces that several parts of the screen share."""

import re
from collections.abc import Iterator
from functools import lru_cache

from simulators.harness.services.terminal.real.lines import BLANK, Line, Lines, line, rule, wrapped
from simulators.harness.services.terminal.real.look import SIMULATED

GREY, BORDER, ACCENT = "color(145)", "color(102)", "color(183)"
GREEN, YELLOW, RED = "color(194)", "color(229)", "color(211)"
_CACHED = 4096
_SHADE = "color(239)"
_HUNK = re.compile(r"@@ -(\d+),?\d* \+(\d+)")
_COLOURS = {"+": GREEN, "-": RED, " ": ""}


def heading(version: str, auth: str) -> Lines:
    signed_in = [BLANK, line(f" Authenticated with {auth}", (" /auth", GREY))] if auth else []
    return [BLANK, line((" Gemini CLI", "bold"), (f" v{version}", GREY)), line((f" {SIMULATED}", GREY)), *signed_in]


def band(inside: Lines, width: int, has_true_colour: bool) -> Lines:
    """The shaded strip of a prompt. Its edges are half blocks, or else empty rows."""
    edge = [] if has_true_colour else [BLANK]
    rows = [line(row, " " * (width - row.cell_len)) for row in (*edge, *inside, *edge)]
    for row in rows:
        row.stylize_before(f"on {_SHADE}")
    return [rule("▄", width, _SHADE), *rows, rule("▀", width, _SHADE)] if has_true_colour else rows


@lru_cache(maxsize=_CACHED)
def sent(prompt: str, width: int, has_true_colour: bool) -> Lines:
    return band(wrapped(prompt, width - 1, (" > ", ACCENT)), width, has_true_colour)


@lru_cache(maxsize=_CACHED)
def diff(patch: str, width: int) -> Lines:
    """A file that is all new has numbers, but no marks."""
    rows = list(_numbered(patch))
    digits = len(str(max((number for number, _, _ in rows), default=0)))
    is_new = all(mark == "+" for _, mark, _ in rows)
    return [
        row
        for number, mark, text in rows
        for row in wrapped(
            text, width, line((f"{number:>{digits}} ", GREY), "" if is_new else (f"{mark} ", _COLOURS[mark]))
        )
    ]


@lru_cache(maxsize=_CACHED)
def changed_lines(patch: str) -> Line:
    marks = [mark for _, mark, _ in _numbered(patch)]
    return line("(", (f"+{marks.count('+')}", GREEN), ", ", (f"-{marks.count('-')}", RED), ")")


@lru_cache(maxsize=_CACHED)
def tail(text: str, width: int, most: int, is_markdown: bool = False) -> Lines:
    """Of a long output, only what is shown is wrapped."""
    lines = text.split("\n")
    rows = wrapped("\n".join(lines[-most - 1 :]), width, is_markdown=is_markdown)
    return last_rows(rows, most, max(len(lines) - most - 1, 0))


def last_rows(rows: Lines, most: int, left_out: int = 0) -> Lines:
    if len(rows) <= most:
        return rows
    return [line((f"... first {left_out + len(rows) - most + 1} lines hidden ...", GREY)), *rows[1 - most :]]


def duration(milliseconds: float) -> str:
    if milliseconds < 1000:
        return f"{round(milliseconds)}ms" if milliseconds > 0 else "0s"
    if milliseconds < 59_950:
        return f"{milliseconds / 1000:.1f}s"
    minutes, seconds = divmod(round(milliseconds / 1000), 60)
    return " ".join(f"{n}{unit}" for n, unit in zip((*divmod(minutes, 60), seconds), "hms", strict=True) if n)


def _numbered(patch: str) -> Iterator[tuple[int, str, str]]:
    """The number, the mark and the text of each line. One that goes has its old number."""
    old = new = -1
    for row in patch.split("\n"):
        if hunk := _HUNK.match(row):
            old, new = int(hunk[1]), int(hunk[2])
        elif old >= 0 and (mark := row[:1]) in _COLOURS:
            yield old if mark == "-" else new, mark, row[1:].removesuffix("\r")
            old, new = old + (mark != "+"), new + (mark != "-")
