"""The ten official clients, through replies and through every fault."""

import json

import anthropic
import botocore.exceptions
import httpx2
import jsonschema
import openai
import pytest
import urllib3.exceptions
from google.genai import errors as genai

from support import sdks
from support.sdks import TOOL

both_ways = pytest.mark.parametrize("stream", [True, False], ids=["streamed", "whole"])
FAMILIES = ("anthropic", "chat", "responses", "google", "converse")


def by_family(driver, *values):
    return dict(zip(FAMILIES, values, strict=True))[driver.family]


@pytest.fixture(params=sdks.DRIVERS, ids=lambda kind: kind.__name__)
def kind(request):
    return request.param


@pytest.fixture
def driver(kind, sim_provider):
    return kind(sim_provider.url)


@both_ways
@pytest.mark.scenario({"say": ["Déjà", " vu ", "🙂\n"], "usage": {"input": 11, "output": 7}})
def test_text(driver, sim_provider, stream):
    heard = driver.ask("hi", stream=stream)
    assert heard.chunks == (["Déjà", " vu ", "🙂\n"] if stream else ["Déjà vu 🙂\n"])
    assert heard.stop == by_family(driver, "end_turn", "stop", "completed", "STOP", "end_turn")
    assert heard.usage == (11, 7)
    [request] = sim_provider.requests
    assert (request.wire, request.model, request.stream, request.user) == (driver.wire, driver.model, stream, "hi")


WEATHER = {
    "steps": [
        {
            "think": "Two cities.",
            "say": "Looking.",
            "call": [{"name": TOOL, "args": {"city": "Zürich"}}, {"name": TOOL, "args": {"city": "{{ user }}"}}],
        },
        {"think": "One more.", "call": {"name": TOOL, "args": {"city": "{{ result }}"}}},
        {"say": "{{ results | join('/') }}"},
    ]
}


@both_ways
@pytest.mark.scenario(WEATHER)
def test_tool_loop_with_reasoning_and_parallel_calls(driver, stream):
    first = driver.ask("Oslo", stream=stream, tools=True)
    assert (first.thinking, first.text) == ("Two cities.", "Looking.")
    assert [call[1:] for call in first.calls] == [(TOOL, {"city": "Zürich"}), (TOOL, {"city": "Oslo"})]
    assert first.stop == by_family(driver, "tool_use", "tool_calls", "completed", "STOP", "tool_use")
    second = driver.answer(["rain", "snow"], stream=stream, tools=True)
    assert second.calls[0][2] == {"city": "snow"}
    assert len({call[0] for call in first.calls + second.calls}) == 3
    assert driver.answer(["sun"], stream=stream, tools=True).text == "rain/snow/sun"
    assert driver.ask("Rome", stream=stream, tools=True).calls[1][2] == {"city": "Rome"}


@pytest.mark.scenario({"rules": [{"when": {"image": True}, "say": "a picture"}], "say": "only words"})
def test_images(driver):
    assert driver.ask("look", image=True).text == "a picture"
    assert driver.ask("and now?").text == "only words"


@pytest.mark.scenario({"json": "auto"})
def test_structured_output(driver):
    jsonschema.validate(json.loads(driver.ask("hi", schema=sdks.SCHEMA).text), sdks.SCHEMA)


@both_ways
@pytest.mark.parametrize(
    ("stop", "reasons"),
    [
        ("length", ("max_tokens", "length", "max_output_tokens", "MAX_TOKENS", "max_tokens")),
        ("refusal", ("refusal", "stop", "completed", "SAFETY", "guardrail_intervened")),
        ("filter", ("refusal", "content_filter", "content_filter", "SAFETY", "content_filtered")),
    ],
)
def test_stop_reasons(driver, sim_provider, stream, stop, reasons):
    sim_provider.load({"say": "No more.", "stop": stop})
    heard = driver.ask("hi", stream=stream)
    assert (heard.text, heard.stop) == ("No more.", by_family(driver, *reasons))


