"""Runs a command in new Linux namespaces, as bubblewrap would: `jail.py PLAN COMMAND...`.

It is a script, and imports nothing of ours. The plan is JSON with `writable`, `protected` and `network`.
"""

import ctypes
import json
import os
import signal
import struct
import sys

_NEW_USER, _NEW_MOUNTS, _NEW_NETWORK = 0x10000000, 0x20000, 0x40000000
_BIND_TREE = 0x1000 | 0x4000
_MOUNT_SETATTR, _AT_CWD, _AT_RECURSIVE, _READ_ONLY = 442, -100, 0x8000, 1
_NOT_FOUND = 127


def _confine(writable: list[str], protected: list[str], network: bool) -> None:
    libc = ctypes.CDLL(None, use_errno=True)

    def demand(result: int) -> None:
        if result:
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))

    def change(path: str, flags: int, add: int, remove: int) -> None:
        attributes = struct.pack("4Q", add, remove, 0, 0)
        size = ctypes.c_size_t(len(attributes))
        demand(libc.syscall(_MOUNT_SETATTR, _AT_CWD, os.fsencode(path), flags, attributes, size))

    user, group, cwd = os.getuid(), os.getgid(), os.getcwd()
    demand(libc.unshare(_NEW_USER | _NEW_MOUNTS | (0 if network else _NEW_NETWORK)))
    for name, text in (("setgroups", "deny"), ("uid_map", f"{user} {user} 1"), ("gid_map", f"{group} {group} 1")):
        with open(f"/proc/self/{name}", "w") as file:
            file.write(text)
    writable = [path for path in (*writable, "/dev/shm") if os.access(path, os.W_OK)]
    for path in map(os.fsencode, writable + protected):
        demand(libc.mount(path, path, None, ctypes.c_ulong(_BIND_TREE), None))
    change("/", _AT_RECURSIVE, _READ_ONLY, 0)
    for folder in writable:
        change(folder, 0, 0, _READ_ONLY)
    os.chdir(cwd)  # The old one lies under the new mounts.


if __name__ == "__main__":
    _confine(**json.loads(sys.argv[1]))
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores them, and the command would inherit that.
        signal.signal(number, signal.SIG_DFL)
    try:
        os.execvp(sys.argv[2], sys.argv[2:])
    except OSError as error:
        print(f"Failed to execvp {sys.argv[2]}: {error.strerror} (os error {error.errno})", file=sys.stderr)
        sys.exit(_NOT_FOUND)
