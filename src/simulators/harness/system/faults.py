"""`harness.faults`: what can go wrong with a CLI's process, whichever CLI it is."""

import contextlib
import ctypes
import os
import signal
import subprocess
import sys
from collections.abc import Callable
from typing import ClassVar, NoReturn

from simulators.conversation import KILLED_BY, Json, JsonObject, compact_json
from simulators.harness.system import process
from simulators.harness.system.cancel import Cancel, Interrupted
from simulators.harness.system.console import Console


def _set_handler(number: int, handler: signal.Handlers) -> None:
    """Through libc, since Python allows it only on the main thread, and a two-way session's turns run on others."""
    ctypes.CDLL(None).signal(int(number), ctypes.c_void_p(int(handler)))


class FaultyConsole(Console):
    """Each fault strikes once, the first time that the event in its `after` has happened."""

    def __init__(self, faults: list[JsonObject], cancel: Cancel) -> None:
        super().__init__()
        self._waiting = list(faults)
        self._cancel = cancel
        self._dropped: list[str] = []
        self._rewrites: dict[str, JsonObject] = {}
        self._block_size = 1
        self._room: float = float("inf")
        self._held = b""
        self._stdin: str | None = None

    def reached(self, name: str) -> None:
        with self._lock:
            due = [fault for fault in self._waiting if fault["after"] == name]
            self._waiting = [fault for fault in self._waiting if fault["after"] != name]
        for fault in due:
            self._STRIKES[fault["kind"]](self, fault["value"])
        if name == "exit":
            self._flush(len(self._held))

    def event(self, name: str, document: Json) -> None:
        if name in self._dropped:
            self.reached(name)
        else:
            changes = self._rewrites.get(name, {}) if isinstance(document, dict) else None
            super().event(name, document | changes if changes else document)

    def write(self, descriptor: int, data: bytes) -> None:
        if descriptor != 1:
            super().write(descriptor, data)
            return
        with self._lock:
            self._held += data
            self._flush(len(self._held) - len(self._held) % self._block_size)

    def read_stdin(self, cancel: Cancel, patience: float | None = None) -> str | None:
        return super().read_stdin(cancel, patience) if self._stdin is None else self._stdin

    def _flush(self, length: int) -> None:
        data, self._held = self._held[: int(min(length, self._room))], self._held[length:]
        self._room -= len(data)
        super().write(1, data)

    def _leave(self, status: int) -> NoReturn:
        self.before_exit()
        self._flush(len(self._held))
        process.shut_down()
        os._exit(status)

    def _crash(self, name: str) -> None:
        process.shut_down()
        if name != "SIGKILL":
            _set_handler(signal.Signals[name], signal.SIG_DFL)
        signal.raise_signal(signal.Signals[name])

    def _sleep(self, seconds: float | None) -> None:
        """A signal ends it, even one that came a moment too early and that the dialect has already dealt with."""
        with contextlib.suppress(Interrupted):
            self._cancel.wait(0 if self._cancel.last_signal else seconds)
        if self._cancel.last_signal:
            self._leave(KILLED_BY + self._cancel.last_signal)

    def _oversized_line(self, size: int) -> None:
        padding = size - len(compact_json({"type": "padding", "text": ""}))
        self.out(compact_json({"type": "padding", "text": "x" * padding}) + "\n")

    def _orphan(self, seconds: float) -> None:
        subprocess.Popen([sys.executable, "-ISc", f"import time; time.sleep({seconds})"], stdin=subprocess.DEVNULL)

    def _wait_for_stdin(self, _: bool) -> None:
        self._stdin = self.read_stdin(self._cancel)

    def _blocks(self, size: int) -> None:
        self._block_size = size

    def _cut(self, size: int) -> None:
        self._room = size

    _STRIKES: ClassVar[dict[str, Callable[["FaultyConsole", Json], object]]] = {
        "stdout": lambda self, text: self.out(text),
        "stderr": lambda self, text: self.err(text),
        "oversized_line": _oversized_line,
        "drop": lambda self, names: self._dropped.extend(names),
        "rewrite": lambda self, changes: self._rewrites.update(changes),
        "stdout_blocks": _blocks,
        "stdout_cut": _cut,
        "delay": _sleep,
        "hang": lambda self, _: self._sleep(None),
        "wait_for_stdin": _wait_for_stdin,
        "ignore_sigterm": lambda self, _: _set_handler(signal.SIGTERM, signal.SIG_IGN),
        "orphan": _orphan,
        "crash": _crash,
        "exit": _leave,
    }
