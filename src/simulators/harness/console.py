"""A fake's standard streams."""

import os
import select
from _thread import RLock

from simulators.conversation import Json, compact_json
from simulators.harness.cancel import Cancel


class Console:
    def __init__(self) -> None:
        self._lock = RLock()

    def event(self, name: str, document: Json) -> None:
        """One line of JSON on stdout. A scenario's faults can be tied to `name`."""
        self.out(compact_json(document) + "\n")
        self.reached(name)

    def reached(self, name: str) -> None:
        """Something with a name has happened."""

    def out(self, text: str) -> None:
        self.write(1, text.encode(errors="backslashreplace"))

    def err(self, text: str) -> None:
        self.write(2, text.encode(errors="backslashreplace"))

    def write(self, descriptor: int, data: bytes) -> None:
        """Unbuffered, and whole even when a caller has made the pipe non-blocking."""
        unsent = memoryview(data)
        with self._lock:
            while unsent:
                try:
                    unsent = unsent[os.write(descriptor, unsent) :]
                except BlockingIOError:
                    select.select([], [descriptor], [])

    def read_stdin(self, cancel: Cancel, patience: float | None = None) -> str | None:
        """All of a piped stdin. None for a terminal, or when nothing has come within `patience` seconds."""
        chunks: list[bytes] = []
        try:
            if os.isatty(0) or not cancel.wait(patience, read=[0]):
                return None
            while cancel.wait(None, read=[0]) and (chunk := os.read(0, 1 << 20)):
                chunks.append(chunk)
        except OSError:
            return ""
        return b"".join(chunks).decode(errors="replace")
