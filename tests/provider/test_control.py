"""Scopes, gates, the journal, and requests that are no good."""

import asyncio
import json
import queue
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from urllib.parse import urlsplit

import pytest

from simulators import Provider, create_app, scenario
from simulators.provider.server import Server

from support.web import ENDPOINTS, ask, call, chat, get, opened, post, said, smallest, user


@pytest.fixture
def server():
    with Provider("hello") as provider:
        yield provider


def test_scopes_are_made_kept_apart_reset_and_deleted(server):
    control = f"{server.url}/_sim/scopes"
    one = call("PUT", f"{control}/one", "sequence: [{say: a}, {say: b}]").json["url"]
    two = call("PUT", f"{control}/two", {"sequence": [{"say": "a"}, {"say": "b"}]}).json["url"]
    assert one == f"{server.url}/scopes/one"
    assert [said(chat(url)) for url in (one, one, two, server.url)] == ["a", "b", "a", "Hello from the simulator."]
    assert [len(get(f"{control}/{name}/journal").json["entries"]) for name in ("one", "two", "default")] == [2, 1, 1]
    post(f"{control}/one/reset")
    empty = {"version": 1, "entries": [], "dropped": 0, "misses": [], "warnings": []}
    assert get(f"{control}/one/journal").json == empty
    assert said(chat(one)) == "a"
    assert call("DELETE", f"{control}/one").status == 200
    assert (chat(one).status, get(f"{control}/one/journal").status) == (404, 404)
    assert said(chat(call("PUT", f"{control}/named", "echo").json["url"], "ping")) == "ping"


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("sey: x", "bad:1:1: sey: unknown key"),
        ("include: /etc/hostname", "only bundled scenarios"),
        (
            "provider: {upstream: {url: 'http://127.0.0.1:1', api_key_env: HOME}}",
            "over the network cannot",
        ),
        ("provider: {upstream: 'http://127.0.0.1:1'}", "cannot name an upstream"),
        ("include: ../pyproject.toml", "only bundled scenarios"),
    ],
)
def test_a_bad_scenario_makes_no_scope(server, body, words):
    answer = call("PUT", f"{server.url}/_sim/scopes/bad", body)
    assert answer.status == 400
    assert words in answer.message
    assert list(get(f"{server.url}/_sim/scopes").json["scopes"]) == ["default"]


