"""Child processes: hooks, shell tools and MCP servers. Each has its own group, which ends with it."""

import os
import time
from _thread import allocate_lock
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from simulators.harness.system.cancel import Cancel, Interrupted
from simulators.harness.system.capture import Capture

# How often to look whether a child has exited while something that it started holds its pipes open.
_POLL_SECONDS = 0.02
_SIGKILL = 9

_running: set["Process"] = set()
_starting = allocate_lock()


class Finished(NamedTuple):
    stdout: str
    stderr: str
    exit: int | None
    """Negative after a signal. None: the time ran out."""
    is_cut: bool = False
    """Whether it printed more than was kept."""


class Process:
    def __init__(
        self,
        argv: Sequence[str],
        cwd: str,
        env: Mapping[str, str],
        stdin: str | None = "",
        merge_stderr: bool = False,
        stdout: Capture | None = None,
    ) -> None:
        """`stdin=None` keeps the pipe open for `write`. Raises `OSError` when the program cannot start."""
        from subprocess import PIPE, STDOUT, Popen

        err = STDOUT if merge_stderr else PIPE
        with _starting:
            try:
                child = Popen(argv, 0, cwd=cwd, env=env, stdin=PIPE, stdout=PIPE, stderr=err, start_new_session=True)
            except ValueError as error:
                raise OSError(0, str(error)) from None
            assert child.stdin and child.stdout
            self._child = child
            self._stdin = child.stdin
            _running.add(self)
        self.unsent = bytearray()
        self._keeps_stdin = stdin is None
        self.stdout, self.stderr = stdout or Capture(), Capture()
        self._open = {child.stdout.fileno(): self.stdout} | (
            {child.stderr.fileno(): self.stderr} if child.stderr else {}
        )
        os.set_blocking(self._stdin.fileno(), False)
        self.write(stdin or "")

    @property
    def has_ended(self) -> bool:
        return self._child.poll() is not None

    @property
    def may_print(self) -> bool:
        """It, or something that it started, still holds a pipe."""
        return bool(self._open)

    def write(self, text: str) -> None:
        """It is sent while `pump` or `wait` runs."""
        self.unsent += text.encode(errors="replace")
        self._send()

    def pump(self, seconds: float | None, cancel: Cancel) -> bool:
        """Move whatever can be moved within this time; whether anything could."""
        writing = [self._stdin.fileno()] if self.unsent else []
        ready = cancel.wait(seconds, read=list(self._open), write=writing)
        for descriptor in ready:
            if descriptor in writing:
                self._send()
            elif data := os.read(descriptor, 1 << 20):
                self._receive(self._open[descriptor], data)
            else:
                del self._open[descriptor]
        return bool(ready)

    def wait(self, timeout: float | None, cancel: Cancel) -> Finished:
        """When the time runs out the child goes on. On `Interrupted` it is killed."""
        deadline = time.monotonic() + (float("inf") if timeout is None else timeout)
        try:
            while not self.has_ended and (left := deadline - time.monotonic()) > 0:
                self.pump(min(left, _POLL_SECONDS if self._open else _POLL_SECONDS / 40), cancel)
            self.pump(0, cancel)
        except Interrupted:
            self.kill()
            raise
        if self._child.returncode is not None and not self._open:
            self._release()
        is_cut = bool(self.stdout.omitted or self.stderr.omitted)
        return Finished(self.stdout.text(), self.stderr.text(), self._child.returncode, is_cut)

    def kill(self) -> None:
        if self in _running:
            self._end_group()
            self._release()

    def _receive(self, stream: Capture, data: bytes) -> None:
        stream.add(data)

    def _end_group(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._child.pid, _SIGKILL)
        self._child.wait()

    def _send(self) -> None:
        try:
            if self.unsent:
                del self.unsent[: os.write(self._stdin.fileno(), self.unsent)]
        except BlockingIOError:
            return
        except (BrokenPipeError, ValueError):
            self.unsent.clear()
        if not self.unsent and not self._keeps_stdin:
            self._stdin.close()

    def _release(self) -> None:
        _running.discard(self)
        self._open, self.unsent = {}, bytearray()
        for pipe in filter(None, (self._stdin, self._child.stdout, self._child.stderr)):
            pipe.close()


def run(
    argv: Sequence[str],
    cwd: str,
    env: Mapping[str, str],
    cancel: Cancel,
    stdin: str = "",
    timeout: float | None = None,
    merge_stderr: bool = False,
) -> Finished:
    """Run to the end. When the time runs out, the child is killed with all that it started."""
    process = Process(argv, cwd, env, stdin, merge_stderr)
    finished = process.wait(timeout, cancel)
    if finished.exit is None:
        process.kill()
    return finished


def find_shell(env: Mapping[str, str]) -> str:
    """bash where there is one. It does not depend on PATH, which callers may have emptied."""
    preferred = [env["SHELL"]] if env.get("SHELL", "").endswith("/bash") else []
    return next((path for path in (*preferred, "/bin/bash", "/usr/bin/bash") if os.access(path, os.X_OK)), "/bin/sh")


def kill_all() -> None:
    for process in list(_running):
        process.kill()


def shut_down() -> None:
    """Just before this process dies. Its other threads still run, so they keep their pipes and may start no more."""
    _starting.acquire()
    for process in list(_running):
        process._end_group()
