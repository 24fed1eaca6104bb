"""`pytest --sim-real`: one suite passes on fakes and on real CLIs, and what needs a fake is skipped with the reason."""

import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from simulators.harness import shims

from support import real
from support.fakes import ALLOWING, HOOKS, bare_environment

HEAD = """
import json, subprocess, pytest
CLI, ARGS, BEFORE = {cli!r}, {args!r}, {before!r}
"""
ON_BOTH = """
GUARD = "if grep -q 'rm -rf'; then echo no >&2; exit 2; fi"

def test_it(sim_harness):
    steps = [{"shell": "rm -rf build"}, {"shell": "echo hi; exit 3"}, {"write": {"path": "a", "content": "x\\n"}}]
    sim_harness.load({"execute": True, "steps": [*steps, {"say": "done"}]})
    sim_harness.add_hook(CLI, BEFORE, GUARD)
    run = sim_harness.run(CLI, *ARGS)
    assert [(tool.denied_by, tool.executed) for tool in run.tools] == [("hook", False), ("", True), ("", True)]
    assert [(hook.exit, hook.stderr) for hook in run.hooks] == [(2, "no\\n"), (0, ""), (0, "")]
    assert {(hook.event, hook.command) for hook in run.hooks} == {(BEFORE, GUARD)}
    told = [[tool.id, tool.name, tool.args, tool.is_error] for tool in run.tools]
    told += [run.tools[1].output, run.tools[1].exit, run.argv, run.stdout]
    with open("told", "a") as file:
        print(json.dumps(told).replace(str(sim_harness.workspace), ""), file=file)
"""
NEEDING_A_FAKE = """
@pytest.mark.scenario({"shell": "touch TOUCHED"})
def test_pretence(sim_harness):
    sim_harness.run(CLI, *ARGS)

@pytest.mark.scenario({"shell": "touch TOUCHED", "execute": True, "returns": "x"})
def test_own_launcher(sim_harness):
    subprocess.run([CLI, *ARGS], cwd=sim_harness.workspace, stdin=subprocess.DEVNULL, check=True)

def test_function(sim_harness):
    sim_harness.load(lambda request: {"shell": "touch TOUCHED"})
    sim_harness.run(CLI, *ARGS)

@pytest.mark.scenario({"say": "x", "harness": {"faults": [{"hang": True}]}})
def test_fault(sim_harness):
    pass

def test_setting(sim_harness):
    sim_harness.load({"say": "x", "harness": {"version": "1.0.0"}})
    sim_harness.run(CLI, "--version")

def test_variable(sim_harness):
    sim_harness.run(CLI, *ARGS, env={"SIM_SCENARIO": "echo"})

def test_missing(sim_harness):
    subprocess.run(["gemini", "--version"])

def test_firing(sim_harness):
    sim_harness.fire_hook(CLI, BEFORE, "true")

def test_approvals(sim_harness):
    assert not sim_harness.run(CLI, "--version").approvals

@pytest.mark.scenario({"execute": True, "steps": [{"shell": "true"}, {"say": "done"}]})
def test_field(sim_harness):
    assert not sim_harness.run(CLI, *ARGS).tools[0].changed

def test_other_hooks(sim_harness):
    (sim_harness.workspace / ".codex").mkdir()
    hook = {"type": "command", "command": "true"}
    (sim_harness.workspace / ".codex/hooks.json").write_text(json.dumps({"hooks": {"Stop": [{"hooks": [hook]}]}}))
    assert not sim_harness.run(CLI, "--version").hooks

def test_overlap(sim_harness):
    first = sim_harness.start(CLI, "--version")
    sim_harness.run(CLI, "--version")
    assert not first.wait().tools

@pytest.mark.scenario({"rules": [{"when": {"user": "pretend"}, "shell": "true"}]})
def test_a_miss_still_fails(sim_harness):
    sim_harness.run(CLI, *ARGS)
"""
REASONS = {
    "pretence": "rule 'default' has a call without `execute: true`",
    "own_launcher": "rule 'default' has `returns`",
    "function": "rule 'default' has a call without `execute: true`",
    "fault": "only a fake can act out `harness.faults` (hang)",
    "setting": "only a fake heeds `harness.version`",
    "variable": "only a fake heeds SIM_SCENARIO",
    "missing": "there is no real gemini on PATH",
    "firing": "only a fake can fire one hook alone",
    "approvals": "only a fake reports `run.approvals`",
    "field": "only a fake can tell the `changed` of this tool call",
    "other_hooks": "`run.hooks` cannot be told: only those of `add_hook` are logged",
    "overlap": "`run.tools` cannot be told: another codex ran",
}


def run_suite(folder, cli, tests, *options, more_path=":/usr/bin:/bin"):
    """With the real `cli` behind fakes on PATH. Gives each test's outcome and message."""
    real.require(real.BIN / cli)
    shims.write(str(folder / "fakes"), ["codex", "gemini"], {})
    if not (folder / "bin").exists():
        (folder / "bin").mkdir()
        (folder / "bin" / cli).symlink_to(real.BIN / cli)
        for tool in ("node", "bash", "sh", "touch"):
            (folder / "bin" / tool).symlink_to(shutil.which(tool))
    (folder / "test_it.py").write_text(HEAD.format(cli=cli, args=ALLOWING[cli], before=HOOKS[cli][0]) + tests)
    command = [sys.executable, "-m", "pytest", "--junit-xml=report.xml", *options]
    env = bare_environment(folder) | {"PATH": f"{folder}/fakes:{folder}/bin{more_path}"}
    print(subprocess.run(real.sealed(command), cwd=folder, env=env, capture_output=True, text=True).stdout)
    return {
        case.get("name").removeprefix("test_"): [(ending.tag, ending.get("message")) for ending in case]
        for case in ElementTree.parse(folder / "report.xml").iter("testcase")
    }


@pytest.mark.parametrize("cli", ["codex", *(pytest.param(cli, marks=pytest.mark.slow) for cli in ("claude", "gemini"))])
def test_a_real_run_tells_what_a_fake_does(tmp_path, cli):
    assert run_suite(tmp_path, cli, ON_BOTH) == run_suite(tmp_path, cli, ON_BOTH, "--sim-real") == {"it": []}
    from_fake, from_real = (tmp_path / "told").read_text().splitlines()
    assert from_real == from_fake


def test_what_needs_a_fake_is_skipped_with_the_reason_and_never_runs(tmp_path):
    tests = NEEDING_A_FAKE.replace("TOUCHED", f"{tmp_path}/touched")
    outcomes = run_suite(tmp_path, "codex", tests, "--sim-real", more_path="")  # The machine may have a gemini.
    [(ending, message)] = outcomes.pop("a_miss_still_fails")
    assert (ending, "The scenario could not answer" in message) == ("failure", True)
    assert outcomes.keys() == REASONS.keys()
    for name, [(ending, message)] in outcomes.items():
        assert (ending, message.startswith(f"--sim-real: {REASONS[name]}")) == ("skipped", True), message
    assert not (tmp_path / "touched").exists()


def test_with_no_real_cli_nothing_is_green(tmp_path, shim_folder):
    env = bare_environment(tmp_path) | {"PATH": str(shim_folder)}
    command = [sys.executable, "-m", "pytest", "--sim-real"]
    done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.returncode == pytest.ExitCode.USAGE_ERROR
    assert "--sim-real: none of the real claude, codex, gemini is on PATH" in done.stderr
