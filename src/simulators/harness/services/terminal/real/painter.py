"""Turns the lines that the terminal should show into the output that gets it there from what it shows now."""

from rich.cells import cell_len
from rich.color import ColorSystem

from simulators.harness.services.terminal.real.lines import BLANK, CONSOLE, CURSOR, Line, Lines, harmless

_ENTER_ALTERNATE, _LEAVE_ALTERNATE = "\x1b[?1049h", "\x1b[?1049l"
_SHOW_CURSOR, _HIDE_CURSOR = "\x1b[?25h", "\x1b[?25l"
# A terminal that thinks a character wider than we do would otherwise move every later row.
_WRAP, _DO_NOT_WRAP = "\x1b[?7h", "\x1b[?7l"
_CLEAR, _CLEAR_SCROLLBACK, _CLEAR_ROW, _CLEAR_BELOW = "\x1b[2J\x1b[H", "\x1b[3J", "\x1b[2K", "\x1b[J"


class Painter:
    """It does no I/O. What has not changed is not written, so an idle screen is still."""

    def __init__(self, has_colour: bool, shows_cursor: bool) -> None:
        self._colours = ColorSystem.EIGHT_BIT if has_colour else None
        self._shows_cursor = shows_cursor
        self._is_fullscreen = False
        self._size = (0, 0)
        self._title = ""
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._shown: Lines = []
        self._row = 0
        """Where the terminal's cursor is, counted from our first line."""
        self._lowest_row = 0

    def title(self, title: str) -> str:
        title, before = " ".join(harmless(title).splitlines()), self._title
        self._title = title
        return f"\x1b]0;{title}\x07" if title != before else ""

    def paint(self, upper: Lines, lower: Lines, size: tuple[int, int], is_fullscreen: bool) -> str:
        width, height = size
        lower = _around_cursor(lower, height)
        lines = [*upper, *lower]
        if is_fullscreen:
            lines = [*upper[-height:], *[BLANK] * (height - len(lines)), *lower][-height:]
        switch = self._switch(is_fullscreen)
        same = next((n for n, pair in enumerate(zip(lines, self._shown, strict=False)) if not _same(*pair)), None)
        same = min(len(lines), len(self._shown)) if same is None else same
        if self._shown and size == self._size and same == len(lines) == len(self._shown):
            return ""
        # A terminal rewraps its rows when it is resized, and a row that has scrolled off is out of reach.
        if self._shown and (size != self._size or min(same, len(lines) - 1) <= self._lowest_row - height):
            switch += _CLEAR if is_fullscreen else _CLEAR + _CLEAR_SCROLLBACK
            self._start_afresh()
            same = 0
        self._size = size
        return switch + _HIDE_CURSOR + _DO_NOT_WRAP + self._rewrite(lines, same, width) + _WRAP + self._place(height)

    def leave(self, farewell: Lines) -> str:
        """The cursor ends below all that stays."""
        switch = self._switch(False)
        below = self._move_to(len(self._shown))
        self._start_afresh()
        return (
            switch + below + "".join(f"{self._styled(line)}\r\n" for line in farewell) + self.title("") + _SHOW_CURSOR
        )

    def _switch(self, is_fullscreen: bool) -> str:
        if is_fullscreen == self._is_fullscreen:
            return ""
        self._is_fullscreen = is_fullscreen
        self._start_afresh()
        return _ENTER_ALTERNATE + _CLEAR if is_fullscreen else _LEAVE_ALTERNATE

    def _rewrite(self, lines: Lines, start: int, width: int) -> str:
        output = []
        for row in range(start, len(lines)):
            if row >= len(self._shown) or not _same(lines[row], self._shown[row]):
                cut = lines[row].copy()
                cut.truncate(width, overflow="crop")
                output += [self._move_to(row), _CLEAR_ROW, self._styled(cut)]
        if len(lines) < len(self._shown):
            output += [self._move_to(len(lines)), _CLEAR_BELOW]
        self._shown = lines
        return "".join(output)

    def _place(self, height: int) -> str:
        for row in range(len(self._shown) - 1, max(self._lowest_row - height, -1), -1):
            if (column := _cursor_in(self._shown[row])) is not None:
                return f"{self._move_to(row)}\x1b[{column + 1}G{_SHOW_CURSOR if self._shows_cursor else ''}"
        return self._move_to(max(len(self._shown) - 1, 0))

    def _move_to(self, row: int) -> str:
        """Down by line feeds, which scroll when they must."""
        down, self._row = row - self._row, row
        self._lowest_row = max(self._lowest_row, row)
        return "\r" + ("\n" * down if down >= 0 else f"\x1b[{-down}A")

    def _styled(self, line: Line) -> str:
        return "".join(
            style.render(text, color_system=self._colours) if style else text for text, style, _ in line.render(CONSOLE)
        )


def _same(one: Line, other: Line) -> bool:
    return one is other or one == other


def _cursor_in(line: Line) -> int | None:
    return next((cell_len(line.plain[: span.start]) for span in line.spans if span.style == CURSOR), None)


def _around_cursor(lines: Lines, height: int) -> Lines:
    """Of a draft or a dialog that is taller than the terminal: its end, unless the cursor is above that."""
    if len(lines) <= height:
        return lines
    cursor = next((row for row, line in enumerate(lines) if _cursor_in(line) is not None), len(lines))
    return lines[min(cursor, len(lines) - height) :][:height]
