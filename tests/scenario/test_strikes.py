"""`strikes`: one request fails once, whatever rule answers it."""

import pytest

from simulators import ScenarioError, scenario

from support.web import chat, said

SEQUENCE = [{"say": "one"}, {"say": "two"}, {"say": "three"}]


def outcomes(provider, *prompts):
    answers = [chat(provider.url, prompt) for prompt in prompts]
    return [said(answer) if answer.status == 200 else answer.status for answer in answers]


@pytest.mark.parametrize(
    ("strikes", "prompts", "expected"),
    [
        ([{"fail": 429}], "aab", [429, "one", "two"]),
        ([{"fail": 429}], "abc", [429, "two", "three"]),
        ([{"request": 2, "fail": 500}], "abbb", ["one", 500, "two", "three"]),
        ([{"when": {"user": "b"}, "request": 2, "fail": 503}], "babb", ["one", "two", 503, "three"]),
        ([{"fail": 429}, {"request": 2, "fail": 500}], "aaab", [429, 500, "one", "two"]),
    ],
)
def test_a_retry_gets_the_spoilt_reply_and_another_request_the_next(sim_provider, strikes, prompts, expected):
    sim_provider.load({"sequence": SEQUENCE, "strikes": strikes})
    assert outcomes(sim_provider, *prompts) == expected


def test_a_request_that_its_rule_fails_does_not_count(sim_provider):
    sim_provider.load({"say": "OK", "fail": {"status": 529, "times": 1}, "strikes": [{"fail": 429}]})
    assert outcomes(sim_provider, *"aaa") == [529, 429, "OK"]


def test_after_makes_it_come_after_commit(sim_provider):
    sim_provider.load({"say": "one two three", "strikes": [{"fail": {"kind": "truncate", "after": 2}}]})
    answer = chat(sim_provider.url, stream=True)
    assert (answer.status, b"two" in answer.content, b"three" in answer.content) == (200, True, False)


@pytest.mark.parametrize(
    ("strike", "words"),
    [
        ({}, "`fail` is missing"),
        ({"fail": {"times": 2}}, "a strike comes once"),
        ({"when": {"side": "title"}, "fail": 500}, "a side request cannot be struck"),
    ],
)
def test_mistakes(strike, words):
    with pytest.raises(ScenarioError, match=words):
        scenario.load({"say": "OK", "strikes": [strike]})
