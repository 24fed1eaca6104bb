"""A shell command's process, in the foreground and then perhaps in the background."""

import os
import time
from _thread import start_new_thread
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import BinaryIO

from simulators.conversation import JsonObject
from simulators.harness.claude.tools.tasks import GRACE_SECONDS, Task, Tasks
from simulators.harness.system.cancel import Bell, Cancel, Interrupted
from simulators.harness.system.capture import MB, Capture
from simulators.harness.system.process import Process

MOST_SAVED = 64 * MB
MOST_PRINTED_GB = 5
# A scripted model answers at once. A command gets the time that a real one takes, so that a quick one never races.
_HEAD_START_SECONDS = 0.5
_NOT_SAVED = f"\nsim: the fake claude does not save output past {MOST_SAVED // MB} MB\n".encode()


class Shell(Process):
    def __init__(self, argv: Sequence[str], cwd: str, env: Mapping[str, str]) -> None:
        super().__init__(argv, cwd, env, stdout=Capture(MOST_SAVED))
        self._file: BinaryIO | None = None

    @property
    def printed_too_much(self) -> bool:
        """It has been killed for that."""
        return self.stdout.size > MOST_PRINTED_GB * 1024 * MB

    def save_to(self, file: BinaryIO) -> None:
        """What it has printed, and what it will print."""
        self._file = file
        self._save(self.stdout.head + (_NOT_SAVED if self.stdout.omitted else b""))

    def _receive(self, stream: Capture, data: bytes) -> None:
        room = MOST_SAVED - stream.size
        stream.add(data)
        if stream is self.stdout and room >= 0:
            self._save(data if len(data) <= room else data[:room] + _NOT_SAVED)
        if self.printed_too_much:
            self._end_group()

    def _save(self, data: bytes | bytearray) -> None:
        if self._file:
            # On a full disk the output is lost, as it is when a command writes to the file itself.
            with suppress(OSError):
                self._file.write(data)


class Background:
    """A thread takes the shell over, so that its file grows while a turn does other things."""

    def __init__(self, shell: Shell, path: str) -> None:
        self._shell = shell
        self._stop, self._ended = Cancel(), Bell()
        self.exit: int | None = None
        """None while it runs, and when it was stopped."""
        os.makedirs(os.path.dirname(path), exist_ok=True)
        file = open(path, "wb", buffering=0)  # noqa: SIM115 - The thread closes it.
        shell.save_to(file)
        start_new_thread(self._follow, (file,))

    @property
    def has_ended(self) -> bool:
        return self._ended.has_rung

    def wait(self, seconds: float, cancel: Cancel) -> None:
        """It is stopped when the time runs out, and on `Interrupted`."""
        try:
            self.watch(seconds, cancel)
        finally:
            self.stop()

    def watch(self, seconds: float, cancel: Cancel) -> None:
        if not self.has_ended and seconds > 0:
            cancel.wait(seconds, read=[self._ended.descriptor])

    def stop(self) -> None:
        if not self.has_ended:
            self._stop.set()
            Cancel().wait(None, read=[self._ended.descriptor])

    def _follow(self, file: BinaryIO) -> None:
        with file, suppress(Interrupted):
            try:
                status = self._shell.wait(None, self._stop).exit
                self.exit = None if self._shell.printed_too_much else status
            finally:
                self._ended.ring()
            while self._shell.may_print and not self._shell.printed_too_much:
                self._shell.pump(None, self._stop)
            self._shell.wait(0, self._stop)  # Closes the pipes.


class BackgroundCommand(Task):
    def __init__(self, tasks: Tasks, task_id: str, call_id: str, args: JsonObject, child: Shell) -> None:
        super().__init__(tasks, task_id, call_id, args.get("description") or args["command"], task_type="local_bash")
        self._command = args["command"]
        self._child = Background(child, self.output_path)
        self._head_start_ends = time.monotonic() + _HEAD_START_SECONDS

    def describe(self) -> JsonObject:
        return {**super().describe(), "command": self._command}

    @property
    def has_ended(self) -> bool:
        return bool(self.status) or self._child.has_ended

    def catch_up(self) -> None:
        # With a `Cancel` of its own, because a call's result must be delivered also after an interrupt.
        self._child.watch(self._head_start_ends - time.monotonic(), Cancel())
        if self._child.has_ended:
            self.settle()

    def stop(self) -> None:
        self._child.stop()
        self.finish("stopped", self.description, **self._duration())

    def settle(self) -> None:
        if self.status:
            return
        self._child.wait(GRACE_SECONDS, self._runtime.cancel)
        status = self._child.exit
        subject = f'Background command "{self.description}"'
        if status is None:
            self.finish("stopped", f"{subject} was stopped", **self._duration())
        elif status:
            self.finish("failed", f"{subject} failed with exit code {status}", **self._duration())
        else:
            self.finish("completed", f"{subject} completed (exit code 0)", **self._duration())

    def _duration(self) -> JsonObject:
        return {"duration_ms": self._runtime.clock.now() - self._started}