@pytest.mark.parametrize(
    "headers",
    [
        {"origin": "https://evil.example"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site"},
        {"host": "evil.example"},
    ],
)
def test_a_web_page_cannot_drive_the_control_routes(server, headers):
    chat(server.url)
    assert post(f"{server.control_url}/reset", None, headers).status == 403
    assert get(f"{server.control_url}/journal", headers).status == 403
    assert len(get(f"{server.control_url}/journal", {"origin": server.url}).json["entries"]) == 1


@pytest.mark.parametrize(("hold", "before"), [("g", 1), ({"gate": "g", "after": 2}, 2), ({"gate": "g", "after": 0}, 0)])
def test_a_gate_holds_a_stream_until_it_is_released(sim_provider, hold, before):
    sim_provider.load({"say": "a b c", "hold": hold})
    gate = f"{sim_provider.control_url}/gates/g"
    assert (get(gate).json, get(f"{gate}?wait=0.01").status) == ({"reached": False, "released": False}, 408)
    with ThreadPoolExecutor() as pool:
        answer = pool.submit(ask, sim_provider.url, "chat", True)
        assert get(f"{gate}?wait=30").json == {"reached": True, "released": False}
        assert [(request.chunks, request.outcome) for request in sim_provider.requests] == [(before, "open")]
        post(gate)
        assert len(answer.result().events) == 5
    assert said(chat(sim_provider.url)) == "a b c"
    sim_provider.reset()
    assert get(gate).json == {"reached": False, "released": False}


@pytest.mark.scenario({"say": "a b c", "hold": "g"})
def test_a_gate_comes_before_the_headers_of_a_whole_response(sim_provider):
    path, body = smallest("chat")
    url, content = urlsplit(sim_provider.url), json.dumps(body)
    with socket.create_connection((url.hostname, url.port)) as client:
        client.sendall(
            f"POST {url.path}{path} HTTP/1.1\r\nhost: x\r\ncontent-length: {len(content)}\r\n\r\n{content}".encode()
        )
        sim_provider.wait("g")
        with pytest.raises(BlockingIOError):
            client.recv(1, socket.MSG_DONTWAIT)
        sim_provider.release("g")
        assert client.recv(15) == b"HTTP/1.1 200 OK"


@pytest.mark.scenario({"say": "a", "hold": "middle"})
def test_a_gate_that_does_not_exist_or_is_never_reached_says_so(sim_provider):
    with pytest.raises(LookupError, match="Did you mean 'middle'"):
        sim_provider.wait("midle")
    with pytest.raises(TimeoutError, match="no reply reached the gate 'middle'"):
        sim_provider.wait("middle", timeout=0.01)


def test_a_client_that_leaves_is_journalled_as_cancelled():
    ended, (path, body) = queue.Queue(), smallest("anthropic", True)
    script = scenario.load({"say": "a b c d", "hold": {"gate": "g", "after": 2}})
    with closing(Server(script, listener=lambda scope, entry: ended.put(entry.read()))) as server:
        with opened("POST", server.url + path, body):
            assert get(f"{server.url}/_sim/scopes/default/gates/g?wait=30").status == 200
        entry = ended.get(timeout=30)
    assert (entry["outcome"], entry["chunks"]) == ("cancelled", 2)


@pytest.mark.scenario({"say": "{{ ('x' * 2000 ~ ' ') * 20000 }}"})
def test_a_reader_that_does_not_read_holds_the_stream_back(sim_provider):
    path, body = smallest("chat", True)
    with opened("POST", sim_provider.url + path, body) as response:
        response.read(1)
        # The server answers this only once the other stream has made it wait.
        assert get(f"{sim_provider.url}/health").status == 200
        assert sim_provider.requests[0].chunks < 10000
        response.read()
    assert sim_provider.requests[0].chunks == 20001


def test_closing_ends_what_is_stalled():
    with ThreadPoolExecutor() as pool:
        with Provider({"say": "a", "hold": "g"}) as provider:
            answer = pool.submit(chat, provider.url)
            provider.wait("g")
        with pytest.raises(ConnectionError):
            answer.result()


@pytest.mark.scenario({"say": "a b c", "pace": {"first": "40ms", "chunk": "30ms"}})
@pytest.mark.parametrize("stream", [True, False])
def test_a_paced_reply_is_never_early(sim_provider, stream):
    start = time.monotonic()
    ask(sim_provider.url, "chat", stream)
    assert time.monotonic() - start >= 0.099


@pytest.mark.scenario("echo")
def test_secrets_never_reach_the_journal(sim_provider):
    secrets = [
        "my-own-header-key",
        "key-in-the-query",
        "sk-ant-api03-" + "a" * 30,
        "hunter2",
        "AKIAIOSFODNN7EXAMPLE",
        "biscuit",
    ]
    text = f"{secrets[0]} and {secrets[2]} with DB_PASSWORD={secrets[3]} at pg://me:{secrets[3]}@db. Keep this."
    body = {
        "model": "m",
        "messages": [user(text)],
        "max_tokens": 500,
        "metadata": {"note": secrets[4], "api_key": secrets[3]},
    }
    headers = {"authorization": f"Bearer {secrets[0]}", "cookie": secrets[5]}
    assert said(post(f"{sim_provider.url}/chat/completions?key={secrets[1]}", body, headers)) == text
    post(f"{sim_provider.url}/chat/completions", f"not JSON, but {secrets[2]}")
    journal = get(f"{sim_provider.control_url}/journal").content.decode()
    assert [secret for secret in secrets if secret in journal] == []
    assert sim_provider.requests[0].user.endswith("@db. Keep this.")
    assert sim_provider.requests[0].body["max_tokens"] == 500


@pytest.mark.parametrize(
    "path",
    [
        "/messages",
        "/v1/messages?beta=true",
        "/chat/completions",
        "/responses",
        "//v1/responses/",
        "/models/chat/completions",
    ]
    + [f"{version}/models/m:generateContent" for version in ("", "/v1", "/v1beta")],
)
def test_routes_answer_with_and_without_their_version(sim_provider, path):
    body = {key: value for name in ("anthropic", "responses", "google") for key, value in smallest(name)[1].items()}
    assert b"Hello from the simulator." in post(sim_provider.url + path, body).content


def test_googles_stream_without_sse_is_one_array(sim_provider):
    chunks = post(f"{sim_provider.url}/v1/models/m:streamGenerateContent", smallest("google")[1]).json
    assert (
        "".join(chunk["candidates"][0]["content"]["parts"][0]["text"] for chunk in chunks)
        == "Hello from the simulator."
    )


def test_wrong_routes(sim_provider):
    assert get(f"{sim_provider.url}/v1/responses", {"upgrade": "websocket", "connection": "upgrade"}).status == 426
    answer = get(f"{sim_provider.url}/v1/messages")
    assert (answer.status, answer.json["type"], answer.headers["allow"]) == (405, "error", "POST")
    answer = post(f"{sim_provider.url}/v1/v1/messages", {}, {"anthropic-version": "1"})
    assert (answer.status, answer.json["error"]["type"]) == (404, "not_found_error")
    assert "should not end in /v1" in answer.message


@pytest.mark.parametrize("endpoint", ENDPOINTS)
@pytest.mark.parametrize(
    ("body", "words"),
    [
        (b"", "not valid JSON"),
        (b"{nope", "not valid JSON"),
        (b"\xff\xfe\xfd", "not valid JSON"),
        (b"[" * 100_000, "nested too deeply"),
        (b"[]", "should be a valid dictionary"),
        (b'{"model": "m"}', "Field required"),
        (b'{"model": "m", "messages": [7], "contents": [7], "input": [7]}', ".0: Input should be a valid dictionary"),
    ],
    ids=["empty", "broken", "binary", "deep", "list", "incomplete", "wrong-type"],
)
def test_a_malformed_request_is_refused_in_the_wires_envelope(sim_provider, endpoint, body, words):
    if (endpoint, words) == ("ollama", "Field required"):  # There a model alone is a request: it loads the model.
        body, words = b"{}", "model is required"
    sim_provider.load({"fail": 400})
    answer, scripted = post(sim_provider.url + ENDPOINTS[endpoint][0], body), ask(sim_provider.url, endpoint)
    assert answer.status == 400
    assert words in answer.message
    assert (answer.json.keys(), answer.headers.keys()) == (scripted.json.keys(), scripted.headers.keys())


def test_a_body_past_the_limit_is_refused_before_it_is_sent(sim_provider):
    answer = post(f"{sim_provider.url}/v1/messages", b"", {"content-length": str(65 * 2**20)})
    assert (answer.status, answer.json["error"]["type"]) == (413, "request_too_large")


@pytest.mark.scenario({"fail": {"status": 418, "headers": {"X-Echo": "{{ user }}"}, "body": "plain {{ step }}"}})
def test_a_users_text_stays_inside_its_header(sim_provider):
    answer = chat(sim_provider.url, "a\r\nx-injected: 1")
    assert (answer.status, answer.content, answer.headers["x-echo"]) == (418, b"plain 1", "a  x-injected: 1")
    assert "x-injected" not in answer.headers


@pytest.mark.scenario({"fail": {"status": 400, "type": "{{ user }}Exception"}})
def test_nor_does_it_break_out_of_the_header_that_names_an_error(sim_provider):
    answer = ask(sim_provider.url, "converse", messages=[user([{"text": "a\r\nx-injected: 1"}])])
    assert (answer.status, answer.headers["x-amzn-errortype"]) == (400, "ValidationException")
    assert "x-injected" not in answer.headers


@pytest.mark.parametrize(
    "template",
    [
        "{{ user.__class__.__mro__ }}",
        "{{ cycler.__init__.__globals__ }}",
        "{{ '{0.__class__}'.format(user) }}",
        "{{ user | attr('__class__') }}",
        "{% include 'FILE' %}",
        "{% import 'FILE' as file %}{{ file }}",
        "{{ fake.__class__.__init__.__globals__ }}",
        "{{ fake.add_provider('os') }}",
        "{{ fake.get_formatter('__class__').get_formatter(user, '__class__')() }}",
        "{{ fake.unique.get_formatter('__repr__')() }}",
        "{{ fake['en_US'].format('__repr__') }}",
        "{{ fake.pylist(value_types=['__repr__']) }}",
        "{{ body.clear() }}",
    ],
)
def test_a_template_that_came_over_http_stays_in_its_sandbox(server, tmp_path, template):
    (private := tmp_path / "private.txt").write_text("not for the scenario")
    made = call("PUT", f"{server.url}/_sim/scopes/s", {"say": template.replace("FILE", str(private))})
    answer = chat(made.json["url"]) if made.status == 200 else made
    assert answer.status == 400, answer.content
    assert "not for the scenario" not in answer.message


async def test_the_provider_is_an_aiohttp_application(aiohttp_client):
    client = await aiohttp_client(create_app({"say": "In process.", "hold": "g"}))
    request = asyncio.ensure_future(client.post("/v1/messages", json=smallest("anthropic")[1]))
    assert (await client.get("/_sim/scopes/default/gates/g?wait=30")).status == 200
    await client.post("/_sim/scopes/default/gates/g")
    assert (await (await request).json())["content"] == [{"type": "text", "text": "In process."}]
