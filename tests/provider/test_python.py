"""Assertions and replies in Python."""

import asyncio
import datetime
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pytest
from pydantic import BaseModel, Field

from simulators import Provider, ScenarioError

from support.web import ENDPOINTS, ask, call, chat, follow_up, post, said, tools, user

SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}}
CAPITALS = {"type": "OBJECT", "properties": {"city": {"type": "STRING"}}}
CITIES = {"c1": "Oslo", "c2": "Rome"}
PNG = "data:image/png;base64,AAAA"


def each(make):
    return [make(id, {"city": city}, f"sun in {city}") for id, city in CITIES.items()]


def arguments(args):
    return {"name": "weather", "arguments": json.dumps(args)}


def assistant(content):
    return {"role": "assistant", "content": content}


CONVERSATIONS = {
    "chat": {
        "messages": [
            {"role": "developer", "content": "Be brief."},
            user([{"type": "text", "text": "hi"}, {"type": "image_url", "image_url": {"url": PNG}}]),
            assistant("Looking.")
            | {"tool_calls": each(lambda id, args, _: {"id": id, "type": "function", "function": arguments(args)})},
            *each(lambda id, _, text: {"role": "tool", "tool_call_id": id, "content": text}),
        ],
        "tools": [{"type": "function", "function": {"name": "weather", "parameters": SCHEMA}}],
    },
    "responses": {
        "instructions": "Be brief.",
        "input": [
            user([{"type": "input_text", "text": "hi"}, {"type": "input_image", "image_url": PNG}]),
            assistant("Looking."),
            *each(lambda id, args, _: {"type": "function_call", "call_id": id, **arguments(args)}),
            *each(lambda id, _, text: {"type": "function_call_output", "call_id": id, "output": text}),
        ],
        "tools": [{"type": "function", "name": "weather", "parameters": SCHEMA}],
    },
    "anthropic": {
        "system": "Be brief.",
        "messages": [
            user(
                [
                    {"type": "text", "text": "hi"},
                    {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AAAA"}},
                ]
            ),
            assistant(
                [
                    {"type": "text", "text": "Looking."},
                    *each(lambda id, args, _: {"type": "tool_use", "id": id, "name": "weather", "input": args}),
                ]
            ),
            user(each(lambda id, _, text: {"type": "tool_result", "tool_use_id": id, "content": text})),
        ],
        "tools": [{"name": "weather", "input_schema": SCHEMA}],
    },
    "google": {
        "systemInstruction": {"parts": [{"text": "Be brief."}]},
        "contents": [
            {"role": "user", "parts": [{"text": "hi"}, {"inlineData": {"mimeType": "image/png", "data": "AAAA"}}]},
            {
                "role": "model",
                "parts": [
                    {"text": "Looking."},
                    *each(lambda _, args, __: {"functionCall": {"name": "weather", "args": args}}),
                ],
            },
            {
                "role": "user",
                "parts": each(lambda *c: {"functionResponse": {"name": "weather", "response": {"return_value": c[2]}}}),
            },
        ],
        "tools": [{"functionDeclarations": [{"name": "weather", "parameters": CAPITALS}]}],
    },
    "converse": {
        "system": [{"text": "Be brief."}],
        "messages": [
            user([{"text": "hi"}, {"image": {"format": "png", "source": {"bytes": "AAAA"}}}]),
            assistant(
                [
                    {"text": "Looking."},
                    *each(lambda id, args, _: {"toolUse": {"toolUseId": id, "name": "weather", "input": args}}),
                ]
            ),
            user(each(lambda id, _, text: {"toolResult": {"toolUseId": id, "content": [{"text": text}]}})),
        ],
        "toolConfig": {"tools": [{"toolSpec": {"name": "weather", "inputSchema": {"json": SCHEMA}}}]},
    },
    "ollama": {
        "messages": [
            {"role": "system", "content": "Be brief."},
            user("hi") | {"images": ["AAAA"]},
            assistant("Looking.")
            | {"tool_calls": each(lambda _, args, __: {"function": {"name": "weather", "arguments": args}})},
            *each(lambda _, __, text: {"role": "tool", "tool_name": "weather", "content": text}),
        ],
        "tools": [{"type": "function", "function": {"name": "weather", "parameters": SCHEMA}}],
    },
    "interactions": {
        "system_instruction": "Be brief.",
        "input": [
            {"type": "text", "text": "hi"},
            {"type": "image", "mime_type": "image/png", "data": "AAAA"},
            {"type": "model_output", "content": [{"type": "text", "text": "Looking."}]},
            *each(lambda id, args, _: {"type": "function_call", "id": id, "name": "weather", "arguments": args}),
            *each(lambda id, _, text: {"type": "function_result", "call_id": id, "result": text}),
        ],
        "tools": [{"type": "function", "name": "weather", "parameters": SCHEMA}],
    },
}


@pytest.mark.parametrize("endpoint", ENDPOINTS)
def test_a_request_looks_the_same_on_every_wire_to_a_test_and_to_a_function(sim_provider, endpoint):
    kind = endpoint.rpartition("-")[2]
    kind = {"invoke": "anthropic", "claude": "anthropic", "gemini": "google"}.get(kind, kind)
    seen = []
    sim_provider.load(lambda request: seen.append(request) or "OK")
    assert ask(sim_provider.url, endpoint, **CONVERSATIONS[kind]).status == 200
    for request in (*seen, *sim_provider.requests):
        asked, looked, answered = request.messages
        assert (request.system, request.tool_schemas, request.user) == ("Be brief.", {"weather": SCHEMA}, "hi")
        assert (asked.role, asked.text, looked.role, looked.text) == ("user", "hi", "assistant", "Looking.")
        assert [(file.media_type, file.source) for file in asked.attachments] == [("image/png", "AAAA")]
        assert [(made.name, made.args["city"]) for made in looked.calls] == [("weather", "Oslo"), ("weather", "Rome")]
        assert request.results == answered.results == ["sun in Oslo", "sun in Rome"]
        assert [(result.name, result.is_error) for result in request.results] == [("weather", False)] * 2


def test_a_stored_history_is_part_of_the_view(sim_provider):
    sim_provider.load({"say": "noted"})
    first = ask(sim_provider.url, "responses").json
    ask(sim_provider.url, "responses", input="more", previous_response_id=first["id"])
    assert [message.text for message in sim_provider.requests[1].messages] == ["hi", "noted", "more"]


def test_a_body_that_cannot_be_read_has_no_view(sim_provider):
    post(f"{sim_provider.url}/v1/messages", {"model": "m", "system": "secret"})
    with pytest.raises(ValueError, match="cannot be read: messages"):
        _ = sim_provider.requests[0].system


def test_services_and_unused(sim_provider):
    never = {"when": {"user": "never"}, "unexpected": "no"}
    rules = [never, {"name": "tool", "when": {"user": "go"}, "steps": [{"call": "a"}, {"say": "done"}]}]
    sim_provider.load({"rules": rules, "say": "late", "fail": {"status": 500, "times": 1}})
    chat(sim_provider.url, "go", tools=tools("a"))
    chat(sim_provider.url)
    post(f"{sim_provider.url}/v1/embeddings", {"model": "e", "input": "text"})
    assert sim_provider.unused == ["rule 'tool', step 2", "rule 'default'"]
    assert [(service.path, service.body["input"]) for service in sim_provider.services] == [("/v1/embeddings", "text")]


class Refund(BaseModel):
    order: str = Field(alias="orderId")
    day: datetime.date = datetime.date(2026, 1, 2)


@dataclass
class Batch:
    refunds: list


REFUND = {"orderId": "{{ 42 }}", "day": "2026-01-02"}


async def later(request):
    await asyncio.sleep(0)
    return request.user.upper()


@pytest.mark.parametrize(
    ("scenario", "text"),
    [
        (lambda request: request.user, "{{ 42 }}"),
        (later, "{{ 42 }}"),
        (lambda request: Refund(orderId=request.user), REFUND),
        ({"rules": [{"when": {"user": "42"}, "reply": lambda request: {"json": [request.user]}}]}, ["{{ 42 }}"]),
        ({"json": Batch([Refund(orderId="{{ 42 }}")])}, {"refunds": [REFUND]}),
        ({"json": {"inside": [Refund(orderId="{{ 42 }}")]}}, {"inside": [REFUND]}),
    ],
)
def test_functions_and_models_whose_text_is_never_a_template(sim_provider, scenario, text):
    sim_provider.load(scenario)
    answer = said(chat(sim_provider.url, "{{ 42 }}"))
    assert (answer if isinstance(text, str) else json.loads(answer)) == text


def test_a_function_among_steps_calls_fails_and_holds(sim_provider):
    calling = {"reply": lambda request: {"call": {"name": "a", "args": Refund(orderId="{{ 42 }}")}, "hold": "gate"}}
    sim_provider.load({"steps": [calling, {"reply": lambda request: {"fail": int(request.result)}}]})
    sim_provider.release("gate")
    first = chat(sim_provider.url, tools=tools("a"))
    assert sim_provider.requests[0].reply == [{"call": {"name": "a", "args": REFUND}}]
    assert chat(sim_provider.url, "hi", *follow_up(first, "503")).status == 503
    assert sim_provider.unused == sim_provider.warnings == []


@pytest.mark.scenario(allow_misses=True)
@pytest.mark.parametrize(
    ("function", "words"),
    [
        (lambda request: {}["order"], ["raised KeyError: 'order'", "test_python.py", "in <lambda>"]),
        (lambda request: pytest.fail("not this one"), ["not this one"]),
        (lambda: "OK", ["takes 0 positional arguments"]),
        (lambda request: None, ["returned nothing"]),
        (lambda request: 42, ["returned 42"]),
        (lambda request: {"sey": "OK"}, ["Did you mean 'say'?"]),
        (lambda request: {"json": Batch([object()])}, ["Batch cannot be written as JSON"]),
        (lambda request: {"say": "OK", "fail": {"times": 1}}, ["count them itself"]),
        (lambda request: {"call": "absent"}, ["does not offer"]),
    ],
)
def test_a_function_that_raises_or_returns_nonsense(sim_provider, function, words):
    sim_provider.load(function)
    assert chat(sim_provider.url).status == 400
    [miss] = sim_provider.misses
    assert [word for word in words if word not in miss] == []


@pytest.mark.parametrize(
    ("scenario", "words"), [({"reply": "Hi"}, "use `say`"), ({"reply": print, "say": "Hi"}, "beside `reply`")]
)
def test_a_mistake_around_a_function(sim_provider, scenario, words):
    with pytest.raises(ScenarioError, match=words):
        sim_provider.load(scenario)


@pytest.mark.parametrize("is_async", [False, True])
def test_slow_functions_hold_up_neither_each_other_nor_another_scope(is_async):
    crowd = 40
    all_in, leave = threading.Barrier(crowd + 1), threading.Event()

    def blocking(request):
        all_in.wait(30)
        return str(leave.wait(30))

    async def blocking_in_a_coroutine(request):
        return blocking(request)

    with Provider(blocking_in_a_coroutine if is_async else blocking) as provider, ThreadPoolExecutor(crowd) as pool:
        answers = [pool.submit(chat, provider.url) for _ in range(crowd)]
        all_in.wait(30)
        other = call("PUT", f"{provider.url}/_sim/scopes/other", {"say": "free"}).json["url"]
        assert said(chat(other)) == "free"
        leave.set()
        assert {said(answer.result()) for answer in answers} == {"True"}


@pytest.mark.scenario(lambda request: "OK", use_all=True)
def test_a_sweep_plays_a_function_and_leaves_it_used(sim_provider):
    report = sim_provider.sweep(lambda: said(chat(sim_provider.url)), max_cases=1)
    assert (report.unsafe, sim_provider.unused) == ([], [])
