"""`sim verify` catches what differs, and is never green without having compared. codex stands for all: it is quick."""

import os
import pty
import signal
import subprocess
from pathlib import Path

import pytest

from simulators.harness import shims

from support import real

CODEX = ("--cli", "codex")
WRITING = {
    "execute": True,
    "steps": [{"shell": "echo final > note"}, {"say": "Done."}],
    "examples": [{"prompt": "go"}],
}
# Each is a real codex that has been tampered with, and the difference that must then be the only one.
PLANTS = {
    "events": (
        """"$REAL" "$@" | sed 's/"text":"Done."/"text":"Planted."/'""",
        {"path": "events.4(item.completed).item.text", "real": "Planted.", "fake": "Done."},
    ),
    "hooks": (
        """"$REAL" "$@"; sed -i 's/"source":"startup"/"source":"planted"/' ../hooks/*""",
        {"path": "hooks.0(SessionStart).source", "real": "planted", "fake": "startup"},
    ),
    "files": (
        '"$REAL" "$@"; printf final > note',
        {"path": "files.0(note).lines.0", "real": "final", "fake": "final\n"},
    ),
    "exit": ('"$REAL" "$@"; exit 7', {"path": "exit", "real": 7, "fake": 0}),
}


def install_wrapped_codex(machine, script):
    head = f'REAL="{machine.real("codex")}"\n[ "$1" = --version ] && exec "$REAL" "$@"'
    machine.install_script("codex", f"{head}\n{script}")


def install_stand_in(machine, script="exit 9"):
    """For where no real CLI is to be reached."""
    machine.install_script("codex", f'[ "$1" = --version ] && exec echo codex-cli 9.8.7\n{script}')


def only_outcome(report):
    [finding] = report["clis"]
    [outcome] = finding["outcomes"]
    return outcome


@pytest.mark.parametrize("kind", PLANTS)
def test_a_planted_difference_is_caught(machine, kind):
    script, difference = PLANTS[kind]
    install_wrapped_codex(machine, script)
    status, report = machine.report(WRITING, *CODEX)
    assert (status, report["verdict"], only_outcome(report)["differences"]) == (1, "different", [difference])


@pytest.mark.slow
@pytest.mark.parametrize(("scenario", "status"), [("parallel-tools", 0), ("tool-once", 1)])
def test_the_real_cli_runs_again_only_when_calls_have_raced(machine, scenario, status):
    ran = machine.root / "ran"
    install_wrapped_codex(machine, f'"$REAL" "$@"; test -e {ran} || {{ touch {ran}; exit 7; }}')
    assert machine.verify(scenario, *CODEX).returncode == status


def test_the_report_for_a_reader_shows_text_as_text(machine):
    install_wrapped_codex(machine, '"$REAL" "$@"; exit 7')
    done = machine.verify("hello", *CODEX, "--prompt", "--[red]\x1b[2J")
    assert (done.returncode, done.stderr) == (1, "")
    assert done.stdout.splitlines()[0] == "Scenario hello, in a network namespace with loopback alone."
    assert done.stdout.splitlines()[3:] == [
        '  different "--[red]\\u001b[2J": 4 events, 6 hook payloads, 1 file and the exit status',
        *("    exit", "      real  7", "      fake  0", ""),
        "The fake differs in 1 of 1 run.",
    ]


def test_a_cli_gets_nothing_of_the_callers(machine):
    seen = machine.root / "seen"
    install_stand_in(machine, f"env > {seen}; tail -n +3 /proc/net/dev > {seen}.net")
    machine.real("codex")  # Skips where there is no namespace.
    machine.verify("hello", *CODEX, env={"OPENAI_API_KEY": "my-own", "MY_SETTING": "my-own"})
    assert "OPENAI_API_KEY=sim-dummy-key" in seen.read_text()
    assert "my-own" not in seen.read_text()
    assert f"HOME={machine.root}\n" not in seen.read_text()
    assert [line.split()[0] for line in Path(f"{seen}.net").read_text().splitlines()] == ["lo:"]


