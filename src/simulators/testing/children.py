"""Stops the processes that a harness has started, and those that they started in turn."""

import contextlib
import os
import signal
import subprocess
from collections.abc import Mapping
from typing import Any

_GRACE_SECONDS = 2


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
    for pid in filter(str.isdecimal, os.listdir("/proc") if os.path.isdir("/proc") else ()):
        with contextlib.suppress(OSError), open(f"/proc/{pid}/environ", "rb") as file:
            variables = b"\0" + file.read()
            if all(mark in variables for mark in wanted):
                os.kill(int(pid), signal.SIGKILL)
