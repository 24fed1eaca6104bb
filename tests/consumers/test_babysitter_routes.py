"""`sim provider --compat babysitter`."""

import json

import pytest

from support.consumers import serving
from support.web import ENDPOINTS, ask, call, get, post, smallest, user

CONVERSE = {"modelId": "nova", "messages": [user([{"text": "hi"}])]}


@pytest.fixture(scope="module")
def server():
    with serving("provider", "--compat", "babysitter", "--compat", "langbot", "--quiet") as url:
        yield url


def playing(server, **scenario):
    return call("PUT", f"{server}/_sim/scopes/test", {"say": "from {{ model }}", **scenario}).json["url"]


def test_the_open_routes_need_no_key_and_the_aliases_do(server):
    url = playing(server, provider={"api_key": "the-key", "models": "target"})
    assert get(f"{url}/health").json == {"ok": True, "transport": "all"}
    assert get(f"{url}/cache/stats").json == {"enabled": False}
    assert [model["id"] for model in get(f"{url}/v1/models").json["data"]] == ["target"]
    assert get(f"{url}/metrics").json["total_requests"] == 0
    for path in ("/converse", "/v1/count_tokens"):
        refused = post(url + path, CONVERSE)
        assert (refused.status, "API key" in refused.json["error"]["message"]) == (401, True)
    assert post(f"{url}/converse?key=the-key", CONVERSE).status == 200


def test_the_vendors_routes_still_answer(server):
    url = playing(server)
    assert [endpoint for endpoint in ENDPOINTS if b"from m" not in ask(url, endpoint).content] == []
    assert b"from m" in post(f"{url}/models/chat/completions", smallest("chat")[1]).content


def test_converse_whole_and_as_lines_of_json(server):
    url = playing(server)
    assert post(f"{url}/converse", CONVERSE).json["output"]["message"]["content"] == [{"text": "from nova"}]
    answer = post(f"{url}/converse", {**CONVERSE, "stream": True})
    lines = [json.loads(line) for line in answer.content.splitlines()]
    assert answer.headers["content-type"].startswith("application/x-ndjson")
    assert "".join(line["contentBlockDelta"]["delta"]["text"] for line in lines[1:3]) == "from nova"
    assert lines[-2] == {"messageStop": {"stopReason": "end_turn"}}
    entry = get(f"{server}/_sim/scopes/test/journal").json["entries"][-1]
    assert (entry["wire"], entry["chunks"], "nova" in str(entry["response"]["body"])) == ("bedrock-converse", 2, True)

    url = playing(server, fail={"status": 429, "after": 1, "message": "Slow down."})
    last = post(f"{url}/converse", {**CONVERSE, "stream": True}).content.splitlines()[-1]
    assert json.loads(last) == {"throttlingException": {"message": "Slow down."}}


@pytest.mark.parametrize("endpoint", ["anthropic", "chat", "responses", "google"])
def test_count_tokens_takes_any_wires_body(server, endpoint):
    url = playing(server)
    body = json.loads(json.dumps(smallest(endpoint)[1]).replace("hi", "word " * 80))
    counted = post(f"{url}/v1/count_tokens", body).json
    post(url + smallest(endpoint)[0], body)
    metrics = get(f"{url}/metrics").json
    assert (counted, metrics["total_requests"]) == ({"count": metrics["total_input_tokens"]}, 1)
    assert counted["count"] >= 100


def test_what_is_refused(server):
    url = playing(server)
    assert [post(f"{url}/v1/count_tokens", body).status for body in ("{", [], {"messages": 1})] == [400] * 3
    for endpoint in ("google", "vertex-gemini"):
        path, body = smallest(endpoint)
        assert ":streamGenerateContent" in post(url + path, {**body, "stream": True}).message
    url = playing(server, provider={"count_tokens": False})
    assert post(f"{url}/v1/count_tokens", smallest("chat")[1]).status == 501


def test_a_request_id_is_echoed_or_minted(server):
    url = playing(server)
    assert ask(url, "chat", stream=True, headers={"x-request-id": "mine"}).headers["x-request-id"] == "mine"
    assert len({ask(url, "google").headers["x-request-id"] for _ in range(2)}) == 2
