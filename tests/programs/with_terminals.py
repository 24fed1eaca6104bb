"""ccmanager and cli-agent-orchestrator tell a CLI's state from its screen."""

import contextlib
import json
import os
import shutil
import subprocess
import urllib.parse
import urllib.request
from functools import partial

import pytest

from simulators.testing.terminal import Terminal

from support.fakes import write_files
from support.real import succeed
from support.screens import eventually

ASKING = {"claude": ["--permission-mode", "default"], "codex": ["-s", "read-only", "-a", "on-request"], "gemini": []}
CAO_PORT = 9889


@pytest.fixture(autouse=True)
def real_screens(harness, monkeypatch):
    monkeypatch.setenv("SIM_SCREEN", "real")
    monkeypatch.setenv("TERM", "xterm-256color")
    monkeypatch.delenv("CI")


def enter(terminal, text):
    """ccmanager may relay two writes as one, and codex takes an Enter that closely follows text for part of a paste."""
    terminal.send(text)
    terminal.expect(text)
    terminal.press("enter")


@pytest.mark.parametrize("cli", ASKING)
def test_ccmanager_sees_busy_waiting_and_idle(harness, program, cli):
    (state := harness.home / "state").touch()
    names = ("idle", "busy", "waiting_input")
    preset = {"id": "1", "name": cli, "command": cli, "args": ASKING[cli], "detectionStrategy": cli}
    config = {
        "statusHooks": {name: {"enabled": True, "command": f"printf {name} > {state}"} for name in names},
        "commandPresets": {"defaultPresetId": "1", "presets": [preset]},
    }
    write_files(harness.home, {".config/ccmanager/config.json": config})
    succeed(
        ["git", "-c", "user.name=sim", "-c", "user.email=sim@example.invalid", "commit", "--allow-empty", "-m", "1"]
    )

    with contextlib.closing(Terminal(partial(subprocess.Popen, program("ccmanager")), (120, 40))) as terminal:
        terminal.expect("main")
        terminal.press("enter")
        terminal.expect("for shortcuts", timeout=90)
        eventually(state.read_text, "idle")

        enter(terminal, "take your time")
        harness.wait("thinking")
        eventually(state.read_text, "busy")
        harness.release("thinking")
        eventually(state.read_text, "idle")

        enter(terminal, "run it")
        eventually(state.read_text, "waiting_input")
        terminal.expect(r"1\. (Yes|Allow)")
        terminal.press("enter")
        terminal.expect("The command ran.")
        eventually(state.read_text, "idle")


def ask_cao(method, path, **query):
    url = f"http://127.0.0.1:{CAO_PORT}{path}?{urllib.parse.urlencode(query)}"
    with urllib.request.urlopen(urllib.request.Request(url, method=method)) as answer:
        return json.load(answer)


@pytest.fixture
def cao(harness, program, monkeypatch, tmp_path):
    # It unsets CLAUDE*, so the settings must be in HOME too, and its login shell sets PATH anew.
    shutil.copy(harness.home / ".claude" / ".claude.json", harness.home)
    profile = "---\nname: plain\ndescription: Plain\nrole: developer\n---\nAnswer.\n"
    path = f"export PATH={os.environ['PATH']}:{os.path.dirname(program('cao-server'))}\n"
    write_files(harness.home, {".bash_profile": path, ".aws/cli-agent-orchestrator/agent-store/plain.md": profile})
    monkeypatch.setenv("TMUX_TMPDIR", str(tmp_path))
    monkeypatch.setenv("CAO_API_HOST", "127.0.0.1")
    monkeypatch.setenv("CAO_API_PORT", str(CAO_PORT))

    def is_up():
        with contextlib.suppress(OSError):
            return bool(ask_cao("GET", "/health"))

    with subprocess.Popen(program("cao-server")) as server:
        try:
            eventually(is_up, True)
            yield ask_cao
        finally:
            subprocess.run(["tmux", "kill-server"])
            server.terminate()


def test_cli_agent_orchestrator_reads_claudes_answer(harness, cao):
    """On codex it never sees a turn end, whether the CLI is fake or real."""
    made = cao("POST", "/sessions", provider="claude_code", agent_profile="plain", working_directory=os.getcwd())
    terminal = f"/terminals/{made['id']}"

    cao("POST", f"{terminal}/input", message="take your time")
    harness.wait("thinking")
    eventually(lambda: cao("GET", terminal)["status"], "processing")
    harness.release("thinking")
    eventually(lambda: cao("GET", terminal)["status"], "completed")
    assert cao("GET", f"{terminal}/output", mode="last")["output"].splitlines()[0] == "That took a while."
