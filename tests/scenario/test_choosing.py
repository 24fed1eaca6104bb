"""Which rule answers: order, steps, sequences, counters and conditions."""

import pytest

from support.web import ask, chat, follow_up, post, said, tools, user

pytestmark = pytest.mark.scenario("hello", allow_misses=True)
LOOKUP = {"tools": tools("look")}


def reply(text):
    return {"role": "assistant", "content": text}


def answers(provider, count):
    return [said(answer) if (answer := chat(provider.url)).status == 200 else answer.status for _ in range(count)]


def test_own_rules_come_first_then_included_ones_then_the_top_level(sim_provider, tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib" / "more.yml").write_text("rules: [{when: {user: b}, say: included}]")
    (tmp_path / "main.yaml").write_text("say: last\ninclude: lib/more.yml\nrules: [{when: {user: a}, say: own}]")
    sim_provider.load(tmp_path / "main.yaml")
    assert [said(chat(sim_provider.url, text)) for text in ("ab", "b", "c")] == ["own", "included", "last"]
    assert [request.rule for request in sim_provider.requests] == ["#1", "more/#1", "default"]


def test_the_step_comes_from_the_request(sim_provider):
    sim_provider.load({"rules": [{"steps": [{"call": "look"}, {"call": "look"}]}], "say": "{{ turn }}.{{ step }}"})
    url = sim_provider.url
    first, retried = chat(url, "go", **LOOKUP), chat(url, "go", **LOOKUP)
    history = [user("go"), *follow_up(retried, "a")]
    assert follow_up(first, "a")[1]["tool_call_id"] != history[2]["tool_call_id"]
    history += follow_up(chat(url, *history, **LOOKUP), "b")
    assert said(chat(url, *history, **LOOKUP)) == said(chat(url, *history, **LOOKUP)) == "1.3"
    assert chat(url, *history, reply("x"), "again", **LOOKUP).json["choices"][0]["finish_reason"] == "tool_calls"


def test_system_messages_do_not_break_a_reply(sim_provider):
    sim_provider.load({"say": "{{ turn }}.{{ step }}"})
    history = [user("a"), reply("x"), user("b"), reply("y"), {"role": "developer", "content": "z"}, reply("y")]
    assert said(chat(sim_provider.url, *history)) == "2.2"


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ({"sequence": [{"say": "1"}, {"fail": 503}, {"say": "2"}]}, ["1", 503, "2", "-", "-", "-"]),
        ({"times": 2, "say": "x"}, ["x", "x", "-", "-", "-", "-"]),
        ({"every": 3, "say": "x"}, ["-", "-", "x", "-", "-", "x"]),
        ({"every": 2, "times": 2, "fail": 500}, ["-", 500, "-", 500, "-", "-"]),
        ({"say": "x", "fail": {"status": 429, "times": 2}}, [429, 429, "x", "x", "x", "x"]),
        ({"times": 1, "say": "x", "fail": {"times": 2}}, [500, 500, "x", "-", "-", "-"]),
        ({"sequence": [{"say": "1", "fail": {"times": 1}}, {"say": "2"}]}, [500, "1", "2", "-", "-", "-"]),
    ],
)
def test_counters(sim_provider, rule, expected):
    sim_provider.load({"rules": [rule], "say": "-"})
    assert answers(sim_provider, 6) == expected
    sim_provider.reset()
    assert answers(sim_provider, 6) == expected


def test_a_counter_moves_only_when_its_rule_is_reached_and_holds(sim_provider):
    rules = [{"when": {"user": "a"}, "say": "first"}, {"when": {"user": "b"}, "times": 1, "say": "once"}]
    sim_provider.load({"rules": rules, "say": "-"})
    assert [said(chat(sim_provider.url, text)) for text in ("ab", "c", "b", "b")] == ["first", "-", "once", "-"]


def test_with_steps_times_counts_turns_and_twin_conversations_stay_apart(sim_provider):
    def steps(word):
        return [{"call": "look"}, {"say": word}]

    sim_provider.load({"rules": [{"times": 1, "steps": steps("limited")}], "steps": steps("usual")})
    begun = [chat(sim_provider.url, "go", **LOOKUP) for _ in range(2)]
    ends = [said(chat(sim_provider.url, "go", *follow_up(begun[which], ""), **LOOKUP)) for which in (1, 0, 0)]
    assert ends == ["usual", "limited", "limited"]


