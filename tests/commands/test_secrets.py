"""What a command is given of the environment's secrets, and what its journal keeps of them."""

import json
import subprocess

import pytest

from simulators import Harness, Provider
from simulators.provider import environment
from simulators.testing.story import tell

from support.web import chat, said

SECRET = "Zq7madeUpxK93mVb2Lw8"
PRINTING = {"execute": True, "steps": [{"shell": "printenv MY_API_KEY"}, {"say": "{{ result }}"}]}
SKIP = "--dangerously-skip-permissions"


def test_a_secret_that_only_the_fake_has_is_in_no_record():
    with Harness(PRINTING) as harness:
        command = f"export MY_API_KEY={SECRET}; claude -p go {SKIP}"
        done = subprocess.run(["sh", "-c", command], env=harness.env, input="", capture_output=True, text=True)
        journal = harness.provider.journal
    assert done.stdout == f"{SECRET}\n"
    assert [entry["result"] for entry in journal if entry["type"] == "request"] == [None, "[redacted]"]
    assert SECRET not in json.dumps(journal) + tell(journal)


def test_the_providers_own_secret_variables_are_in_no_record_or_miss(monkeypatch):
    monkeypatch.setenv("MY_API_KEY", SECRET)
    with Provider({"rules": [{"when": {"user": "other"}, "say": "no"}]}) as provider:
        chat(provider.url, f"it is {SECRET}")
        assert "it is [redacted]" in provider.misses[0]
        assert SECRET not in json.dumps(provider.journal)


def test_other_providers_keys_become_dummies():
    keys = ["GROQ_API_KEY", "OPENROUTER_API_KEY", "MISTRAL_API_KEY", "DEEPSEEK_API_KEY", "REPLICATE_API_TOKEN"]
    others = ["GITHUB_TOKEN", "GROQ_MODEL", "COOKIE_SECRET"]
    with_changes = environment.changes("http://127.0.0.1:9", "dummy", dict.fromkeys(keys + others, SECRET))
    assert [with_changes.get(name, "kept") for name in keys + others] == ["dummy"] * 5 + ["kept"] * 3


def test_an_upstream_still_gets_the_key_that_a_dummy_has_replaced(monkeypatch):
    monkeypatch.setenv("GROQ_API_KEY", SECRET)
    with Provider({"say": "Real.", "provider": {"api_key": SECRET}}) as upstream:
        settings = {"upstream": {"url": upstream.url, "api_key_env": "GROQ_API_KEY"}}
        with Provider({"say": "Fake.", "provider": settings}) as relay:
            monkeypatch.setenv("GROQ_API_KEY", relay.api_key)
            assert said(chat(f"{relay.url}/passthrough")) == "Real."


@pytest.mark.parametrize(("before", "after"), [("*", "*"), ("a.test", "a.test,127.0.0.1,localhost")])
def test_loopback_goes_past_a_proxy(before, after):
    changed = environment.changes(
        "http://127.0.0.1:9", "dummy", {"HTTP_PROXY": "http://127.0.0.1:9", "NO_PROXY": before}
    )
    assert changed["NO_PROXY"] == changed["no_proxy"] == after
