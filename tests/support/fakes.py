"""Runs the fakes as a shell would: from shims, in a fresh home, with an environment built from nothing."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"


def bare_environment(home, *folders):
    node = shutil.which("node")
    path = [*map(str, folders), SYSTEM_PATH, *([os.path.dirname(node)] if node else [])]
    return {"HOME": str(home), "PATH": ":".join(path), "LANG": "C.UTF-8", "SHELL": "/bin/bash"}


def write_files(root, files):
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str | bytes) else json.dumps(content, indent=2)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())


class Fakes:
    def __init__(self, shims, root):
        self.shims = shims
        self.root = root
        self.home = root / "home"
        self.work = root / "work"
        self.home.mkdir(parents=True)
        self.work.mkdir()

    def write(self, files):
        write_files(self.root, files)

    def environment(self, scenario=None, env=None):
        if isinstance(scenario, dict):
            path = self.root / f"scenario-{os.urandom(4).hex()}" / "scenario.json"
            write_files(path.parent, {path.name: scenario})
            scenario = path
        variables = {
            **bare_environment(self.home, self.shims),
            "SIM_JOURNAL": self.root / "journal.jsonl",
            "SIM_SCENARIO": scenario,
            **(env or {}),
        }
        return {name: str(value) for name, value in variables.items() if value is not None}

    def run(self, cli, *argv, scenario=None, stdin="", env=None, timeout=120):
        return subprocess.run(
            [self.shims / cli, *map(str, argv)],
            input=stdin,
            env=self.environment(scenario, env),
            cwd=self.work,
            capture_output=True,
            encoding="utf-8",
            timeout=timeout,
        )

    def start(self, cli, *argv, scenario=None, env=None):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen([self.shims / cli, *argv], env=self.environment(scenario, env), cwd=self.work, **pipes)

    def journal(self, kind=None):
        path = self.root / "journal.jsonl"
        records = [json.loads(line) for line in path.read_bytes().splitlines()] if path.exists() else []
        return [record for record in records if kind in (None, record["type"])]


# For each CLI: a one-shot run in which every tool is allowed, and what turns its output into JSON lines.
ALLOWING = {
    "claude": ["-p", "go", "--dangerously-skip-permissions"],
    "codex": ["exec", "go", "--dangerously-bypass-approvals-and-sandbox"],
    "gemini": ["-p", "go", "--yolo"],
}
STREAMING = {
    "claude": ["--output-format", "stream-json", "--verbose"],
    "codex": ["--json"],
    "gemini": ["-o", "stream-json"],
}
# The events before a tool, after one, and on stop.
HOOKS = {
    "claude": ("PreToolUse", "PostToolUse", "Stop"),
    "codex": ("PreToolUse", "PostToolUse", "Stop"),
    "gemini": ("BeforeTool", "AfterTool", "AfterAgent"),
}
SIM = str(Path(sys.executable).with_name("sim"))
