"""Each example runs as its README says. The connectors have `sessions/test_conformance.py`."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from support.fakes import bare_environment

CHECKOUT = Path(__file__).parent.parent


@pytest.fixture
def shell(tmp_path):
    shutil.copytree(CHECKOUT / "examples", tmp_path / "examples")
    env = bare_environment(tmp_path, Path(sys.executable).parent)

    def run(command):
        done = subprocess.run(command, shell=True, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


def test_the_agent_loop(shell):
    assert "3 passed" in shell("pytest examples/agent_loop")


@pytest.mark.slow
def test_the_sweeps(shell):
    assert "2 passed" in shell("pytest examples/sweep")


@pytest.mark.slow
def test_the_sweep_in_the_readme(shell):
    command, table = (CHECKOUT / "README.md").read_text().split("```console\n$ ")[1].split("```")[0].split("\n", 1)
    assert table in shell(f"! {command}")


def test_the_node_suite(shell):
    if not shutil.which("node"):
        pytest.skip("Node is not installed")
    assert "# pass 2" in shell("node --test --test-reporter=tap examples/node/*.mjs")


def test_the_ci_job_with_the_guard_hook_and_the_orchestrator(shell, tmp_path):
    steps = yaml.safe_load((CHECKOUT / "examples/ci/github-workflow.yml").read_text())["jobs"]["test"]["steps"]
    _install, *commands = [step["run"] for step in steps if "run" in step]
    assert "5 passed" in "".join(map(shell, commands))
    assert (tmp_path / steps[-1]["with"]["path"]).stat().st_size
