"""What the page is told, without a browser."""

import json

import pytest

from simulators import Provider

from .looking import ECHO
from support.web import ENDPOINTS, ask, chat, get, post


@pytest.fixture(scope="module")
def provider():
    with Provider(ECHO) as provider:
        yield provider


def latest(provider):
    return get(f"{provider.control_url}/outline").json["entries"][-1]


@pytest.mark.parametrize("endpoint", ENDPOINTS)
def test_what_was_sent_is_read_from_every_wire(provider, endpoint):
    for kind in ("error", "truncate", "garbage"):
        provider.load({"blocks": [{"say": "one two"}, {"say": "three four"}], "fail": {"kind": kind, "after": 3}})
        ask(provider.url, endpoint, stream=True)
        assert latest(provider)["derived"]["sent"] == [True, "three"]


def test_what_was_sent_is_read_from_googles_array(provider):
    provider.load({"say": "one two", "fail": {"kind": "truncate", "after": 1}})
    post(f"{provider.url}/v1beta/models/m:streamGenerateContent", {"contents": [{"parts": [{"text": "hi"}]}]})
    assert latest(provider)["derived"]["sent"] == ["one"]


@pytest.mark.parametrize(("after", "sent"), [(0, [False] * 4), (1, [True, True, False, False]), (2, [True] * 4)])
def test_a_search_is_sent_in_its_place(provider, after, sent):
    blocks = [{"search": "first"}, {"say": "one"}, {"search": "second"}, {"say": "two"}]
    provider.load({"blocks": blocks, "fail": {"kind": "truncate", "after": after}})
    ask(provider.url, "anthropic", stream=True, tools=[{"type": "web_search_20250305", "name": "web_search"}])
    assert latest(provider)["derived"]["sent"] == sent


def test_a_fake_that_plays_alone_names_its_run_and_says_what_was_sent_without_half_a_secret(fake):
    secret = "a1B2" * 20
    scenario = {"shell": f"echo {secret}", "fail": {"kind": "truncate", "after": 1, "times": 1}}
    for _ in range(2):
        fake.run("claude", "-p", "go", "--max-turns", "1", scenario=scenario, env={"MY_TOKEN": secret})
    journal = fake.journal()
    starts = [number for number, record in enumerate(journal, 1) if record["type"] == "start"]
    assert [record["run"] for record in journal if record["type"] == "exit"] == [f"claude-{n}" for n in starts]
    assert journal[1]["sent"] == ['{"command":"echo ']
    assert "a1B2" not in json.dumps(journal)


@pytest.mark.parametrize(
    "body", [b"\xff{", b"[]", b'{"messages": 7}', b'{"a":' + b"[" * 1010 + b"]" * 1010 + b"}"], ids=range(4)
)
def test_a_body_that_cannot_be_read_is_listed_all_the_same(provider, body):
    status = post(f"{provider.url}/v1/chat/completions", body).status
    assert latest(provider)["status"] == status == 400


FILLER = "Some context. " * 100


@pytest.mark.parametrize(
    ("wanted", "text", "shown"),
    [
        ("deploy to staging", f"{FILLER}Deploy To Staging{FILLER}", "Deploy To Staging"),
        ("the build failed", f"{FILLER}a build failed {FILLER}", "a build failed"),
        ({"regex": r"order number (?P<id>\d+)"}, f"{FILLER}order number x7", "order number x7"),
        ({"equals": f"{FILLER}left"}, f"{FILLER}right", "context. right"),
        ("部署到测试环境", "背景。" * 200 + "部署到测试机器", "部署到测试机器"),
        ("nothing like it", f"First. {FILLER}", '"First. Some'),
    ],
    ids=["case", "start", "regex", "equals", "chinese", "nowhere"],
)
def test_a_long_text_is_quoted_where_it_nearly_matched(provider, wanted, text, shown):
    provider.load({"rules": [{"when": {"user": wanted}, **ECHO}]})
    chat(provider.url, text)
    [failed] = latest(provider)["nearest"]["failed"]
    assert shown in failed["got"]
    assert len(failed["got"]) < 210


def test_a_quote_never_parts_a_secret_from_its_name(provider):
    provider.load({"rules": [{"when": {"user": "deploy to staging"}, **ECHO}]})
    for gap in range(20, 60, 4):
        chat(provider.url, f"{FILLER}Authorization: Bearer x9Yz8Wv7Ut6s {'-' * gap} deploy to stage")
        assert "Wv7Ut6s" not in json.dumps(latest(provider)["nearest"])


@pytest.mark.parametrize(
    "meant",
    [{"user": "the weather", "model": "x", "turn": 2}, {"any": [{"user": "weather"}], "step": 2}, {"user": "weathers"}],
)
def test_the_nearest_rule_goes_by_the_text(provider, meant):
    rules = [{"when": {"user": "ping", "model": "m"}}, {"when": {"model": "other"}}, {"name": "meant", "when": meant}]
    provider.load({"rules": [rule | ECHO for rule in rules]})
    chat(provider.url, "How is the weather?")
    assert latest(provider)["nearest"]["rule"] == "meant"
