"""Gemini's Interactions, through google-genai."""

import json

import pydantic
import pytest
from google import genai
from google.genai import interactions as types
from google.oauth2.credentials import Credentials

from support.sdks import KEY, PIXEL, SCHEMA, TOOL
from support.web import ask

MODEL, AGENT = "gemini-2.5-flash", "deep-research-preview-04-2026"
TOOLS = [{"type": "function", "name": TOOL, "parameters": SCHEMA}]
CALL = {"think": "Let me see.", "call": {"name": TOOL, "args": {"city": "Oslo"}}}
LOOP = {"steps": [CALL, {"say": "{{ user }} {{ result }}"}]}
INTERACTION, EVENT = map(pydantic.TypeAdapter, (types.Interaction, types.InteractionSSEEvent))


@pytest.fixture
def api(sim_provider):
    with genai.Client(api_key=KEY, http_options={"base_url": sim_provider.url}) as client:
        yield client.interactions
    for record in sim_provider.journal:
        if record["status"] == 200 and record["method"] != "DELETE":
            check(record["response"]["body"])


def check(body):
    events = [line.removeprefix("data: ") for line in body.splitlines() if line.startswith("data: {")]
    for adapter, text in [(EVENT, event) for event in events] or [(INTERACTION, body)]:
        strictly(adapter.validate_json(text), json.loads(text))


def strictly(parsed, sent):
    """The SDK's unions take anything, so hold each object to the class that they chose for it."""
    if isinstance(parsed, list):
        for pair in zip(parsed, sent, strict=True):
            strictly(*pair)
    elif isinstance(parsed, pydantic.BaseModel):
        fields = type(parsed).model_fields
        type(parsed).model_validate_json(json.dumps(sent), strict=True)
        # The real API sends `object` too, and the SDK has it only in events.
        assert "is_unknown" not in fields and sent.keys() <= {*fields, "object"}, sent
        for key in sent.keys() & fields:
            strictly(vars(parsed)[key], sent[key])


def deltas(events, kind, key):
    return "".join(getattr(e.delta, key) for e in events if e.event_type == "step.delta" and e.delta.type == kind)


@pytest.mark.parametrize("store", [True, False])
@pytest.mark.scenario(LOOP)
def test_a_tool_loop(sim_provider, api, store):
    first = api.create(model=MODEL, input="Weather?", tools=TOOLS, store=store)
    thought, call = first.steps
    assert (first.status, thought.summary[0].text, call.arguments) == (
        "requires_action",
        "Let me see.",
        {"city": "Oslo"},
    )
    result = {"type": "function_result", "call_id": call.id, "name": TOOL, "result": "Rain."}
    whole = [{"type": "user_input", "content": [{"type": "text", "text": "Weather?"}]}, thought, call, result]
    going_on = {"input": [result], "previous_interaction_id": first.id} if store else {"input": whole}
    second = api.create(model=MODEL, tools=TOOLS, store=store, **going_on)
    assert (second.status, second.output_text, sim_provider.warnings) == ("completed", "Weather? Rain.", [])


@pytest.mark.scenario({**CALL, "say": "One two.", "pace": {"chunk": "2ms"}, "quirks": {"pings": "1ms"}})
def test_a_stream_and_its_rest(sim_provider, api):
    events = list(api.create(model=MODEL, input="hi", tools=TOOLS, stream=True))
    assert deltas(events, "text", "text") == "One two."
    assert json.loads(deltas(events, "arguments_delta", "arguments")) == {"city": "Oslo"}
    done = events[-1].interaction
    assert (done.status, done.usage.total_input_tokens) == ("requires_action", sim_provider.requests[0].usage["input"])
    assert list(api.get(done.id, stream=True, last_event_id=events[4].event_id)) == events[5:]


def test_what_the_provider_does_itself(sim_provider, api):
    blocks = [{"search": "tides"}, {"code": {"source": "print(1)", "output": "1"}}]
    sim_provider.load({"blocks": [*blocks, {"say": "Flood é.", "cite": "https://example.com/t"}]})
    asked = {"model": MODEL, "input": "hi", "tools": [{"type": "google_search"}, {"type": "code_execution"}]}
    search, found, code, ran, said = api.create(**asked).steps
    assert (search.arguments.queries, found.call_id) == (["tides"], search.id)
    assert (code.arguments.code, ran.result, ran.call_id) == ("print(1)", "1", code.id)
    assert [(cited.url, cited.end_index) for cited in said.content[0].annotations] == [("https://example.com/t", 9)]
    events = list(api.create(**asked, stream=True))
    assert deltas(events, "code_execution_result", "result") == "1"
    assert (events[-3].delta.annotations, sim_provider.warnings) == (said.content[0].annotations, [])


def test_what_a_request_asks_for(sim_provider, api):
    rules = [{"when": {"structured": True}, "json": "auto"}, {"when": {"image": True}, "say": "A dot."}]
    sim_provider.load({"rules": rules, "say": "{{ system }} {{ user }} and more"})
    form = {"type": "text", "mime_type": "application/json", "schema": SCHEMA}
    assert list(json.loads(api.create(model=MODEL, input="hi", response_format=form).output_text)) == ["city"]
    picture = {"type": "image", "mime_type": "image/png", "data": PIXEL}
    assert api.create(model=MODEL, input=picture).output_text == "A dot."
    config = {"stop_sequences": [" and"]}
    assert (
        api.create(model=MODEL, input="hi", system_instruction="Be.", generation_config=config).output_text == "Be. hi"
    )
    assert api.create(model=MODEL, input="hi", generation_config={"max_output_tokens": 1}).status == "incomplete"
    assert sim_provider.warnings == []


@pytest.mark.scenario({"say": "one two", "hold": "g"})
def test_the_background(sim_provider, api):
    kept, dropped = (api.create(agent=AGENT, input="hi", background=True).id for _ in range(2))
    assert (api.get(kept).status, api.cancel(dropped).status) == ("in_progress", "cancelled")
    sim_provider.release("g")
    assert deltas(list(api.get(kept, stream=True)), "text", "text") == api.get(kept).output_text == "one two"
    sim_provider.load({"say": "one", "fail": {"status": 500, "after": 1}})
    assert api.get(api.create(model=MODEL, input="hi", background=True).id).status == "failed"


@pytest.mark.scenario({"say": "OK"})
def test_refusals(sim_provider, api):
    api.delete(gone := api.create(model=MODEL, input="hi").id)
    unstored = api.create(model=MODEL, input="hi", store=False).id
    for name in (gone, unstored):
        with pytest.raises(Exception, match="was not found") as raised:
            api.create(model=MODEL, input="hi", previous_interaction_id=name)
        assert raised.value.status_code == 404
    assert ask(sim_provider.url, "interactions", model=MODEL, input=[{"type": "hologram"}]).status == 200
    assert "the step `hologram`" in sim_provider.warnings[-1]


@pytest.mark.scenario({"say": "OK"})
def test_on_vertex(sim_provider):
    options = {"project": "p", "location": "global", "credentials": Credentials(KEY)}
    with genai.Client(vertexai=True, http_options={"base_url": sim_provider.url}, **options) as client:
        assert client.interactions.get(client.interactions.create(model=MODEL, input="hi").id).output_text == "OK"
