"""Traffic whose answer or history is not in the exchange itself: it is recorded whole, or named as left out."""

import json

import openai
import pytest
import yaml

from simulators import Provider, recording
from simulators.recording.session import Session

from support.web import ask, get, post, user

TOOLS = [{"type": "function", "name": "find", "parameters": {"type": "object"}}]
LOOP = {"steps": [{"call": "find"}, {"say": "Found {{ result }}.", "usage": {"input": 77, "output": 5}}]}


@pytest.fixture(scope="module")
def upstream():
    with Provider() as provider:
        yield provider


@pytest.fixture
def client(sim_provider):
    with openai.OpenAI(base_url=f"{sim_provider.url}/v1", api_key="any", max_retries=0) as client:
        yield client


def recorded(source):
    session = Session()
    recording.read(json.dumps(source).encode(), session)
    return session


def loop(create, link):
    first = create(model="m", input="go", tools=TOOLS, **link(None))
    result = {"type": "function_call_output", "call_id": first.output[0].call_id, "output": "it"}
    return create(model="m", input=[result], tools=TOOLS, **link(first.id)).output_text


def by_id(previous):
    return {"previous_response_id": previous}


def in_a_conversation(client):
    conversation = client.conversations.create().id
    return loop(client.responses.create, lambda previous: {"conversation": conversation})


def in_the_background(client):
    return loop(lambda **body: client.responses.retrieve(client.responses.create(background=True, **body).id), by_id)


def on_a_socket(client):
    def create(**body):
        socket.response.create(store=False, **body)
        return next(event.response for event in socket if event.type == "response.completed")

    with client.responses.connect() as socket:
        return loop(create, by_id)


@pytest.mark.parametrize(
    ("way", "relays"),
    [(on_a_socket, False), *((way, relays) for way in (in_a_conversation, in_the_background) for relays in (0, 1))],
)
def test_a_tool_loop_is_one_turn_that_plays_again(sim_provider, upstream, client, way, relays):
    upstream.load(LOOP)
    sim_provider.load({"provider": {"upstream": upstream.url}} if relays else LOOP)
    assert way(client) == "Found it."
    session = recorded(sim_provider.journal)
    assert ([(turn.user, len(turn.attempts)) for turn in session.turns], session.left_out) == ([("go", 2)], {})
    sim_provider.load(yaml.safe_load(recording.as_yaml(session, [])))
    assert way(client) == "Found it."


@pytest.mark.parametrize(("endpoint", "path"), [("responses", "v1/responses"), ("interactions", "v1beta/interactions")])
def test_a_background_response_is_recorded_as_it_ended(sim_provider, upstream, endpoint, path):
    upstream.load({"sequence": [{"say": "Done."}, {"fail": {"status": 500, "after": 0}}, {"say": "Unseen."}]})
    sim_provider.load({"provider": {"upstream": upstream.url}})
    ids = [ask(sim_provider.url, endpoint, input=prompt, background=True).json["id"] for prompt in "abc"]
    for name in ids[:2]:
        get(f"{sim_provider.url}/{path}/{name}")
    cassette = [
        {
            "request": {"method": entry["method"], "uri": entry["path"], "body": entry["body"]},
            "response": {"status": {"code": entry["status"]}, "body": {"string": entry["response"]["body"]}},
        }
        for entry in sim_provider.journal
    ]
    for session in map(recorded, (sim_provider.journal, {"interactions": cassette})):
        [done], [failed], [_unseen] = (turn.attempts for turn in session.turns)
        assert (done.reply.text, done.fail, failed.fail["status"], failed.fail["after"]) == ("Done.", None, 500, 0)
        assert session.left_out == {"the end of a background response, which no later request shows": 1}


def test_a_relayed_batch_is_named(sim_provider, upstream):
    upstream.load("hello")
    sim_provider.load({"provider": {"upstream": upstream.url}})
    request = {"custom_id": "a", "params": {"model": "m", "max_tokens": 9, "messages": [user("hi")]}}
    assert post(f"{sim_provider.url}/v1/messages/batches", {"requests": [request]}).status == 200
    assert recorded(sim_provider.journal).left_out == {"a batch that the upstream ran": 1}


@pytest.mark.parametrize("endpoint", ["anthropic", "responses", "google", "converse", "ollama", "interactions"])
def test_a_relayed_request_has_the_upstreams_reply(sim_provider, upstream, endpoint):
    upstream.load({"say": "One two.", "usage": {"input": 77, "output": 5}})
    sim_provider.load({"provider": {"upstream": upstream.url}})
    for stream in (False, True):
        ask(sim_provider.url, endpoint, stream)
    seen = [(one.reply, one.stop, one.usage["input"], one.usage["output"]) for one in sim_provider.requests]
    assert seen == [([{"say": "One two."}], "end", 77, 5)] * 2


def test_a_relayed_request_that_goes_on_from_the_upstreams_state_tells_what_it_holds(sim_provider, upstream, client):
    upstream.load(LOOP)
    sim_provider.load({"provider": {"upstream": upstream.url}})
    in_a_conversation(client)
    seen = [(one.model, one.user, one.result, one.tools) for one in sim_provider.requests]
    assert seen == [("m", "go", None, ["find"]), ("m", "", "it", ["find"])]
