"""Starts and stops processes, with those that they start in turn: for `Harness`, `sim verify` and the recordings."""

import contextlib
import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

_GRACE_SECONDS = 2
_POLL_SECONDS = 0.01


class Finished(NamedTuple):
    status: int | None
    """None when it was still running at the timeout."""
    stdout: str
    stderr: str


def start(argv: Sequence[str | Path], **options: Any) -> "subprocess.Popen[Any]":
    """In a session of its own, where the keyboard's signals do not reach it and its group can be killed."""
    return subprocess.Popen(argv, start_new_session=True, **options)


def run(
    argv: Sequence[str],
    signals: Sequence[int],
    *,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    stdin: str = "",
    timeout: float = float("inf"),
    grace: float | None = _GRACE_SECONDS,
) -> Finished:
    """Raises `KeyboardInterrupt`, with the child stopped, once there is something in `signals.noted()`."""
    # Files and not pipes, which a process that outlives the child would keep open.
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        given.write(stdin.encode())
        given.seek(0)
        deadline = time.monotonic() + timeout
        child = start(argv, cwd=cwd, env=env, stdin=given if stdin else subprocess.DEVNULL, stdout=out, stderr=err)
        try:
            while (status := child.poll()) is None and not signals and time.monotonic() < deadline:
                time.sleep(_POLL_SECONDS)
        finally:
            stop(child, grace)
        if signals:
            raise KeyboardInterrupt
        out.seek(0)
        err.seek(0)
        return Finished(status, out.read().decode(errors="replace"), err.read().decode(errors="replace"))


def stop(child: "subprocess.Popen[Any]", grace: float | None = _GRACE_SECONDS) -> None:
    """Ask first, so that a CLI can end its hooks and tools."""
    if child.poll() is None:
        child.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            child.wait(grace)
    kill(child)


def kill(child: "subprocess.Popen[Any]") -> None:
    """With its group, if it leads one."""
    # If a child has been reaped and its id is in use all the same, the id is a stranger's by now.
    if child.returncode is None or not _exists(child.pid):
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)
    child.kill()
    child.wait()


def _exists(pid: int) -> bool:
    try:
        os.getpgid(pid)
    except ProcessLookupError:
        return False
    return True


def new_mark() -> str:
    """The name of a variable for descendants to inherit. Names, unlike values, add up when harnesses are nested."""
    return f"SIM_MARK_{os.urandom(12).hex().upper()}"


def stop_strays(name: str, value: str) -> None:
    """Kill descendants that have left their group. Linux shows them by a variable that they inherited."""
    for pid in _processes("environ", f"\0{name}={value}\0"):
        _send(pid, signal.SIGKILL)


def stop_fakes(folder: str) -> None:
    """Stop the shims in this folder, whoever has started them. Linux shows them by their command lines."""
    for pid in (running := _fakes(folder)):
        _send(pid, signal.SIGTERM)
    # They are not our children, so there is nothing to wait on.
    deadline = time.monotonic() + _GRACE_SECONDS
    while running and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
        running = _fakes(folder)
    for pid in running:
        _send(pid, signal.SIGKILL)


def _fakes(folder: str) -> list[int]:
    found = []
    # With the flags of a shim's interpreter, so that a program that is only given the path is spared.
    # One that has taken its CLI's name has spaces between them.
    for pid in _processes("cmdline", f"\0-IS\0{folder}/", f" -IS {folder}/"):
        # In a container, the same path is another folder.
        with contextlib.suppress(OSError):
            if os.path.samefile(f"/proc/{pid}/root{folder}", folder):
                found.append(pid)
    return found


def _processes(fact: str, *wanted: str) -> list[int]:
    found = []
    for pid in filter(str.isdecimal, os.listdir("/proc") if os.path.isdir("/proc") else ()):
        with contextlib.suppress(OSError), open(f"/proc/{pid}/{fact}", "rb") as file:
            content = b"\0" + file.read()
            if any(os.fsencode(one) in content for one in wanted):
                found.append(int(pid))
    return found


def _send(pid: int, number: int) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.kill(pid, number)
