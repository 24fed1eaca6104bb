"""ccusage and claude-code-log read what a run leaves behind."""

import json

import pytest

from support.real import succeed

RUNS = {
    "claude": ["-p", "do both", "--permission-mode", "acceptEdits", "--allowedTools", "Bash"],
    "codex": ["exec", "--sandbox", "danger-full-access", "do both"],
    "gemini": ["-p", "do both", "--yolo", "--model", "gemini-2.5-pro"],
}


@pytest.mark.parametrize("cli", RUNS)
def test_ccusage_counts_each_reply_once(harness, program, cli, monkeypatch):
    assert harness.run(cli, *RUNS[cli]).returncode == 0
    monkeypatch.setenv("GEMINI_DATA_DIR", str(harness.home / ".gemini" / "tmp"))

    report = json.loads(succeed([program("ccusage"), cli, "daily", "--json", "--offline"]))
    assert report["totals"]["totalTokens"] == 3 * (700 + 30 + 5)


def test_claude_code_log_shows_the_answer_and_a_tools_output(harness, program):
    assert harness.run("claude", *RUNS["claude"]).returncode == 0
    [transcript] = harness.home.glob(".claude/projects/*/*.jsonl")

    succeed([program("claude-code-log"), transcript, "--output", "log.html"])
    page = (harness.workspace / "log.html").read_text()
    assert "Both are done." in page and page.count("made-42") > page.count("echo made-42")
