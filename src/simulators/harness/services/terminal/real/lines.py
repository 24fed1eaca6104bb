"""What a look is made of. A line is a `rich` text, and a style is in `rich`'s words: `bold`, `color(246)`.

Make every line here, where control characters become harmless. Lines are cached and shared, so never change one.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import cycle

from rich.console import Console
from rich.style import Style
from rich.text import Span, Text

from simulators.harness.services.terminal.scene import Draft
from simulators.harness.services.terminal.screen import VISIBLE

Line = Text
Lines = Sequence[Line]
Part = str | tuple[str, str] | Line
"""Text, text with its style, or a line that has been made already."""
_Lead = tuple[str, *tuple[Span, ...]]
"""A line in a form that can be a key."""

BLANK = Line()
CURSOR = Style(meta={"cursor": True})
"""The terminal's cursor goes to the first character that has this style."""
CONSOLE = Console(force_terminal=True, color_system="256", legacy_windows=False)

_SEQUENCE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)")
_LINE_BREAK = re.compile(r"\r\n?|\n")
_HEADING = re.compile(r"#{1,6} +")
_MARKED = re.compile(r"\*\*([^*\s](?:[^*]*[^*\s])?)\*\*|`([^`]+)`")
_HARMLESS = VISIBLE | {ord("\t"): "    ", ord("\r"): "\n"} | dict.fromkeys(range(0xD800, 0xE000), "\ufffd")


def harmless(text: str) -> str:
    """Escape sequences are dropped, and other control characters spelled out."""
    return _SEQUENCE.sub("", text).replace("\r\n", "\n").translate(_HARMLESS)


def line(*parts: Part) -> Line:
    """One row, on which a line break is a space."""
    made = Line()
    for part in parts:
        if isinstance(part, Line):
            made.append_text(part)
        else:
            text, style = (part, "") if isinstance(part, str) else part
            made.append(harmless(text).replace("\n", " "), style)
    return made


def coloured(text: str) -> Line:
    """One row from a program that may choose its own colours."""
    kept = _SEQUENCE.sub(lambda sequence: sequence[0] if sequence[0].endswith("m") else "", text)
    made = Line.from_ansi(kept.replace("\t", " "))
    return made if made.plain == harmless(made.plain) else line(text)


def with_cursor(part: Part) -> Line:
    """The cursor stands on its first character."""
    made = line(part)
    made.stylize(CURSOR, 0, 1)
    return made


def rule(character: str, width: int, style: str = "") -> Line:
    return line((character * width, style))


def fitted(part: Part, width: int, pad: bool = False) -> Line:
    """Cut to the width with an ellipsis; with `pad`, also filled up to it."""
    made = line(part)
    made.truncate(max(width, 1), overflow="ellipsis", pad=pad)
    return made


def spread(left: Part, right: Part, width: int) -> Line:
    """One at each edge. The right one goes when there is no room for both."""
    gap = width - line(left, right).cell_len
    return line(left, " " * gap, right) if gap > 0 else line(left)


def wrapped(
    text: str, width: int, lead: Part = "", style: str = "", indent: Part | None = None, is_markdown: bool = False
) -> Lines:
    """`lead` begins the first row, and `indent` the others: by default, as many spaces.

    Markdown loses the marks of its headings, fences, bold text and code.
    """
    first = line(lead)
    rest = line(" " * first.cell_len if indent is None else indent)
    leads = [(one.plain, *one.spans) for one in (first, rest)]
    rows: list[Line] = []
    is_code = False
    for paragraph in _LINE_BREAK.split(text):
        if is_markdown and paragraph.lstrip().startswith("```"):
            is_code = not is_code
        else:
            rows += _paragraph(paragraph, width, style, leads[bool(rows)], leads[1], is_markdown and not is_code)
    return rows


def boxed(inside: Lines, width: int, style: str = "") -> Lines:
    """In a frame with round corners, which takes four of the columns."""
    across = "─" * (width - 2)
    rows = [line(("│ ", style), fitted(row, width - 4, pad=True), (" │", style)) for row in inside]
    return [line((f"╭{across}╮", style)), *rows, line((f"╰{across}╯", style))]


def editing(draft: Draft, width: int, lead: Part, placeholder: Part = "", cursor_style: str = "") -> Lines:
    """What is being typed, with the cursor in it."""
    before, after = (text.translate(_HARMLESS) for text in (draft.text[: draft.cursor], draft.text[draft.cursor :]))
    # At the end of a row the cursor needs a cell to stand on.
    text = Line(before + (after if after[:1].strip("\n") else f" {after}"))
    if not draft.text and placeholder:
        text = line(placeholder)
    for style in (CURSOR, cursor_style):
        text.stylize(style, len(before), len(before) + 1)
    first = line(lead)
    rows = text.wrap(CONSOLE, max(width - first.cell_len, 2))
    return [line(" " * first.cell_len if number else first, row) for number, row in enumerate(rows)]


@lru_cache(maxsize=16384)
def _paragraph(text: str, width: int, style: str, first: _Lead, rest: _Lead, is_markdown: bool) -> Lines:
    """Cached, since the whole transcript is drawn for each frame."""
    leads = [Line(plain, spans=spans) for plain, *spans in (first, rest)]
    whole = _from_markdown(harmless(text), style) if is_markdown else line((text, style))
    rows = whole.wrap(CONSOLE, max(width - max(lead.cell_len for lead in leads), 2))
    return [line(leads[bool(number)], row) for number, row in enumerate(rows)]


def _from_markdown(text: str, style: str) -> Line:
    if heading := _HEADING.match(text):
        text, style = text[heading.end() :], f"{style} bold"
    # The pieces go round: plain, bold, code.
    styles = cycle((style, f"{style} bold", f"{style} cyan"))
    return line(*(part for part in zip(_MARKED.split(text), styles, strict=False) if part[0]))
