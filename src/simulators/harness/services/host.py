"""What the two-way protocols share: the lines that a host sends, and the questions that wait for its answer."""

import os
from _thread import allocate_lock
from collections.abc import Callable, Hashable, Iterator

from simulators.conversation import Json
from simulators.harness.runtime import Runtime
from simulators.harness.system.cancel import Bell, Cancel
from simulators.harness.system.capture import MB
from simulators.harness.system.console import LARGEST_INPUT
from simulators.harness.system.errors import Fatal


class HostGone(Exception):
    """The host has hung up, so no answer can come."""


def lines(runtime: Runtime, cancel: Cancel) -> Iterator[str]:
    """Stdin's lines as they come, without the blank ones. Raises `Interrupted`."""
    unfinished = bytearray()
    while True:
        chunk = _read(cancel)
        *ends, rest = (chunk or b"\n").split(b"\n")
        for end in ends:
            line, unfinished = (unfinished + end).decode(errors="replace"), bytearray()
            if line.strip():
                runtime.recorder.write_message(line)
                yield line
        if not chunk:
            return
        unfinished += rest
        if len(unfinished) > LARGEST_INPUT:
            raise Fatal(f"a line on stdin is longer than {LARGEST_INPUT // MB} MB")


def _read(cancel: Cancel) -> bytes:
    try:
        cancel.wait(None, read=[0])
        return os.read(0, 1 << 20)
    except OSError:
        return b""


class Questions:
    """A turn's thread asks and waits, and the thread that reads the host's lines answers."""

    def __init__(self) -> None:
        self._lock = allocate_lock()
        self._waiting: dict[Hashable, Bell] = {}
        self._answers: dict[Hashable, Json] = {}
        self._has_hung_up = False

    def ask(self, key: Hashable, send: Callable[[], None], cancel: Cancel) -> Json:
        """Raises `Interrupted` or `HostGone`."""
        with self._lock:
            if self._has_hung_up:
                raise HostGone
            self._waiting[key] = bell = Bell()
        try:
            send()
            cancel.wait(None, read=[bell.descriptor])
            if key not in self._answers:
                raise HostGone
            return self._answers[key]
        finally:
            with self._lock:
                self._waiting.pop(key, None)
                self._answers.pop(key, None)

    def answer(self, key: Hashable, answer: Json) -> bool:
        """False when nobody waits for it."""
        with self._lock:
            if bell := self._waiting.pop(key, None):
                self._answers[key] = answer
                bell.ring()
            return bell is not None

    def hang_up(self) -> None:
        with self._lock:
            self._has_hung_up = True
            while self._waiting:
                self._waiting.popitem()[1].ring()
