from pathlib import Path

import pytest

GUARD = Path(__file__).with_name("guard.py")
# The event before a tool, and a command line with which only the hook can say no.
CLIS = {
    "claude": ("PreToolUse", ["-p", "tidy up", "--allowedTools", "Bash"]),
    "codex": ("PreToolUse", ["exec", "tidy up", "--dangerously-bypass-approvals-and-sandbox"]),
    "gemini": ("BeforeTool", ["-p", "tidy up", "--yolo"]),
}


@pytest.mark.parametrize("cli", CLIS)
@pytest.mark.scenario(
    {"execute": True, "steps": [{"shell": "rm -rf build"}, {"shell": "touch tidy"}, {"say": "Done."}]}
)
def test_the_guard_stops_only_what_is_dangerous(sim_harness, cli):
    event, args = CLIS[cli]
    (sim_harness.workspace / "build").mkdir()
    sim_harness.add_hook(cli, event, GUARD)

    run = sim_harness.run(cli, *args)

    assert [tool.denied_by for tool in run.tools] == ["hook", ""]
    assert (sim_harness.workspace / "build").exists()
    assert (sim_harness.workspace / "tidy").exists()
