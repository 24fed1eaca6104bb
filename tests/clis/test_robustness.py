"""The fakes in a crowd, after a crash, and with any command line."""

import json
import os
import signal
import sys
import traceback
from importlib import import_module

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simulators.harness import NAMES, launch

from support.fakes import ALLOWING, STREAMING
from support.fuzzing import examples_of

pytestmark = pytest.mark.parametrize("cli", NAMES)

RECALL = {"when": {"user": "recall"}, "say": r"recalled {{ text | findall('word\\d+') | unique | join(' ') }}"}
ECHOING = {"execute": True, "rules": [RECALL], "steps": [{"shell": "echo {{ user }}"}, {"say": "{{ result }}"}]}
RESUMING = {
    "claude": ["-p", "recall", "--continue"],
    "codex": ["exec", "resume", "--last", "recall"],
    "gemini": ["-p", "recall", "--resume", "latest"],
}


def saying(cli, prompt):
    return [prompt if word == "go" else word for word in ALLOWING[cli]]


def transcripts(home):
    return [path for path in home.rglob("*.jsonl") if {"projects", "sessions", "chats"} & set(path.parts)]


@pytest.mark.parametrize("count", [8, pytest.param(64, marks=pytest.mark.slow)])
def test_many_at_once_in_one_home_keep_their_answers_transcripts_and_records_apart(fake, cli, count):
    fake.write({"scenario.json": ECHOING})
    words = [f"word{number:02}" for number in range(count)]
    fake.run(cli, "--version", scenario=fake.root / "scenario.json")
    started = [fake.start(cli, *saying(cli, word), scenario=fake.root / "scenario.json") for word in words]
    assert [process.communicate()[0].decode().strip() for process in started] == words
    assert sorted(tool["output"].strip() for tool in fake.journal("tool")) == words
    saved = [str([json.loads(line) for line in path.read_bytes().splitlines()]) for path in transcripts(fake.home)]
    assert sorted([word for word in words if word in text] for text in saved) == [[word] for word in words]


def test_many_that_compile_a_scenario_at_once_all_play_it(fake, cli):
    fake.write({"scenario.yaml": "say: fresh"})
    started = [fake.start(cli, *ALLOWING[cli], scenario=fake.root / "scenario.yaml") for _ in range(4)]
    assert [process.communicate()[0] for process in started] == [b"fresh\n"] * 4


def test_a_session_resumes_wherever_a_kill_has_cut_its_last_turn(fake, cli):
    fake.write({"scenario.json": ECHOING})
    scenario = fake.root / "scenario.json"
    fake.run(cli, *saying(cli, "word1"), scenario=scenario)
    [path] = transcripts(fake.home)
    first_turn = path.read_bytes()
    again = [word.replace("recall", "word2") for word in RESUMING[cli]]
    assert fake.run(cli, *again, ALLOWING[cli][-1], scenario=scenario).stdout == "word2\n"
    kept = first_turn
    for line in path.read_bytes().removeprefix(first_turn).splitlines(keepends=True):
        path.write_bytes(kept + line[: len(line) // 2])
        assert fake.run(cli, *RESUMING[cli], scenario=scenario).stdout in ("recalled word1\n", "recalled word1 word2\n")
        kept += line
    assert b"word2" in kept


@pytest.mark.scenario({"execute": True, "shell": "kill -9 $PPID"})
def test_a_session_that_was_killed_during_a_tool_resumes_and_is_not_refused(sim_harness, cli):
    assert sim_harness.run(cli, *saying(cli, "word1"), *STREAMING[cli]).returncode == -signal.SIGKILL
    sim_harness.load(ECHOING)
    assert sim_harness.run(cli, *RESUMING[cli]).stdout == "recalled word1\n"


COMMANDS = "exec resume fork app-server login status auth mcp plugin extensions marketplace add list remove install get"
VALUES = [
    "",
    "-",
    "--",
    "-x",
    "--=",
    "hi",
    "0",
    "-1",
    "1e999",
    "٣",
    "²",
    "a=b",
    "a.b=[",
    "{",
    "{}",
    "[]",
    "\udcff",
    ".",
]


def command_lines(cli):
    flags = import_module(f"simulators.harness.{cli}.settings.flags").FLAGS
    value = st.sampled_from(VALUES)
    flag = st.sampled_from(flags).flatmap(
        lambda flag: st.tuples(
            st.sampled_from(flag.names), *[st.sampled_from([*flag.choices * 9, *VALUES])] * bool(flag.value)
        )
    )
    piece = flag | flag.map(lambda words: ["=".join(words)]) | st.tuples(value | st.sampled_from(COMMANDS.split()))
    start = st.sampled_from([[], ALLOWING[cli], ALLOWING[cli][:2]]) | st.lists(
        st.sampled_from(COMMANDS.split()), max_size=3
    )
    return st.builds(
        lambda first, more: [*first, *(word for words in more for word in words)], start, st.lists(piece, max_size=3)
    )


def status_and_stderr(fake, cli, argv):
    """A forked fake spares the start of an interpreter. The alarm turns a hang into a failure."""
    errors = fake.root / "stderr"
    if not (pid := os.fork()):
        try:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(60)
            for descriptor, path in enumerate([os.devnull, os.devnull, errors]):
                os.dup2(os.open(path, os.O_RDWR | os.O_CREAT | os.O_TRUNC), descriptor)
            os.chdir(fake.work)
            os.environ.clear()
            os.environ.update(fake.environment("echo", {"SIM_JOURNAL": None}))
            sys.argv = [cli, *argv]
            launch.launch(cli)
        finally:
            os.write(2, traceback.format_exc().encode(errors="replace"))
            os._exit(70)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), errors.read_text(errors="replace")


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@settings(examples_of(60))
@given(data=st.data())
def test_no_command_line_gives_a_traceback_or_a_hang(fake, cli, data):
    import_module(f"simulators.harness.{cli}.main")
    status, stderr = status_and_stderr(fake, cli, data.draw(command_lines(cli)))
    assert "Traceback" not in stderr
    assert status >= 0
