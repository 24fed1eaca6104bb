"""Breaks into code that blocks the event loop, which no timeout of the loop's own can do."""

import signal
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import FrameType


class _Stuck(BaseException):
    """No `Exception`, so that a connector does not take it for a failed message."""


@contextmanager
def watching(seconds: float) -> Iterator[list[traceback.StackSummary]]:
    """Gives a list, which gets the stack of each call that had to be broken off."""
    stacks: list[traceback.StackSummary] = []
    if threading.current_thread() is not threading.main_thread():
        yield stacks
        return
    watched, done = threading.get_ident(), threading.Event()

    def break_off(number: int, frame: FrameType | None) -> None:
        if not done.is_set():
            stacks.append(traceback.extract_stack(frame))
            raise _Stuck

    def watch() -> None:
        # SIGALRM is pytest-timeout's.
        while not done.wait(seconds):
            signal.pthread_kill(watched, signal.SIGUSR2)

    usual = signal.signal(signal.SIGUSR2, break_off)
    watcher = threading.Thread(target=watch, name="sim-watchdog", daemon=True)
    watcher.start()
    try:
        with suppress(_Stuck):
            yield stacks
    finally:
        done.set()
        watcher.join()
        signal.signal(signal.SIGUSR2, usual)
