"""Passthrough, with a second provider as the upstream."""

import asyncio
import gzip
import socket

import openai
import pytest
from aiohttp import web

from simulators import Provider

from support import sdks
from support.web import ask, chat, get, opened, post, said, smallest

UPSTREAM_KEY = "the-upstreams-own-key"


@pytest.fixture
def upstream():
    with Provider({"say": "From upstream.", "provider": {"api_key": UPSTREAM_KEY}}) as provider:
        yield provider


@pytest.fixture
def relay(sim_provider, upstream):
    settings = {"upstream": {"url": upstream.url, "api_key": UPSTREAM_KEY}}
    sim_provider.load({"rules": [{"when": {"user": "local"}, "say": "From here."}], "provider": settings})
    return sim_provider


@pytest.mark.parametrize("kind", sdks.DRIVERS, ids=lambda kind: kind.__name__)
def test_the_callers_key_is_swapped_for_the_upstreams(relay, upstream, kind):
    assert kind(f"{relay.url}/passthrough").ask("local").text == "From upstream."
    assert UPSTREAM_KEY not in str(relay.journal)


def test_method_path_query_and_body_are_kept(relay, upstream):
    answer = post(
        f"{relay.url}/passthrough/model/a%2Fb/converse?x=%20y&key=callers&z", smallest("converse")[1], {"x-mine": "1"}
    )
    [request] = upstream.requests
    assert (request.path, request.body, request.headers["x-mine"]) == (
        "/model/a%2Fb/converse?x=%20y&z",
        smallest("converse")[1],
        "1",
    )
    assert answer.json["stopReason"] == "end_turn"
    assert get(f"{relay.url}/passthrough/v1/messages").status == 405


@pytest.mark.parametrize("path", ["/v1/chat/completions", "/chat/completions"])
def test_a_version_in_the_upstreams_url_is_not_repeated(sim_provider, upstream, path):
    sim_provider.load({"provider": {"upstream": {"url": f"{upstream.url}/v1/", "api_key": UPSTREAM_KEY}}})
    assert said(post(sim_provider.url + path, smallest("chat")[1])) == "From upstream."
    assert upstream.requests[0].path == "/v1/chat/completions"


def test_only_misses_go_upstream_and_they_are_no_misses(relay):
    assert [said(chat(relay.url, prompt)) for prompt in ("local", "other")] == ["From here.", "From upstream."]
    assert ([request.rule for request in relay.requests], relay.misses) == (["#1", "upstream"], [])


def test_bytes_are_relayed_as_they_come(relay, upstream):
    upstream.load({"say": "first second", "hold": "g"})
    path, body = smallest("google", True)
    with opened("POST", f"{relay.url}/passthrough{path}", body) as response:
        assert b"first" in response.readline()
        upstream.release("g")
        assert b"second" in response.read()


@pytest.mark.parametrize("endpoint", ["anthropic", "chat", "responses", "google"])
async def test_a_compressed_or_lingering_answer_is_journalled_whole(sim_provider, aiohttp_server, endpoint):
    path, body = smallest(endpoint, True)
    stream = post(sim_provider.url + path, body).content

    async def answer(request):
        response = web.StreamResponse(headers={"content-type": "text/event-stream"})
        if "compressed" in request.query:
            response.enable_compression()
        await response.prepare(request)
        await response.write(stream)
        await asyncio.sleep(0 if response.compression else 3600)
        return response

    def leave_at_the_last_event():
        with opened("POST", sim_provider.url + "/passthrough/") as response:
            response.read(len(stream))

    app = web.Application()
    app.router.add_post("/", answer)
    sim_provider.load({"provider": {"upstream": str((await aiohttp_server(app)).make_url(""))}})
    url = f"{sim_provider.url}/passthrough/?compressed"
    assert (
        gzip.decompress((await asyncio.to_thread(post, url, None, {"accept-encoding": "br, gzip"})).content) == stream
    )
    await asyncio.to_thread(leave_at_the_last_event)
    relayed = [(entry["outcome"], entry["response"]["body"]) for entry in sim_provider.journal[1:]]
    assert relayed == [("complete", stream.decode())] * 2


def test_the_upstreams_failures_reach_the_caller_as_failures(relay, upstream):
    upstream.load({"fail": {"status": 429, "retry_after": 7}})
    answer = chat(relay.url)
    assert (answer.status, answer.headers["retry-after"]) == (429, "7")
    upstream.load({"say": "a b c", "fail": {"kind": "disconnect", "after": 2}})
    driver = sdks.Chat(relay.url)
    with pytest.raises(openai.APIConnectionError):
        driver.ask("hi")
    assert driver.heard.text == "a b"


def test_an_upstream_that_is_down_absent_or_ourselves_gives_a_clear_error(sim_provider):
    assert ask(f"{sim_provider.url}/passthrough", "chat").status == 501
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        sim_provider.load({"provider": {"upstream": f"http://127.0.0.1:{closed.getsockname()[1]}"}})
        answer = ask(sim_provider.url, "anthropic")
    assert (answer.status, answer.json["error"]["type"]) == (502, "api_error")
    assert "did not answer" in answer.message
    sim_provider.load({"provider": {"upstream": sim_provider.url}})
    assert "leads back to this provider" in chat(sim_provider.url).message


def test_the_key_can_come_from_a_variable(sim_provider, upstream, monkeypatch):
    sim_provider.load({"provider": {"upstream": {"url": upstream.url, "api_key_env": "MY_UPSTREAM"}}})
    assert "MY_UPSTREAM" in chat(sim_provider.url).message
    monkeypatch.setenv("MY_UPSTREAM", UPSTREAM_KEY)
    assert said(chat(sim_provider.url)) == "From upstream."


def test_a_web_page_cannot_spend_the_upstreams_key(relay, upstream):
    assert chat(relay.url, headers={"origin": "https://evil.example"}).status == 403
    assert upstream.requests == []
