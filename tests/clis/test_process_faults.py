"""The scenario's `harness` section, mostly through the bundled scenarios."""

import json
import os
import select
import signal
import subprocess

import pytest

from simulators.harness import NAMES, shims

from support.fakes import ALLOWING, STREAMING

every_cli = pytest.mark.parametrize("cli", NAMES)
CLOSING = ("result", "turn.completed")


@pytest.fixture
def play(sim_harness):
    def start(scenario, cli, **options):
        sim_harness.load(scenario)
        return sim_harness.start(cli, *ALLOWING[cli], *STREAMING[cli], **options)

    return start


def read_until(running, *words):
    assert any(word in line for line in running.process.stdout for word in words)


def types(run):
    return [event["type"] for event in run.events]


@every_cli
def test_noise_comes_ahead_of_the_payload(play, cli):
    run = play("stdout-noise", cli).wait()
    assert run.stdout.startswith("Loaded cached credentials.\n{")


@every_cli
@pytest.mark.parametrize(
    ("scenario", "last"), [("hang-after-result", CLOSING), ("hang-after-tool", ("tool_result", "item.completed"))]
)
def test_it_hangs_until_a_signal(play, cli, scenario, last):
    running = play(scenario, cli)
    read_until(running, *(f'"type":"{name}"' for name in last))
    running.process.terminate()
    run = running.wait()
    assert (run.returncode, run.stdout) == (143, "")


@every_cli
def test_the_closing_event_is_missing(play, cli):
    run = play("missing-result", cli).wait()
    assert (run.returncode, "simulator" in run.stdout, set(types(run)) & set(CLOSING)) == (0, True, set())


def test_claudes_result_is_empty(play):
    run = play("empty-result", "claude").wait()
    assert ("simulator" in run.stdout, run.events[-1]["result"]) == (True, "")


def test_an_api_failure_looks_like_success(play):
    run = play("error-as-success", "claude").wait()
    last = run.events[-1]
    assert (run.returncode, run.stderr, last["subtype"], last["is_error"], last["api_error_status"]) == (
        0,
        "",
        "success",
        True,
        400,
    )


def test_codex_reconnects_and_succeeds(play):
    run = play("reconnecting", "codex").wait()
    assert [event["message"][:19] for event in run.events if event["type"] == "error"] == [
        "Reconnecting... 1/5",
        "Reconnecting... 2/5",
    ]
    assert (run.returncode, types(run)[-1]) == (0, "turn.completed")


@every_cli
def test_a_huge_line(play, cli):
    run = play("huge-line", cli).wait()
    assert (max(map(len, run.stdout.split("\n"))), types(run)[-1] in CLOSING) == (11 * 2**20, True)


@every_cli
def test_raw_line_separators(play, cli):
    wanted = "Incomplete JSON segment" if cli == "gemini" else "\u2029three"  # The real gemini cannot read them.
    assert wanted in play("line-separators", cli).wait().stdout


@every_cli
def test_a_flood_on_stderr_blocks_whoever_reads_only_stdout(play, cli):
    running = play("stderr-flood", cli)
    assert select.select([running.process.stdout, running.process.stderr], [], [])[0] == [running.process.stderr]
    run = running.wait()
    assert (len(run.stderr) > 200_000, types(run)[-1] in CLOSING) == (True, True)


@every_cli
def test_stdout_is_cut_in_the_middle_of_a_line(play, cli):
    stdout = play("cut-stdout", cli).wait().stdout
    assert (len(stdout), stdout.endswith("\n")) == (65536, False)


def test_stdout_comes_only_in_whole_blocks(play):
    running = play(
        {"say": "x", "harness": {"faults": [{"stdout_blocks": 7}, {"crash": "SIGKILL", "after": "exit"}]}}, "codex"
    )
    stdout = running.wait().stdout
    assert (len(stdout) > 100, len(stdout) % 7) == (True, 0)


@every_cli
def test_sigterm_is_ignored(play, cli):
    running = play("ignore-sigterm", cli)
    read_until(running, "simulator")
    running.process.send_signal(signal.SIGTERM)
    running.process.send_signal(signal.SIGKILL)
    assert running.wait().returncode == -signal.SIGKILL


def test_an_ignored_sigterm_does_not_stop_the_turn(play, sim_harness):
    running = play({"say": "one two", "hold": "g", "harness": {"faults": [{"ignore_sigterm": True}]}}, "claude")
    sim_harness.wait("g")
    running.process.terminate()
    sim_harness.release("g")
    assert running.wait().events[-1]["result"] == "one two"


@every_cli
def test_a_child_keeps_stdout_open(play, cli):
    process = play("orphan-holds-stdout", cli).process
    assert process.wait() == 0
    os.set_blocking(process.stdout.fileno(), False)
    assert b"simulator" in os.read(process.stdout.fileno(), 1 << 20)
    with pytest.raises(BlockingIOError):
        os.read(process.stdout.fileno(), 1)


@every_cli
def test_it_waits_for_the_end_of_stdin_and_still_reads_it(play, sim_provider, cli):
    waiting = {"include": "echo", "harness": {"faults": [{"stderr": "started"}, {"wait_for_stdin": True}]}}
    running = play(waiting, cli, keep_stdin_open=True)
    assert (running.process.stderr.readline(), sim_provider.requests) == ("started\n", [])
    assert running.wait(stdin="late words").stdin == "late words"


@every_cli
def test_a_crash_and_an_exit_code(play, cli):
    assert play("crash", cli).wait().returncode == -signal.SIGKILL
    run = play({"say": "x", "harness": {"faults": [{"delay": "1ms"}, {"exit": 7}]}}, cli).wait()
    assert (run.returncode, run.stdout) == (7, "")


@every_cli
def test_the_version_is_the_scenarios(fake, cli):
    assert "9.8.7" in fake.run(cli, "--version", scenario={"harness": {"version": "9.8.7"}}).stdout


@pytest.mark.parametrize("name", ["opencode", "claude"])
def test_raw_lines_are_replayed_under_any_name(tmp_path, name):
    lines = [
        "plain {{ text }}",
        {"stdout": {"n": 1}, "delay": "1ms"},
        {"stderr": "half", "newline": False, "exit": 3},
        "never",
    ]
    (tmp_path / "raw.json").write_text(json.dumps({"harness": {"raw": lines}}))
    [program] = shims.write(str(tmp_path), [name], {"SIM_SCENARIO": str(tmp_path / "raw.json")})
    done = subprocess.run([program, "--any", "flags"], env={}, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (3, 'plain {{ text }}\n{"n":1}\n', "half")
