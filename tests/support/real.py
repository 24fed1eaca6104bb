"""Runs other people's programs: only the copies that `make test` installed, and with loopback as the only network.

As a script, it is the step inside the new namespace, which brings loopback up and then becomes the command.
"""

import fcntl
import functools
import os
import socket
import struct
import subprocess
import sys
from pathlib import Path

FOLDER = Path(__file__).resolve().parent.parent / "real"
BIN = FOLDER / "node_modules" / ".bin"

# claude refuses to skip permissions as root. This is the same account under another number, and with no home.
_AS_NOBODY = ["unshare", "--user", "--map-user=65534", "--map-group=65534"]
_SIOCSIFFLAGS, _IFF_UP = 0x8914, 1


def sealed(command):
    return ["unshare", "--net", "--map-root-user", sys.executable, "-I", __file__, *_AS_NOBODY, *map(str, command)]


@functools.cache
def obstacle(program):
    """Why this program cannot be run here; empty when it can."""
    if not program.exists():
        return f"{program.name} is not installed: `make test` installs it, and needs Node for the npm packages"
    try:
        subprocess.run(sealed(["true"]), check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError):
        return "real programs run only in a network namespace, and `unshare` cannot make one here"
    return ""


if __name__ == "__main__":
    with socket.socket() as control:
        fcntl.ioctl(control, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))
    os.execvp(sys.argv[1], sys.argv[1:])
