"""The demo scenario has an answer for whatever an audience tries."""

import json
from pathlib import Path

import pytest
import yaml

from simulators.harness import NAMES
from simulators.scenario import library

from support.fakes import ALLOWING
from support.web import ENDPOINTS, ask, chat, follow_up, said, tools, user

UNPACED = {
    key: value for key, value in yaml.safe_load(Path(library.locate("demo")).read_text()).items() if key != "pace"
}

pytestmark = pytest.mark.scenario(UNPACED)


@pytest.mark.parametrize(
    "prompt", ["hi", "Thanks!", " ", "{{ 7*7 }} $(id)", "你好吗 🙂", "a\nb\n" * 5000, "x" * 50_000], ids=range(7)
)
def test_any_prompt_gets_a_short_answer(sim_provider, prompt):
    assert 20 < len(said(chat(sim_provider.url, prompt))) < 600


def test_every_wire_gets_one(sim_provider):
    assert {ask(sim_provider.url, endpoint).status for endpoint in ENDPOINTS} == {200}


def test_it_varies_with_the_turn_and_is_the_same_in_each_showing(sim_provider):
    turns = [user("Plan a trip"), {"role": "assistant", "content": "Sure."}, user("Plan a trip")]
    first, again, second = (said(chat(sim_provider.url, *turns[:count])) for count in (1, 1, 3))
    assert first == again != second


@pytest.mark.parametrize(
    ("result", "shown"), [("sunny", "    sunny\n"), ("", "empty"), ("row\n" * 99, "93 more")], ids=range(3)
)
def test_it_calls_only_a_tool_that_reads_and_shows_the_result(sim_provider, result, shown):
    assert said(chat(sim_provider.url, "Is it raining?", tools=tools("delete_all", "forget")))
    offered = tools("delete_all", "forget", "get_weather")
    calling = chat(sim_provider.url, "Is it raining?", tools=offered)
    assert sim_provider.requests[-1].reply[-1]["call"]["name"] == "get_weather"
    assert shown in said(chat(sim_provider.url, "Is it raining?", *follow_up(calling, result), tools=offered))


def test_a_request_for_json_or_for_one_tool_gets_that(sim_provider):
    schema = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}
    wanted = {"type": "json_schema", "json_schema": {"name": "s", "schema": schema}}
    assert isinstance(json.loads(said(chat(sim_provider.url, response_format=wanted)))["n"], int)
    chat(sim_provider.url, tools=tools("extract"), tool_choice={"type": "function", "function": {"name": "extract"}})
    assert sim_provider.requests[-1].reply[0]["call"]["name"] == "extract"


@pytest.mark.parametrize(
    ("choice", "offered", "called"),
    [
        ("auto", ["send", "GetWeather"], ["GetWeather"]),
        ("auto", ["web_search_delete", "web_search"], ["web_search"]),
        ("none", ["get_weather"], []),
        ("required", ["send", "final_answer"], ["final_answer"]),
    ],
)
def test_it_heeds_the_choice_of_tools(sim_provider, choice, offered, called):
    assert chat(sim_provider.url, "Is it raining?", tools=tools(*offered), tool_choice=choice).status == 200
    assert [block["call"]["name"] for block in sim_provider.requests[0].reply if "call" in block] == called


def test_an_answer_that_the_client_began_is_not_taken_for_a_tool_result(sim_provider):
    assert "Plan a trip" in said(chat(sim_provider.url, "Plan a trip", {"role": "assistant", "content": "Sure,"}))


@pytest.mark.parametrize("cli", NAMES)
def test_a_cli_looks_around_with_or_without_leave(sim_harness, cli):
    (sim_harness.workspace / "notes.md").touch()
    assert "    notes.md" in sim_harness.run(cli, *ALLOWING[cli]).stdout
    assert sim_harness.run(cli, *ALLOWING[cli][:2]).stdout.rstrip().endswith("?")


def test_claudes_own_way_to_ask_for_json_is_understood(sim_harness):
    schema = '{"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}'
    run = sim_harness.run("claude", "-p", "go", "--json-schema", schema, "--output-format", "json")
    assert isinstance(run.events[0]["structured_output"]["n"], int)
