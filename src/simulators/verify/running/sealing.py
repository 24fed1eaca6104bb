"""Runs a command with loopback as its only network.

As a script, this is the step inside the new namespace, which sets it up and then becomes the command.
"""

import fcntl
import functools
import glob
import os
import shutil
import socket
import struct
import subprocess
import sys
from collections.abc import Iterable

# claude refuses to skip permissions as root. This is the same account under another number, and with no home.
_AS_NOBODY = ["--user", "--map-user=65534", "--map-group=65534"]
# codex names these after the user's number, and its sandbox fails when they belong to another account.
_FOLDERS_OF_NOBODY = "/tmp/codex-*-65534"
_SIOCSIFFLAGS, _IFF_UP = 0x8914, 1


def sealed(command: Iterable[object]) -> list[str]:
    unshare = shutil.which("unshare") or "unshare"  # Found now, because the command may get another PATH.
    inside = [sys.executable, "-IS", __file__, unshare, *_AS_NOBODY]
    return [unshare, "--net", "--mount", "--map-root-user", *inside, *map(str, command)]


@functools.cache
def can_seal() -> bool:
    """It takes Linux, and an `unshare` that may make user namespaces."""
    try:
        return subprocess.run(sealed([sys.executable, "-ISc", ""]), capture_output=True).returncode == 0
    except OSError:
        return False


def sealed_if_possible(command: list[str]) -> list[str]:
    return sealed(command) if can_seal() else command


if __name__ == "__main__":
    with socket.socket() as control:
        fcntl.ioctl(control, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))
    for folder in glob.glob(_FOLDERS_OF_NOBODY):
        subprocess.run(["/bin/mount", "-t", "tmpfs", "-o", "mode=700", "tmpfs", folder], check=True)
    os.execvp(sys.argv[1], sys.argv[1:])
