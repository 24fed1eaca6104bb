"""The bundled scenarios for what goes wrong on the wire, each seen as a client sees it."""

import json

import anthropic
import botocore.exceptions
import openai
import pytest

from support import sdks
from support.web import ask, chat, opened, smallest, tools, user

scenario = pytest.mark.scenario


def deltas(provider, prompt="hi"):
    events = chat(provider.url, prompt, stream=True, tools=tools("a", "b")).events
    return [call for event in events for call in event["choices"][0]["delta"].get("tool_calls", ())], events


@pytest.mark.parametrize(
    ("name", "kind", "raised", "words", "heard"),
    [
        ("overloaded-in-stream", sdks.Messages, anthropic.APIStatusError, "overloaded_error", "Half an answer"),
        ("stalled-stream", sdks.Chat, openai.APITimeoutError, "timed out", "Nothing follows these"),
        ("dropped-connection", sdks.Messages, anthropic.APIConnectionError, "onnection", "The line goes"),
        ("throttled-in-stream", sdks.Converse, botocore.exceptions.EventStreamError, "throttlingException", ""),
        ("fail-after-commit", sdks.Responses, openai.APIError, "in the middle", "The answer is"),
    ],
)
def test_what_an_sdk_raises(sim_provider, name, kind, raised, words, heard):
    sim_provider.load(name)
    driver = kind(sim_provider.url, timeout=1 if name == "stalled-stream" else 30)
    with pytest.raises(raised, match=words):
        driver.ask("hi")
    assert driver.heard.text == heard


@pytest.mark.parametrize(("endpoint", "ping"), [("anthropic", b"event: ping\n"), ("chat", b": ping\n")])
@scenario({"include": "hello", "rules": [{"fail": {"kind": "stall", "after": 0}, "quirks": {"pings": "1ms"}}]})
def test_pings_go_on_for_ever(sim_provider, endpoint, ping):
    path, body = smallest(endpoint, True)
    with opened("POST", sim_provider.url + path, body) as response:
        assert [response.readline() for _ in range(100)].count(ping) > 30


@pytest.mark.parametrize("kind", [sdks.Messages, sdks.Chat, sdks.Responses, sdks.Gemini])
@scenario({"say": "Done.", "pace": {"first": "30ms"}, "quirks": {"pings": "10ms"}})
def test_pings_through_a_long_think_do_not_disturb_an_sdk(sim_provider, kind):
    assert kind(sim_provider.url).ask("hi").text == "Done."
    assert ask(sim_provider.url, "anthropic", True).content.count(b"event: ping") == 2


@scenario("truncated-stream")
def test_a_stream_that_ends_early_inside_the_arguments(sim_provider):
    calls, events = deltas(sim_provider)
    assert [call["function"]["arguments"] for call in calls] == ["", "{"]
    assert {event["choices"][0]["finish_reason"] for event in events} == {None}


@scenario("no-finish-reason")
def test_no_finish_reason(sim_provider):
    answer = chat(sim_provider.url, stream=True)
    assert answer.content.endswith(b"data: [DONE]\n\n")
    assert {event["choices"][0]["finish_reason"] for event in answer.events} == {None}


@scenario("split-utf8")
def test_one_byte_at_a_time(sim_provider):
    path, body = smallest("google", True)
    with opened("POST", sim_provider.url + path, body) as response:
        assert {len(piece) for piece in iter(response.read1, b"")} == {1}
    for kind in (sdks.Messages, sdks.Chat, sdks.Gemini, sdks.Converse):
        assert kind(sim_provider.url).ask("hi").text == "Déjà vu, 你好, 🙂"


@scenario("gateway-html")
def test_a_gateways_page(sim_provider):
    with pytest.raises(openai.InternalServerError) as raised:
        sdks.Chat(sim_provider.url).ask("hi")
    assert (raised.value.response.headers["content-type"], raised.value.response.text[:6]) == ("text/html", "<html>")


@scenario("error-in-200")
def test_an_error_in_a_200(sim_provider):
    completion = sdks.Chat(sim_provider.url).client.chat.completions.create(model="m", messages=[user("hi")])
    assert (completion.choices, completion.error["code"]) == (None, 429)


@scenario("retry-delay-in-body")
def test_the_wait_is_only_in_googles_body(sim_provider):
    answers = [ask(sim_provider.url, "google", contents=[{"parts": [{"text": word}]}]) for word in ("hi", "daily")]
    assert [answer.json["error"]["details"][0]["retryDelay"] for answer in answers] == ["45.837906927s", "86400s"]
    assert "retry-after" not in answers[0].headers


@scenario("empty-arguments")
def test_empty_arguments(sim_provider):
    assert [call["function"]["arguments"] for call in deltas(sim_provider)[0]] == ["", ""]
    assert [call["function"]["arguments"] for call in deltas(sim_provider, "no delta")[0]] == [""]
    assert b"input_json_delta" not in ask(sim_provider.url, "anthropic", True, messages=[user("no delta")]).content


