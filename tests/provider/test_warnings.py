"""What passes, but probably does not test what its author thinks."""

import pytest

from support.web import ask, call, chat, follow_up, get, post, said, tools, user

SCHEMA = {"type": "object"}
OFFERS = {
    "chat": {"tools": tools("a", "b")},
    "responses": {"tools": [{"type": "function", "name": name, "parameters": SCHEMA} for name in "ab"]},
    "anthropic": {"tools": [{"name": name, "input_schema": SCHEMA} for name in "ab"]},
    "google": {"tools": [{"functionDeclarations": [{"name": name} for name in "ab"]}]},
    "converse": {},
}
A = {"type": "function", "function": {"name": "a"}}
FLAT_A = {"type": "function", "name": "a"}


def google(**config):
    return {"toolConfig": {"functionCallingConfig": config}}


def converse(**choice):
    specs = [{"toolSpec": {"name": name, "inputSchema": {"json": SCHEMA}}} for name in "ab"]
    return {"toolConfig": {"tools": specs, "toolChoice": choice}}


REPLIES = {"text": {"say": "OK"}, "a": {"call": "a"}, "b": {"call": "b"}, "both": {"call": ["a", "b"]}}


@pytest.mark.parametrize(
    ("endpoint", "fields", "possible"),
    [
        ("chat", {}, "text a b both"),
        ("chat", {"tool_choice": "none"}, "text"),
        ("chat", {"tool_choice": "required"}, "a b both"),
        ("chat", {"tool_choice": A}, "a"),
        ("chat", {"tool_choice": {"type": "allowed_tools", "allowed_tools": {"mode": "auto", "tools": [A]}}}, "text a"),
        ("chat", {"parallel_tool_calls": False}, "text a b"),
        ("responses", {"tool_choice": FLAT_A}, "a"),
        ("responses", {"tool_choice": {"type": "allowed_tools", "mode": "required", "tools": [FLAT_A]}}, "a"),
        ("responses", {"tool_choice": "required", "parallel_tool_calls": False}, "a b"),
        ("anthropic", {"tool_choice": {"type": "none"}}, "text"),
        ("anthropic", {"tool_choice": {"type": "any", "disable_parallel_tool_use": True}}, "a b"),
        ("anthropic", {"tool_choice": {"type": "tool", "name": "b"}}, "b"),
        ("google", google(mode="NONE"), "text"),
        ("google", google(mode="ANY", allowedFunctionNames=["b"]), "b"),
        ("converse", converse(auto={}), "text a b both"),
        ("converse", converse(any={}), "a b both"),
        ("converse", converse(tool={"name": "a"}), "a"),
    ],
)
def test_a_reply_that_the_request_forbids(sim_provider, endpoint, fields, possible):
    for reply in REPLIES.values():
        sim_provider.load(reply)
        assert ask(sim_provider.url, endpoint, **OFFERS[endpoint], **fields).status == 200
    quiet = [name for name, request in zip(REPLIES, sim_provider.requests, strict=True) if not request.warnings]
    assert quiet == possible.split()


def test_refusals_and_unknown_routes_are_listed_once_and_without_the_key(sim_provider):
    key = "a-key-that-is-long-enough-to-hide"
    for _ in range(2):
        post(f"{sim_provider.url}/v1/nowhere/{key}", {}, {"x-api-key": key})
        post(f"{sim_provider.url}/v1/chat/completions", {"model": "m"})
    unknown, refused = sim_provider.warnings
    assert unknown.startswith("POST /v1/nowhere/[redacted] was refused with 404")
    assert refused.startswith("POST /v1/chat/completions was refused with 400: messages")
    assert get(f"{sim_provider.control_url}/journal").json["warnings"] == [unknown, refused]
    sim_provider.reset()
    assert sim_provider.warnings == []


@pytest.mark.scenario({"fail": 500, "provider": {"rate_limit": 1, "embeddings": {"fail": 503}}})
def test_what_the_scenario_asked_for_and_what_clients_probe_is_no_warning(sim_provider):
    url = sim_provider.url
    answers = [chat(url), chat(url), post(f"{url}/v1/embeddings", {"model": "m", "input": "x"})]
    answers += [call("HEAD", f"{url}/api/hello"), get(f"{url}/favicon.ico")]
    assert [answer.status for answer in answers] == [500, 429, 503, 404, 404]
    assert sim_provider.warnings == []


