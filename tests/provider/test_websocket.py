"""The Responses API over a WebSocket, through OpenAI's SDK and the real codex."""

import json
import time

import openai
import pytest
from openai.types.responses import ResponsesServerEvent
from websockets.exceptions import ConnectionClosedError, ConnectionClosedOK, InvalidStatus
from websockets.sync.client import connect

from support import real
from support.fakes import SIM, bare_environment
from support.sdks import KEY, SCHEMA, TOOL, strictly

LAST = ("response.completed", "error")
TOOLS = [{"type": "function", "name": TOOL, "parameters": SCHEMA}]
LOOP = {
    "steps": [{"think": "Hm.", "call": {"name": TOOL, "args": {"city": "Oslo"}}}, {"say": "{{ user }} {{ result }}"}]
}


@pytest.fixture
def socket(sim_provider):
    with openai.OpenAI(base_url=f"{sim_provider.url}/v1", api_key=KEY) as client, client.responses.connect() as socket:
        yield socket


def opened(provider, **options):
    return connect(f"{provider.url.replace('http', 'ws', 1)}/v1/responses", **options)


def rest(socket):
    events = []
    while not events or events[-1].type not in LAST:
        events.append(socket.recv())
        strictly(ResponsesServerEvent, events[-1])
    return events


def ask(socket, given="hi", **fields):
    socket.response.create(model="m", input=given, **fields)
    return rest(socket)[-1]


@pytest.mark.parametrize("store", [True, False])
@pytest.mark.scenario(LOOP)
def test_a_tool_loop_after_a_warm_up(sim_provider, socket, store):
    warm = ask(socket, "Weather?", generate=False, store=store).response
    assert (warm.output, sim_provider.requests, len(sim_provider.services)) == ([], [], 1)
    first = ask(socket, [], tools=TOOLS, store=store, previous_response_id=warm.id).response
    result = {"type": "function_call_output", "call_id": first.output[-1].call_id, "output": "Rain."}
    second = ask(socket, [result], tools=TOOLS, store=store, previous_response_id=first.id).response
    assert (second.output_text, second.previous_response_id) == ("Weather? Rain.", first.id)
    assert [(r.method, r.step, r.outcome) for r in sim_provider.requests] == [("GET", n, "complete") for n in (1, 2)]
    assert (sim_provider.requests[-1].messages[0].text, sim_provider.warnings) == ("Weather?", [])


@pytest.mark.scenario({"say": "OK"})
def test_only_the_latest_unstored_response_can_be_continued(socket):
    earlier, _ = (ask(socket, store=False).response.id for _ in range(2))
    refused = ask(socket, store=False, previous_response_id=earlier)
    assert (refused.status, refused.error.code) == (400, "previous_response_not_found")


@pytest.mark.parametrize("after", [{}, {"after": 1}])
def test_an_error_is_an_event_and_the_socket_stays_open(sim_provider, socket, after):
    sim_provider.load({"say": "one two", "fail": {"status": 429, "retry_after": 2, "times": 1, **after}})
    socket.response.create(model="m", input="hi")
    *before, error = rest(socket)
    assert (error.status, error.error.code, bool(before)) == (429, "rate_limit_exceeded", bool(after))
    assert after or error.error.headers["retry-after"] == "2"
    assert (ask(socket).response.output_text, sim_provider.warnings) == ("one two", [])


@pytest.mark.parametrize("kind", ["truncate", "garbage", "disconnect", "reset", "stall"])
def test_faults_end_the_connection(sim_provider, kind):
    fail = {"kind": kind, "after": 1} | ({"for": "1ms"} if kind == "stall" else {})
    sim_provider.load({"say": ["one", "two"], "fail": fail})
    with opened(sim_provider) as socket:
        socket.send(json.dumps({"type": "response.create", "model": "m", "input": "hi"}))
        while '"delta":"one"' not in socket.recv():
            pass
        assert kind != "garbage" or "not JSON" in socket.recv()
        with pytest.raises(ConnectionClosedOK if kind in ("truncate", "garbage") else ConnectionClosedError):
            socket.recv()
    assert [(request.fault["kind"], request.chunks) for request in sim_provider.requests] == [(kind, 1)]


