"""`scenario(FILE, record=URL)`, in suites of their own with a provider as the upstream."""

import subprocess
import sys
from pathlib import Path

import pytest

from simulators import Provider

from support.fakes import bare_environment

KEY = "the-upstreams-own-key"
SUITE = """
import os, pytest
from support import web

def respond(**fields):
    return web.post(os.environ["OPENAI_BASE_URL"] + "/responses", {{"model": "m", **fields}}).json

@pytest.mark.parametrize("word", ["one", "two"])
@pytest.mark.scenario("recorded/shared.yaml", record={url!r})
def test_shared(sim_provider, word):
    assert os.environ["OPENAI_API_KEY"] == "sim-dummy-key"
    second = respond(input=word + " more", previous_response_id=respond(input=word)["id"])
    assert second["output"][0]["content"][0]["text"] == f"Real: {{word}} more"
    assert sim_provider.requests[0].user == word

@pytest.mark.scenario("failing.yaml", record={url!r})
def test_failing(sim_provider):
    assert not respond(input="three")

@pytest.mark.scenario("keyless.yaml", record={{"url": {url!r}, "api_key_env": "UNSET_NAME"}})
def test_keyless(sim_provider): ...

@pytest.mark.scenario({{"say": "hi"}}, record={url!r})
def test_no_file(sim_provider): ...
"""


@pytest.fixture
def upstream(tmp_path):
    with Provider({"say": "Real: {{ user }}", "provider": {"api_key": KEY}}) as provider:
        (tmp_path / "test_it.py").write_text(SUITE.format(url=provider.url))
        yield provider


def run(folder, *words):
    env = {"OPENAI_API_KEY": KEY, "PYTHONPATH": str(Path(__file__).parents[1]), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    command = [sys.executable, "-m", "pytest", "-p", "simulators.testing.plugin", *words]
    return subprocess.run(
        command, cwd=folder, env=bare_environment(folder) | env, capture_output=True, text=True
    ).stdout


@pytest.mark.parametrize(
    "options",
    [[], pytest.param(["-p", "xdist", "-n", "2", "-o", "sim_session=true"], marks=pytest.mark.slow)],
    ids=["alone", "xdist"],
)
def test_a_missing_file_is_recorded_once_and_then_played(upstream, tmp_path, options):
    output = run(tmp_path, "--sim-record", *options)
    assert "1 failed, 2 passed, 2 errors" in output, output
    assert "UNSET_NAME, which is to hold the upstream's key, is not set" in output
    assert "`record` needs the name of a .yaml file" in output
    assert "failing.yaml is not recorded: a test of it failed" in output
    files = [*tmp_path.glob("*.yaml*"), *tmp_path.glob("recorded/*")]
    assert [file.name for file in files] == ["failing.yaml.journal.jsonl", "shared.yaml"]
    assert KEY not in output + "".join(file.read_text() for file in files)

    upstream.reset()
    output = run(tmp_path, *options)
    assert "2 passed, 3 errors" in output, output
    assert "failing.yaml is not recorded yet. Run pytest with --sim-record." in output
    assert upstream.journal == []
