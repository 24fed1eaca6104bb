"""Each change of the scene is appended, so a launcher can read it as plain lines."""

import unicodedata
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from simulators.harness.runtime import Runtime
from simulators.harness.services.terminal.chat import Chat
from simulators.harness.services.terminal.plain import keyboard
from simulators.harness.services.terminal.plain.keyboard import Keyboard
from simulators.harness.services.terminal.scene import Answer, Dialog, Entry
from simulators.harness.services.terminal.screen import VISIBLE, Screen

_BOLD, _DIM, _RED, _YELLOW, _CYAN = "1", "2", "31", "33", "36"
_STYLES = {"text": "", "thought": _DIM, "notice": _YELLOW, "interrupted": _YELLOW, "error": _RED}
_PROMPT = "> "
_LINES_OF_A_RESULT = 6


class PlainScreen(Screen):
    is_real = False

    def __init__(self, runtime: Runtime) -> None:
        super().__init__(runtime)
        self._keyboard = Keyboard()
        self._has_colour = not runtime.env.get("NO_COLOR") and runtime.env.get("TERM", "dumb") != "dumb"
        self._open_style: str | None = None
        """The style of a line that has not ended."""

    @contextmanager
    def showing(self, chat: Chat | None = None) -> Iterator[None]:
        with self._keyboard.unbuffered():
            if chat:
                self._line(f"{self._runtime.cli} {self._runtime.version} (simulated by agent-simulators)", _BOLD)
                self._line(f"{chat.status().model} in {self._runtime.cwd}", _DIM)
                self.help()
            yield

    def working(self) -> AbstractContextManager[None]:
        return self._keyboard.watching(self._runtime.cancel)

    def read_line(self, given: str = "") -> str | None:
        """Ctrl-C or Ctrl-D on an empty line leaves."""
        self.end_line()
        self._stream(f"\n{_PROMPT}{given}", "")
        line = given or self._typed_line()
        self.end_line()
        if line:
            self.add(Entry("prompt", line))
        return line

    def _typed_line(self) -> str | None:
        line: list[str] = []
        while (key := self._keyboard.key(self._runtime.cancel)) != keyboard.ENTER:
            if key in (keyboard.CTRL_C, keyboard.CTRL_D) and not line:
                return None
            if key in (keyboard.BACKSPACE, keyboard.CTRL_C, keyboard.CTRL_U):
                kept = line[:-1] if key == keyboard.BACKSPACE else []
                self._runtime.console.out("\b \b" * sum(map(_width, line[len(kept) :])))
                line = kept
            elif ord(key) not in VISIBLE:
                line.append(key)
                self._stream(key, "")
        return "".join(line)

    def _ask(self, dialog: Dialog) -> Answer:
        question = f"Allow {dialog.name} {dialog.subject}".rstrip() + "? [y/n] "
        is_allowed = self._keyboard.yes_or_no(lambda: self._stream(question, _BOLD), self._runtime.cancel)
        self._stream("yes\n" if is_allowed else "no\n", _BOLD)
        return Answer(dialog.choices[0].value if is_allowed else dialog.refusal)

    def _on_entry(self, entry: Entry) -> None:
        if entry.kind == "tool":
            self._line(f"* {entry.name} {entry.text}".rstrip(), _CYAN)
        elif entry.kind in _STYLES:
            self._line(entry.text, _DIM if entry.name == "help" else _STYLES[entry.kind])

    def _on_piece(self, entry: Entry, piece: str) -> None:
        self._stream(piece, _STYLES[entry.kind])

    def _on_result(self, entry: Entry) -> None:
        lines = entry.output.splitlines()
        if (hidden := len(lines) - _LINES_OF_A_RESULT) > 1:
            lines[_LINES_OF_A_RESULT:] = [f"({hidden} more lines)"]
        for line in lines:
            self._line(f"  | {line}", _RED if entry.progress == "failed" else _DIM)

    def _on_line_end(self) -> None:
        if self._open_style is not None:
            self._open_style = None
            self._runtime.console.out("\n")

    def _line(self, text: str, style: str) -> None:
        self._on_line_end()
        self._stream(text.removesuffix("\n") + "\n", style)

    def _stream(self, piece: str, style: str) -> None:
        if style != self._open_style:
            self._on_line_end()
        self._open_style = None if piece.endswith("\n") else style
        shown = piece.replace("\r\n", "\n").translate(VISIBLE)
        self._runtime.console.out(f"\x1b[{style}m{shown}\x1b[0m" if style and self._has_colour else shown)


def _width(character: str) -> int:
    return 0 if unicodedata.combining(character) else 1 + (unicodedata.east_asian_width(character) in "WF")