@pytest.mark.scenario({"say": "one two three four"})
def test_the_requests_own_limits(driver):
    heard = driver.ask("hi", max_tokens=2)
    assert (heard.text, heard.usage[1]) == ("one two ", 2)
    assert heard.stop == by_family(driver, "max_tokens", "length", "max_output_tokens", "MAX_TOKENS", "max_tokens")
    if driver.family != "responses":
        heard = driver.ask("hi", stop="o th")
        assert (heard.text, heard.stop) == (
            "one tw",
            by_family(driver, "stop_sequence", "stop", "", "STOP", "stop_sequence"),
        )


ClientError = botocore.exceptions.ClientError
NO_CONNECTION = (anthropic.APIConnectionError, openai.APIConnectionError, openai.APIConnectionError)
TIMED_OUT = (anthropic.APITimeoutError, openai.APITimeoutError, openai.APITimeoutError, httpx2.ReadTimeout)
NOT_JSON = (json.JSONDecodeError,) * 3
SILENT = (None,) * 5
# By kind of fault: what each family of clients raises.
IN_STREAM = {
    "error": (
        anthropic.APIStatusError,
        openai.APIError,
        openai.APIError,
        genai.ServerError,
        botocore.exceptions.EventStreamError,
    ),
    "truncate": SILENT,
    "disconnect": (*NO_CONNECTION, httpx2.RemoteProtocolError, urllib3.exceptions.ProtocolError),
    "reset": (*NO_CONNECTION, httpx2.ReadError, urllib3.exceptions.ProtocolError),
    "stall": (*TIMED_OUT, urllib3.exceptions.ReadTimeoutError),
    "garbage": (*NOT_JSON, genai.UnknownApiResponseError, botocore.eventstream.ChecksumMismatch),
}
SERVER_ERROR = (
    anthropic.InternalServerError,
    openai.InternalServerError,
    openai.InternalServerError,
    genai.ServerError,
    ClientError,
)
BEFORE_COMMIT = {
    "error": SERVER_ERROR,
    "disconnect": (*NO_CONNECTION, httpx2.RemoteProtocolError, botocore.exceptions.ConnectionClosedError),
    "reset": (*NO_CONNECTION, httpx2.ReadError, botocore.exceptions.ConnectionClosedError),
    "stall": (*TIMED_OUT, botocore.exceptions.ReadTimeoutError),
}
# boto3 takes a body that is not JSON for a response without fields, which the caller then trips over.
UNREADABLE_BODY = (*NOT_JSON, json.JSONDecodeError, KeyError)
CUT_BODY = {
    "error": SERVER_ERROR,
    "truncate": UNREADABLE_BODY,
    "disconnect": (*NO_CONNECTION, httpx2.RemoteProtocolError, botocore.exceptions.ConnectionClosedError),
    "reset": (*NO_CONNECTION, httpx2.ReadError, botocore.exceptions.ConnectionClosedError),
    "stall": (*TIMED_OUT, botocore.exceptions.ReadTimeoutError),
    "garbage": UNREADABLE_BODY,
}


def meet(fault, kind, provider, table, stream):
    """The client, after it has raised just what the table says."""
    driver = kind(provider.url, timeout=0.5 if fault == "stall" else 30)
    expected = by_family(driver, *table[fault])
    if fault == "garbage" and stream and kind is sdks.MessagesOnBedrock:
        expected = botocore.eventstream.ChecksumMismatch
    if expected is None:
        driver.ask("hi", stream=stream)
    else:
        with pytest.raises(expected) as raised:
            driver.ask("hi", stream=stream)
        assert raised.type is expected or expected is ClientError
    assert driver.heard.stop is None
    return driver


@pytest.mark.parametrize("fault", IN_STREAM)
@pytest.mark.parametrize("after", [0, 2, None])
def test_a_fault_after_commit_comes_after_exactly_so_many_chunks(kind, sim_provider, fault, after):
    sim_provider.load({"say": "one two three", "fail": {"kind": fault} | ({} if after is None else {"after": after})})
    assert meet(fault, kind, sim_provider, IN_STREAM, stream=True).heard.chunks == ["one", " two", " three"][:after]


