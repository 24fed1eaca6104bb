"""A command that the model can interrupt, or type to on a terminal."""

import codecs
import os
import sys
import time
from collections.abc import Callable, Mapping, Sequence

from simulators.harness.cancel import Cancel
from simulators.harness.process import Process

CONTROL_C = "\x03"
_SIGINT = 2
# The real CLI does not stream what a command prints in its first moment.
_QUIET_SECONDS = 0.25
# Stands between our pipes and a pseudo-terminal. When it is killed, the terminal hangs up on the command.
# On a terminal, the real CLI reports every death by a signal as status 1.
_RELAY = """
import os, pty, signal, sys
signal.signal(signal.SIGPIPE, signal.SIG_DFL)
status = os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:]))
sys.exit(status if status >= 0 else 1)
"""


class Command(Process):
    def __init__(
        self, argv: Sequence[str], cwd: str, env: Mapping[str, str], on_terminal: bool, on_output: Callable[[str], None]
    ) -> None:
        relay = [sys.executable, "-I", "-S", "-c", _RELAY] if on_terminal else []
        super().__init__([*relay, *argv], cwd, env, None if on_terminal else "", merge_stderr=True)
        self._on_terminal = on_terminal
        self._on_output = on_output
        self._streams_from = time.monotonic() + _QUIET_SECONDS
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")

    def pump(self, seconds: float, cancel: Cancel) -> bool:
        before = len(self.stdout)
        moved = super().pump(seconds, cancel)
        if (text := self._decoder.decode(self.stdout[before:])) and time.monotonic() > self._streams_from:
            self._on_output(text)
        return moved

    def accepts(self, keys: str) -> bool:
        return self._on_terminal or keys in ("", CONTROL_C)

    def press(self, keys: str) -> None:
        if self._on_terminal:
            self.write(keys)
        elif keys == CONTROL_C and not self.has_ended:
            os.killpg(self._child.pid, _SIGINT)
