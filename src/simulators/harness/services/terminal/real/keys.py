"""From the terminal's bytes to keys."""

import codecs
import re
from typing import NamedTuple

from prompt_toolkit.input.vt100_parser import Vt100Parser
from prompt_toolkit.key_binding import KeyPress
from prompt_toolkit.keys import Keys

ENTER, ESCAPE, TAB, SHIFT_TAB = "c-m", "escape", "c-i", "s-tab"
CTRL_C, CTRL_D, BACKSPACE = "c-c", "c-d", "c-h"
TEXT, PASTE = "text", "paste"

# Reports of focus, and answers to queries. The parser would take one for Escape and some letters.
_REPORT = re.compile(r"\x1b\[(?:[IO]|[?>][\d;]*[a-z])")
_WITH_ALT = ("b", "f", "c-m", "c-h")


class Key(NamedTuple):
    name: str
    """As prompt_toolkit has it, with `m-` for Alt; or `TEXT` or `PASTE`."""
    text: str = ""


class Decoder:
    def __init__(self, burst_seconds: float, shortest_burst: int) -> None:
        self._bytes = codecs.getincrementaldecoder("utf-8")(errors="replace")
        self._presses: list[KeyPress] = []
        self._parser = Vt100Parser(self._presses.append)
        self._burst_seconds = burst_seconds
        self._shortest_burst = shortest_burst
        self._burst_until = 0.0

    def keys(self, data: bytes, now: float) -> list[Key]:
        """Call it without data when nothing has come for a moment: only then is a lone Escape known to be one."""
        if data:
            self._parser.feed(_REPORT.sub("", self._bytes.decode(data)))
        else:
            self._parser.flush()
        keys: list[Key] = []
        run = 0
        for press in self._presses:
            key = _key(press)
            run = run + 1 if key.name == TEXT else int(key.name == PASTE)
            if run >= self._shortest_burst:
                self._burst_until = now + self._burst_seconds
            if key.name == ENTER and now < self._burst_until:
                key = Key(PASTE, "\n")
            if keys and keys[-1].name == ESCAPE and (name := key.text or key.name) in _WITH_ALT:
                keys[-1] = Key(f"m-{name}")
            else:
                keys.append(key)
        self._presses.clear()
        return keys


def _key(press: KeyPress) -> Key:
    if press.key == Keys.BracketedPaste:
        return Key(PASTE, press.data.replace("\r\n", "\n").replace("\r", "\n"))
    return Key(press.key.value) if isinstance(press.key, Keys) else Key(TEXT, press.key)
