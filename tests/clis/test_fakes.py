"""What all three fakes promise."""

import os
import pwd
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from simulators.harness import NAMES

from support.fakes import ALLOWING, HOOKS, STREAMING

pytestmark = pytest.mark.parametrize("cli", NAMES)
CHECKOUT = Path(__file__).parent.parent.parent
PLAIN = {cli: argv[:2] for cli, argv in ALLOWING.items()}
BUSY = {
    "execute": True,
    "steps": [
        {"think": "Hm.", "say": "{{ fake.sentence() }}", "call": [{"shell": "echo a"}, {"shell": "echo b"}]},
        {"write": {"path": "f", "content": "x\n"}},
        {"say": "Done.", "fail": {"status": 503, "times": 1}},
    ],
}


def test_with_nothing_set_up_it_plays_hello_from_a_checkout(fake, cli):
    env = {"HOME": str(fake.home), "PATH": f"{CHECKOUT}/bin:/usr/bin:/bin"}
    done = subprocess.run([cli, *PLAIN[cli]], env=env, cwd=fake.work, input="", capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "Hello from the simulator.\n")


def test_two_fresh_runs_give_identical_bytes_and_a_third_in_the_same_home_has_other_ids(fake, cli):
    def run():
        done = fake.run(cli, *ALLOWING[cli], *STREAMING[cli], scenario=BUSY)
        assert done.returncode == 0
        return done.stdout, done.stderr, {path: path.read_bytes() for path in fake.home.rglob("*") if path.is_file()}

    first = run()
    for folder in (fake.home, fake.work):
        shutil.rmtree(folder)
        folder.mkdir()
    assert run() == first
    assert run()[0].splitlines()[0] != first[0].splitlines()[0]
    ids = [tool["id"] for tool in fake.journal("tool")]
    assert (len(ids), len(set(ids))) == (9, 6)


def test_an_endless_turn_ends_with_a_clear_error(fake, cli):
    endless = {"shell": "echo {{ step }}", "harness": {"max_steps": 4}}
    for env, steps in (({}, 4), ({"SIM_MAX_STEPS": 7}, 11)):
        done = fake.run(cli, *ALLOWING[cli], scenario=endless, env=env)
        assert done.returncode != 0
        assert "SIM_MAX_STEPS" in done.stdout + done.stderr
        assert len(fake.journal("tool")) == steps


@pytest.mark.slow
def test_the_limit_is_a_thousand_steps(fake, cli):
    done = fake.run(cli, *ALLOWING[cli], scenario={"shell": "echo {{ step }}"}, env={"SIM_JOURNAL": None}, timeout=300)
    assert done.returncode != 0
    assert "has not ended after 1000 steps" in done.stdout + done.stderr


@pytest.mark.parametrize(
    ("scenario", "words"),
    [
        ("helo", "Did you mean 'hello'?"),
        ({"sey": "x"}, "scenario.json:2:3: sey"),
        ({"say": "x", "hold": "g"}, "uses `hold`"),
    ],
)
def test_a_scenario_that_cannot_be_played_is_refused(fake, cli, scenario, words):
    done = fake.run(cli, *PLAIN[cli], scenario=scenario)
    assert (done.returncode, done.stdout) == (1, "")
    assert words in done.stderr
    assert "Traceback" not in done.stderr


def test_it_calls_only_loopback(fake, cli):
    fake.write({"home/.gemini/settings.json": {"security": {"auth": {"selectedType": "gemini-api-key"}}}})
    variables = dict.fromkeys(
        ("ANTHROPIC_BASE_URL", "OPENAI_BASE_URL", "GOOGLE_GEMINI_BASE_URL"), "http://models.invalid"
    )
    variables |= dict.fromkeys(("ANTHROPIC_API_KEY", "CODEX_API_KEY", "GEMINI_API_KEY"), "dummy")
    more = ["--skip-git-repo-check"] * (cli == "codex") + ["--skip-trust"] * (cli == "gemini")
    done = fake.run(cli, *PLAIN[cli], *more, env=variables)
    assert done.returncode == 1
    assert "models.invalid is not on loopback" in done.stderr


# Runs a fake that takes argv[2] for the account's home, and lists the files and modules that it opens.
WATCHED = """
import os, pwd, sys
cli, account, log = sys.argv[1:4]
sys.argv[1:4] = []
if account:
    pwd.getpwuid = lambda uid: pwd.struct_passwd(("user", "", 0, 0, "", account, ""))
out = os.open(log, os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
def watch(event, args):
    if event == "import" or event == "open" or event.startswith(("os.", "shutil.")):
        os.write(out, f"{event} {args[:1] if event == 'import' else args[:2]}\\n".encode())
sys.addaudithook(watch)
from simulators.harness.launch import launch
launch(cli)
"""


