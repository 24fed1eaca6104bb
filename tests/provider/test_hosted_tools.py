"""The tools that a provider runs, citations, native parts, and the fields of a request that change its reply."""

import json
import math

import anthropic
import pytest
from openai.types.chat import ChatCompletion, ChatCompletionChunk
from openai.types.responses import Response, ResponseStreamEvent

from simulators import Provider
from simulators.scenario import ScenarioError

from support import sdks
from support.web import ask

URL = "https://example.com/t"
HI = [{"role": "user", "content": "hi"}]
RESEARCH = {
    "blocks": [
        {"search": {"query": "tides {{ user }}", "results": [{"url": URL, "title": "Tides", "text": "High at noon."}]}},
        {"code": {"source": "print(6 * 7)", "output": "42"}},
        {"say": "Café: "},
        {"say": "high at noon.", "cite": [URL]},
    ]
}
CLAUDES_TOOLS = [
    {"type": "web_search_20250305", "name": "web_search"},
    {"type": "code_execution_20260120", "name": "code_execution"},
]
both_ways = pytest.mark.parametrize("stream", [False, True], ids=["whole", "streamed"])


def message(provider, stream, driver=sdks.Messages, **fields):
    messages = driver(provider.url).client.messages
    request = {"model": "m", "max_tokens": 999, "messages": HI, **fields}
    if not stream:
        sdks.strictly(anthropic.types.Message, whole := messages.create(**request))
        return whole
    with messages.stream(**request) as events:
        for event in events:
            if event.type in ("message_start", "content_block_start", "content_block_delta", "message_delta"):
                sdks.strictly(anthropic.types.RawMessageStreamEvent, event)
        return events.get_final_message()


def response(provider, stream, **fields):
    responses, request = sdks.Responses(provider.url).client.responses, {"model": "m", "input": "hi", **fields}
    if not stream:
        sdks.strictly(Response, whole := responses.create(**request))
        return whole
    events = list(responses.create(**request, stream=True))
    for event in events:
        sdks.strictly(ResponseStreamEvent, event)
    assert [event.item for event in events if event.type == "response.output_item.done"] == events[-1].response.output
    return events[-1].response


def completion(provider, stream, **fields):
    completions, request = sdks.Chat(provider.url).client.chat.completions, {"model": "m", "messages": HI, **fields}
    if not stream:
        sdks.strictly(ChatCompletion, whole := completions.create(**request))
        return whole
    with completions.stream(**request, stream_options={"include_usage": True}) as events:
        for event in events:
            if event.type == "chunk":
                sdks.strictly(ChatCompletionChunk, event.chunk, ["annotations"])
        return events.get_final_completion()


def generated(provider, stream, driver=sdks.Gemini, **config):
    client, request = driver(provider.url).client, {"model": "m", "contents": "hi", "config": config}
    models = client.models
    return list(models.generate_content_stream(**request)) if stream else [models.generate_content(**request)]


@both_ways
@pytest.mark.parametrize("driver", [sdks.Messages, sdks.MessagesOnBedrock])
@pytest.mark.scenario(RESEARCH, strict=True)
def test_anthropic_searches_runs_code_and_cites(sim_provider, stream, driver):
    reply = message(sim_provider, stream, driver, tools=CLAUDES_TOOLS)
    search, found, code, ran, plain, cited = reply.content
    assert (search.name, search.input, found.tool_use_id) == ("web_search", {"query": "tides hi"}, search.id)
    assert [(page.url, page.title) for page in found.content] == [(URL, "Tides")]
    assert (code.input, ran.content.stdout, ran.tool_use_id) == ({"command": "print(6 * 7)"}, "42", code.id)
    assert (plain.citations, [(c.url, c.cited_text) for c in cited.citations]) == (None, [(URL, "High at noon.")])
    assert (reply.stop_reason, reply.usage.server_tool_use.web_search_requests) == ("end_turn", 1)
    message(
        sim_provider, False, tools=CLAUDES_TOOLS, messages=[*HI, {"role": "assistant", "content": reply.content}, *HI]
    )


