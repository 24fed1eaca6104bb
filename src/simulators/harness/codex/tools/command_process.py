"""A command that the model can interrupt, or type to on a terminal."""

import codecs
import os
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from simulators.harness.system.capture import MB, Capture
from simulators.harness.system.process import Process

CONTROL_C = "\x03"
_SIGINT = 2
# The real CLI does not stream what a command prints in its first moment.
_QUIET_SECONDS = 0.25
_KEPT_AT_EACH_END = MB // 2
_MOST_STREAMED = 16 * MB
# Stands between our pipes and a pseudo-terminal. When it is killed, the terminal hangs up on the command.
# On a terminal, the real CLI reports every death by a signal as status 1.
_RELAY = """
import os, pty, signal, sys
signal.signal(signal.SIGPIPE, signal.SIG_DFL)
status = os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:]))
sys.exit(status if status >= 0 else 1)
"""


class Printed(NamedTuple):
    text: str
    size: int = 0
    """In bytes, with those that were omitted from its middle."""
    omission: str = ""
    """The line that stands for those."""


def printed(capture: Capture) -> Printed:
    omission = f"... {capture.omitted} bytes omitted ..." if capture.omitted else ""
    return Printed(capture.text(f"\n{omission}\n"), capture.size, omission)


class Command(Process):
    def __init__(
        self, argv: Sequence[str], cwd: str, env: Mapping[str, str], on_terminal: bool, on_output: Callable[[str], None]
    ) -> None:
        relay = [sys.executable, "-I", "-S", "-c", _RELAY] if on_terminal else []
        whole, self._fresh = (Capture(_KEPT_AT_EACH_END, _KEPT_AT_EACH_END) for _ in range(2))
        super().__init__([*relay, *argv], cwd, env, None if on_terminal else "", merge_stderr=True, stdout=whole)
        self._on_terminal = on_terminal
        self._on_output = on_output
        self._streams_from = time.monotonic() + _QUIET_SECONDS
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")

    def take_fresh(self) -> Printed:
        """What it has printed since the last time."""
        fresh = printed(self._fresh)
        self._fresh.clear()
        return fresh

    def _receive(self, stream: Capture, data: bytes) -> None:
        stream.add(data)
        self._fresh.add(data)
        text = self._decoder.decode(data) if stream.size <= _MOST_STREAMED else ""
        if text and time.monotonic() > self._streams_from:
            self._on_output(text)

    def end(self) -> None:
        """Unlike `kill`, it leaves the pipes to whichever thread reads them."""
        self._end_group()

    def accepts(self, keys: str) -> bool:
        return self._on_terminal or keys in ("", CONTROL_C)

    def press(self, keys: str) -> None:
        if self._on_terminal:
            self.write(keys)
        elif keys == CONTROL_C and not self.has_ended:
            os.killpg(self._child.pid, _SIGINT)
