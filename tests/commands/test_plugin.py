"""The pytest plugin, in suites of its own."""

import subprocess
import sys

import pytest

import simulators

SUITE = """
import asyncio, os, subprocess
import aiohttp, pytest

async def post(text):
    body = {"model": "m", "messages": [{"role": "user", "content": text}]}
    async with aiohttp.request("POST", os.environ["OPENAI_BASE_URL"] + "/chat/completions", json=body) as answer:
        return await answer.json()

def ask(text):
    return asyncio.run(post(text))["choices"][0]["message"]["content"]

@pytest.mark.parametrize("repeat", range(4))
@pytest.mark.scenario({"sequence": [{"say": "first"}, {"say": "second"}]})
def test_each_has_a_fresh_scope(sim_provider, repeat):
    assert [ask("a"), ask("b")] == ["first", "second"]
    assert [request.user for request in sim_provider.requests] == ["a", "b"]

@pytest.mark.scenario("beside.yaml")
async def test_async(sim_provider):
    reply = asyncio.ensure_future(post("hi"))
    await sim_provider.wait_async("g")
    sim_provider.release("g")
    assert (await reply)["choices"][0]["message"]["content"] == "beside the test"

def test_both_fixtures_share_the_scope_and_the_fakes_are_on_path(sim_provider, sim_harness):
    sim_harness.load({"say": "{{ user }}", "provider": {"api_key": "another-key"}})
    assert subprocess.run(["claude", "-p", "ping"], input=b"", capture_output=True).stdout == b"ping\\n"
    assert sim_provider.requests[0].cli == "claude"

def test_guard_hook(sim_harness):
    sim_harness.load({"steps": [{"shell": "rm -rf build"}, {"say": "done"}]})
    sim_harness.add_hook("claude", "PreToolUse", "./guard.sh")
    assert sim_harness.run("claude", "-p", "clean up").tools[0].denied_by == "hook"

def test_nothing_is_left_in_the_environment():
    assert not {"OPENAI_BASE_URL", "SIM_SCOPE"} & set(os.environ)
"""


def test_sync_and_async_tests_under_xdist(pytester):
    pytester.makepyfile(**{"deep/test_suite": SUITE})
    pytester.makefile(".yaml", **{"deep/beside": "say: beside the test\nhold: g"})
    pytester.makefile(".sh", guard="#!/bin/sh\necho no >&2; exit 2").chmod(0o755)
    pytester.runpytest_subprocess("-n2", "--strict-markers", "--asyncio-mode=auto").assert_outcomes(passed=8)


FAILING = (
    SUITE.partition("@pytest")[0]
    + """
PICKY = {"rules": [{"name": "greeting", "when": {"user": "hello"}, "say": "Hi there."}]}

@pytest.mark.scenario(PICKY)
def test_swallowed_miss(sim_provider):
    asyncio.run(post("bye"))

@pytest.mark.scenario(PICKY)
def test_miss_before_a_reset(sim_provider):
    asyncio.run(post("bye"))
    sim_provider.reset()

@pytest.mark.scenario(PICKY)
def test_miss_in_a_teardown(sim_provider, request):
    request.addfinalizer(lambda: asyncio.run(post("bye")))

@pytest.mark.scenario(PICKY, allow_misses=True)
def test_allowed_miss(sim_provider):
    asyncio.run(post("bye"))

@pytest.mark.scenario(PICKY)
def test_own_mistake(sim_provider):
    assert ask("hello") == "Howdy."

@pytest.mark.scenario("tool-lop")
def test_unknown_scenario(sim_provider):
    pass

@pytest.mark.scenario(say="Hi")
def test_reply_in_the_marker(sim_provider):
    pass

@pytest.mark.scenario([{"say": "Hi"}])
def test_list(sim_provider):
    pass
"""
)


def test_a_miss_fails_the_test_and_a_failure_shows_the_conversation(pytester):
    pytester.makepyfile(FAILING)
    result = pytester.runpytest_subprocess()
    result.assert_outcomes(passed=2, failed=3, errors=4)
    result.stdout.fnmatch_lines(
        [
            "*Did you mean 'tool-loop'?",
            "The marker scenario(source, *) got an unexpected keyword argument 'say'",
            "a scenario is a bundled name, a path or a dict, and not list",
            "*test_swallowed_miss*",
            """*rule 'greeting': user: got "bye", wanted text containing "hello".""",
            "*test_own_mistake*",
            "*sim conversation*",
            'openai-chat m: turn 1 step 1, user "hello" -> ?greeting? say "Hi there."',
        ]
    )


def test_the_plugin_imports_nothing_that_pytest_has_not():
    code = "import sys, pytest; a = {*sys.modules}; import simulators.testing.plugin; print(sorted({*sys.modules} - a))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == str(
        ["simulators", "simulators.testing", "simulators.testing.plugin"]
    )


@pytest.mark.skipif(sys.platform != "linux", reason="it takes /proc")
@pytest.mark.parametrize(("ignores", "ending"), [(False, 143), (True, -9)])
def test_a_fake_that_the_users_code_left_hanging_is_stopped_and_no_other(ignores, ending):
    faults = [{"ignore_sigterm": True}] * ignores + [{"stdout": "hanging"}, {"hang": True}]
    scenario = {"say": "OK", "harness": {"faults": faults}}

    def launch(harness):
        fake = subprocess.Popen(
            [harness.path("claude"), "-p", "hi"], env={}, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE
        )
        with fake.stdout:
            assert fake.stdout.readline() == b"hanging\n"
        return fake

    with simulators.Harness({**scenario, "harness": {"faults": faults[-2:]}}) as neighbour:
        spared = launch(neighbour)
        with simulators.Harness(scenario) as harness:
            left = launch(harness)
        assert (left.wait(30), spared.poll()) == (ending, None)
    spared.wait(30)
