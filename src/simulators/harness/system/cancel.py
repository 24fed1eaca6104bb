"""Interruption: one switch that wakes whatever a turn is waiting for."""

import os
import select
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING


class Interrupted(Exception):
    """The turn was cancelled while it waited."""


class Bell:
    """Wakes a thread that waits for its descriptor.

    A pipe and not a lock, so that a signal handler can ring it and a socket can be awaited beside it. It closes when
    nobody holds it any more, so a late ring cannot reach a descriptor that has been reused.
    """

    def __init__(self) -> None:
        self.descriptor, self._write = os.pipe()
        self.has_rung = False

    def __del__(self) -> None:
        os.close(self.descriptor)
        os.close(self._write)

    def ring(self) -> None:
        if not self.has_rung:
            self.has_rung = True
            os.write(self._write, b"!")


class Cancel:
    """It holds descriptors only while somebody waits, because a server has one for each of hundreds of sessions."""

    def __init__(self) -> None:
        self._bells: list[Bell] = []
        self._wakeup: list[int] = []
        """The pipe to which signals write, after `on_signals`."""
        self.is_set = False
        self.signal = 0
        """The signal that set it, if one did."""
        self.last_signal = 0
        """The latest that has come at all, which `clear` does not forget."""

    def set(self) -> None:
        self.is_set = True
        for bell in self._bells.copy():
            bell.ring()

    def set_by(self, signal: int) -> None:
        self.signal, self.last_signal = self.signal or signal, signal
        self.set()

    def clear(self) -> None:
        self.is_set, self.signal = False, 0
        while self._wakeup and select.select(self._wakeup, [], [], 0)[0]:
            os.read(self._wakeup[0], 64)

    def clear_interrupt(self) -> None:
        """Between turns: an interrupt is spent, but a signal is not, however late it has come."""
        self.clear()
        if self.last_signal:
            self.signal = self.last_signal
            self.set()

    def check(self) -> None:
        if self.is_set:
            raise Interrupted

    @contextmanager
    def listening(self) -> Iterator[int]:
        """A descriptor that is readable once it is set."""
        self._bells.append(bell := Bell())
        try:
            if self.is_set:
                bell.ring()
            yield bell.descriptor
        finally:
            self._bells.remove(bell)

    def wait(self, seconds: float | None, read: Sequence[int] = (), write: Sequence[int] = ()) -> list[int]:
        """The descriptors that are ready; none when the time has run out. Raises `Interrupted`."""
        with self.listening() as bell:
            own = {bell, *self._wakeup}
            readable, writable, _ = select.select([*own, *read], write, [], seconds and max(seconds, 0))
        if own.intersection(readable):
            raise Interrupted
        return [*readable, *writable]

    def on_signals(self, on_first: Callable[[], object]) -> None:
        """Let SIGINT, SIGTERM, SIGHUP and SIGQUIT set it, unless they are being ignored."""
        if TYPE_CHECKING:
            import signal
        else:  # The same calls, without the enums that take a hundredth of a run to build.
            import _signal as signal

        pending = [on_first]

        def handle(number: int, frame: object) -> None:
            self.set_by(number)
            if pending:
                pending.pop()()

        # A handler runs too late for a signal that comes just before a wait begins, so the signal itself writes too.
        woken, wake = os.pipe()
        self._wakeup = [woken]
        os.set_blocking(wake, False)
        signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT):
            if signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, handle)
