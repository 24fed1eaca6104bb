"""A command that the model can interrupt, or type to on a terminal."""

import os
import sys
from collections.abc import Mapping, Sequence

from simulators.harness.process import Process

CONTROL_C = "\x03"
_SIGINT = 2
# Stands between our pipes and a pseudo-terminal. When it is killed, the terminal hangs up on the command.
# On a terminal, the real CLI reports every death by a signal as status 1.
_RELAY = """
import os, pty, signal, sys
signal.signal(signal.SIGPIPE, signal.SIG_DFL)
status = os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:]))
sys.exit(status if status >= 0 else 1)
"""


class Command(Process):
    def __init__(self, argv: Sequence[str], cwd: str, env: Mapping[str, str], on_terminal: bool) -> None:
        relay = [sys.executable, "-I", "-S", "-c", _RELAY] if on_terminal else []
        super().__init__([*relay, *argv], cwd, env, None if on_terminal else "", merge_stderr=True)
        self._on_terminal = on_terminal

    def accepts(self, keys: str) -> bool:
        return self._on_terminal or keys in ("", CONTROL_C)

    def press(self, keys: str) -> None:
        if self._on_terminal:
            self.write(keys)
        elif keys == CONTROL_C and not self.has_ended:
            os.killpg(self._child.pid, _SIGINT)
