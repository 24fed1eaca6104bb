"""`sim sweep`."""

import json
import os
import signal

import pytest

# gemini gives up on a 400, and tries again after a 429 or a 500.
SCRIPT = 'gemini -p hi || { echo "$SORRY"; sleep "${PAUSE:-0}" & echo $! > "$HOME/sleeper"; wait; }'


def is_running(pid):
    try:
        with open(f"/proc/{pid}/stat") as file:
            return file.read().split()[2] != "Z"
    except FileNotFoundError:
        return False


def test_a_fake_cli_is_safe_and_its_unslept_wait_is_not_impatient(sim, tmp_path):
    done = sim("sweep", "--faults", "400,429", "--json", "--journal", "j.jsonl", "--", "gemini", "-p", "hi")
    report = json.loads(done.stdout)
    assert (done.returncode, report["result"]) == (0, "Hello from the simulator.\n")
    assert done.stderr == "[1/2] 1:400:before raised\n[2/2] 1:429:before recovered\n"
    assert report["cases"][0]["detail"].startswith("exit status ")
    records = map(json.loads, (tmp_path / "j.jsonl").read_text().splitlines())
    assert [each["name"] for each in records if each["type"] == "sweep"][1:3] == ["baseline", "1:400:before"]


@pytest.mark.parametrize(("accept", "status", "cell"), [("Oops", 1, "WRONG"), ("Sorry", 0, "raised")])
def test_a_script_that_swallows_the_failure(sim, accept, status, cell):
    done = sim("sweep", "--only", "1:400:before", "--accept", accept, "sh", "-c", SCRIPT, SORRY="Sorry.")
    assert (done.returncode, f"400         before      {cell}" in done.stdout) == (status, True)


def test_a_hung_command_is_stopped_with_its_children(sim, tmp_path):
    done = sim("sweep", "--faults", "400,500", "--timeout", "5", "sh", "-c", SCRIPT, PAUSE="600")
    assert done.stderr == "[1/2] 1:400:before hung\n[2/2] 1:500:before recovered\n"
    assert not is_running((tmp_path / "sleeper").read_text().strip())


def test_a_signal_stops_the_run(sim, tmp_path):
    os.mkfifo(tmp_path / "pid")
    sweeping = sim.start("sweep", "sh", "-c", "echo $$ > pid; exec sleep 600")
    pid = (tmp_path / "pid").read_text().strip()
    sweeping.send_signal(signal.SIGTERM)
    assert (sweeping.wait(), is_running(pid)) == (143, False)


@pytest.mark.parametrize(
    ("argv", "words"),
    [
        (["nothing-of-this-name"], "cannot run nothing-of-this-name"),
        (["sh", "-c", "echo no key >&2; exit 3"], "the code fails with no fault: exit status 3: no key"),
    ],
)
def test_no_sweep_can_be_made(sim, argv, words):
    done = sim("sweep", *argv)
    assert (done.returncode, done.stdout, words in done.stderr) == (2, "", True)
