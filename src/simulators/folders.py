"""Where the package finds its bundled files and keeps its scratch files."""

import os
import stat

_PACKAGE = os.path.dirname(os.path.abspath(__file__))
IMPORT_ROOT = os.path.dirname(_PACKAGE)


def bundled(name: str) -> str:
    """`scenarios` or `fixtures`: inside the package when installed, at the top of a checkout."""
    installed = os.path.join(_PACKAGE, "bundled", name)
    return installed if os.path.isdir(installed) else os.path.join(os.path.dirname(IMPORT_ROOT), name)


def scratch(name: str) -> str:
    """A folder that only this account can use, and that does not depend on HOME."""
    if not hasattr(os, "getuid"):
        from tempfile import gettempdir

        # Windows, where the temporary folder is the account's own.
        os.makedirs(folder := os.path.join(gettempdir(), "agent-simulators", name), exist_ok=True)
        return folder
    # /var/tmp comes first because the real codex will not set itself up under /tmp.
    for parent in ("/var/tmp", os.environ.get("TMPDIR") or "/tmp"):
        try:
            os.makedirs(folder := os.path.join(_own_folder(os.path.realpath(parent)), name), exist_ok=True)
            return folder
        except OSError:
            continue
    raise OSError("cannot make a private folder in /var/tmp or TMPDIR")


def _own_folder(parent: str) -> str:
    """In user namespaces two accounts can have one number, and each seems to own the other's folder."""
    usual = path = os.path.join(parent, f"agent-simulators-{os.getuid()}")
    taken = 0
    while True:
        os.makedirs(path, mode=0o700, exist_ok=True)
        status = os.lstat(path)
        is_private = stat.S_ISDIR(status.st_mode) and status.st_uid == os.getuid() and not status.st_mode & 0o077
        if is_private and os.access(path, os.R_OK | os.X_OK):
            return path
        taken += 1
        path = f"{usual}-{taken}"
