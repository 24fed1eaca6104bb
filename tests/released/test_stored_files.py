"""What users stored with release 0.1.0 still opens whole.

That release wrote all of `files/` but `scenario.yaml`, which each fake played once. Never write them again with newer
code. Only the paths were changed, into the variables that the fixture fills in.
"""

import hashlib
import json
import re
import subprocess
import sys
import sysconfig
from pathlib import Path
from string import Template

import pytest

import simulators
from simulators.harness import NAMES
from simulators.provider.inspector import saved

from support.fakes import SIM, bare_environment

FILES = Path(__file__).parent / "files"
ASKING = {"claude": ["-p"], "codex": ["exec", "--skip-git-repo-check"], "gemini": ["--yolo", "-p"]}
RESUMING = {
    "claude": ["-p", "again", "--continue"],
    "codex": ["exec", "--skip-git-repo-check", "resume", "--last", "again"],
    "gemini": ["-p", "again", "--resume", "latest"],
}


@pytest.fixture
def stored(fake):
    work = str(fake.work)
    variables = {
        "ROOT": fake.root,
        "WORK": work,
        "WORK_SLUG": re.sub("[^A-Za-z0-9]", "-", work),
        "WORK_HASH": hashlib.sha256(work.encode()).hexdigest(),
        "PYTHON": sys.executable,
        "PACKAGE_ROOT": Path(simulators.__file__).parent.parent,
        "LIBRARIES": sysconfig.get_path("purelib"),
    }

    def filled(text):
        return Template(text).safe_substitute(variables)

    paths = (path for path in FILES.rglob("*") if path.is_file())
    fake.write({filled(str(path.relative_to(FILES))): filled(path.read_text("utf-8")) for path in paths})
    return fake.root


def output_of(fake, *command):
    done = subprocess.run(command, env=bare_environment(fake.home), cwd=fake.work, input=b"", capture_output=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.decode()


def test_the_starter_scenario_passes_its_examples(fake, stored):
    assert "1 example" in output_of(fake, SIM, "check", stored / "starter.yaml")


@pytest.mark.parametrize("cli", NAMES)
def test_a_shim_plays_the_scenario_that_is_baked_into_it(fake, stored, cli):
    shim = stored / "bin" / cli
    shim.chmod(0o755)
    assert output_of(fake, shim, *ASKING[cli], "second-question").strip() == "second-answer"


@pytest.mark.parametrize("cli", NAMES)
def test_a_session_is_resumed_with_its_prompt_result_and_answer(fake, stored, cli):
    sessions = set(fake.home.rglob("*.jsonl"))
    done = fake.run(cli, *RESUMING[cli], scenario=stored / "scenario.yaml")
    assert done.stdout.strip() == "All remembered.", done.stderr
    assert sum("All remembered." in path.read_text("utf-8") for path in sessions) == 1


@pytest.mark.parametrize(("name", "answer"), [("claude", "first-answer"), ("provider", "You said: first-question")])
def test_a_journal_opens_and_becomes_a_scenario_that_replays_it(fake, stored, name, answer):
    journal = stored / f"journal-{name}.jsonl"
    written = [json.loads(line) for line in journal.read_bytes().splitlines()]
    [opened] = saved.read(journal.read_bytes()).scopes.values()
    assert [{key: now[key] for key in then} for now, then in zip(opened, written, strict=True)] == written
    output_of(fake, SIM, "record", journal, "-o", "recorded.yaml")
    done = fake.run("claude", "-p", "first-question", scenario=fake.work / "recorded.yaml")
    assert done.stdout.strip() == answer, done.stderr
