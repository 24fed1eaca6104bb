"""The fakes do what the real CLIs were recorded doing, and the check that says so can be trusted."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from recordings.cases import Case, case_names, recording_names
from recordings.recorder import record
from recordings.runner import run_case

from support import real

# For each CLI, a case with events, hooks, a collected file and watched strings.
RICH_CASES = ["claude/hook-stop-block", "codex/hook-stop", "gemini/hook-before-tool"]
QUICK_CASES = ["claude/print-stream-tool", "codex/exec-json-tool", "gemini/tool-mcp"]


@pytest.mark.parametrize("name", case_names())
def test_fake_matches_recording(name, shim_folder):
    case = Case(name)
    if diff := case.differences(case.read_recording(), run_case(case, shim_folder), ("real", "fake")):
        pytest.fail("\n".join(diff), pytrace=False)


def test_cases_and_recordings_pair_up():
    assert case_names()
    assert case_names() == recording_names()


@pytest.mark.parametrize("name", QUICK_CASES)
def test_real_cli_matches_recording(name):
    if obstacle := real.obstacle(real.BIN / Case(name).cli.name):
        pytest.skip(obstacle)
    recorder = subprocess.run(
        [sys.executable, "-m", "recordings", "--check", name],  # It seals itself, and the scripted model with it.
        env={"PATH": os.environ["PATH"], "PYTHONPATH": str(Path(__file__).parent)},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert (recorder.returncode, recorder.stdout.split()) == (0, ["same", name]), recorder.stdout + recorder.stderr


def change_event_field(stored):
    stored["runs"][0]["stdout"][-1]["type"] = "planted"


def add_event_field(stored):
    stored["runs"][0]["stdout"][-1]["planted"] = None


def drop_event(stored):
    stored["runs"][0]["stdout"].pop()


def reverse_events(stored):
    stored["runs"][0]["stdout"].reverse()


def change_exit_status(stored):
    stored["runs"][0]["exit"] += 1


def change_hook_payload(stored):
    stored["hooks"][0]["payload"]["cwd"] = "${ROOT}/home"


def change_file(stored):
    first_file, *_ = next(files for files in stored["files"].values() if files)
    first_file.append("planted")


def change_what_model_saw(stored):
    next(watched for watched in stored["model_saw"] if watched).pop()


def change_request_field(stored):
    stored["requests"][0]["tools"] = "planted"


def add_request_field(stored):
    stored["requests"][-1]["planted"] = None


@pytest.mark.parametrize("name", RICH_CASES)
@pytest.mark.parametrize(
    "plant",
    [
        change_event_field,
        add_event_field,
        drop_event,
        reverse_events,
        change_exit_status,
        change_hook_payload,
        change_file,
        change_what_model_saw,
        change_request_field,
        add_request_field,
    ],
)
def test_planted_difference_is_caught(name, plant):
    case = Case(name)
    stored = case.read_recording()
    assert not case.differences(case.read_recording(), stored)
    plant(stored)
    assert case.differences(case.read_recording(), stored)


def with_ids_swapped(value):
    text = json.dumps(value).replace("<uuid:1>", "<swap>").replace("<uuid:2>", "<uuid:1>").replace("<swap>", "<uuid:2>")
    return json.loads(text)


def test_ids_swapped_in_one_place_are_caught():
    case = Case("claude/hook-stop-block")
    stored = case.read_recording()
    stored["hooks"] = with_ids_swapped(stored["hooks"])
    assert case.differences(case.read_recording(), stored)


def test_ids_swapped_everywhere_are_the_same_ids():
    case = Case("claude/hook-stop-block")
    assert not case.differences(case.read_recording(), with_ids_swapped(case.read_recording()))


@pytest.mark.parametrize(("duration", "is_caught"), [(123456, False), ("123456", True), (None, True)])
def test_a_key_whose_value_is_free_keeps_its_type(duration, is_caught):
    case = Case("claude/hook-stop-block")
    stored = case.read_recording()
    stored["runs"][0]["stdout"][-1]["duration_ms"] = duration
    assert bool(case.differences(case.read_recording(), stored)) == is_caught


@pytest.mark.parametrize(("delay", "is_caught"), [(1000, False), (1250, False), (625, True), (2000, True)])
def test_only_the_jitter_of_a_retry_is_free(delay, is_caught):
    case = Case("claude/fail-429-then-ok")
    stored = case.read_recording()
    stored["runs"][0]["stdout"][1]["retry_delay_ms"] = delay
    assert bool(case.differences(case.read_recording(), stored)) == is_caught


def test_false_is_not_zero():
    case = Case("claude/hook-stop-block")
    stored = case.read_recording()
    stored["runs"][0]["stdout"][-1]["is_error"] = 0
    assert case.differences(case.read_recording(), stored)


@pytest.fixture
def own_case(tmp_path):
    """Writes a claude case in a folder of the test's own."""

    def write(**spec):
        (tmp_path / "cases" / "claude").mkdir(parents=True)
        (tmp_path / "cases" / "claude" / "own.yaml").write_text(json.dumps(spec))
        return Case("claude/own", tmp_path)

    return write


def outcome(status=0, duration_ms=1):
    return {"runs": [{"exit": status, "stdout": [{"duration_ms": duration_ms}], "stderr": []}], "hooks": []}


@pytest.mark.parametrize(
    ("before", "first", "second", "write", "verdict", "after"),
    [
        (None, outcome(), outcome(), True, "new", outcome()),
        (None, outcome(), outcome(), False, "new", None),
        (outcome(), outcome(duration_ms=2), outcome(duration_ms=3), True, "same", outcome()),
        (outcome(), outcome(status=1), outcome(status=1), True, "changed", outcome(status=1)),
        (outcome(), outcome(status=1), outcome(status=1), False, "changed", outcome()),
        (outcome(), outcome(status=1), outcome(status=2), True, "unstable", outcome()),
    ],
)
def test_recorder_writes_only_real_changes(own_case, before, first, second, write, verdict, after):
    case = own_case()
    if before:
        case.write_recording(before)
    assert record(case, first, second, write)[0] == verdict
    assert (case.read_recording() if case.recording_path.exists() else None) == after


@pytest.fixture
def run_shell(own_case, tmp_path):
    """Plays one run with a shell script in the CLI's place."""
    (tmp_path / "claude").symlink_to("/bin/sh")
    return lambda script, **run: run_case(own_case(runs=[{"argv": ["-c", script], **run}]), tmp_path)["runs"][0]


def test_dialog_sends_back_what_it_saved(run_shell):
    dialog = [{"until": {"ask": {}}, "save": {"ID": "ask.id"}}, {"send": {"answer": "${ID}"}}]
    run = run_shell("""echo hello; echo '{"ask": {"id": 7}}'; cat""", dialog=dialog)
    assert run == {"exit": 0, "stdout": ["hello", {"ask": {"id": 7}}, {"answer": 7}], "stderr": []}


@pytest.mark.parametrize("step", [{"until": "never"}, {"requests": 1}])
def test_dialog_is_stuck_once_the_cli_has_gone(run_shell, step):
    run = run_shell("echo hello; exit 3", dialog=[{"until": "hello"}, step])
    assert (run["dialog_stuck_at_step"], run["exit"]) == (2, 3)


def test_cli_that_outlives_its_timeout_is_reported(run_shell):
    assert run_shell("cat", keep_stdin_open=True, timeout=0.1)["exit"] == "still running"
