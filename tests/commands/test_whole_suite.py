"""An application's whole suite: clients that outlive a test, warnings, and staying off real hosts."""

import asyncio
import os
import re
import socket
import sys
from contextlib import ExitStack
from pathlib import Path

import openai
import pytest

from simulators import Provider
from simulators.conversation import FAKE_HEADER
from simulators.testing.provider import ScopedProvider
from simulators.testing.suite import Suite

from support.web import chat, follow_up, opened, said, smallest, tools

APP = """
import functools, json, os, urllib.request

class Client:
    def __init__(self):
        self.url = os.environ["OPENAI_BASE_URL"]

    def ask(self, path="/chat/completions"):
        body = json.dumps({"model": "m", "messages": [{"role": "user", "content": "hi"}]}).encode()
        try:
            return json.load(urllib.request.urlopen(self.url + path, body))["choices"][0]["message"]["content"]
        except urllib.error.HTTPError as error:
            return json.load(error)["error"]["message"]

cached = functools.cache(Client)
"""

LONG_LIVED = """
import os, pytest, app

@pytest.fixture(scope="module")
def shared():
    os.environ["AWS_REGION"] = "us-east-1"
    return app.Client()

@pytest.mark.parametrize("word", ["one", "two", "three", "four"])
def test_clients(shared, sim_provider, word):
    sim_provider.load({"say": word})
    clients = [shared, app.cached(), *getattr(app, "at_import", ())]
    assert [client.ask() for client in clients] == [word] * len(sim_provider.requests)
    assert os.environ["ANTHROPIC_BASE_URL"] == sim_provider.url
    shared.ask("/nowhere")
"""

AFTERWARDS = """
def test_between_tests(shared):
    assert "no test with the sim_provider fixture was running" in shared.ask()
    assert not {"OPENAI_BASE_URL", "OPENAI_API_KEY"} & set(os.environ)
    assert os.environ["AWS_REGION"] == "us-east-1"

@pytest.mark.scenario(strict=True)
def test_strict(sim_provider):
    app.cached().ask("/nowhere")
    sim_provider.reset()

@pytest.mark.scenario({"sequence": [{"say": "a"}, {"say": "b"}]}, use_all=True)
def test_use_all(sim_provider):
    app.cached().ask()
"""


def test_cached_and_module_scoped_clients_and_the_markers_options(pytester):
    pytester.makepyfile(app=APP, test_suite=LONG_LIVED + AFTERWARDS)
    result = pytester.runpytest_subprocess()
    result.assert_outcomes(passed=5, failed=2)
    result.stdout.fnmatch_lines(
        [
            "The test is strict, and there are warnings:",
            "These replies were never played:",
            "rule 'default', reply 2 of its sequence",
            "*= sim warnings =*",
            "  POST /v1/chat/completions came while no test with the sim_provider fixture was running*",
            "test_suite.py::test_clients?four? and 4 more",
            "  POST /v1/nowhere was refused with 404*",
        ]
    )


@pytest.mark.slow
def test_a_client_built_by_a_conftest_and_the_summary_under_xdist(pytester):
    lenient = "import pytest\npytestmark = pytest.mark.scenario(strict=False)"
    strict = "import app\ndef test_strict(sim_provider):\n    app.at_import[0].ask('/elsewhere')"
    pytester.makepyfile(app=f"{APP}\nat_import = [Client()]", test_suite=lenient + LONG_LIVED, test_strict=strict)
    pytester.makeconftest("import app")
    pytester.makeini("[pytest]\nsim_session = true\nsim_strict = true")
    result = pytester.runpytest_subprocess("-n2")
    result.assert_outcomes(passed=4, failed=1)
    assert result.stdout.str().count("POST /v1/nowhere was refused") == 1


