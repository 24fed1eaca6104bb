"""The stop-hook loop, and the bundled scenarios that stand in for babysitter's own mock."""

import json
import subprocess

import pytest

from simulators.harness import NAMES

from support.consumers import run_script
from support.fakes import ALLOWING, SIM, Fakes

LOOP = """
set -e
for _ in 1 2; do
    claude plugin marketplace add "$("$0" show --plugins stop-hook-loop)"
    claude plugin install --scope project loop@sim
done >&2
claude -p "/loop:start tidy up" --allowedTools Bash
"""


@pytest.mark.parametrize("way", ["fake", "real"])
def test_stop_blocks_until_the_proof_is_given(shim_folder, tmp_path, way):
    fake = Fakes(shim_folder, tmp_path / "Ann's work")
    done = run_script(fake, "claude", way, "stop-hook-loop", LOOP, SIM)
    [state] = fake.work.glob(".sim-loop/*")
    run, proof = (state / "proved").read_text(), (state / "proof").read_text()
    assert done.stdout == f"<promise>{proof}</promise>\n"
    requests = [request for request in fake.journal("request") if not request["side"]]
    assert [request["rule"] for request in requests] == [*["create"] * 2, *["iterate"] * 2, *["prove"] * 2]
    assert requests[0]["user"].endswith("for this task: tidy up")
    assert requests[2]["user"] == f"Run {run} is waiting. Iterate it."


def test_a_scenario_without_plugins_says_so():
    done = subprocess.run([SIM, "show", "--plugins", "hello"], capture_output=True, text=True)
    assert (done.returncode, done.stdout, "'hello' has no plugins" in done.stderr) == (1, "", True)


@pytest.mark.parametrize("cli", NAMES)
def test_file_operations(fake, cli):
    assert fake.run(cli, *ALLOWING[cli], scenario="file-operations").returncode == 0
    assert {path.name: path.read_text() for path in fake.work.iterdir()} == {"sim-kept.txt": "two\n"}


@pytest.mark.parametrize("cli", NAMES)
def test_approval(fake, cli):
    *asking, allowing = ALLOWING[cli]
    strict = ["--sandbox", "read-only"] * (cli == "codex")
    assert fake.run(cli, *asking, *strict, scenario="needs-approval").stdout.strip() == "The change was denied."
    assert list(fake.work.iterdir()) == []
    assert fake.run(cli, *asking, allowing, scenario="needs-approval").stdout.strip() == "The change was allowed."
    assert (fake.work / "sim-approved.txt").exists()


@pytest.mark.parametrize("cli", NAMES)
def test_a_refused_key_and_no_output(fake, cli):
    refused = fake.run(cli, *ALLOWING[cli], scenario="auth-required")
    assert (refused.returncode != 0, "401" in refused.stdout + refused.stderr) == (True, True)
    silent = fake.run(cli, *ALLOWING[cli], scenario="no-output")
    assert (silent.returncode, silent.stdout, silent.stderr) == (0, "", "")


def test_raw_lines_under_another_name(tmp_path):
    subprocess.run([SIM, "shims", tmp_path, "--scenario", "raw-lines", "--name", "opencode"], check=True)
    done = subprocess.run([tmp_path / "opencode", "run", "hi"], env={}, capture_output=True, text=True, check=True)
    assert [json.loads(line)["type"] for line in done.stdout.splitlines()] == ["start", "text", "end"]
    assert done.stderr.startswith("warning")
