"""`fail: usage-limit` reaches each CLI's caller with the time at which it resets."""

import json
import time

import pytest

from simulators import Harness, scenario

from support.fakes import ALLOWING

SUBSCRIBER = {"ANTHROPIC_API_KEY": None, "CLAUDE_CODE_OAUTH_TOKEN": "dummy"}
CLAUDE = ["claude", "-p", "hi", "--output-format", "stream-json", "--verbose"]
ONCE = {"say": "Back.", "fail": {"kind": "usage-limit", "resets_in": "48h", "times": 1}}


def limits(run):
    events = map(json.loads, run.stdout.splitlines())
    return [event["rate_limit_info"] for event in events if event["type"] == "rate_limit_event"]


def test_a_subscriber_of_claude_is_told_when_to_come_back():
    with Harness(ONCE) as harness:
        before = time.time()
        [limit] = limits(harness.run(*CLAUDE, env=SUBSCRIBER))
        assert before - 1 <= limit["resetsAt"] - 48 * 3600 <= time.time() + 1
        assert (limit["status"], limit["rateLimitType"]) == ("rejected", "seven_day")
        assert harness.run("claude", "-p", "hi", env=SUBSCRIBER).stdout == "Back.\n"


def test_with_an_api_key_claude_warns_that_it_is_no_subscriber():
    with Harness("usage-limit") as harness:
        run = harness.run(*CLAUDE, env={"CLAUDE_CODE_MAX_RETRIES": "1"})
    assert not limits(run)
    assert "set CLAUDE_CODE_OAUTH_TOKEN" in run.stderr


@pytest.mark.parametrize(
    ("cli", "said"),
    [
        ("claude", "You've hit your 5-hour limit · resets "),
        ("codex", "or try again at "),
        ("gemini", "Your quota will reset after 1h0m0s."),
    ],
)
def test_it_needs_no_login_in_the_fakes_own_process(fake, cli, said):
    run = fake.run(cli, *ALLOWING[cli], scenario={"say": "Never sent.", "fail": "usage-limit"})
    assert said in run.stdout + run.stderr
    assert "Never sent." not in run.stdout


@pytest.mark.parametrize(
    ("fail", "complaint"),
    [
        ({"resets_in": "1h"}, "only with `kind: usage-limit`"),
        ({"kind": "usage-limit", "status": 500}, "only with `kind: error`"),
        ({"kind": "usage-limit", "after": 1}, "before any content"),
    ],
)
def test_keys_that_do_not_go_together(fail, complaint):
    with pytest.raises(scenario.ScenarioError, match=complaint):
        scenario.load({"fail": fail})
