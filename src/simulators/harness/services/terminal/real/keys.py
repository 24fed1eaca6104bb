"""From the terminal's bytes to keys."""

import codecs
import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from prompt_toolkit.input.ansi_escape_sequences import ANSI_SEQUENCES
from prompt_toolkit.input.vt100_parser import Vt100Parser
from prompt_toolkit.key_binding import KeyPress
from prompt_toolkit.keys import Keys

ENTER, ESCAPE, TAB, SHIFT_TAB = "c-m", "escape", "c-i", "s-tab"
CTRL_C, CTRL_D, CTRL_J, BACKSPACE = "c-c", "c-d", "c-j", "c-h"
TEXT, PASTE = "text", "paste"

_SEQUENCE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")
_PASTE_ENDS = "\x1b[201~"
_WITH_ALT = ("b", "f", ENTER, BACKSPACE)
_SHORTEST_PASTE = 64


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
            self._parser.feed(_SEQUENCE.sub(_if_known, self._bytes.decode(data)))
        else:
            self._parser.flush()
        keys: list[Key] = []
        for key in map(_key, self._presses):
            if keys and keys[-1].name == ESCAPE and (name := key.text or key.name) in _WITH_ALT:
                keys[-1] = Key(f"m-{name}")
            else:
                keys.append(key)
        self._presses.clear()
        return list(_with_pastes(self._with_bursts(keys, now)))

    def _with_bursts(self, keys: list[Key], now: float) -> Iterator[Key]:
        """An Enter right behind text that has come faster than anybody types is a line break."""
        run = 0
        for key in keys:
            run = run + 1 if key.name == TEXT else int(key.name == PASTE)
            if run >= self._shortest_burst:
                self._burst_until = now + self._burst_seconds
            yield Key(TEXT, "\n") if key.name == ENTER and now < self._burst_until else key


def _with_pastes(keys: Iterable[Key]) -> Iterator[Key]:
    """Much text in one read is a paste, though nothing marks it as one."""
    for is_text, group in groupby(keys, lambda key: key.name in (TEXT, CTRL_J)):
        run = list(group)
        is_long = is_text and len(run) >= _SHORTEST_PASTE
        yield from [Key(PASTE, "".join(key.text or "\n" for key in run))] if is_long else run


def _if_known(sequence: re.Match[str]) -> str:
    """The parser would take any other, such as a report of focus, for Escape and some letters."""
    return sequence[0] if sequence[0] in ANSI_SEQUENCES or sequence[0] == _PASTE_ENDS else ""


def _key(press: KeyPress) -> Key:
    if press.key == Keys.BracketedPaste:
        return Key(PASTE, press.data.replace("\r\n", "\n").replace("\r", "\n"))
    return Key(press.key.value) if isinstance(press.key, Keys) else Key(TEXT, press.key)
