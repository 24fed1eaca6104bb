"""Interruption: one switch that wakes whatever a turn is waiting for."""

import os
import select
from collections.abc import Sequence


class Interrupted(Exception):
    """The turn was cancelled while it waited."""


class Cancel:
    """A pipe and not a lock, so that a signal handler can set it and a socket can be awaited beside it."""

    def __init__(self) -> None:
        self._read, self._write = os.pipe()
        self.is_set = False
        self.signal = 0
        """The signal that set it, if one did."""
        self.last_signal = 0
        """The latest that has come at all, which `clear` does not forget."""

    def __del__(self) -> None:
        os.close(self._read)
        os.close(self._write)

    def set(self) -> None:
        if not self.is_set:
            self.is_set = True
            os.write(self._write, b"!")

    def clear(self) -> None:
        self.is_set, self.signal = False, 0
        while select.select([self._read], [], [], 0)[0]:
            os.read(self._read, 64)

    def check(self) -> None:
        if self.is_set:
            raise Interrupted

    def wait(self, seconds: float | None, read: Sequence[int] = (), write: Sequence[int] = ()) -> list[int]:
        """The descriptors that are ready; none when the time has run out. Raises `Interrupted`."""
        readable, writable, _ = select.select(
            [self._read, *read], write, [], None if seconds is None else max(seconds, 0)
        )
        if self._read in readable:
            raise Interrupted
        return [*readable, *writable]

    def on_signals(self) -> None:
        """Let SIGINT, SIGTERM and SIGHUP set it, unless they are being ignored."""
        import signal

        def handle(number: int, frame: object) -> None:
            self.signal, self.last_signal = self.signal or number, number
            self.set()

        # A handler runs too late for a signal that comes just before a wait begins, so the signal itself writes too.
        os.set_blocking(self._write, False)
        signal.set_wakeup_fd(self._write, warn_on_full_buffer=False)
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, handle)
