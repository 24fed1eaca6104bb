"""The terminal itself, and the name under which it knows this process."""

import os
import select
import sys
import termios
import tty
from collections.abc import Callable

import setproctitle

from simulators.harness.services.host import HostGone
from simulators.harness.system.console import Console

_MARK_PASTES, _DO_NOT_MARK_PASTES = "\x1b[?2004h", "\x1b[?2004l"
_USUAL_SIZE = (80, 24)


def take(console: Console) -> Callable[[], None]:
    """Each key comes at once and is not echoed, and Ctrl-C is a key like any other. Returns what undoes it."""
    before = termios.tcgetattr(0)
    tty.setraw(0, termios.TCSANOW)
    console.out(_MARK_PASTES)

    def give_back() -> None:
        console.out(_DO_NOT_MARK_PASTES)
        try:
            termios.tcsetattr(0, termios.TCSANOW, before)
        except termios.error:
            pass  # It has closed.

    return give_back


def read(seconds: float) -> bytes:
    """Empty when nothing has come in time. Raises `HostGone`."""
    try:
        if not select.select([0], [], [], seconds)[0]:
            return b""
        if data := os.read(0, 1 << 16):
            return data
    except OSError:
        pass
    raise HostGone


def size() -> tuple[int, int]:
    """Columns and rows. A pseudo-terminal has none until its owner sets them."""
    try:
        columns, rows = os.get_terminal_size(1)
    except OSError:
        return _USUAL_SIZE
    return (columns, rows) if columns and rows else _USUAL_SIZE


def name_process(name: str) -> None:
    """A harness finds its fakes by the rest of the command line and by the environment, so both stay."""
    os.environ["SPT_NOENV"] = "1"
    setproctitle.setproctitle(" ".join([name, *sys.orig_argv[1:]]))
    setproctitle.setthreadtitle(name)
