"""The fakes with broken streams, missing folders, signals at a bad time, and a Python that has no `select.poll`."""

import json
import os
import select
import signal
import subprocess
import sys

import pytest

from simulators.harness import NAMES

from support.fakes import ALLOWING, STREAMING

every_cli = pytest.mark.parametrize("cli", NAMES)
# The command line of each two-way protocol, and a message that gets an answer.
TWO_WAY = {
    "claude": (
        ["-p", "--input-format", "stream-json", *STREAMING["claude"]],
        {"type": "user", "message": {"role": "user", "content": "go"}},
    ),
    "codex": (
        ["app-server"],
        {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "a", "version": "1"}}},
    ),
    "gemini": (["--acp"], {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"protocolVersion": 1}}),
}
RUNS = {
    **{f"{cli}-one-shot": ([cli, *ALLOWING[cli], *STREAMING[cli]], "") for cli in NAMES},
    **{f"{cli}-two-way": ([cli, *argv], json.dumps(message) + "\n") for cli, (argv, message) in TWO_WAY.items()},
    **{f"{cli}-subcommand": ([cli, "mcp", "add", "a", "--", "b"], "") for cli in ("claude", "codex")},
}
every_run = pytest.mark.parametrize("run", RUNS)


def in_shell(fake, run, line, **options):
    argv, stdin = RUNS[run]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "env": fake.environment("hello"), **options}
    return subprocess.run(["sh", "-c", line, "sh", *argv], input=stdin, cwd=fake.work, text=True, timeout=60, **options)


def patched(change):
    """A shell line that runs a fake in a Python which `change` has altered."""
    program = f"import sys; {change}; from simulators.harness.launch import launch; launch(sys.argv.pop(1))"
    return f'exec "{sys.executable}" -c "{program}" "$@"'


@every_run
def test_closed_streams_lead_nowhere(fake, run):
    assert in_shell(fake, run, 'exec "$@" >&- 2>&-').returncode == 0


@every_run
@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_stdout(fake, run):
    done = in_shell(fake, run, 'exec "$@" >/dev/full')
    assert (done.returncode, done.stderr.splitlines()[-1]) == (
        1,
        "sim: cannot write to stdout: No space left on device",
    )
    assert "Traceback" not in done.stderr


@every_cli
@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_stderr(fake, cli):
    env = fake.environment("stderr-flood")
    assert in_shell(fake, f"{cli}-one-shot", 'exec "$@" 2>/dev/full', env=env).returncode == 1


@every_run
def test_a_reader_that_has_left(fake, run):
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing) as stdout:
        done = in_shell(fake, run, 'exec "$@"', stdout=stdout)
    wanted = (0, []) if run.endswith("two-way") else (141, ["sim: cannot write to stdout: Broken pipe"])
    assert (done.returncode, done.stderr.splitlines()[-1:]) == wanted


@every_cli
def test_a_deleted_working_folder(fake, cli):
    done = in_shell(fake, f"{cli}-one-shot", 'rmdir "$PWD"; exec "$@"')
    assert (done.returncode, done.stderr) == (1, "sim: the working folder no longer exists\n")


@every_cli
def test_a_working_folder_that_a_command_deletes(fake, cli):
    steps = [{"shell": 'rm -r "$PWD"'}, {"shell": "true"}, {"say": "done"}]
    done = fake.run(cli, *ALLOWING[cli], scenario={"execute": True, "steps": steps})
    assert (done.returncode, done.stdout, fake.work.exists()) == (0, "done\n", False)


@every_cli
def test_no_scratch_folder(fake, cli):
    line = patched("import os; os.makedirs = lambda *_, **__: os.mkdir('/dev/null/a')")
    done = in_shell(fake, f"{cli}-one-shot", line, env=fake.environment("hello", {"HOME": None, "SIM_JOURNAL": None}))
    assert (done.returncode, done.stderr.count("\n"), "private folder" in done.stderr) == (1, 1, True)


@pytest.mark.parametrize("run", [run for run in RUNS if "subcommand" not in run])
def test_without_poll(fake, run):
    env = fake.environment({"execute": True, "steps": [{"shell": "echo hi"}, {"say": "done"}]})
    done = in_shell(fake, run, patched("import select; del select.poll"), env=env)
    assert (done.returncode, bool(done.stdout), "Traceback" in done.stderr) == (0, True, False)


@pytest.fixture
def lifeline(fake):
    """A pipe that a child holds open. It is readable once the child has written, and again once the child is gone."""
    os.mkfifo(path := fake.work / "lifeline")
    with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as pipe:
        yield lambda: select.select([pipe], [], [], 60)[0] and pipe.read(1)


def start_holding(fake, cli, faults=(), command="exec >lifeline; echo; sleep 100"):
    scenario = {"execute": True, "steps": [{"shell": command}, {"say": "done"}], "harness": {"faults": list(faults)}}
    return subprocess.Popen(
        [fake.shims / cli, *ALLOWING[cli], *STREAMING[cli]],
        env=fake.environment(scenario),
        cwd=fake.work,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGQUIT, signal.SIG_DFL),
    )


@every_cli
@pytest.mark.parametrize("stop", [signal.SIGQUIT, signal.SIGHUP], ids=lambda stop: stop.name)
def test_a_signal_leaves_no_child(fake, lifeline, cli, stop):
    with start_holding(fake, cli) as process:
        assert lifeline() == b"\n"
        process.send_signal(stop)
        assert (process.wait(60) != 0, lifeline()) == (True, b"")


@pytest.mark.parametrize(("cli", "stop"), [("claude", 15), ("codex", 2), ("gemini", 15)])
def test_a_signal_ends_a_fake_that_nobody_reads(fake, lifeline, cli, stop):
    command = "exec 3>lifeline; echo >&3; sleep 100 &"
    with start_holding(fake, cli, [{"oversized_line": "2MB", "after": "tool"}], command) as process:
        assert lifeline() == b"\n"
        while b"xxxx" not in (seen := process.stdout.read1()):
            assert seen
        process.send_signal(stop)
        assert (process.wait(60), lifeline()) == (128 + stop, b"")
