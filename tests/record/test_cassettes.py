"""A VCR cassette, however it was saved, gives the scenario that its traffic would."""

import gzip
import io
import json
import sys
import zlib

import pytest
import yaml
from click.testing import CliRunner

from simulators.cli import main

from support import web

ASKED = {"model": "m", "messages": [web.user("Grüß dich")]}
ANSWERED = {
    "choices": [{"message": {"content": "Servus 😀"}, "finish_reason": "stop"}],
    "usage": {"prompt_tokens": 4321, "completion_tokens": 765},
}
SENT, HEARD = json.dumps(ASKED), json.dumps(ANSWERED, ensure_ascii=False)
RULES = [{"when": {"user": {"equals": "Grüß dich"}}, "say": "Servus 😀", "usage": {"input": 4321, "output": 765}}]


def interaction(request=None, response=None):
    """None takes a field out."""
    asked = {"method": "POST", "uri": "http://localhost/v1/chat/completions", "headers": {}, "body": SENT}
    answered = {"status": {"code": 200, "message": "OK"}, "headers": {}, "body": {"string": HEARD}}
    sides = {"request": asked | (request or {}), "response": answered | (response or {})}
    return {side: {key: value for key, value in fields.items() if value is not None} for side, fields in sides.items()}


def cassette(*interactions, dump=yaml.dump):
    return dump({"interactions": list(interactions), "version": 1})


def packed(coding, data):
    return interaction(response={"headers": {"Content-Encoding": [coding]}, "body": {"string": data}})


def record(content):
    return CliRunner().invoke(main, ["record", "-"], input=content, catch_exceptions=False)


FORMS = {
    "yaml": cassette(interaction()),
    "json": cassette(interaction(), dump=json.dumps),
    "windows": cassette(interaction()).replace("\n", "\r\n").encode("utf-16"),
    "gzip": cassette(packed("gzip", gzip.compress(HEARD.encode()))),
    "gzip-without-header": cassette(interaction(response={"body": {"string": gzip.compress(HEARD.encode())}})),
    "deflate": cassette(packed("deflate", zlib.compress(HEARD.encode()))),
    "saved-unpacked": cassette(packed("br", HEARD)),
    "binary": cassette(interaction({"body": SENT.encode(), "headers": {"Accept": [b"*/*"]}})),
    "file-as-body": cassette(interaction({"body": io.BytesIO(SENT.encode())})),
    "chunks-as-body": cassette(interaction({"body": iter([SENT[:9].encode(), SENT[9:].encode()])})),
    "parsed": cassette(interaction({"body": None, "parsed_body": ASKED}, {"body": None, "parsed_body": ANSWERED})),
    "old-httpx": cassette(interaction(response={"status": None, "body": None, "status_code": 200, "content": HEARD})),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_reads_the_same(form):
    result = record(FORMS[form])
    assert (result.stderr, yaml.safe_load(result.stdout)["rules"]) == ("", RULES)


@pytest.mark.parametrize("endpoint", ["anthropic", "chat", "responses", "google", "converse"])
def test_a_stream(sim_provider, endpoint):
    sim_provider.load({"say": "one two", "call": "look", "offered": False})
    answer = web.ask(sim_provider.url, endpoint, stream=True)
    [entry] = sim_provider.journal
    request = {"uri": f"http://localhost{entry['path']}", "body": json.dumps(entry["body"])}
    response = {"headers": {"Content-Type": [answer.headers["content-type"]]}, "body": {"string": answer.content}}
    [rule] = yaml.safe_load(record(cassette(interaction(request, response))).stdout)["rules"]
    assert rule["steps"] == [{"say": "one two", "call": {"name": "look", "returns": ""}}]


def test_a_key_that_was_not_filtered_out_stays_out_of_the_scenario():
    refusal = {"status": {"code": 401}, "body": {"string": json.dumps({"error": {"message": "Wrong: opaque-12345"}})}}
    result = record(cassette(interaction({"headers": {"authorization": ["Bearer opaque-12345"]}}, refusal)))
    assert yaml.safe_load(result.stdout)["rules"][0]["fail"] == {"status": 401, "message": "Wrong: [redacted]"}


def test_what_is_left_out_is_named():
    others = [interaction({"uri": "http://localhost/v1/embeddings"}), interaction({"body": None})]
    result = record(cassette(*others, interaction()))
    assert yaml.safe_load(result.stdout)["rules"] == RULES
    assert result.stderr.splitlines() == [
        "sim: left out a request that is not for a model's reply",
        "sim: left out a request whose body the cassette did not keep",
    ]


def test_a_python_tag_runs_nothing(tmp_path):
    tagged = f"made: !!python/object/apply:os.mkdir [{tmp_path / 'made'}]\n"
    assert yaml.safe_load(record(tagged + cassette(interaction())).stdout)["rules"] == RULES
    assert list(tmp_path.iterdir()) == []


BROKEN = {
    "line 3 is not YAML": "interactions:\n- request:\n    body: 'cut sh",
    "line 1 is not JSON": cassette(interaction(), dump=json.dumps)[:-30],
    "`interactions` is not a list": "interactions: 3",
    "there is no answer of a model": "interactions: []",
    "nor a VCR cassette": "say: a scenario",
    "interaction 2 of the cassette: it has no `response`": cassette(interaction(), {"request": {}}),
    "its `code` is not a number": cassette(interaction(response={"status": {"code": "OK"}})),
    "the response has no `body`": cassette(interaction(response={"body": None})),
    "the request's body is not JSON": cassette(interaction({"body": SENT[:-3]})),
    "cannot be unpacked as gzip": cassette(packed("gzip", gzip.compress(HEARD.encode())[:-9])),
    "run `pip install brotli`": cassette(packed("br", b"\x1b\xff")),
}


@pytest.mark.parametrize("cause", BROKEN)
def test_a_broken_cassette_gets_its_cause(monkeypatch, cause):
    for name in ("brotli", "brotlicffi"):
        monkeypatch.setitem(sys.modules, name, None)
    result = record(BROKEN[cause])
    assert (result.exit_code, result.stdout) == (1, "")
    assert cause in result.stderr
