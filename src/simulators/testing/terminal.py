"""A CLI on a pseudo-terminal, seen as a person or a driver sees it."""

import copy
import os
import pty
import re
import select
import subprocess
import termios
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import pyte

from simulators.testing import children

_KEYS = {
    "enter": "\r",
    "escape": "\x1b",
    "tab": "\t",
    "shift-tab": "\x1b[Z",
    "backspace": "\x7f",
    "delete": "\x1b[3~",
    "space": " ",
    "up": "\x1b[A",
    "down": "\x1b[B",
    "right": "\x1b[C",
    "left": "\x1b[D",
    "home": "\x1b[H",
    "end": "\x1b[F",
    **{f"ctrl-{chr(ord('a') + number)}": chr(number + 1) for number in range(26)},
}
_ALTERNATE_SCREEN = 1049
_POLL_SECONDS = 0.05
# A real CLI takes keys that come closer than this for a paste, and ignores one as a dialog opens.
_KEY_SECONDS = 0.25
_READING_SECONDS = 5
# What pyte would misread or print: keyboard protocols, the cursor's shape, and queries in strings.
_UNKNOWN = re.compile(rb"\x1b\[[<=>][0-?]*[a-zA-Z]|\x1b\[\?[\d;]*[mnu]|\x1b\[\??[\d;]*[ $][a-z]|\x1b[P_].*?\x1b\\")
_UNFINISHED = re.compile(rb"\x1b(\[[0-?]*[ -/]*|[P_][^\x1b]*\x1b?)?\Z")


class Terminal:
    """`Harness.terminal` makes it, and closes it."""

    def __init__(self, spawn: Callable[..., "subprocess.Popen[Any]"], size: tuple[int, int]) -> None:
        self._keys, self._device = pty.openpty()
        self._emulator = _Emulator(*size, answer=self._write)
        self._changed = threading.Condition()
        self._is_open, self._has_ended = True, False
        self._last_step = 0.0
        try:
            self.resize(size)
            self.process = spawn(preexec_fn=partial(os.login_tty, self._device))
        except BaseException:
            self._close_ends()
            raise
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    @property
    def screen(self) -> str:
        """The rows that are visible now, without the spaces and empty rows at their ends."""
        with self._changed:
            return self._emulator.text()

    @property
    def title(self) -> str:
        return self._emulator.title

    def send(self, text: str) -> None:
        """Type the text, in one write. It does not press Enter."""
        time.sleep(max(self._last_step + _KEY_SECONDS - time.monotonic(), 0))
        self._write(text)
        # On a busy machine, the next key would otherwise be read together with these.
        deadline = time.monotonic() + _READING_SECONDS
        while self._has_unread_keys() and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS / 10)
        self._last_step = time.monotonic()

    def _has_unread_keys(self) -> bool:
        return not self._has_ended and bool(select.select([self._device], [], [], 0)[0])

    def press(self, key: str) -> None:
        """One character, or a name such as `enter`, `escape`, `up`, `shift-tab` or `ctrl-c`."""
        name = key.lower().replace("+", "-")
        if len(key) != 1 and name not in _KEYS:
            named = ", ".join(known for known in _KEYS if not known.startswith("ctrl-"))
            raise ValueError(f"there is no key '{key}'. Give one character, ctrl-a to ctrl-z, or one of: {named}")
        self.send(_KEYS.get(name, key))

    def expect(self, pattern: str | re.Pattern[str], timeout: float = 30) -> re.Match[str]:
        """Wait until the screen has a match for the regex. In a string, `^` and `$` are the ends of a row."""
        __tracebackhide__ = True
        regex = re.compile(pattern, re.MULTILINE) if isinstance(pattern, str) else pattern
        with self._changed:
            self._changed.wait_for(lambda: regex.search(self.screen) or self._has_ended, timeout)
            if match := regex.search(self.screen):
                self._last_step = time.monotonic()
                return match
            why = f"the CLI exited with {self.process.returncode}" if self._has_ended else f"{timeout:g} s have passed"
            raise AssertionError(f"{why}, and the screen does not show {regex.pattern!r}:\n{self.screen}")

    def resize(self, size: tuple[int, int]) -> None:
        columns, rows = size
        if columns < 1 or rows < 1:
            raise ValueError(f"a terminal needs at least one column and one row, and not {size}")
        with self._changed:
            self._emulator.resize(rows, columns)
            termios.tcsetwinsize(self._keys, (rows, columns))

    def wait(self, timeout: float = 30) -> int:
        """For the CLI's exit. Returns its status."""
        __tracebackhide__ = True
        with self._changed:
            if not self._changed.wait_for(lambda: self._has_ended, timeout):
                raise AssertionError(f"{timeout:g} s have passed, and the CLI still runs:\n{self.screen}")
        return self.process.returncode

    def close(self) -> None:
        if self._is_open:
            children.stop(self.process)
            self._is_open = False
            self._reader.join()
            self._close_ends()

    def _close_ends(self) -> None:
        os.close(self._keys)
        os.close(self._device)

    def _write(self, text: str) -> None:
        if not self._is_open:
            raise ValueError("the terminal is closed")
        unsent = text.encode()
        while unsent:
            unsent = unsent[os.write(self._keys, unsent) :]

    def _read(self) -> None:
        """All the time, as a terminal does: a CLI stops when its output is not taken."""
        stream, held = pyte.ByteStream(self._emulator), b""
        while self._is_open and not self._has_ended:
            has_exited = self.process.poll() is not None
            data = b""
            # A frame may come in several pieces, and half of one is not to be seen.
            with suppress(OSError):
                while len(data) < 1 << 20 and select.select([self._keys], [], [], 0.005 if data else _POLL_SECONDS)[0]:
                    data += os.read(self._keys, 1 << 16) or self._hung_up()
            if data or has_exited:
                self._has_ended, data = has_exited and not data, held + data
                held = unfinished[0] if (unfinished := _UNFINISHED.search(data)) else b""
                with self._changed:
                    stream.feed(_UNKNOWN.sub(b"", data.removesuffix(held)))
                    self._changed.notify_all()

    def _hung_up(self) -> bytes:
        raise ConnectionError


class _Emulator(pyte.Screen):
    """Adds the alternate screen, and answers to a CLI's queries."""

    def __init__(self, columns: int, rows: int, answer: Callable[[str], None]) -> None:
        self._answer = answer
        self._main: tuple[Any, Any] | None = None
        super().__init__(columns, rows)

    def text(self) -> str:
        rows = ("".join(self.buffer[y][x].data for x in range(self.columns)).rstrip() for y in range(self.lines))
        return "\n".join(rows).rstrip("\n")

    def write_process_input(self, data: str) -> None:
        self._answer(data)

    def set_mode(self, *modes: int, **options: Any) -> None:
        if _ALTERNATE_SCREEN in modes and not self._main:
            self._main = copy.copy(self.buffer), copy.copy(self.cursor)
            self.buffer.clear()
        super().set_mode(*modes, **options)

    def reset_mode(self, *modes: int, **options: Any) -> None:
        if _ALTERNATE_SCREEN in modes and self._main:
            (self.buffer, self.cursor), self._main = self._main, None
        super().reset_mode(*modes, **options)