@pytest.mark.parametrize(("prompt", "reason"), [("hi", "length"), ("hide", "tool_calls")])
@scenario("cut-arguments")
def test_cut_arguments(sim_provider, prompt, reason):
    calls, events = deltas(sim_provider, prompt)
    with pytest.raises(json.JSONDecodeError, match="Unterminated string"):
        json.loads("".join(call["function"]["arguments"] for call in calls))
    assert events[-1]["choices"][0]["finish_reason"] == reason


@pytest.mark.parametrize(
    ("name", "key", "distinct"),
    [
        ("parallel-tools", "index", {0, 1}),
        ("no-tool-index", "index", {None}),
        ("tool-index-zero", "index", {0}),
        ("empty-call-id", "id", {""}),
    ],
)
def test_parallel_calls_with_odd_indexes_or_ids(sim_provider, name, key, distinct):
    sim_provider.load(name)
    assert {call.get(key) for call in deltas(sim_provider)[0] if "type" in call} == distinct


@scenario("shared-call-id")
def test_calls_that_share_an_id_are_refused_when_they_come_back(sim_provider):
    driver = sdks.Messages(sim_provider.url)
    assert len(driver.ask("hi", tools=True).calls) == 2
    with pytest.raises(anthropic.BadRequestError, match="must be unique"):
        driver.answer(["a", "b"], tools=True)


@pytest.mark.parametrize(("stream", "reason"), [(True, "stop"), (False, "tool_calls")])
@scenario("tools-finish-stop")
def test_calls_that_finish_with_stop(sim_provider, stream, reason):
    heard = sdks.Chat(sim_provider.url).ask("hi", stream=stream, tools=True)
    assert (len(heard.calls), heard.stop) == (1, reason)


@scenario("compatible-server")
def test_object_arguments_and_changing_ids(sim_provider):
    calls, events = deltas(sim_provider)
    assert [call["function"]["arguments"] for call in calls] == [{}]
    assert len({event["id"] for event in events}) == len(events)
    assert chat(sim_provider.url).json["choices"][0]["message"]["tool_calls"][0]["function"]["arguments"] == {
        "city": "Paris"
    }


@pytest.mark.parametrize("endpoint", ["chat", "azure-chat"])
@scenario("filter-chunks")
def test_azures_filter_chunks(sim_provider, endpoint):
    first, second, *_, last = ask(sim_provider.url, endpoint, True).events
    assert (first["id"], first["choices"], bool(second["id"])) == ("", [], True)
    assert "delta" not in last["choices"][0]


@scenario("response-failed")
def test_how_a_responses_stream_fails(sim_provider):
    responses = sdks.Responses(sim_provider.url).client.responses
    *_, last = responses.create(model="m", input="hi", stream=True)
    sdks.strictly(openai.types.responses.ResponseFailedEvent, last)
    assert ask(sim_provider.url, "responses", True, input="nested").events[-1].keys() == {
        "type",
        "error",
        "sequence_number",
    }
    sim_provider.load({"say": "x", "fail": 500, "quirks": "flat-error"})
    *_, last = responses.create(model="m", input="hi", stream=True)
    sdks.strictly(openai.types.responses.ResponseErrorEvent, last)


@scenario("empty-final-output")
def test_an_empty_final_output(sim_provider):
    driver = sdks.Responses(sim_provider.url)
    assert (driver.ask("hi").text, driver.history) == ("Only the deltas have this.", [user("hi")])


@pytest.mark.parametrize(
    ("prompt", "content", "reason"),
    [
        ("hi", {}, "STOP"),
        ("length", {"role": "model"}, "MAX_TOKENS"),
        ("safety", None, "SAFETY"),
        ("malformed", None, "MALFORMED_FUNCTION_CALL"),
    ],
)
@scenario("empty-candidate")
def test_empty_candidates(sim_provider, prompt, content, reason):
    whole, streamed = (
        ask(sim_provider.url, "google", stream, contents=[{"parts": [{"text": prompt}]}]) for stream in (False, True)
    )
    for [candidate] in (whole.json["candidates"], streamed.events[-1]["candidates"]):
        assert (candidate.get("content"), candidate["finishReason"]) == (content, reason)


@pytest.mark.parametrize(
    ("name", "opening"),
    [("revised-usage", (2020, 0)), ({"say": "x", "usage": {"input": 20, "cache_read": 2000}}, (20, 2000))],
)
def test_message_delta_repeats_or_revises_the_counts(sim_provider, name, opening):
    sim_provider.load(name)
    first, *_, closing, _ = ask(sim_provider.url, "anthropic", True).events
    counts = [
        (usage["input_tokens"], usage["cache_read_input_tokens"])
        for usage in (first["message"]["usage"], closing["usage"])
    ]
    assert counts == [opening, (20, 2000)]