def watched(fake, cli, *argv, account="", scenario=None, env=None, cwd=None):
    log = fake.root / "audit.log"
    environment = fake.environment(scenario, {"SIM_JOURNAL": None, **(env or {})})
    command = [sys.executable, "-c", WATCHED, cli, str(account), log, *argv]
    done = subprocess.run(command, env=environment, cwd=cwd or fake.work, input="", capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return log.read_text()


def test_with_the_accounts_real_home_it_touches_none_of_its_cli_folders(fake, cli):
    home = pwd.getpwuid(os.getuid()).pw_dir
    log = watched(fake, cli, *ALLOWING[cli], scenario=BUSY, env={"HOME": home})
    assert f"/home/.{cli}/" in log
    assert [line for line in log.splitlines() if any(f"'{home}/.{name}" in line for name in NAMES)] == []


def test_nor_when_they_are_named_outright_or_are_the_projects(fake, cli):
    hook = {"hooks": {event: [{"hooks": [{"type": "command", "command": "touch hooked"}]}] for event in HOOKS[cli]}}
    fake.write({f"home/.{cli}/{name}": hook for name in ("settings.json", "hooks.json")})
    named = {
        "CLAUDE_CONFIG_DIR": fake.home / ".claude",
        "CODEX_HOME": fake.home / ".codex",
        "GEMINI_CLI_HOME": fake.home,
    }
    log = watched(fake, cli, *ALLOWING[cli], account=fake.home, scenario=BUSY, env=named, cwd=fake.home)
    assert [line for line in log.splitlines() if f"'{fake.home}/.{cli}" in line] == []
    assert sorted(path.name for path in fake.home.rglob("*")) == [f".{cli}", "f", "hooks.json", "settings.json"]


def test_a_cached_scenario_plays_without_any_heavy_import(fake, cli):
    watched(fake, cli, *PLAIN[cli], scenario="echo")
    loaded = {
        line.split("'")[1]
        for line in watched(fake, cli, *PLAIN[cli], scenario="echo").splitlines()
        if line.startswith("import")
    }
    assert "simulators.engine.player" in loaded
    heavy = "aiohttp asyncio click dataclasses faker hashlib jinja2 orjson pathlib pydantic socket subprocess yaml"
    assert loaded & set(heavy.split()) == set()


def test_the_harness_shows_what_a_fake_did(sim_harness, cli):
    sim_harness.load(
        {"execute": True, "steps": [{"shell": "touch no"}, {"write": {"path": "yes", "content": "\n"}}, {"say": "ok"}]}
    )
    sim_harness.add_hook(cli, HOOKS[cli][0], "if grep -q 'touch no'; then echo never >&2; exit 2; fi")
    run = sim_harness.run(cli, *ALLOWING[cli], *STREAMING[cli], stdin="my key is sk-" + "a" * 30)
    assert (run.returncode, run.argv, run.stdin) == (0, ALLOWING[cli] + STREAMING[cli], "my key is [redacted]")
    assert [(hook.event, hook.exit, hook.stderr) for hook in run.hooks] == [
        (HOOKS[cli][0], 2, "never\n"),
        (HOOKS[cli][0], 0, ""),
    ]
    assert run.hooks[0].payload["tool_input"]["command"] == "touch no"
    yes = str(sim_harness.workspace / "yes")
    assert [(tool.denied_by, tool.executed, tool.changed) for tool in run.tools] == [
        ("hook", False, []),
        ("", True, [yes]),
    ]
    assert run.approvals[-1].allowed
    assert run.events[-1]["type"] in ("result", "turn.completed")
    assert sorted(os.listdir(sim_harness.workspace)) == [".git", "yes"]


@pytest.mark.scenario({"sequence": [{"say": "first"}, {"say": "second"}]})
def test_counters_are_shared_between_processes_even_with_an_emptied_environment(sim_harness, cli):
    command = [sim_harness.path(cli), *PLAIN[cli]]
    answers = [
        subprocess.run(command, env={}, cwd=sim_harness.workspace, input=b"", capture_output=True) for _ in range(2)
    ]
    assert [done.stdout for done in answers] == [b"first\n", b"second\n"]


@pytest.mark.scenario({"say": "one two", "hold": "middle"})
def test_a_gate_holds_a_turn_for_a_signal_or_until_it_is_released(sim_harness, cli):
    interrupted = sim_harness.start(cli, *PLAIN[cli])
    sim_harness.wait("middle")
    interrupted.process.send_signal(signal.SIGTERM)
    assert interrupted.wait().returncode == {"codex": 1}.get(cli, 143)
    sim_harness.release("middle")
    assert sim_harness.run(cli, *PLAIN[cli]).stdout == "one two\n"
