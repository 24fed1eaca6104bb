import json
from pathlib import Path

import pytest

HERE = Path(__file__).parent
FOLDERS = ["node_modules/.bin", "node_modules/@*/*-linux-x64/bin", ".venv/bin"]


@pytest.fixture
def program():
    """The path of a program that `make programs` installed."""
    return lambda name: str(next(path for folder in FOLDERS for path in HERE.glob(f"{folder}/{name}")))


@pytest.fixture
def harness(sim_harness, monkeypatch):
    """With this process in the workspace, and an environment in which the programs find the CLIs under test."""
    sim_harness.load(HERE / "work.yaml")
    monkeypatch.chdir(sim_harness.workspace)
    monkeypatch.setenv("HOME", str(sim_harness.home))
    monkeypatch.setenv("CLAUDE_CODE_EXECUTABLE", sim_harness.path("claude"))
    monkeypatch.setenv("CODEX_PATH", sim_harness.path("codex"))
    monkeypatch.setenv("DEFAULT_AUTH_REQUEST", json.dumps({"methodId": "api-key"}))
    return sim_harness