def test_it_says_when_it_has_no_namespace(machine):
    machine.install("codex")
    (machine.bin / "unshare").unlink()
    done = machine.verify("hello", around=real.sealed)  # The test seals it all the same.
    assert done.returncode == 0, done.stdout + done.stderr
    assert "NOT cut off from the network" in done.stdout
    assert "missing   there is no real gemini on PATH" in done.stdout


def test_with_no_cli_installed_nothing_is_green(machine):
    done = machine.verify("hello")
    assert (done.returncode, done.stdout.splitlines()[-1]) == (3, "Nothing was compared.")


@pytest.mark.slow
def test_a_cli_that_is_named_has_to_be_compared(machine):
    machine.install("codex")
    status, report = machine.report("hello", *CODEX, "--cli", "claude")
    assert (status, report["verdict"]) == (3, "incomplete")
    assert [finding["state"] for finding in report["clis"]] == ["installed", "missing"]


@pytest.mark.parametrize("launcher", ["shim", "script"])
def test_a_fake_on_path_is_passed_over(machine, shim_folder, launcher):
    first = machine.root / "first"
    shims.write(str(first), ["codex"], {})
    if launcher == "script":
        (first / "codex").write_text(f'#!/bin/sh\nexec {shim_folder}/codex "$@"\n')
    machine.path.insert(0, first)
    status, report = machine.report("crash", *CODEX)
    assert (status, report["clis"][0]["reason"]) == (
        3,
        f"there is no real codex on PATH; {first}/codex is one of our fakes",
    )
    install_stand_in(machine)
    [finding] = machine.report("crash", *CODEX)[1]["clis"]
    assert (finding["program"], finding["real_version"]) == (str(machine.bin / "codex"), "9.8.7")


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ('exec FAKES/codex "$@"', "the codex on PATH starts one of our fakes"),
        ("echo no luck >&2; exit 9", "the real codex exited with 9 before the scenario was asked. It said: no luck"),
    ],
)
def test_a_run_that_proves_nothing_fails(machine, shim_folder, script, reason):
    install_stand_in(machine, script.replace("FAKES", str(shim_folder)))
    status, report = machine.report("hello", *CODEX)
    assert (status, only_outcome(report)["verdict"], only_outcome(report)["reason"]) == (3, "failed", reason)


@pytest.mark.slow
def test_a_cli_that_never_ends_fails(machine):
    install_stand_in(machine, "exec sleep 600")
    status, report = machine.report("hello", *CODEX, "--timeout", "5")
    assert (status, only_outcome(report)["reason"]) == (3, "the real codex was still running after 5 s (see --timeout)")


def test_a_cli_that_does_not_start_is_named(machine):
    machine.install_script("codex", "echo node is missing >&2; exit 127")
    status, report = machine.report("hello", *CODEX)
    assert (status, report["clis"][0]["state"]) == (3, "broken")
    assert report["clis"][0]["reason"].endswith("It exited with 127, and said: node is missing")


@pytest.mark.parametrize(
    ("scenario", "reason"),
    [
        ({"say": "x", "harness": {"faults": [{"hang": True}]}}, "only a fake can act out `harness.faults` (hang)"),
        ({"harness": {"raw": ["x"]}}, "only a fake can replay `harness.raw`"),
        ({"provider": {"upstream": "http://127.0.0.1:9"}}, "`provider.upstream` would answer"),
        ({"shell": "true"}, "rule 'default' has a call without `execute: true`"),
        ({"shell": "true", "execute": True, "returns": "x"}, "rule 'default' has `returns`"),
        ({"say": "x", "fail": "stall"}, "rule 'default' stalls for ever"),
    ],
)
def test_what_a_real_cli_cannot_play_is_skipped_with_the_reason(machine, scenario, reason):
    install_stand_in(machine)
    status, report = machine.report(scenario, *CODEX, "--prompt", "go")
    assert (status, only_outcome(report)["verdict"]) == (3, "skipped")
    assert only_outcome(report)["reason"].startswith(reason)