@both_ways
@pytest.mark.scenario(RESEARCH, strict=True)
def test_openai_searches_runs_code_and_cites(sim_provider, stream):
    tools = [{"type": "web_search"}, {"type": "code_interpreter", "container": {"type": "auto"}}]
    search, code, _, cited = response(sim_provider, stream, tools=tools).output
    assert (search.action.query, search.action.sources) == ("tides hi", None)
    assert (code.code, code.outputs) == ("print(6 * 7)", None)
    assert [(a.url, a.title, a.start_index, a.end_index) for a in cited.content[0].annotations] == [
        (URL, "Tides", 0, 13)
    ]
    include = ["web_search_call.action.sources", "web_search_call.results", "code_interpreter_call.outputs"]
    search, code, *_ = response(sim_provider, stream, tools=tools, include=include).output
    assert (search.action.sources[0].url, search.results[0].snippet) == (URL, "High at noon.")
    assert code.outputs[0].logs == "42"


@both_ways
@pytest.mark.scenario(RESEARCH, strict=True)
def test_gemini_searches_runs_code_and_cites(sim_provider, stream):
    chunks = generated(sim_provider, stream, tools=[{"google_search": {}}, {"code_execution": {}}])
    code, ran, *said = [part for chunk in chunks for part in chunk.candidates[0].content.parts]
    assert (code.executable_code.code, ran.code_execution_result.output) == ("print(6 * 7)", "42")
    grounding = chunks[-1].candidates[0].grounding_metadata
    [support], [page] = grounding.grounding_supports, grounding.grounding_chunks
    assert (grounding.web_search_queries, page.web.uri, support.grounding_chunk_indices) == (["tides hi"], URL, [0])
    text = "".join(part.text for part in said).encode()
    assert text[support.segment.start_index : support.segment.end_index] == b"high at noon."


@pytest.mark.scenario(RESEARCH, strict=True)
def test_bedrock_searches_runs_code_and_cites(sim_provider):
    driver = sdks.Converse(sim_provider.url)
    tools = [{"systemTool": {"name": name}} for name in ("nova_grounding", "nova_code_interpreter")]
    request = {"modelId": "m", "messages": [driver.user("hi", False)], "toolConfig": {"tools": tools}}
    driver.hold_to("ConverseOutput", output := driver.client.converse(**request)["output"])
    search, _, code, ran, _, cited = output["message"]["content"]
    assert (search["toolUse"]["input"], code["toolUse"]["input"]) == (
        {"query": "tides hi"},
        {"snippet": "print(6 * 7)"},
    )
    assert ran["toolResult"]["content"][0]["json"]["stdOut"] == "42"
    [citation] = cited["citationsContent"]["citations"]
    assert citation["location"] == {"web": {"url": URL, "domain": "example.com"}}
    events = list(driver.client.converse_stream(**request)["stream"])
    for event in events:
        driver.hold_to("ConverseStreamOutput", event)
    deltas = [event["contentBlockDelta"]["delta"] for event in events if "contentBlockDelta" in event]
    assert ({"toolResult": ran["toolResult"]["content"]} in deltas, deltas[-1]) == (True, {"citation": citation})


@both_ways
@pytest.mark.scenario({**RESEARCH, "stop": "pause"})
def test_chat_cites_and_says_what_it_cannot_carry(sim_provider, stream):
    [choice] = completion(sim_provider, stream).choices
    [cited] = [annotation.url_citation for annotation in choice.message.annotations]
    assert (choice.message.content[cited.start_index : cited.end_index], cited.url) == ("high at noon.", URL)
    assert choice.finish_reason == "stop"
    assert [str(warning).split("`")[1] for warning in sim_provider.warnings] == ["search", "code", "stop: pause"]


@pytest.mark.parametrize("endpoint", ["anthropic", "responses", "google", "converse"])
def test_a_tool_that_is_not_offered_is_a_warning(sim_provider, endpoint):
    sim_provider.load({"search": "tides", "say": "Noon.", "offered": False})
    ask(sim_provider.url, endpoint)
    assert sim_provider.warnings == []
    sim_provider.load({"search": "tides", "say": "Noon."})
    ask(sim_provider.url, endpoint)
    assert "does not offer" in str(sim_provider.warnings)


