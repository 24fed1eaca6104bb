"""Ollama's own API, through its official client."""

import json
import os

import ollama
import pytest

from support.sdks import PIXEL, SCHEMA, TOOL
from support.web import get, post, tools, user

CALLS = [{"name": TOOL, "args": {"city": city}} for city in ("Oslo", "Rome")]
LOOP = {"steps": [{"think": "Let me see.", "call": CALLS}, {"say": "It is {{ results | join(' and ') }}."}]}


@pytest.fixture
def client(sim_provider):
    assert os.environ["OLLAMA_HOST"] == sim_provider.url
    with ollama.Client(sim_provider.url) as client:
        yield client


def joined(parts):
    calls = [call for part in parts for call in part.message.tool_calls or ()]
    texts = {key: "".join(part.message.get(key) or "" for part in parts) for key in ("content", "thinking")}
    return ollama.Message(role="assistant", tool_calls=calls, **texts)


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.scenario(LOOP)
def test_a_tool_loop(sim_provider, client, stream):
    def ask(*messages):
        answer = client.chat("m", messages, tools=tools(TOOL), stream=stream)
        parts = list(answer) if stream else [answer]
        assert [part.done for part in parts] == [False] * (len(parts) - 1) + [True]
        assert (parts[-1].done_reason, parts[-1].eval_count) == ("stop", sim_provider.requests[-1].usage["output"])
        for line in sim_provider.journal[-1]["response"]["body"].splitlines():
            ollama.ChatResponse.model_validate_json(line, strict=True)
        return joined(parts)

    first = ask(user("Weather?"))
    assert first.thinking == "Let me see."
    assert [{"name": call.function.name, "args": call.function.arguments} for call in first.tool_calls] == CALLS
    results = [{"role": "tool", "tool_name": TOOL, "content": text} for text in ("wet", "dry")]
    assert (ask(user("Weather?"), first, *results).content, sim_provider.warnings) == ("It is wet and dry.", [])


def test_what_a_request_asks_for(sim_provider, client):
    rules = [{"when": {"structured": True}, "json": "auto"}, {"when": {"image": True}, "say": "A dot."}]
    sim_provider.load({"rules": rules, "think": "Hm.", "say": "{{ system }} {{ user }} and more"})
    assert list(json.loads(client.chat("m", [user("hi")], format=SCHEMA).message.content)) == ["city"]
    assert client.chat("m", [{**user("What?"), "images": [PIXEL]}]).message.content == "A dot."
    assert client.chat("m", [user("hi")], think=False).message.thinking is None
    assert client.chat("m", [user("hi")], options={"num_predict": 2}).done_reason == "length"
    whole = client.generate("m", "hi", system="Be.", options={"stop": [" and"], "num_predict": -1})
    assert (whole.thinking, whole.response) == ("Hm.", "Be. hi")
    assert "".join(part.response for part in client.generate("m", "hi", system="Be.", stream=True)) == "Be. hi and more"
    assert [client.chat("m").done_reason, client.generate("m", keep_alive=0).done_reason] == ["load", "unload"]


def test_errors(sim_provider, client):
    sim_provider.load({"say": "one two", "fail": {"status": 503, "after": 1}})
    stream = client.chat("m", [user("hi")], stream=True)
    assert next(stream).message.content.strip() == "one"
    with pytest.raises(ollama.ResponseError, match="Service unavailable"):
        next(stream)
    sim_provider.load({"say": "OK", "provider": {"models": ["a"], "unknown_models": "refuse"}})
    with pytest.raises(ollama.ResponseError, match=r"model 'b' not found \(status code: 404\)"):
        client.chat("b", [user("hi")])


@pytest.mark.scenario({"say": "OK", "provider": {"models": [{"name": "llama", "context_window": 8}]}})
def test_embeddings_and_what_clients_probe(sim_provider, client):
    first, second = client.embed("llama", ["a b", "c"]).embeddings
    assert (len(first), client.embeddings("llama", "c").embedding) == (768, second)
    assert len(client.embed("llama", "a", dimensions=4).embeddings[0]) == 4
    assert [model.model for model in client.list().models] == ["llama"]
    shown = client.show("llama")
    assert ("tools" in shown.capabilities, shown.modelinfo["sim.context_length"]) == (True, 8)
    assert client.pull("llama").status == list(client.pull("llama", stream=True))[-1].status == "success"
    assert (client.ps().models, list(get(f"{sim_provider.url}/api/version").json)) == ([], ["version"])
    assert (client.chat("llama", [user("long " * 99)]).message.content, sim_provider.warnings) == ("OK", [])


def test_a_key_that_a_stream_cuts_up_stays_out_of_the_journal(sim_provider):
    sim_provider.load({"say": ["sk-live-0123", "456789abcdef"]})
    for path in ("chat", "generate"):
        body = {"model": "m", "messages": [user("hi")], "prompt": "hi"}
        sent = post(f"{sim_provider.url}/api/{path}", body, {"authorization": "Bearer sk-live-0123456789abcdef"})
        assert b"456789abcdef" in sent.content
        assert "456789abcdef" not in sim_provider.journal[-1]["response"]["body"]
