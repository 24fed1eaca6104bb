"""Keys, in the order in which they were pressed."""

import codecs
import os
import re
import termios
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

from simulators.harness.services.host import HostGone, Questions
from simulators.harness.system.cancel import Cancel, Interrupted

ENTER, ESCAPE, BACKSPACE = "\r", "\x1b", "\x7f"
CTRL_C, CTRL_D, CTRL_U = "\x03", "\x04", "\x15"

_PASTE_BEGINS, _PASTE_ENDS = "\x1b[200~", "\x1b[201~"
_KEY = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1bO[A-D]|\r\n?|.", re.DOTALL)
_SAME_AS = {"\n": ENTER, "\r\n": ENTER, "\b": BACKSPACE}
# One key answers a question, but people and launchers go on to finish the word or the line.
_RESTS_OF_AN_ANSWER = {"y": (ENTER, f"es{ENTER}"), "n": (ENTER, f"o{ENTER}")}
_INPUT_FLAGS, _LOCAL_FLAGS, _SPECIAL_KEYS = 0, 3, 6


class Keyboard:
    def __init__(self) -> None:
        self._decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
        self._keys: deque[str] = deque()
        self._is_pasting = False
        self._questions = Questions()
        self._rests: Sequence[str] = ()
        """What may still follow the last answer, and is then dropped."""

    @contextmanager
    def unbuffered(self) -> Iterator[None]:
        """Each key comes at once and is not echoed, and Ctrl-C is a key like any other."""
        before, during = termios.tcgetattr(0), termios.tcgetattr(0)
        during[_INPUT_FLAGS] &= ~termios.ICRNL
        during[_LOCAL_FLAGS] &= ~(termios.ICANON | termios.ECHO | termios.ISIG)
        during[_SPECIAL_KEYS][termios.VMIN], during[_SPECIAL_KEYS][termios.VTIME] = 1, 0
        termios.tcsetattr(0, termios.TCSANOW, during)
        try:
            yield
        finally:
            with suppress(termios.error):
                termios.tcsetattr(0, termios.TCSANOW, before)

    def key(self, cancel: Cancel) -> str:
        """A pasted line break is a newline, and not `ENTER`. Raises `Interrupted` or `HostGone`."""
        while self._may_be_answering() or not self._keys:
            cancel.wait(None, read=[0])
            try:
                data = os.read(0, 1 << 16)
            except OSError:
                data = b""
            if not data:
                raise HostGone
            self._take(self._decoder.decode(data))
        return self._keys.popleft()

    def _may_be_answering(self) -> bool:
        typed = "".join(self._keys).lower() if self._rests else ""
        for _ in next((rest for rest in self._rests if typed.startswith(rest)), ""):
            self._keys.popleft()
        self._rests = [rest for rest in self._rests if rest.startswith(typed) and rest != typed]
        return bool(self._rests)

    def _take(self, text: str) -> None:
        for typed in _KEY.findall(text):
            key = _SAME_AS.get(typed, typed)
            if key in (_PASTE_BEGINS, _PASTE_ENDS):
                self._is_pasting = key == _PASTE_BEGINS
            elif len(key) == 1:
                self._keys.append("\n" if self._is_pasting and key == ENTER else key)

    @contextmanager
    def watching(self, turn: Cancel) -> Iterator[None]:
        """While a turn runs: Escape interrupts it, y and n answer its questions, and other keys wait for the prompt."""
        over = Cancel()
        watcher = threading.Thread(target=self._watch, args=(turn, over), daemon=True)
        watcher.start()
        try:
            yield
        finally:
            over.set()
            watcher.join()

    def _watch(self, turn: Cancel, over: Cancel) -> None:
        typed_ahead: list[str] = []
        try:
            while True:
                key = self.key(over)
                if key in (ESCAPE, CTRL_C):
                    turn.set()
                elif key.lower() in _RESTS_OF_AN_ANSWER and self._questions.answer("approval", key.lower() == "y"):
                    self._rests = _RESTS_OF_AN_ANSWER[key.lower()]
                else:
                    typed_ahead.append(key)
        except Interrupted:
            self._keys.extendleft(reversed(typed_ahead))
        except HostGone:
            turn.set()

    def yes_or_no(self, show_question: Callable[[], None], turn: Cancel) -> bool:
        """Keys that were pressed before the question do not answer it. Raises `Interrupted`."""
        return bool(self._questions.ask("approval", show_question, turn))