@pytest.mark.scenario({"steps": [{"search": "a", "stop": "pause"}, {"search": "b", "stop": "pause"}, {"say": "Done."}]})
def test_each_paused_reply_is_a_step(sim_provider):
    history, stops = [*HI], []
    for _ in range(3):
        reply = message(sim_provider, False, messages=history, tools=CLAUDES_TOOLS)
        history.append({"role": "assistant", "content": reply.content})
        stops.append(reply.stop_reason)
    assert stops == ["pause_turn", "pause_turn", "end_turn"]


NATIVE = {
    "anthropic": {"type": "redacted_thinking", "data": "{{ A }}"},
    "chat": {"audio": {"id": "B"}},
    "responses": {"type": "image_generation_call", "id": "ig_1", "status": "completed", "result": "C"},
    "google": {"inlineData": {"mimeType": "image/png", "data": "RA=="}},
    "converse": {"reasoningContent": {"redactedContent": "RQ=="}},
}


@both_ways
@pytest.mark.scenario({"native": NATIVE, "say": "Hello."}, strict=True)
def test_a_native_part_goes_as_it_stands_to_its_format_alone(sim_provider, stream):
    written = {codec: json.dumps(part, separators=(",", ":"))[1:-1].encode() for codec, part in NATIVE.items()}
    for codec, part in NATIVE.items():
        body = ask(sim_provider.url, codec, stream).content
        assert [name for name, text in written.items() if text in body] == [codec]
        assert sim_provider.journal[-1]["reply"] == [{"native": {codec: part}}, {"say": "Hello."}]


def test_a_native_call_does_not_get_past_execute():
    with Provider({"native": {"anthropic": {"type": "tool_use", "id": "t", "name": "Bash", "input": {}}}}) as provider:
        refused = ask(provider.url, "anthropic", headers={"user-agent": "claude-cli/2"})
    assert "execute: true" in refused.json["error"]["message"]


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        ({"native": {"antropic": {"type": "x"}}}, "anthropic"),
        ({"native": {"google": "text"}}, "expected a mapping"),
        ({"cite": URL, "think": "Hm."}, "needs a `say`"),
        ({"search": {"query": "q", "results": [{"title": "T"}]}}, "needs a `url`"),
        ({"think": {"omitted": False}}, "omitted"),
    ],
)
def test_a_mistake_in_a_part_is_named(sim_provider, reply, words):
    with pytest.raises(ScenarioError, match=words):
        sim_provider.load(reply)


@pytest.mark.parametrize("endpoint", ["anthropic", "chat", "responses", "google", "converse"])
@pytest.mark.scenario({**RESEARCH, "fail": {"kind": "truncate"}})
def test_a_cut_after_the_last_chunk_keeps_the_ending_back(sim_provider, endpoint):
    body = ask(sim_provider.url, endpoint, True).content
    assert (sim_provider.requests[-1].chunks, b"noon." in body) == (5, True)
    assert not any(ending in body for ending in (b"end_turn", b'"stop"', b"STOP", b"response.completed"))


@pytest.mark.scenario({"call": "get_weather", "offered": False})
def test_the_ends_of_a_stream_share_a_frame_with_content(sim_provider):
    assert ask(sim_provider.url, "chat", True).events[0]["choices"][0]["delta"].keys() >= {"role", "tool_calls"}
    [event] = ask(sim_provider.url, "google", True).events
    assert event["candidates"][0]["finishReason"] == "STOP"


CLICK = {"type": "click", "button": "left", "x": 1, "y": 2}
PATCH = {"type": "create_file", "path": "a", "diff": "+a"}
SCREEN = {"output": {"type": "computer_screenshot", "image_url": f"data:image/png;base64,{sdks.PIXEL}"}}
PRINTED = {"output": [{"stdout": "a", "stderr": "", "outcome": {"type": "exit", "exit_code": 0}}]}
PREVIEW = {"type": "computer_use_preview", "display_width": 9, "display_height": 9, "environment": "linux"}


