"""The folder that a CLI plays in: a private home, a workspace and a log of hooks."""

import contextlib
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Self

from simulators.conversation import Json
from simulators.testing.hook_log import HookLog
from simulators.verify.comparing.values import parsed

_SYSTEM_PATH = ["/usr/local/bin", "/usr/bin", "/bin"]


class Stage:
    def __init__(self, root: Path) -> None:
        self.root, self.home, self.work = root, root / "home", root / "work"
        self.home.mkdir()
        self.work.mkdir()
        self.hook_log = HookLog(root / "hooks")
        # The ways in which a CLI spells the folder. The bare name is part of the others, so it comes last.
        self.placeholders = {
            str(root): "${ROOT}",
            re.sub(r"[^A-Za-z0-9]", "-", str(root)): "${ROOT_SLUG}",
            root.name: "${ROOT_NAME}",
        }

    @classmethod
    @contextlib.contextmanager
    def fresh(cls) -> Iterator[Self]:
        # codex refuses to set itself up in a home under /tmp. Long lines of stderr are cut before paths are masked,
        # so a name of another length would change the recordings.
        parent = "/var/tmp" if os.access("/var/tmp", os.W_OK) else None
        with tempfile.TemporaryDirectory(prefix="replay", dir=parent, ignore_cleanup_errors=True) as root:
            yield cls(Path(root).resolve())

    def environment(self, folders: Iterable[Path] = ()) -> dict[str, str]:
        """Built from nothing, so that no key or setting of whoever runs it gets in."""
        path = ":".join([*map(str, folders), *_SYSTEM_PATH])
        return {"HOME": str(self.home), "PATH": path, "LANG": "C.UTF-8", "SHELL": "/bin/bash"}

    def init_repository(self) -> None:
        subprocess.run(
            ["git", "init", "--quiet", "--initial-branch=main", self.work], env=self.environment(), check=True
        )

    def collect(self, pattern: str) -> list[list[Json]]:
        return [parsed(path.read_text("utf-8")) for path in sorted(self.root.glob(pattern))]


def node_folders() -> list[Path]:
    """codex and gemini start through `env node`, and a version manager keeps Node outside the system's folders."""
    node = shutil.which("node")
    return [Path(node).parent] if node and str(Path(node).parent) not in _SYSTEM_PATH else []
