"""Stops the processes that a harness has started, and those that they started in turn."""

import contextlib
import os
import signal
import subprocess
import time
from collections.abc import Mapping
from typing import Any

_GRACE_SECONDS = 2
_POLL_SECONDS = 0.01


def stop(child: "subprocess.Popen[Any]") -> None:
    """Ask first, so that a CLI can end its hooks and tools. Then kill the group, if the child leads one."""
    if child.poll() is None:
        child.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            child.wait(_GRACE_SECONDS)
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


def stop_strays(marks: Mapping[str, str]) -> None:
    """Kill descendants that have left their group. Linux shows them by the variables that they inherited."""
    wanted = [os.fsencode(f"\0{name}={value}") for name, value in marks.items()]
    for pid in _processes("environ", wanted):
        _send(pid, signal.SIGKILL)


def stop_fakes(folder: str) -> None:
    """Stop the shims in this folder, whoever has started them. Linux shows them by their command lines."""
    # With the flags of a shim's interpreter, so that a program that is only given the path is spared.
    wanted = [os.fsencode(f"\0-IS\0{folder}/")]
    for pid in (running := _processes("cmdline", wanted)):
        _send(pid, signal.SIGTERM)
    # They are not our children, so there is nothing to wait on.
    deadline = time.monotonic() + _GRACE_SECONDS
    while running and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
        running = _processes("cmdline", wanted)
    for pid in running:
        _send(pid, signal.SIGKILL)


def _processes(fact: str, wanted: list[bytes]) -> list[int]:
    found = []
    for pid in filter(str.isdecimal, os.listdir("/proc") if os.path.isdir("/proc") else ()):
        with contextlib.suppress(OSError), open(f"/proc/{pid}/{fact}", "rb") as file:
            content = b"\0" + file.read()
            if all(mark in content for mark in wanted):
                found.append(int(pid))
    return found


def _send(pid: int, number: int) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.kill(pid, number)