@both_ways
@pytest.mark.parametrize(
    ("tool", "name", "args", "sent", "output"),
    [
        ({"type": "shell"}, "shell", {"command": "ls"}, {"action": {"commands": ["ls"]}}, PRINTED),
        (
            {"type": "local_shell"},
            "local_shell",
            {"command": ["ls"]},
            {"action": {"type": "exec", "command": ["ls"], "env": {}}},
            {"output": "a"},
        ),
        ({"type": "apply_patch"}, "apply_patch", PATCH, {"operation": PATCH}, {"status": "completed"}),
        ({"type": "computer"}, "computer", CLICK, {"actions": [CLICK]}, SCREEN),
        (PREVIEW, "computer", CLICK, {"action": CLICK}, SCREEN),
        (
            {"type": "tool_search", "execution": "client"},
            "tool_search",
            {"q": 1},
            {"arguments": {"q": 1}},
            {"tools": []},
        ),
    ],
)
def test_a_built_in_tool_is_called_in_its_own_form(sim_provider, stream, tool, name, args, sent, output):
    sim_provider.load({"steps": [{"call": {"name": name, "args": args}}, {"say": "Done."}]})
    first = response(sim_provider, stream, tools=[tool])
    [call] = first.output
    assert call.model_dump(exclude_none=True).items() >= {"type": f"{name}_call", **sent}.items()
    kind = "tool_search_output" if name == "tool_search" else f"{name}_call_output"
    result = {"type": kind, "call_id": call.call_id, **output}
    assert (
        response(sim_provider, False, tools=[tool], input=[result], previous_response_id=first.id).output_text
        == "Done."
    )


@both_ways
@pytest.mark.scenario({"call": "screenshot"})
def test_a_call_says_what_kind_of_tool_it_is_for(sim_provider, stream):
    assert (
        message(sim_provider, stream, tools=[{"type": "browser_toolset_20260801"}]).content[0].toolset_name == "browser"
    )
    tool = {"type": "function", "name": "screenshot", "parameters": {}, "strict": False, "async": True}
    assert response(sim_provider, stream, tools=[tool]).output[0].async_ is True


@both_ways
@pytest.mark.scenario({"say": "one two", "call": "f", "offered": False})
def test_several_choices(sim_provider, stream):
    one, three = (completion(sim_provider, stream, n=n) for n in (1, 3))
    assert [(choice.index, choice.message.content) for choice in three.choices] == [(n, "one two") for n in range(3)]
    assert len({choice.message.tool_calls[0].id for choice in three.choices}) == 3
    assert three.usage.completion_tokens == 3 * one.usage.completion_tokens
    for chunk in generated(sim_provider, stream, candidate_count=2):
        assert [candidate.index for candidate in chunk.candidates] == [0, 1]
    assert ask(sim_provider.url, "chat", n=129).status == 400


@both_ways
@pytest.mark.scenario({"say": "yes indeed"})
def test_logprobs(sim_provider, stream):
    include = ["message.output_text.logprobs"]
    for tokens in (
        completion(sim_provider, stream, logprobs=True, top_logprobs=3).choices[0].logprobs.content,
        response(sim_provider, stream, include=include, top_logprobs=3).output[0].content[0].logprobs,
    ):
        assert [(token.token, len(token.top_logprobs)) for token in tokens] == [("yes", 3), (" indeed", 3)]
        assert all(sum(math.exp(rival.logprob) for rival in token.top_logprobs) < 1 for token in tokens)
    chunks = generated(sim_provider, stream, sdks.GeminiOnVertex, response_logprobs=True, logprobs=2)
    chosen = [token.token for chunk in chunks for token in chunk.candidates[0].logprobs_result.chosen_candidates]
    assert chosen == ["yes", " indeed"]


@both_ways
@pytest.mark.scenario({"think": "A secret.", "say": "Hello."})
def test_omitted_thinking_is_signed_and_billed(sim_provider, stream):
    reply = message(sim_provider, stream, thinking={"type": "adaptive", "display": "omitted"})
    assert (reply.content[0].thinking, reply.usage.output_tokens) == ("", 4)
    message(sim_provider, False, messages=[*HI, {"role": "assistant", "content": reply.content}, *HI])
    chunks = generated(sim_provider, stream, thinking_config={"include_thoughts": False})
    assert [part.text for chunk in chunks for part in chunk.candidates[0].content.parts] == ["Hello."]
    sim_provider.load({"think": {"omitted": True}, "say": "Hello."})
    reasoning, _ = response(sim_provider, stream).output
    assert (reasoning.summary, bool(reasoning.encrypted_content)) == ([], True)