@pytest.mark.slow
def test_only_what_a_prompt_reaches_counts_and_a_miss_is_no_match(machine):
    machine.install("codex")
    rules = [{"when": {"user": "pretend"}, "shell": "true"}, {"when": {"user": "wait"}, "say": "a b", "hold": "gate"}]
    status, report = machine.report({"rules": rules}, *CODEX, "--prompt", "wait", "--prompt", "other")
    held, missed = report["clis"][0]["outcomes"]
    assert (status, held["verdict"], missed["verdict"]) == (0, "same", "skipped")
    assert missed["reason"].startswith("No rule of scenario 'own' applies.")


def test_a_scenario_without_examples_gets_a_default_prompt(machine):
    machine.install("codex")
    status, report = machine.report({"say": "x"}, *CODEX)
    assert (status, only_outcome(report)["prompt"], only_outcome(report)["verdict"]) == (0, "hi", "same")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP], ids=lambda stop: stop.name)
def test_a_signal_ends_the_cli_and_removes_its_home(machine, stop):
    os.mkfifo(started := machine.root / "started")
    install_stand_in(machine, f'echo $$ "$HOME" > {started}; exec sleep 600')
    command = machine.command("hello", *CODEX)
    if stop != signal.SIGINT:
        command = ["/bin/sh", "-c", 'trap "" INT; exec "$@"', "sh", *command]  # As a script's background job starts.
    assert_a_signal_leaves_nothing(command, machine.env, started, stop)


def assert_a_signal_leaves_nothing(command, env, started, stop):
    with subprocess.Popen(command, env=env, stderr=subprocess.DEVNULL) as sim:
        pid, home = started.read_text().split()
        sim.send_signal(stop)
    assert sim.returncode == 1
    assert not Path(home).exists()
    with pytest.raises(ProcessLookupError):
        os.getpgid(int(pid))


# Holds whoever starts the CLI inside that start, until the verifier's signal has come and been handled.
HELD_IN_THE_START = """
import os, select, signal, subprocess
start = subprocess.Popen.__init__
def held(self, argv, **options):
    if not (argv[0] == os.environ["HELD"] and argv[1] == "exec"):
        return start(self, argv, **options)
    heard, tell = os.pipe2(os.O_NONBLOCK)
    signal.set_wakeup_fd(tell)
    start(self, argv, **options)
    select.select([heard], [], [])
subprocess.Popen.__init__ = held
"""


def test_a_signal_during_the_start_of_the_cli_ends_it_too(machine):
    os.mkfifo(started := machine.root / "started")
    install_stand_in(machine, f'echo $$ "$HOME" > {started}; exec sleep 600')
    (machine.root / "sitecustomize.py").write_text(HELD_IN_THE_START)
    env = machine.env | {"PYTHONPATH": str(machine.root), "HELD": str(machine.bin / "codex")}
    assert_a_signal_leaves_nothing(machine.command("hello", *CODEX), env, started, signal.SIGINT)


def test_a_signal_ends_a_cli_that_is_slow_to_give_its_version(machine):
    os.mkfifo(started := machine.root / "started")
    machine.install_script("codex", f'echo $$ "$HOME" > {started}; exec sleep 600')
    assert_a_signal_leaves_nothing(machine.command("hello", *CODEX), machine.env, started, signal.SIGQUIT)


def test_a_terminal_shows_progress(machine):
    ours, theirs = pty.openpty()
    env = machine.env | {"TERM": "xterm"}
    subprocess.run(machine.command("hello", *CODEX), env=env, stdout=subprocess.DEVNULL, stderr=theirs)
    shown = os.read(ours, 65536).decode(errors="replace")
    os.close(ours)
    os.close(theirs)
    assert "codex" in shown
    assert "/1" in shown
