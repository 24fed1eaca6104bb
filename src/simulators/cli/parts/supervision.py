"""Runs a user's command in a harness, as if the shell had run it."""

import contextlib
import os
import signal
from collections.abc import Sequence

import click

from simulators.conversation import KILLED_BY
from simulators.testing import signals
from simulators.testing.harness import Harness
from simulators.testing.provider import Provider

_CANNOT_RUN, _NOT_FOUND = 126, 127
_GRACE_SECONDS = 5
_NOT_ENDING = (signal.SIGUSR1, signal.SIGUSR2)


def supervise(provider: Provider, command: list[str], *, real: bool, screen: str | None = None) -> int:
    """Signals are passed on. A command that outlives one by the grace is killed, unless it came from the keyboard."""
    with signals.noted() as early, Harness(provider, real=real, workspace=".") as harness:
        harness._choose_screen(screen or os.environ.get("SIM_SCREEN", ""))
        return KILLED_BY + early[0] if early else _run(harness, command, early)


def _run(harness: Harness, command: list[str], early: Sequence[int]) -> int:
    """`early` has the signals that come while the command is being started."""
    # A terminal's foreground group gets the keyboard, so there the command stays in ours.
    on_terminal = _in_foreground()
    try:
        child = harness._spawn(command, {}, process_group=None if on_terminal else 0)
    except OSError as error:
        click.echo(f"sim: cannot run {command[0]}: {error.strerror}", err=True)
        return _NOT_FOUND if isinstance(error, FileNotFoundError) else _CANNOT_RUN

    def pass_on(number: int) -> None:
        if child.returncode is not None:
            return
        with contextlib.suppress(ProcessLookupError):
            (os.kill if on_terminal else os.killpg)(child.pid, number)
        if number in signals.ENDING:
            signal.alarm(_GRACE_SECONDS)

    def hear(number: int, frame: object) -> None:
        if not (on_terminal and number == signal.SIGINT):
            pass_on(number)

    signal.signal(signal.SIGALRM, lambda number, frame: child.kill())
    for number in signals.ENDING + _NOT_ENDING:
        signal.signal(number, hear)
    for missed in early:
        pass_on(missed)
    status: int = child.wait()
    return KILLED_BY - status if status < 0 else status


def _in_foreground() -> bool:
    try:
        with open("/dev/tty", "rb", buffering=0) as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False
