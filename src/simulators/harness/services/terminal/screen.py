"""What a person sees. Everything is appended, so a launcher can read it as plain lines."""

import threading
import unicodedata

from simulators.harness.runtime import Runtime
from simulators.harness.services.terminal import keyboard
from simulators.harness.services.terminal.keyboard import Keyboard

_BOLD, _DIM, _RED, _YELLOW, _CYAN = "1", "2", "31", "33", "36"
_PROMPT = "> "
_LINES_OF_A_RESULT = 6
# A model's or a tool's text must not drive the terminal.
_VISIBLE = {code: f"\\x{code:02x}" for code in (*range(0x20), *range(0x7F, 0xA0)) if chr(code) not in "\n\t"}


class Screen:
    def __init__(self, runtime: Runtime) -> None:
        self.keyboard = Keyboard()
        self._runtime = runtime
        self._has_colour = not runtime.env.get("NO_COLOR") and runtime.env.get("TERM", "dumb") != "dumb"
        self._open_style: str | None = None
        """The style of a line that has not ended."""
        self._asking = threading.Lock()

    def banner(self, model: str) -> None:
        self._line(f"{self._runtime.cli} {self._runtime.version} (simulated by agent-simulators)", _BOLD)
        self._line(f"{model} in {self._runtime.cwd}", _DIM)
        self.help()

    def help(self) -> None:
        self._line("Escape interrupts. Commands: /clear, /compact, /exit", _DIM)

    def text(self, piece: str) -> None:
        """A piece of the answer."""
        self._stream(piece, "")

    def thought(self, piece: str) -> None:
        self._stream(piece, _DIM)

    def tool(self, name: str, detail: str) -> None:
        self._line(f"* {name} {detail}".rstrip(), _CYAN)

    def result(self, output: str, is_error: bool = False) -> None:
        lines = output.splitlines()
        if (hidden := len(lines) - _LINES_OF_A_RESULT) > 1:
            lines[_LINES_OF_A_RESULT:] = [f"({hidden} more lines)"]
        for line in lines:
            self._line(f"  | {line}", _RED if is_error else _DIM)

    def notice(self, message: str) -> None:
        """A hook's message, a retry, a warning."""
        self._line(message, _YELLOW)

    def error(self, message: str) -> None:
        self._line(message, _RED)

    def approves(self, name: str, detail: str) -> bool:
        """Ask whether a tool may run. Raises `Interrupted`."""

        def show() -> None:
            self.end_line()
            self._stream(f"Allow {name} {detail}".rstrip() + "? [y/n] ", _BOLD)

        with self._asking:
            is_allowed = self.keyboard.yes_or_no(show, self._runtime.cancel)
            self._stream("yes\n" if is_allowed else "no\n", _BOLD)
        return is_allowed

    def read_line(self) -> str | None:
        """None: Ctrl-C or Ctrl-D on an empty line. Raises `Interrupted` or `HostGone`."""
        self.end_line()
        self._stream(f"\n{_PROMPT}", "")
        line: list[str] = []
        while (key := self.keyboard.key(self._runtime.cancel)) != keyboard.ENTER:
            if key in (keyboard.CTRL_C, keyboard.CTRL_D) and not line:
                self.end_line()
                return None
            if key in (keyboard.BACKSPACE, keyboard.CTRL_C, keyboard.CTRL_U):
                kept = line[:-1] if key == keyboard.BACKSPACE else []
                self._runtime.console.out("\b \b" * sum(map(_width, line[len(kept) :])))
                line = kept
            elif ord(key) not in _VISIBLE:
                line.append(key)
                self._stream(key, "")
        self.end_line()
        return "".join(line)

    def echo(self, prompt: str) -> None:
        """Show a prompt from the command line as if it had been typed."""
        self._line(f"\n{_PROMPT}{prompt}", "")

    def end_line(self) -> None:
        if self._open_style is not None:
            self._open_style = None
            self._runtime.console.out("\n")

    def _line(self, text: str, style: str) -> None:
        self.end_line()
        self._stream(text.removesuffix("\n") + "\n", style)

    def _stream(self, piece: str, style: str) -> None:
        if not piece:
            return
        if style != self._open_style:
            self.end_line()
        self._open_style = None if piece.endswith("\n") else style
        shown = piece.replace("\r\n", "\n").translate(_VISIBLE)
        self._runtime.console.out(f"\x1b[{style}m{shown}\x1b[0m" if style and self._has_colour else shown)


def _width(character: str) -> int:
    return 0 if unicodedata.combining(character) else 1 + (unicodedata.east_asian_width(character) in "WF")
