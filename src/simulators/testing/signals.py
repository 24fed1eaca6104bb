"""Lets a command finish what it is doing when a signal asks it to end.

A handler that raises can strike anywhere: between a child's start and the `try` that would stop it, or in the midst
of clearing up. So a signal is only noted, and whoever waits for a child looks at the note.
"""

import contextlib
import signal
from collections.abc import Iterator, Sequence

ENDING = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)


@contextlib.contextmanager
def noted() -> Iterator[Sequence[int]]:
    """Gives the ending signals that have come so far. One that is ignored, as under `nohup`, stays so."""
    came: list[int] = []
    before = {number: signal.getsignal(number) for number in ENDING}
    for number, handler in before.items():
        if handler != signal.SIG_IGN:
            signal.signal(number, lambda number, frame: came.append(number))
    try:
        yield came
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
