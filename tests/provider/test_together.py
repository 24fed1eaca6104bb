"""Features where they meet: routes, batches, prefixes, logprobs and the WebSocket, and the secrets in them."""

import json

import openai
import pytest
from websockets.sync.client import connect

from simulators import scenario
from simulators.testing import examples

from support.web import ask, chat, post, said, user

SECRET = "Zq8xW2vB7nM4kL9pR3tY6uI1"


def batch_of(client, endpoint, body):
    line = json.dumps({"custom_id": "a", "method": "POST", "url": endpoint, "body": {"model": "m", **body}})
    file = client.files.create(file=line.encode(), purpose="batch")
    batch = client.batches.create(input_file_id=file.id, endpoint=endpoint, completion_window="24h")
    return client.files.content(client.batches.retrieve(batch.id).output_file_id).json()["response"]["body"]


@pytest.mark.parametrize("prefix", ["/v1", "/v1beta/openai", "/api/v1"])
@pytest.mark.scenario({"routes": [{"path": "/v1/embeddings", "json": {"of": "{{ body.input }}"}}]}, use_all=True)
def test_a_batch_gets_scripted_routes_under_any_prefix(sim_provider, prefix):
    with openai.OpenAI(base_url=sim_provider.url + prefix, api_key="any") as client:
        assert batch_of(client, "/v1/embeddings", {"input": "tides"}) == {"of": "tides"}


@pytest.mark.scenario({"say": "One two."})
def test_a_negative_limit_is_none_on_a_compatible_server(sim_provider):
    assert said(ask(sim_provider.url, "chat", model="qwen3", max_tokens=-1)) == "One two."
    assert ask(sim_provider.url, "responses", model="qwen3", max_output_tokens=-1).json["status"] == "completed"


def test_an_example_goes_on_after_a_pause():
    steps = [{"search": "tides", "stop": "pause"}] * 2 + [{"say": "At noon."}]
    script = scenario.load({"steps": steps, "examples": [{"prompt": "When?", "contains": "noon"}]})
    assert examples.problems(script, script["examples"][0]) == []


@pytest.mark.scenario({"say": "{{ user }}", "routes": [{"path": "/sign-in", "text": "{{ body.password }}"}]})
def test_a_secret_reaches_no_journal_in_a_form_a_file_of_lines_or_a_handshake(sim_provider, caplog):
    form = f'--b\r\nContent-Disposition: form-data; name="password"\r\n\r\n{SECRET}\r\n--b--\r\n'
    answer = post(f"{sim_provider.url}/sign-in", form, {"content-type": "multipart/form-data; boundary=b"})
    assert answer.content.decode() == SECRET
    server = {"type": "mcp", "server_label": "a", "server_url": "http://127.0.0.1/", "headers": {"X-Team": SECRET}}
    with openai.OpenAI(base_url=f"{sim_provider.url}/v1", api_key="any") as client:
        assert batch_of(client, "/v1/responses", {"input": "hi", "tools": [server]})["status"] == "completed"
    address = f"{sim_provider.url.replace('http', 'ws', 1)}/v1/responses"
    with connect(address, subprotocols=["realtime", f"openai-insecure-api-key.{SECRET}"]) as socket:
        socket.send(json.dumps({"type": "response.create", "model": "m", "input": "hi"}))
        assert json.loads(socket.recv())["type"] == "response.created"
    assert SECRET not in json.dumps(sim_provider.journal) + caplog.text


@pytest.mark.scenario({"say": "{{ user }}"})
def test_logprobs_do_not_spell_out_a_secret(sim_provider):
    spelt = ",".join(map(str, SECRET.encode()))
    for stream in (False, True):
        answer = chat(sim_provider.url, user(SECRET), headers={"x-api-key": SECRET}, logprobs=True, stream=stream)
        assert spelt in answer.content.decode()
    assert spelt not in json.dumps(sim_provider.journal)
