"""The kit passes sound connectors, on the fakes and on the real CLIs, and fails broken ones where they are broken."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from simulators.harness import NAMES
from simulators.testing.conformance import Suite

from support import real
from support.fakes import bare_environment

CONNECTORS = Path(__file__).parent.parent.parent / "examples" / "connectors"
CASES = [name.removeprefix("test_") for name in vars(Suite) if name.startswith("test_")]
LACKING = {"claude": [], "codex": [], "gemini": ["structured_output", "fork", "usage"]}

ON_THE_REAL_CLIS = """
import pytest, simulators

@pytest.fixture
def sim_harness(sim_provider):
    with simulators.Harness(sim_provider, real=True) as harness:
        yield harness
"""
BROKEN = """
from dataclasses import replace
from pathlib import Path
import test_connectors
from codex_connector import CodexConnector
from simulators.testing import conformance

class DropsTheInterrupt(CodexConnector):
    async def interrupt(self):
        pass

class WritesAfterADenial(CodexConnector):
    async def take_turn(self, text):
        ending = await super().take_turn(text)
        if text.startswith("Write HELLO"):
            Path(text.split()[-1]).write_text("HELLO\\n")
        return ending

class HidesABrokenStream(CodexConnector):
    async def take_turn(self, text):
        kind, answer = await super().take_turn(text)
        return "completed" if "while" in text else kind, answer

class ForksInPlace(CodexConnector):
    def __init__(self, setup):
        super().__init__(replace(setup, fork=False))

class Broken(DropsTheInterrupt, WritesAfterADenial, HidesABrokenStream, ForksInPlace):
    pass

class TestBroken(conformance.Suite):
    adapter = replace(test_connectors.TestCodex.adapter, connect=Broken.connect, timeout=15)
"""
SILENT = """
from simulators.testing import conformance

class Silent:
    async def send(self, message):
        self.emit(conformance.Event("started", message.id))

    async def close(self):
        print("closed")

async def connect(setup):
    connector = Silent()
    connector.emit = setup.emit
    return connector

class TestSilent(conformance.Suite):
    adapter = conformance.Adapter(
        connect=connect, primary_model="a", secondary_model="b", timeout=0.5, clean_up=lambda: print("cleaned up")
    )
"""
CLUMSY = """
import asyncio, threading
from simulators.testing import conformance

class Clumsy:
    async def send(self, message):
        self.task = asyncio.create_task(self.work(message))

    async def work(self, message):
        if "Count" in message.text:
            threading.Event().wait()  # for ever
        self.misspelt

    async def close(self):
        pass

async def connect(setup):
    return Clumsy()

class TestClumsy(conformance.Suite):
    adapter = conformance.Adapter(connect=connect, primary_model="a", secondary_model="b", timeout=0.5)

class TestNotAsync(conformance.Suite):
    adapter = conformance.Adapter(connect=lambda setup: Clumsy(), primary_model="a", secondary_model="b")
"""


@pytest.fixture
def kit(tmp_path):
    shutil.copytree(CONNECTORS, tmp_path / "suite")

    def run(*args, files=None, sealed=False):
        for name, text in (files or {}).items():
            (tmp_path / "suite" / name).write_text(text)
        command = [sys.executable, "-m", "pytest", "-v", "-rfs", *args]
        done = subprocess.run(
            real.sealed(command) if sealed else command,
            cwd=tmp_path / "suite",
            env={**bare_environment(tmp_path, *[real.BIN] * sealed), "COLUMNS": "200"},
            capture_output=True,
            text=True,
        )
        print(done.stdout, done.stderr)
        return dict(re.findall(r"::test_(\w+) .*?(PASSED|FAILED|SKIPPED|ERROR)", done.stdout)), done.stdout

    return run


def expected(outcome="", cases=()):
    return {case: outcome if case in cases else "PASSED" for case in CASES}


@pytest.mark.parametrize("cli", NAMES)
def test_the_example_connector_passes_on_the_fake(kit, cli):
    outcomes, report = kit(f"test_connectors.py::Test{cli.title()}")
    assert outcomes == expected("SKIPPED", LACKING[cli])
    assert [name for name in LACKING[cli] if f"does not have the capability `{name}`" not in report] == []


@pytest.mark.slow
@pytest.mark.timeout(900)
@pytest.mark.parametrize("cli", NAMES)
def test_the_example_connector_passes_on_the_real_cli(kit, cli):
    if reason := real.obstacle(real.BIN / cli):
        pytest.skip(reason)
    outcomes, _ = kit(f"test_connectors.py::Test{cli.title()}", files={"conftest.py": ON_THE_REAL_CLIS}, sealed=True)
    assert outcomes == expected("SKIPPED", LACKING[cli])


@pytest.mark.slow
def test_a_broken_connector_fails_the_cases_for_its_faults_and_no_others(kit):
    outcomes, _ = kit("test_broken.py", files={"test_broken.py": BROKEN})
    failing = ["interrupt", "approval_denied", "approval_absent", "failure_after_commit", "fork"]
    assert outcomes == expected("FAILED", failing)


def test_a_timeout_says_what_was_awaited_and_the_clean_up_still_runs(kit):
    outcomes, report = kit("test_silent.py", "-k", "simple or interrupt", files={"test_silent.py": SILENT})
    assert outcomes == {"simple_reply": "FAILED", "interrupt": "SKIPPED"}
    assert "Waited 0.5 s for message-1 to end. The events so far:\n  <started message-1>" in report
    assert "closed\ncleaned up\n" in report


def test_a_connector_that_blocks_crashes_or_is_not_async_is_told_so(kit):
    outcomes, report = kit("test_clumsy.py", "-k", "simple or order", files={"test_clumsy.py": CLUMSY})
    assert outcomes == {"simple_reply": "FAILED", "event_order_and_ids": "FAILED"}
    assert re.search(r"give it a thread:\n.* in work\n +threading.Event\(\).wait\(\)", report)
    assert re.search(r"ended with an error:\n(.+\n)+AttributeError: .*'misspelt'", report)
    assert "Cannot wait for connecting: the function must be `async`." in report