def agent(name, *steps):
    return {"name": name, "when": {"system": name}, "steps": list(steps)}


@pytest.mark.parametrize("steps", [[{"call": "b"}, {"say": "done"}], [{"say": "done"}]], ids=["skipped", "outrun"])
def test_a_second_agents_steps(sim_provider, steps):
    sim_provider.load({"rules": [agent("triage", {"call": "a"}), agent("billing", *steps)], "say": "done"})
    handoff = chat(sim_provider.url, {"role": "system", "content": "triage"}, "hi", tools=tools("a"))
    assert said(chat(sim_provider.url, {"role": "system", "content": "billing"}, "hi", *follow_up(handoff, "ok")))
    [warning] = sim_provider.warnings
    assert "'billing'" in warning and "entered at step 2" in warning and "`sequence`" in warning


PICTURE = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
DONE = {"role": "assistant", "content": "done"}


@pytest.mark.scenario({"steps": [{"call": "a"}, {"say": "done"}]})
@pytest.mark.parametrize(
    ("after", "cause"),
    [
        ([user([{"type": "text", "text": "This is file 1:"}, PICTURE])], "a tool returned an image"),
        ([DONE, user("1 validation error: name is missing. Fix the errors and try again.")], "validation retry"),
        ([user("Go on.")], "followed a tool's result with text"),
        ([DONE, user([{"type": "text", "text": "And this one?"}, PICTURE])], None),
        ([], None),
    ],
)
def test_a_turn_that_the_client_begins_again(sim_provider, after, cause):
    first = chat(sim_provider.url, "hi", tools=tools("a"))
    chat(sim_provider.url, "hi", *follow_up(first, "ok"), *after, tools=tools("a"))
    assert [cause in warning and "`sequence`" in warning for warning in sim_provider.warnings] == [True] * bool(cause)


def test_what_a_fake_does_not_model(sim_harness):
    sim_harness.run("claude", "-p", "hi", "--chrome")
    assert sim_harness.provider.warnings == ["The fake claude does not model --chrome"]


def test_a_fake_that_plays_the_scenario_itself_says_each_once(fake):
    read = {"read": "nothing.txt"}
    rules = [{"when": {"step": 1}, **read}, {"name": "late", "steps": [read, read, {"say": "done"}]}]
    run = fake.run("claude", "-p", "go", scenario={"rules": rules})
    assert (run.returncode, run.stdout) == (0, "done\n")
    [warning] = [warning for request in fake.journal("request") for warning in request.get("warnings", ())]
    assert run.stderr == f"sim: warning: {warning}\n"


@pytest.mark.parametrize(
    ("paused", "merges", "heard"),
    [
        ({"search": "tides"}, False, ["a", "b", "c"]),
        ({"search": "tides"}, True, ["a", "b", "b"]),
        ({}, False, ["a", "b", "b"]),
    ],
)
def test_a_step_that_a_pause_makes_play_twice(sim_provider, paused, merges, heard):
    steps = [{**paused, "say": text, "stop": "pause"} for text in "ab"]
    sim_provider.load({"steps": [*steps, {"say": "c"}], "offered": False})
    replies = []
    for text in heard:
        sent = [[part for reply in replies for part in reply]] if merges and replies else replies
        messages = [user("go"), *({"role": "assistant", "content": content} for content in sent)]
        for _attempt in range(2):
            content = ask(sim_provider.url, "anthropic", messages=messages).json["content"]
        assert [part["text"] for part in content if part["type"] == "text"] == [text]
        assert bool(sim_provider.warnings) == (len(replies) == 2 and text == "b")
        replies.append(content)
    assert all("played step 2 again" in warning for warning in sim_provider.warnings)


@pytest.mark.scenario({"say": "OK", "provider": {"count_tokens": False}}, strict=True)
def test_a_refusal_to_count_that_the_scenario_asks_for_is_no_warning(sim_provider):
    answer = post(f"{sim_provider.url}/v1/messages/count_tokens", {"model": "m", "messages": [user("hi")]})
    assert (answer.status, sim_provider.warnings) == (501, [])