@both_ways
@pytest.mark.parametrize("fault", BEFORE_COMMIT)
def test_a_fault_before_commit(kind, sim_provider, fault, stream):
    sim_provider.load({"fail": fault})
    assert meet(fault, kind, sim_provider, BEFORE_COMMIT, stream).heard.chunks == []


@pytest.mark.parametrize("fault", ["truncate", "garbage"])
def test_a_body_that_is_bad_from_its_start(kind, sim_provider, fault):
    sim_provider.load({"fail": fault})
    # The helpers that put a stream together assert that it began.
    table = {**IN_STREAM, "truncate": (AssertionError, AssertionError, None, None, None)}
    assert meet(fault, kind, sim_provider, table, stream=True).heard.chunks == []
    assert sim_provider.requests[0].status == 200


@pytest.mark.parametrize("fault", CUT_BODY)
def test_a_fault_in_a_response_that_is_not_streamed(kind, sim_provider, fault):
    sim_provider.load({"say": "one two three", "fail": fault})
    assert meet(fault, kind, sim_provider, CUT_BODY, stream=False).heard.chunks == []


@pytest.mark.parametrize(
    ("status", "names"),
    [
        (400, ("BadRequestError", "BadRequestError", "BadRequestError", "ClientError", "ValidationException")),
        (403, ("PermissionDeniedError",) * 3 + ("ClientError", "AccessDeniedException")),
        (404, ("NotFoundError",) * 3 + ("ClientError", "ResourceNotFoundException")),
        (429, ("RateLimitError",) * 3 + ("ClientError", "ThrottlingException")),
    ],
)
def test_an_http_error_has_the_wires_envelope(driver, sim_provider, status, names):
    sim_provider.load({"fail": {"status": status, "message": "Not today."}})
    with pytest.raises(Exception, match="Not today") as raised:
        driver.ask("hi")
    assert raised.typename == by_family(driver, *names)


@pytest.mark.scenario({"say": "At last.", "fail": {"status": 429, "retry_after": "5ms", "times": 2}})
def test_a_client_that_retries_gets_through(kind, sim_provider):
    driver = kind(sim_provider.url, retries=2)
    for _ in range(2 if driver.family == "google" else 0):
        with pytest.raises(genai.ClientError, match=r"0\.005s"):
            driver.ask("hi")
    assert driver.ask("hi").text == "At last."
    assert [request.status for request in sim_provider.requests] == [429, 429, 200]


@pytest.mark.scenario({"say": "Come in.", "provider": {"api_key": "the-right-key"}})
def test_the_key_is_taken_in_each_clients_form(kind, sim_provider):
    assert kind(sim_provider.url, key="the-right-key").ask("hi").text == "Come in."
    with pytest.raises((anthropic.APIStatusError, openai.AuthenticationError, genai.ClientError, ClientError)):
        kind(sim_provider.url, key="the-wrong-key").ask("hi")
    refusal = {"bedrock-converse": 403, "google": 400}.get(kind.wire, 401)
    assert [request.status for request in sim_provider.requests] == [200, refusal]
    assert "-key" not in json.dumps([entry["headers"] for entry in sim_provider.journal]).replace("api-key", "")


@pytest.mark.scenario({"say": "It fits.", "provider": {"models": [{"name": "*", "context_window": 100}]}})
def test_context_overflow(driver):
    assert driver.ask("short").text == "It fits."
    wording = (
        "prompt is too long",
        "maximum context length is 100",
        "exceeds the context window",
        "exceeds the maximum",
        "",
    )
    with pytest.raises(
        Exception, match="Input is too long" if driver.wire == "bedrock-converse" else by_family(driver, *wording)
    ):
        driver.ask("long " * 100)
