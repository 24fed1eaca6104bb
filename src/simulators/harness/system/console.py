"""A fake's standard streams."""

import os
import select
import stat
import time
from _thread import RLock
from collections.abc import Callable
from contextlib import suppress

from simulators.conversation import Json, compact_json
from simulators.harness.system.cancel import Cancel
from simulators.harness.system.capture import MB
from simulators.harness.system.errors import Fatal

LARGEST_INPUT = 64 * MB
_STREAMS = {1: "stdout", 2: "stderr"}
# A long text is written in pieces, so that a slow reader can be told from one that has stopped.
_PIECE = 1 << 16


def open_closed_streams() -> None:
    """They lead nowhere, as in the real CLIs. Otherwise the next pipe or file would take their numbers."""
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)


def complain(problem: str) -> None:
    """In the simulator's own words, if stderr can take them."""
    with suppress(OSError):
        os.write(2, f"sim: {problem}\n".encode(errors="backslashreplace"))


def stdout_has_reader() -> bool:
    try:
        if stat.S_ISFIFO(os.fstat(1).st_mode):
            # The writing end of a pipe counts as readable once the other end has closed.
            return not select.select([1], [], [], 0)[0]
        os.write(1, b"")
    except OSError:
        return False
    return True


class Console:
    """Writing never raises, since any thread may write. The first failure is reported, and ends all output."""

    def __init__(self) -> None:
        self._lock = RLock()
        self._writing_since: float | None = None
        self.failure: OSError | None = None
        self.on_failure: Callable[[], None] = lambda: None
        self.on_reader_gone: Callable[[], None] | None = None
        """With this, a reader that leaves is no failure. It is called for each write to stdout that is lost."""
        self.on_err: Callable[[str], None] | None = None
        """It takes the text for stderr while a screen is drawn there."""
        self.before_exit: Callable[[], None] = lambda: None
        """For a screen to give its terminal back, when a fault ends the process at once."""
        # A terminal that closes says so itself, with SIGHUP and the end of input.
        self._terminals = set(filter(os.isatty, _STREAMS))

    @property
    def seconds_blocked(self) -> float:
        since = self._writing_since
        return 0 if since is None else time.monotonic() - since

    def event(self, name: str, document: Json) -> None:
        """One line of JSON on stdout. A scenario's faults can be tied to `name`."""
        self.out(compact_json(document) + "\n")
        self.reached(name)

    def reached(self, name: str) -> None:
        """Something with a name has happened."""

    def out(self, text: str) -> None:
        self.write(1, text.encode(errors="backslashreplace"))

    def err(self, text: str) -> None:
        if self.on_err and 2 in self._terminals:
            self.on_err(text)
        else:
            self.write(2, text.encode(errors="backslashreplace"))

    def write(self, descriptor: int, data: bytes) -> None:
        """Unbuffered, and whole even when a caller has made the pipe non-blocking."""
        unsent = memoryview(data)
        with self._lock:
            try:
                while unsent and not self.failure:
                    self._writing_since = time.monotonic()
                    try:
                        unsent = unsent[os.write(descriptor, unsent[:_PIECE]) :]
                    except BlockingIOError:
                        select.select([], [descriptor], [])
            except OSError as error:
                self._fail(descriptor, error)
            finally:
                self._writing_since = None

    def _fail(self, descriptor: int, error: OSError) -> None:
        if self.on_reader_gone and isinstance(error, ConnectionError):
            if descriptor == 1:
                self.on_reader_gone()
        elif descriptor not in self._terminals:
            self.failure = error
            complain(f"cannot write to {_STREAMS[descriptor]}: {error.strerror}")
            self.on_failure()

    def read_stdin(self, cancel: Cancel, patience: float | None = None) -> str | None:
        """All of a piped stdin. None for a terminal, or when nothing has come within `patience` seconds."""
        data = bytearray()
        try:
            if os.isatty(0) or not cancel.wait(patience, read=[0]):
                return None
            while cancel.wait(None, read=[0]) and (chunk := os.read(0, 1 << 20)):
                data += chunk
                if len(data) > LARGEST_INPUT:
                    raise Fatal(f"stdin holds more than {LARGEST_INPUT // MB} MB")
        except OSError:
            return ""
        return data.decode(errors="replace")
