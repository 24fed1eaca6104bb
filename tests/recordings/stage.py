"""A case's stage, which adds the helper programs and the case's own files."""

import json
import sys
from pathlib import Path

from simulators.verify.running.stage import Stage

_TOOLS = Path(__file__).resolve().parent / "tools"


class CaseStage(Stage):
    def __init__(self, root):
        super().__init__(root)
        (root / "tools").mkdir()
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

    def write(self, files):
        for name, content in files.items():
            if content is not None:
                path = self.root / name
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(content if isinstance(content, str) else json.dumps(content, indent=2), "utf-8")

    def hook_calls(self):
        facts = ("payload", "label", "env")
        return [{fact: json.loads(call[fact]) for fact in facts if fact in call} for call in self.hook_log.calls()]

    def _install(self, tool):
        program = self.root / "tools" / tool
        source = (_TOOLS / f"{tool}.py").read_text("utf-8")
        program.write_text(f"#!{self._python} -IS\n{source}", "utf-8")  # -IS skips much of Python's start.
        program.chmod(0o755)
        return str(program)
