"""Every bundled scenario that a real CLI can play goes the same way on its fake."""

import pytest

from simulators import scenario
from simulators.harness import NAMES
from simulators.scenario import library
from simulators.verify.comparing.differences import as_lines
from simulators.verify.outcome import SIDES
from simulators.verify.running.referee import obstacle

# Beside those with process faults. The first two stall for ever; the others call codex's first tool, its shell.
SKIPPED_ON = {"endless-pings": NAMES, "stalled-stream": NAMES, "cut-arguments": ["codex"], "empty-arguments": ["codex"]}


def test_a_scenario_with_tools_on_all_three(machine):
    machine.install(*NAMES)
    status, report = machine.report("edit-file")
    assert (status, report["verdict"], report["sealed"]) == (0, "same", True), report
    assert [finding["cli"] for finding in report["clis"]] == list(NAMES)
    for finding in report["clis"]:
        [outcome] = finding["outcomes"]
        assert finding["real_version"] == finding["fake_version"]
        assert outcome["verdict"] == "same"
        assert outcome["compared"]["files"] == 2  # The notes, and the transcript.
        assert min(outcome["compared"]["events"], outcome["compared"]["hooks"]) >= 10


@pytest.mark.slow
@pytest.mark.timeout(1800)
@pytest.mark.parametrize("name", [name for name in library.names() if not obstacle(scenario.load(name))])
def test_bundled_scenario(machine, name):
    machine.install(*NAMES)
    _, report = machine.report(name)
    for finding in report["clis"]:
        assert finding["outcomes"], finding
        wanted = "skipped" if finding["cli"] in SKIPPED_ON.get(name, ()) else "same"
        for outcome in finding["outcomes"]:
            story = [f"{finding['cli']}: {outcome['reason']}", *as_lines(outcome["differences"], SIDES)]
            assert outcome["verdict"] == wanted, "\n".join(story)