CONVERSATION = {
    "model": "primary-1",
    "temperature": 0.5,
    "tools": tools("get_weather", "get_time"),
    "messages": [
        {"role": "system", "content": "Be brief."},
        user("First question"),
        reply("First answer"),
        {"role": "developer", "content": [{"type": "text", "text": "Be kind."}]},
        user([{"type": "text", "text": "weather in"}, {"type": "text", "text": "Oslo"}]),
        {
            "role": "assistant",
            "tool_calls": [{"id": "c", "function": {"name": "get_time", "arguments": '{"zone":"CET"}'}}],
        },
        {"role": "tool", "tool_call_id": "c", "content": "noon"},
    ],
}


@pytest.mark.parametrize(
    ("holds", "fails"),
    [
        ({"user": "Oslo"}, {"user": "oslo"}),
        ({"user": {"regex": "in.Oslo$"}}, {"user": "First question"}),
        ({"user": {"equals": "weather in\nOslo"}}, {"user": {"equals": "Oslo"}}),
        ({"user": ["weather", {"regex": "O.lo"}]}, {"user": ["weather", "Rome"]}),
        ({"system": ["brief", "kind"]}, {"system": "Oslo"}),
        ({"result": "noon"}, {"result": "CET"}),
        ({"text": ["First answer", "CET", "noon", "brief"]}, {"text": "midnight"}),
        ({"offers": ["get_w*", "get_time"]}, {"offers": ["get_weather", "search"]}),
        ({"tool_error": False, "image": False, "subagent": False}, {"tool_error": True}),
        ({"model": "primary-*"}, {"model": "primary"}),
        ({"wire": "openai-*"}, {"wire": "anthropic"}),
        ({"not": {"cli": "*"}}, {"cli": "*"}),
        ({"turn": 2, "step": 2}, {"turn": 2, "step": 1}),
        ({"body": {"temperature": 0.5, "messages.-1.role": "tool", "seed": None}}, {"body": {"temperature": "0.5"}}),
        ({"header": {"X-Team": 7}}, {"header": {"x-team": "8"}}),
        ({"any": [{"user": "Rome"}, {"user": "Oslo"}]}, {"any": [{"user": "Rome"}, {"turn": 1}]}),
        ({"not": {"user": "Oslo", "turn": 1}}, {"not": {"user": "Oslo", "turn": 2}}),
    ],
)
def test_conditions(sim_provider, holds, fails):
    sim_provider.load({"rules": [{"when": fails, "say": "wrong"}, {"when": holds, "say": "right"}], "say": "none"})
    assert said(post(f"{sim_provider.url}/chat/completions", CONVERSATION, {"x-team": "7"})) == "right"


def test_a_flagged_result_is_a_tool_error_and_results_come_in_call_order(sim_provider):
    sim_provider.load({"rules": [{"when": {"tool_error": True}, "say": "{{ results }} {{ exit }}"}]})
    calls = [{"type": "tool_use", "id": name, "name": "t", "input": {}} for name in "ab"]
    results = [{"type": "tool_result", "tool_use_id": n, "content": n, "is_error": n == "b"} for n in "ba"]
    answer = ask(sim_provider.url, "anthropic", messages=[user("hi"), reply(calls), user(results)])
    assert answer.json["content"][0]["text"] == '["a","b"] 1'


@pytest.mark.parametrize(
    ("scenario", "explanation"),
    [
        (
            {
                "rules": [
                    {"when": {"user": "x", "turn": 9}, "say": "a"},
                    {"name": "near", "when": {"model": "m", "user": "bye"}, "say": "b"},
                ]
            },
            """rule 'near': user: got "hi", wanted text containing "bye".""",
        ),
        ({"rules": [{"when": {"body": {"a.b": 1}}, "say": "x"}]}, "body.a.b: got null, wanted 1"),
        ({"rules": [{"every": 2, "say": "x"}]}, "`every: 2` passes over this match"),
        ({"unexpected": "nobody asks {{ user }}"}, "the request is unexpected: nobody asks hi"),
        ({"say": "{{ result }}"}, "'result' is undefined"),
        ({"say": "{{ user | find('[0-9]') }}"}, "found nothing"),
        ({"call": "look"}, "`look`, which the request does not offer"),
        ({"json": "auto"}, "needs a schema"),
        ({"shell": "ls"}, "does not say `execute: true`"),
        ({"write": {"path": "a", "content": "b"}, "offered": False}, "does not say `execute: true`"),
    ],
)
def test_a_miss_is_a_400_that_says_why_and_is_reported_once(sim_provider, scenario, explanation):
    sim_provider.load(scenario)
    answer = chat(sim_provider.url)
    assert (answer.status, answer.json["error"]["type"]) == (400, "invalid_request_error")
    assert explanation in answer.message
    chat(sim_provider.url)
    [miss] = sim_provider.misses
    assert explanation in miss
