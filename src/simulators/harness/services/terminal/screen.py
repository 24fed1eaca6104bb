"""What a CLI tells the terminal. Here it becomes the `Scene`, which each subclass draws in its own way."""

import threading
from abc import ABC, abstractmethod
from contextlib import AbstractContextManager
from itertools import takewhile
from typing import ClassVar

from simulators.conversation import JsonObject
from simulators.harness.agent.endings import Ended, Ending
from simulators.harness.runtime import Runtime
from simulators.harness.services.terminal.chat import Chat
from simulators.harness.services.terminal.scene import Answer, Dialog, Entry, Kind, Scene

HELP = "Escape interrupts. Commands: /clear, /compact, /exit"
# A model's or a tool's text must not drive the terminal.
VISIBLE = {code: f"\\x{code:02x}" for code in (*range(0x20), *range(0x7F, 0xA0)) if chr(code) not in "\n\t"}


class Screen(ABC):
    """Any thread may tell it something."""

    is_real: ClassVar[bool]
    """What the plain screen has never shown, such as a question about trust, is only for the real one."""

    def __init__(self, runtime: Runtime) -> None:
        self.scene = Scene(runtime.version, runtime.cwd, runtime.env.get("HOME", "").rstrip("/"))
        self._runtime = runtime
        self._lock = threading.RLock()
        """Held to change the scene, and to draw it."""
        self._asking = threading.Lock()
        self._growing: Entry | None = None
        self._running: dict[object, Entry] = {}

    def text(self, piece: str) -> None:
        """A piece of the answer."""
        self._grow("text", piece)

    def thought(self, piece: str) -> None:
        self._grow("thought", piece)

    def end_line(self) -> None:
        """The text or the thought is whole."""
        with self._lock:
            if self._growing:
                self._growing.progress, self._growing.ended = "done", self.scene.turn.seconds
            self._growing = None
            self._on_line_end()

    def tool(self, name: str, detail: str, key: object = None, data: JsonObject | None = None) -> None:
        """A call begins. Its result comes with the same `key`."""
        entry = Entry("tool", detail, name, data)
        entry.progress = "running"
        with self._lock:
            self._running[key] = entry
            self.add(entry)

    def result(self, output: str, is_error: bool = False, key: object = None, data: JsonObject | None = None) -> None:
        """`data` is added to that of the call."""
        with self._lock:
            if not (entry := self._running.pop(key, None)):
                self._append(entry := Entry("tool"))
            entry.output, entry.progress = output, "failed" if is_error else "done"
            entry.data = entry.data | (data or {})
            self._on_result(entry)

    def notice(self, message: str, name: str = "", data: JsonObject | None = None) -> None:
        """A hook's message, a retry, a warning. `name` tells the look which."""
        self.add(Entry("notice", message, name, data))

    def error(self, message: str) -> None:
        self.add(Entry("error", message))

    def help(self) -> None:
        self.notice(HELP, "help")

    def add(self, entry: Entry) -> None:
        """One that is whole, such as those of a resumed conversation."""
        with self._lock:
            self.end_line()
            self._append(entry)
            self._on_entry(entry)

    def ask(self, dialog: Dialog) -> Answer:
        """Keys that were pressed before the question do not answer it. Raises `Interrupted`."""
        with self._asking:
            self.end_line()
            return self._ask(dialog)

    def queue(self, prompt: str) -> None:
        """As if it had been sent during the turn."""
        with self._lock:
            self.scene.queued.append(prompt)

    def take_queued(self) -> list[str]:
        """For a CLI that lets them join the turn that runs. Those from a command on wait for its end."""
        with self._lock:
            taken = list(takewhile(lambda line: not line.lstrip().startswith("/"), self.scene.queued))
            del self.scene.queued[: len(taken)]
        return taken

    def forget(self) -> None:
        """The conversation has been cleared."""
        with self._lock:
            self.scene.entries.clear()

    def end_turn(self, ending: Ending) -> None:
        with self._lock:
            self.end_line()
            while self._running:
                self._running.popitem()[1].progress = "failed"
            if ending.reason == Ended.INTERRUPTED:
                self.add(Entry("interrupted", "Interrupted."))
            elif ending.reason != Ended.COMPLETED and ending.message:
                self.add(Entry("error", ending.message, ending.reason))

    def close_turn(self) -> None:
        """A prompt's turn has ended by itself."""
        self.add(Entry("closing"))

    def _grow(self, kind: Kind, piece: str) -> None:
        if not piece:
            return
        with self._lock:
            if not self._growing or self._growing.kind != kind:
                self.end_line()
                self._growing = Entry(kind)
                self._growing.progress = "running"
                self._append(self._growing)
            self._growing.grow(piece)
            self.scene.turn.characters += len(piece)
            self._on_piece(self._growing, piece)

    def _append(self, entry: Entry) -> None:
        entry.turn, entry.began = self.scene.turn, self.scene.turn.seconds
        self.scene.entries.append(entry)

    @abstractmethod
    def showing(self, chat: Chat | None = None) -> AbstractContextManager[None]:
        """Takes the terminal over, and gives it back as it was. Without a chat, it is for a dialog before the start."""

    @abstractmethod
    def read_line(self, given: str = "") -> str | None:
        """The next prompt, or None to leave. `given` is as if typed. Raises `Interrupted` or `HostGone`."""

    @abstractmethod
    def working(self) -> AbstractContextManager[None]:
        """Around a turn, which keys may then interrupt."""

    @abstractmethod
    def _ask(self, dialog: Dialog) -> Answer: ...

    @abstractmethod
    def _on_entry(self, entry: Entry) -> None: ...

    @abstractmethod
    def _on_piece(self, entry: Entry, piece: str) -> None: ...

    @abstractmethod
    def _on_result(self, entry: Entry) -> None: ...

    @abstractmethod
    def _on_line_end(self) -> None: ...
