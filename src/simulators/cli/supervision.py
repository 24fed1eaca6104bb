"""Runs a user's command in a harness, as if the shell had run it."""

import os
import signal

import click

from simulators.conversation import KILLED_BY
from simulators.testing.harness import Harness

_CANNOT_RUN, _NOT_FOUND = 126, 127
_GRACE_SECONDS = 5
_ENDING = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)
_NOT_ENDING = (signal.SIGUSR1, signal.SIGUSR2)


def supervise(harness: Harness, command: list[str]) -> int:
    """Signals are passed on. A command that outlives one by the grace is killed, unless it came from the keyboard."""
    # A terminal's foreground group gets the keyboard, so there the command stays in ours.
    on_terminal = _in_foreground()
    try:
        child = harness._spawn(command, {}, process_group=None if on_terminal else 0)
    except OSError as error:
        click.echo(f"sim: cannot run {command[0]}: {error.strerror}", err=True)
        return _NOT_FOUND if isinstance(error, FileNotFoundError) else _CANNOT_RUN

    def pass_on(number: int, frame: object) -> None:
        if child.returncode is not None or (on_terminal and number == signal.SIGINT):
            return
        (os.kill if on_terminal else os.killpg)(child.pid, number)
        if number in _ENDING:
            signal.alarm(_GRACE_SECONDS)

    signal.signal(signal.SIGALRM, lambda number, frame: child.kill())
    for number in _ENDING + _NOT_ENDING:
        signal.signal(number, pass_on)
    status: int = child.wait()
    return KILLED_BY - status if status < 0 else status


def _in_foreground() -> bool:
    try:
        with open("/dev/tty", "rb", buffering=0) as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False
