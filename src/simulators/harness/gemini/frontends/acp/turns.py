"""Keeps a session's turns in order, and makes sure that a cancellation reaches the turn that it was meant for."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from simulators.harness.gemini.frontends.acp.session import LiveSession


class Turns:
    def __init__(self, session: LiveSession) -> None:
        self.session = session
        self._changed = threading.Condition()
        self._given = 0
        self._done = 0
        self._cancelled = 0
        """Each counts prompts from the first: a turn is done or cancelled when its number is no higher."""

    def admit(self) -> int:
        """Gives a new prompt its number. It takes the place of any that is running."""
        with self._changed:
            self.abandon()
            self._given += 1
            return self._given

    @contextmanager
    def taking(self, number: int) -> Iterator[LiveSession]:
        """Waits for the turn before to end."""
        with self._changed:
            self._changed.wait_for(lambda: self._done == number - 1)
            if number > self._cancelled:
                self.session.runtime.cancel.clear()
                self.session.reporter.stop_waiting.clear()
        try:
            yield self.session
        finally:
            with self._changed:
                self._done = number
                self._changed.notify_all()

    def cancel(self) -> None:
        with self._changed:
            self._cancelled = self._given
            self.session.runtime.cancel.set()

    def abandon(self) -> None:
        """Cancel, and wait for no answer to an open question."""
        with self._changed:
            self.cancel()
            self.session.reporter.stop_waiting.set()
