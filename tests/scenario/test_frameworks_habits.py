"""One scenario means the same under every framework."""

import json

import pytest

from support.web import ask, chat, user


def said_after(provider, scenario, response):
    provider.load(scenario)
    contents = [
        {"role": "user", "parts": [{"text": "hi"}]},
        {"role": "model", "parts": [{"functionCall": {"name": "weather", "args": {}}}]},
        {"role": "user", "parts": [{"functionResponse": {"name": "weather", "response": response}}]},
    ]
    assert ask(provider.url, "google", contents=contents).status == 200
    return provider.requests[-1].reply[0]["say"]


@pytest.mark.parametrize(
    ("response", "result"),
    [
        ({"return_value": "sunny"}, "sunny"),
        ({"return_value": [1, 2]}, "[1,2]"),
        ({"name": "weather", "content": "sunny"}, "sunny"),
        ({"output": [{"text": "sunny"}]}, "sunny"),
        ({"name": "Oslo", "content": "sunny"}, '{"name":"Oslo","content":"sunny"}'),
        ({"return_value": 0, "log": ""}, '{"return_value":0,"log":""}'),
    ],
)
def test_a_result_on_googles_wire_loses_the_frameworks_wrapper(sim_provider, response, result):
    scenario = {"rules": [{"when": {"result": {"equals": result}}, "say": "{{ result }}"}]}
    assert said_after(sim_provider, scenario, response) == result


@pytest.mark.parametrize(
    "rule",
    [
        {"when": {"result": {"equals": '{"return_value":"sunny"}'}}, "say": "sunny"},
        {"when": {"result": {"regex": 'return_value":"(?P<sky>\\w+)'}}, "say": "{{ sky }}"},
        {"say": "{{ (result | fromjson).return_value }}"},
        {"say": "{{ (results[0] | fromjson).return_value }}"},
        {"say": "{{ (raw_result | fromjson).return_value }}"},
    ],
)
def test_a_scenario_that_was_written_against_the_wrapper(sim_provider, rule):
    assert said_after(sim_provider, {"rules": [rule]}, {"return_value": "sunny"}) == "sunny"


def tool(name, **types):
    schema = {
        "type": "object",
        "properties": {key: {"type": kind} for key, kind in types.items()},
        "required": [*types],
    }
    return {"type": "function", "function": {"name": name, "parameters": schema}}


TOOLS = [
    tool("lookup", city="string"),
    tool("ById", city="integer"),
    tool("now"),
    tool("Weather", city="string", degrees="number"),
]


@pytest.mark.parametrize(
    ("value", "name"),
    [
        ({"city": "Oslo", "degrees": 3}, "Weather"),
        ({"city": "Oslo", "degrees": "invalid on purpose"}, "Weather"),
        ({"city": "Oslo"}, "lookup"),
        ({"city": 7}, "ById"),
        ("auto", "Weather"),
    ],
)
def test_json_calls_the_tool_that_fits_when_a_call_is_required(sim_provider, value, name):
    sim_provider.load({"json": value})
    [call] = chat(sim_provider.url, tools=TOOLS, tool_choice="required").json["choices"][0]["message"]["tool_calls"]
    arguments = json.loads(call["function"]["arguments"])
    assert call["function"]["name"] == name
    assert set(arguments) == {"city", "degrees"} if value == "auto" else arguments == value
    assert sim_provider.warnings == []


@pytest.mark.parametrize(("choice", "warnings"), [("auto", 0), ("required", 1)])
def test_json_that_no_tool_is_for_stays_text(sim_provider, choice, warnings):
    sim_provider.load({"json": {"other": 1}})
    message = chat(sim_provider.url, tools=TOOLS, tool_choice=choice).json["choices"][0]["message"]
    assert (message["content"], len(sim_provider.warnings)) == ('{"other":1}', warnings)


@pytest.mark.parametrize("value", [{"city": "Oslo", "degrees": 3}, "auto"])
def test_a_forced_tool_wins_over_a_schema_for_the_text(sim_provider, value):
    sim_provider.load({"json": value})
    schema = tool("Weather", city="string", degrees="integer")["function"]["parameters"]
    answer = chat(
        sim_provider.url,
        tools=TOOLS,
        tool_choice={"type": "function", "function": {"name": "Weather"}},
        response_format={"type": "json_schema", "json_schema": {"name": "Weather", "schema": schema}},
    )
    [call] = answer.json["choices"][0]["message"]["tool_calls"]
    assert (call["function"]["name"], sim_provider.warnings) == ("Weather", [])


def test_claudes_guess_at_the_next_prompt_takes_no_reply_of_the_scenario(sim_provider):
    sim_provider.load({"sequence": [{"say": "first"}, {"say": "second"}]})
    for text in ("[SUGGESTION MODE: guess]", "hi"):
        ask(sim_provider.url, "anthropic", headers={"user-agent": "claude-cli/2"}, messages=[user(text)])
    records = [record for record in sim_provider.journal if record["type"] == "request"]
    assert [(record["side"], record["reply"][0]["say"]) for record in records] == [("suggestion", "OK"), ("", "first")]


@pytest.mark.parametrize("name", ["Hinted", "mcp__a__b"])
def test_a_hint_does_not_end_claudes_list_of_deferred_tools(sim_provider, name):
    sim_provider.load({"call": name})
    notice = "<system-reminder>Some deferred tools:\nHinted: use it, now and then.\nmcp__a__b\n</system-reminder>"
    answer = ask(
        sim_provider.url, "anthropic", headers={"user-agent": "claude-cli/2"}, messages=[user(notice), user("go")]
    )
    assert [block["name"] for block in answer.json["content"]] == [name]
