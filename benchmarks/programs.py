"""Whole runs of the fake CLIs and of `sim`, most of them beside a bare start of the same Python."""

import json
import os
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

from benchmarks.peers import medians
from simulators import Harness
from simulators.harness import shims

_SIM = Path(sys.executable).with_name("sim")
_ARGV = {
    "claude": ["-p", "hi"],
    "codex": ["exec", "--skip-git-repo-check", "hi"],
    "gemini": ["-p", "hi"],
}
_ALLOWING_COMMANDS = {"claude": ["--allowedTools", "Bash"], "codex": [], "gemini": ["--yolo"]}
_CLIENT = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}
_MCP_SESSION = [
    {"id": 1, "method": "initialize", "params": _CLIENT},
    {"method": "notifications/initialized"},
    {"id": 2, "method": "tools/list"},
]


def _milliseconds(home, command, stdin="", expected=""):
    env = {"HOME": str(home), "TMPDIR": str(home), "PATH": os.defpath}
    began = time.perf_counter()
    done = subprocess.run(command, env=env, cwd=home, input=stdin, capture_output=True, text=True, check=False)
    elapsed = 1000 * (time.perf_counter() - began)
    if done.returncode or expected not in done.stdout:
        raise RuntimeError(f"the run went wrong: {done}")
    return elapsed


def _and_bare(home, command, rounds, stdin="", expected="Hello"):
    run = partial(_milliseconds, home, command, stdin, expected)
    bare = partial(_milliseconds, home, [sys.executable, "-c", "pass"])
    return medians(lambda measure: measure(), [run, bare], rounds)


def alone_ms(home, cli):
    [program] = shims.write(str(home / "bin"), [cli], {})
    return _and_bare(home, [program, *_ARGV[cli]], rounds=40)


def served_ms(home, cli):
    with Harness("hello", workspace=home) as harness:
        return _and_bare(home, [harness.path(cli), *_ARGV[cli]], rounds=40)


def sim_run_ms(home):
    return _and_bare(home, [_SIM, "run", "--", "claude", *_ARGV["claude"]], rounds=15)


def sim_mcp_ms(home):
    lines = "".join(json.dumps({"jsonrpc": "2.0", **message}) + "\n" for message in _MCP_SESSION)
    return _and_bare(home, [_SIM, "mcp", "--scenario", "mcp-tools"], rounds=15, stdin=lines, expected="inputSchema")


def long_turn_ms(home, steps, cli):
    """One turn with so many replies. Each but the last is a command, which does not really run."""
    scenario = home / f"steps-{steps}.json"
    last = {"when": {"step": steps}, "say": "Done."}
    scenario.write_text(json.dumps({"rules": [last], "shell": "echo {{ step }}"}))
    [program] = shims.write(str(home / f"bin-{steps}"), [cli], {"SIM_SCENARIO": str(scenario)})
    command = [program, *_ARGV[cli], *_ALLOWING_COMMANDS[cli]]
    return medians(partial(_milliseconds, home, expected="Done."), [command], rounds=3)[0]
