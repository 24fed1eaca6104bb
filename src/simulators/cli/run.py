"""`sim run`."""

import os
import signal
import sys
from typing import TYPE_CHECKING

import click

from simulators.cli import options
from simulators.conversation import KILLED_BY

if TYPE_CHECKING:
    from simulators.testing.harness import Harness

_CANNOT_RUN, _NOT_FOUND = 126, 127
_GRACE_SECONDS = 5


@click.command(
    short_help="Run a command against the fakes and a provider.", context_settings={"allow_interspersed_args": False}
)
@options.scenario
@options.seed
@click.option("--real", is_flag=True, help="Leave the real CLIs on PATH, and point them at the provider.")
@click.option("--allow-misses", is_flag=True, help="Do not fail when the scenario has no answer to a request.")
@click.option("--journal", type=click.Path(dir_okay=False), help="Append every record to this file, as JSON lines.")
@click.argument("command", nargs=-1, required=True, type=click.UNPROCESSED)
def run(
    scenario: str, seed: int | None, real: bool, allow_misses: bool, journal: str | None, command: tuple[str, ...]
) -> None:
    """Run a command with the fakes on PATH and every SDK pointed at a provider.

    Example: sim run --scenario edit-file -- claude -p "fix it" --permission-mode acceptEdits
    """
    from simulators import Harness, Provider
    from simulators import journal as journals
    from simulators.testing.story import printable

    if journal:
        journals.append(journal)
    with Provider(scenario, seed=seed) as provider, Harness(provider, real=real, workspace=".") as harness:
        status = _supervise(harness, list(command))
    if journal:
        journals.append(journal, *provider.journal)
    for miss in provider.misses:
        click.echo(f"sim: {printable(miss)}", err=True)
    sys.exit(status or int(bool(provider.misses) and not allow_misses))


def _supervise(harness: "Harness", command: list[str]) -> int:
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
        signal.alarm(_GRACE_SECONDS)

    signal.signal(signal.SIGALRM, lambda number, frame: child.kill())
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, pass_on)
    status: int = child.wait()
    return KILLED_BY - status if status < 0 else status


def _in_foreground() -> bool:
    try:
        with open("/dev/tty", "rb", buffering=0) as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False
