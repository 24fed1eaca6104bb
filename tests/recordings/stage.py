"""The folder that a case plays in: a home, a workspace, the helper programs, and what is left there afterwards."""

import contextlib
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from .values import parsed

SYSTEM_PATH = ["/usr/local/bin", "/usr/bin", "/bin"]
_TOOLS = Path(__file__).resolve().parent / "tools"


@contextlib.contextmanager
def fresh_stage():
    # codex refuses to set itself up in a home under /tmp. Long lines of stderr are cut before paths are masked,
    # so a name of another length would change the recordings.
    with tempfile.TemporaryDirectory(prefix="replay", dir="/var/tmp", ignore_cleanup_errors=True) as root:
        yield Stage(Path(root).resolve())


class Stage:
    def __init__(self, root):
        self.root, self.home, self.work = root, root / "home", root / "work"
        for folder in (self.home, self.work, root / "tools"):
            folder.mkdir()
        # PATH may have no Python, or a slow wrapper. The link is short and has no spaces, as a #! line requires.
        self._python = root / "tools" / "python"
        self._python.symlink_to(Path(sys.executable).resolve())
        self.variables = {
            "ROOT": str(root),
            "HOME": str(self.home),
            "WORK": str(self.work),
            "HOOK": self._install("hook"),
            "MCP": self._install("mcp"),
        }
        # The ways in which a CLI spells the folder. The bare name is part of the others, so it comes last.
        self.placeholders = {
            str(root): "${ROOT}",
            re.sub(r"[^A-Za-z0-9]", "-", str(root)): "${ROOT_SLUG}",
            root.name: "${ROOT_NAME}",
        }

    def environment(self, folders=()):
        """Built from nothing, so that no key or setting of whoever runs the case gets in."""
        path = ":".join([*map(str, folders), *SYSTEM_PATH])
        return {"HOME": str(self.home), "PATH": path, "LANG": "C.UTF-8", "SHELL": "/bin/bash"}

    def write(self, files):
        for name, content in files.items():
            if content is not None:
                path = self.root / name
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(content if isinstance(content, str) else json.dumps(content, indent=2), "utf-8")

    def init_repository(self):
        subprocess.run(
            ["git", "init", "--quiet", "--initial-branch=main", self.work], env=self.environment(), check=True
        )

    def hook_calls(self):
        log = self.root / "hooks.jsonl"
        return [json.loads(line) for line in log.read_bytes().splitlines()] if log.exists() else []

    def collect(self, pattern):
        return [parsed(path.read_text("utf-8")) for path in sorted(self.root.glob(pattern))]

    def _install(self, tool):
        program = self.root / "tools" / tool
        source = (_TOOLS / f"{tool}.py").read_text("utf-8")
        program.write_text(f"#!{self._python} -IS\n{source}", "utf-8")  # -IS skips much of Python's start.
        program.chmod(0o755)
        return str(program)