@pytest.mark.scenario({"rules": [{"when": {"user": "slow"}, "say": "a b", "hold": "g"}], "say": "{{ user }}"})
def test_a_gate_holds_its_own_lane_only(sim_provider, socket):
    for text, lane in [("slow", "a"), ("queued", "a"), ("free", "b")]:
        socket.response.create(model="m", input=text, stream_id=lane)
    ends = [rest(socket)[-1]]
    sim_provider.wait("g")
    sim_provider.release("g")
    ends += [rest(socket)[-1], rest(socket)[-1]]
    assert [(end.stream_id, end.response.output_text) for end in ends] == [("b", "free"), ("a", "a b"), ("a", "queued")]


@pytest.mark.scenario({"say": "a b", "hold": "g"})
def test_a_client_that_leaves_is_journalled_as_such(sim_provider, socket):
    socket.response.create(model="m", input="hi")
    sim_provider.wait("g")
    socket.close()
    assert [(request.outcome, request.chunks) for request in sim_provider.requests] == [("cancelled", 1)]


def test_pace_quirks_and_python_replies(sim_provider, socket):
    pace = {"pace": {"chunk": "20ms"}, "quirks": ["split-utf8", {"pings": "5ms"}]}
    sim_provider.load({"reply": lambda request: f"{request.user} é b", **pace})
    began = time.monotonic()
    assert ask(socket).response.output_text == "hi é b"
    assert time.monotonic() - began >= 0.04


@pytest.mark.scenario({"say": "OK"})
def test_bad_messages_are_refused_with_a_warning(sim_provider):
    problems = {"{": "not valid JSON", "[]": "dictionary", "{}": "type: Field required"}
    problems |= {'{"type": "response.steer"}': "not modelled", '{"type": "response.create", "input": 1}': "input"}
    with opened(sim_provider) as socket:
        for message, problem in problems.items():
            socket.send(message)
            assert problem in json.loads(socket.recv())["error"]["message"]
    assert len(sim_provider.warnings) == len(problems)


@pytest.mark.parametrize(
    ("more", "options", "status"),
    [
        ({"provider": {"api_key": "k"}}, {}, 401),
        ({}, {"origin": "https://example.com"}, 403),
        ({"provider": {"upstream": "http://127.0.0.1:9"}}, {}, 426),
        ({"routes": [{"method": "GET", "path": "/v1/responses", "status": 426}]}, {}, 426),
    ],
)
def test_a_handshake_that_is_refused(sim_provider, more, options, status):
    sim_provider.load({"say": "OK", **more})
    with pytest.raises(InvalidStatus, match=str(status)), opened(sim_provider, **options):
        pass


@pytest.mark.scenario({"say": "one two"})
def test_the_sweep(sim_provider):
    def careless():
        with opened(sim_provider) as socket:
            socket.send(json.dumps({"type": "response.create", "model": "m", "input": "hi"}))
            said = ""
            for event in map(json.loads, socket):
                said += event.get("delta", "")
                if event["type"] == "response.completed":
                    break
            return said

    assert sim_provider.sweep(careless, only="1:truncate:middle").unsafe


@pytest.mark.scenario({"say": "OK"})
def test_codex_says_what_each_request_is_in_its_body_and_not_in_the_handshake(sim_provider):
    def metadata(kind):
        return {"x-codex-window-id": "w", "x-codex-turn-metadata": f'{{"request_kind":"{kind}"}}'}

    with opened(sim_provider, additional_headers=metadata("prewarm")) as socket:
        asked = {"type": "response.create", "model": "m", "input": "hi", "client_metadata": metadata("compaction")}
        socket.send(json.dumps(asked))
        socket.recv()
    assert [request.side for request in sim_provider.requests] == ["compaction"]


def test_the_real_codex_completes_a_tool_loop(tmp_path):
    real.require(real.BIN / "codex")
    steps = [{"think": "Hm.", "shell": "echo $((6 * 7))"}, {"say": "It is {{ result | trim }}."}]
    (tmp_path / "loop.json").write_text(json.dumps({"execute": True, "steps": steps}))
    codex = ["codex", "exec", "--skip-git-repo-check", "-s", "danger-full-access", "-c", "model_provider=openai", "Go"]
    command = [SIM, "run", "--real", "--strict", "--scenario", "loop.json", "--journal", "journal.jsonl", "--", *codex]
    said = real.succeed(real.sealed(command), env=bare_environment(tmp_path, real.BIN), cwd=tmp_path, timeout=200)
    records = map(json.loads, (tmp_path / "journal.jsonl").read_bytes().splitlines())
    asked = [(r["method"], r["cli"], r["step"], r["outcome"]) for r in records if r["type"] == "request"]
    assert (said.strip(), asked) == ("It is 42.", [("GET", "codex", step, "complete") for step in (1, 2)])