@pytest.mark.skipif(sys.platform != "linux", reason="it takes a second loopback address")
def test_the_manuals_settings_keep_a_suite_off_other_hosts(pytester):
    manual = (Path(__file__).parents[2] / "docs" / "pytest.md").read_text()
    [settings] = [block for block in re.findall(r"(?s)```toml\n(.*?)```", manual) if "allow-hosts" in block]
    pytester.makepyprojecttoml(settings)
    with socket.create_server(("127.0.0.2", 0)) as other_host:
        suite = f"""
import socket, app

def test_provider(sim_provider):
    sim_provider.load({{"say": "OK"}})
    assert app.Client().ask() == "OK"

def test_other_host():
    socket.create_connection({other_host.getsockname()}).close()
"""
        pytester.makepyfile(app=APP, test_suite=suite)
        result = pytester.runpytest_subprocess()
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["FAILED*test_other_host*"])
    assert "SocketConnectBlockedError" in result.stdout.str()


@pytest.fixture
def suite():
    suite = Suite()
    yield suite
    suite.server.close()


def test_a_late_request_is_not_the_next_tests(suite):
    steps = {"steps": [{"call": "a"}, {"say": "done"}]}
    with ScopedProvider(suite.server, steps) as first:
        called = chat(first.url, tools=tools("a"))
    with ScopedProvider(suite.server, {"say": "second"}) as second:
        for headers in ({"x-stainless-retry-count": "1"}, {"amz-sdk-request": "attempt=2; max=5"}, {FAKE_HEADER: "1"}):
            assert chat(first.url, headers=headers).status == 404
        assert (second.journal, len(suite.take_strays())) == ([], 2)
        assert said(chat(first.url, "hi", *follow_up(called, "ok"))) == "second"
        assert ["began in an earlier test" in warning for warning in second.warnings] == [True]


def test_an_async_sdk_client_outlives_its_test_and_its_event_loop_and_still_retries(suite):
    with ScopedProvider(suite.server, "hello") as first:
        client = openai.AsyncOpenAI(base_url=first.url, api_key="dummy")
    for word in ("one", "two", "three"):
        with ScopedProvider(suite.server, {"say": word, "fail": {"times": 1, "retry_after": "1ms"}}) as provider:
            reply = asyncio.run(client.responses.create(model="m", input="hi"))
            retries = [request.headers["x-stainless-retry-count"] for request in provider.requests]
        assert (reply.output_text, retries) == (word, ["0", "1"])


def test_a_cut_is_not_announced_as_the_end_of_the_connection(sim_provider):
    sim_provider.load({"sequence": [{"say": "a b"}, {"say": "a b", "fail": {"kind": "disconnect", "after": 1}}]})
    for closes in (True, False):
        with opened("POST", sim_provider.url + smallest("chat")[0], smallest("chat", stream=True)[1]) as response:
            assert (response.getheader("connection") == "close") == closes


def test_an_upstream_gets_the_real_key_although_the_whole_run_has_dummies(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", key := "the-key-from-before-the-run")
    suite = Suite()
    with ExitStack() as stack:
        stack.callback(suite.server.close)
        stack.callback(suite.point_environment().undo)
        real = stack.enter_context(Provider({"say": "relayed", "provider": {"api_key": key}}))
        relay = {"provider": {"upstream": {"url": real.url, "api_key_env": "OPENAI_API_KEY"}}}
        stack.enter_context(ScopedProvider(suite.server, relay))
        assert said(chat(os.environ["ANTHROPIC_BASE_URL"], headers={"authorization": "Bearer dummy"})) == "relayed"
    assert os.environ["OPENAI_API_KEY"] == key


SOCKET = """
import json, os, pytest
from websockets.sync.client import connect

@pytest.fixture(scope="module")
def socket():
    with connect(os.environ["OPENAI_BASE_URL"].replace("http", "ws", 1) + "/responses", proxy=None) as socket:
        yield socket

@pytest.mark.parametrize("word", ["one", "two"])
def test_socket(socket, sim_provider, word):
    sim_provider.load({"say": word})
    socket.send(json.dumps({"type": "response.create", "model": "m", "input": "hi"}))
    done = next(event for event in map(json.loads, socket) if event["type"] in ("response.completed", "error"))
    assert done["response"]["output"][0]["content"][0]["text"] == word
"""


@pytest.mark.slow
def test_a_socket_that_is_opened_between_tests_gets_each_tests_scenario(pytester):
    pytester.makepyfile(SOCKET)
    pytester.runpytest_subprocess("-o", "sim_session=true", "-o", "sim_strict=true").assert_outcomes(passed=2)
