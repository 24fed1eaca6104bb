"""Each refusal, with the nearest request that is accepted."""

import base64
import json

import pytest
from jsonschema import Draft202012Validator

from simulators.wires import refusals
from simulators.wires.refusals import schemas

from support.web import ask, post, smallest, user

OBJECT = {"type": "object"}
STRICT = {"type": "object", "properties": {"a": {"type": "string"}}, "required": ["a"], "additionalProperties": False}
MARK = {"cache_control": {"type": "ephemeral"}}
THINKING = {"type": "enabled", "budget_tokens": 1024}
SIGNED = {"think": "Hm.", "call": {"name": "t", "offered": False}}


def model(content):
    return {"role": "assistant", "content": content}


def text(words, **more):
    return {"type": "text", "text": words, **more}


def talk(*messages, **fields):
    return {"messages": [user("hi"), *messages], **fields}


def use(name="a"):
    return {"type": "tool_use", "id": name, "name": "t", "input": {}}


def result(name="a"):
    return {"type": "tool_result", "tool_use_id": name, "content": "r"}


def tool(name="t", schema=OBJECT):
    return {"name": name, "input_schema": schema}


def anthropic_cases(own):
    thought, _ = own["content"]
    answered = talk(model([use()]), user([result()]))
    thinking = {"thinking": THINKING, "max_tokens": 2000}

    def replayed(block, *later):
        return talk(model([block, use()]), user([result()]), *later)

    yield (
        "unanswered-call",
        talk(model([use(), use("b")]), user([result()])),
        answered,
        "messages.1: `tool_use` ids were found without `tool_result` blocks immediately after: b.",
    )
    yield (
        "text-before-result",
        talk(model([use()]), user([text("x"), result()])),
        talk(model([use()]), user([result(), text("x")])),
        "immediately after: a",
    )
    yield (
        "orphan-result",
        talk(model("x"), user([result()])),
        answered,
        "messages.2.content.0: unexpected `tool_use_id` found in `tool_result` blocks: a",
    )
    yield (
        "repeated-call-id",
        talk(*[model([use()]), user([result()])] * 2),
        talk(model([use()]), user([result()]), model([use("b")]), user([result("b")])),
        "messages.3.content.0: `tool_use` ids must be unique",
    )
    yield (
        "repeated-result",
        talk(model([use()]), user([result(), result()])),
        answered,
        "Found multiple `tool_result` blocks with id: a",
    )
    yield (
        "call-id",
        talk(model([use("a.b")]), user([result("a.b")])),
        answered,
        "String should match pattern '^[a-zA-Z0-9_-]+$'",
    )
    yield (
        "blank-text",
        talk(user([text("")])),
        talk(user([text(".")])),
        "messages: text content blocks must be non-empty",
    )
    yield "blank-text", {"system": " "}, {"system": ""}, "system: text content blocks must contain non-whitespace text"
    yield (
        "empty-message",
        talk(model([]), user("x")),
        talk(model([])),
        "messages.1: all messages must have non-empty content",
    )
    yield "empty-message", {"messages": []}, talk(user("again")), "at least one message is required"
    yield "missing-max-tokens", {"max_tokens": None}, {"max_tokens": 0}, "max_tokens: Field required"
    yield (
        "signature",
        replayed({**thought, "signature": "c2ln"}),
        replayed(thought),
        "messages.1.content.0: Invalid `signature` in `thinking` block",
    )
    yield "signature", replayed({**thought, "signature": None}), replayed(thought), "thinking.signature: Field required"
    yield (
        "signature",
        replayed({**thought, "thinking": "Edited."}),
        replayed(thought),
        "in the latest assistant message cannot be modified",
    )
    yield (
        "dropped-reasoning",
        replayed(text("x")) | thinking,
        replayed(thought) | thinking,
        "Expected `thinking` or `redacted_thinking`, but found `text`",
    )
    yield (
        "thinking-budget",
        thinking | {"thinking": {**THINKING, "budget_tokens": 1023}},
        thinking,
        "greater than or equal to 1024",
    )
    yield (
        "thinking-budget",
        thinking | {"max_tokens": 1024},
        thinking | {"max_tokens": 1025},
        "`max_tokens` must be greater than",
    )
    yield (
        "thinking-with-forced-tool",
        thinking | {"tool_choice": {"type": "any"}},
        thinking | {"tool_choice": {"type": "auto"}},
        "forces tool use",
    )
    yield (
        "tool-name",
        {"tools": [tool("a.b")]},
        {"tools": [tool("a" * 128)]},
        "tools.0.custom.name: String should match pattern",
    )
    yield "tool-name", {"tools": [tool(), tool()]}, {"tools": [tool(), tool("u")]}, "Tool names must be unique"
    yield (
        "tool-schema",
        {"tools": [tool(schema={"anyOf": [OBJECT]})]},
        {"tools": [tool(schema={**OBJECT, "properties": {"a": {"anyOf": [OBJECT]}}})]},
        "at the top level",
    )
    yield (
        "tool-schema",
        {"tools": [tool(schema={"type": "OBJECT"})]},
        {"tools": [tool(), {"type": "web_search_1", "name": "w"}]},
        "draft 2020-12",
    )
    yield (
        "cache-marks",
        {"system": [text("s", **MARK)] * 4, **MARK},
        {"system": [text("s", **MARK)] * 4},
        "A maximum of 4 blocks with cache_control may be provided. Found 5.",
    )
    lasting = text("s", cache_control={"type": "ephemeral", "ttl": "1h"})
    yield (
        "cache-marks",
        {"system": [text("s", **MARK), lasting]},
        {"system": [lasting, text("s", **MARK)]},
        "must not come after",
    )
    yield (
        "retired-field",
        {"anthropic_version": "2026-10-21", "temperature": 1},
        {"anthropic_version": "2023-06-01", "temperature": 1},
        "temperature: Extra inputs are not permitted",
    )
    yield "prefill", talk(model("The")), talk(model("The"), user("x")), "does not support assistant message prefill"
    system = {"role": "system", "content": "s"}
    yield "misplaced-system", talk(system, user("x")), talk(system), "must precede an 'assistant' message"
    yield "lone-surrogate", talk(user("\ud83d")), talk(user("🙂")), "no low surrogate in string"


def function(name="t", **more):
    return {"type": "function", "function": {"name": name, **more}}


def chat_cases(own):
    def calls(*names):
        return {"role": "assistant", "tool_calls": [{"id": name, **function(arguments="{}")} for name in names]}

    def answer(name):
        return {"role": "tool", "tool_call_id": name, "content": "r"}

    def strict(schema):
        return {"tools": [function(strict=True, parameters=schema)]}

    answered, json_mode = talk(calls("a"), answer("a")), {"response_format": {"type": "json_object"}}
    yield (
        "unanswered-call",
        talk(calls("a", "b"), answer("a"), user("x")),
        answered,
        "did not have response messages: b",
    )
    yield "orphan-result", talk(answer("a")), answered, "must be a response to a preceeding message"
    yield "empty-message", talk(calls()), talk(model("x")), "Invalid 'messages[1].tool_calls': empty array"
    yield (
        "call-id",
        talk(calls("a" * 41), answer("a" * 41)),
        talk(calls("a" * 40), answer("a" * 40)),
        "maximum length 40",
    )
    yield (
        "tool-name",
        {"tools": [function("a.b")]},
        {"tools": [function("a-b")]},
        "Invalid 'tools[0].function.name': string does not match pattern",
    )
    as_object = {"id": "a", "type": "function", "function": {"name": "t", "arguments": {}}}
    yield (
        "call-arguments",
        talk({"role": "assistant", "tool_calls": [as_object]}, answer("a")),
        answered,
        "expected a string, but got an object",
    )
    yield "too-many-tools", {"tools": [function()] * 129}, {"tools": [function()] * 128}, "maximum length 128"
    yield (
        "strict-schema",
        strict({**STRICT, "properties": {"a": OBJECT}}),
        strict(STRICT),
        "In context=('properties', 'a'), 'additionalProperties' is required",
    )
    yield (
        "strict-schema",
        strict({**STRICT, "required": []}),
        {"tools": [function(parameters={**STRICT, "required": []})]},
        "Missing 'a'.",
    )
    yield (
        "strict-schema",
        strict({**STRICT, "properties": {"a": {"oneOf": []}}}),
        strict({**STRICT, "properties": {"a": {"anyOf": [STRICT]}}}),
        "'oneOf' is not permitted",
    )
    yield "strict-schema", strict({**STRICT, "properties": {"a": {}}}), strict(STRICT), "must have a 'type' key"
    yield "negative-limit", {"max_tokens": -1}, {"max_tokens": 99}, "greater than or equal to 0"
    yield "json-not-mentioned", json_mode, talk(user("In JSON."), **json_mode), "must contain the word 'json'"
    yield (
        "reasoning-model-option",
        {"max_tokens": 9},
        {"max_completion_tokens": 9},
        "Use 'max_completion_tokens' instead",
    )
    yield "reasoning-model-option", {"temperature": 0.2}, {"temperature": 1}, "'temperature' does not support 0.2"
    yield (
        "lone-option",
        {"stream_options": {}},
        {"stream_options": {}, "stream": True},
        "only allowed when 'stream' is enabled",
    )
    yield (
        "lone-option",
        {"tool_choice": "auto"},
        {"tool_choice": "auto", "tools": [function()]},
        "only allowed when 'tools' are specified",
    )


def responses_cases(own):
    reasoning, call = own["output"]
    plain = {key: value for key, value in call.items() if key != "id"}
    output = {"type": "function_call_output", "call_id": call["call_id"], "output": "r"}

    def items(*more, **fields):
        return {"input": [user("hi"), *more], **fields}

    def formatted(schema):
        return {"text": {"format": {"type": "json_schema", "name": "f", "strict": True, "schema": schema}}}

    whole = items(reasoning, call, output)
    yield (
        "unanswered-call",
        items(plain),
        items(plain, output),
        f"No tool output found for function call {call['call_id']}.",
    )
    yield "orphan-result", items(output), items(plain, output), "No tool call found for function call output"
    yield "dangling-reasoning", items(reasoning, user("x")), whole, "without its required following item"
    yield (
        "dropped-reasoning-item",
        items(call, output),
        whole,
        f"without its required 'reasoning' item: '{reasoning['id']}'",
    )
    yield (
        "unstored-item",
        items({**reasoning, "id": "rs_unstored", "encrypted_content": None}, call, output, store=False),
        whole | {"store": False},
        "Items are not persisted",
    )
    yield "signature", items({**reasoning, "encrypted_content": "c2ln"}, call, output), whole, "could not be verified"
    yield (
        "assistant-input-text",
        items(model([{"type": "input_text", "text": "x"}])),
        items(model([{"type": "output_text", "text": "x"}])),
        "Invalid value: 'input_text'",
    )
    yield (
        "call-id",
        items({**plain, "id": "f" * 65}, output),
        items({**plain, "id": "f" * 64}, output),
        "maximum length 64",
    )
    yield (
        "tool-name",
        {"tools": [{"type": "function", "name": "a b"}]},
        {"tools": [{"type": "function", "name": "ab"}]},
        "Invalid 'tools[0].name'",
    )
    yield "strict-schema", formatted(OBJECT), formatted(STRICT), "Invalid schema for response_format 'f'"
    yield "negative-limit", {"max_output_tokens": -1}, {"max_output_tokens": 99}, "greater than or equal to 0"


def google_cases(own):
    _, signed = own["candidates"][0]["content"]["parts"]
    bare = {"functionCall": signed["functionCall"]}
    response = {"functionResponse": {"name": "t", "response": {}}}
    waiver = base64.b64encode(b"skip_thought_signature_validator").decode()

    def contents(*turns):
        return {"contents": [{"role": ("user", "model")[n % 2], "parts": parts} for n, parts in enumerate(turns)]}

    def declared(**fields):
        return {"tools": [{"functionDeclarations": [{"name": "t", **fields}]}]}

    hi = [{"text": "hi"}]
    whole = contents(hi, [signed], [response])
    yield (
        "dropped-reasoning",
        contents(hi, [bare], [response]),
        contents(hi, [signed, bare], [response] * 2),
        "missing a thought_signature",
    )
    yield (
        "signature",
        contents(hi, [{**bare, "thoughtSignature": "c2ln"}], [response]),
        contents(hi, [{**bare, "thoughtSignature": waiver}], [response]),
        "Corrupted thought signature.",
    )
    yield (
        "unanswered-call",
        contents(hi, [signed, bare], [response]),
        whole,
        "number of function response parts is equal",
    )
    yield (
        "orphan-result",
        contents(hi, hi, [response]),
        whole,
        "function response turn comes immediately after a function call turn",
    )
    yield (
        "call-first",
        {"contents": whole["contents"][1:]},
        whole,
        "function call turn comes immediately after a user turn",
    )
    yield (
        "empty-message",
        contents(hi, [], hi),
        contents(hi, hi, hi),
        "contents[1].parts: contents.parts must not be empty.",
    )
    yield (
        "tool-name",
        declared(name="1a"),
        declared(name="_a.b:c-1"),
        "function_declarations[0].name: Invalid function name",
    )
    yield (
        "tool-schema",
        declared(parameters={"properties": {"a": {"const": 1}}}),
        declared(parametersJsonSchema={"properties": {"a": {"const": 1}}}),
        'Unknown name "const"',
    )


def converse_cases(own):
    thought, _ = own["output"]["message"]["content"]
    forged = {"reasoningContent": {"reasoningText": {"text": "Hm.", "signature": "c2ln"}}}

    def turns(*contents, name="t"):
        messages = [{"role": ("user", "assistant")[n % 2], "content": content} for n, content in enumerate(contents)]
        return {"messages": messages, "toolConfig": {"tools": [{"toolSpec": {"name": name}}]}}

    def call(name="a"):
        return {"toolUse": {"toolUseId": name, "name": "t", "input": {}}}

    def answer(name="a", **fields):
        return {"toolResult": {"toolUseId": name, "content": [{"text": "r"}], **fields}}

    hi = [{"text": "hi"}]
    whole = turns(hi, [call()], [answer()])
    yield (
        "unanswered-call",
        turns(hi, [call(), call("b")], [answer()]),
        whole,
        "Expected toolResult blocks at messages.2.content for the following Ids: b",
    )
    yield "orphan-result", turns(hi, [call()], [answer(), answer("b")]), whole, "exceeds the number of toolUse blocks"
    yield "missing-tool-config", whole | {"toolConfig": None}, whole, "toolConfig field must be defined"
    yield "repeated-call-id", turns(hi, [call(), call()], [answer()]), whole, "contain duplicate Ids: a"
    yield "blank-text", turns([{"text": " "}]), turns(hi), "at messages.0.content.0 is blank"
    yield "empty-message", turns([]), turns(hi), "at messages.0 is empty"
    yield (
        "empty-error-result",
        turns(hi, [call()], [answer(status="error", content=[])]),
        turns(hi, [call()], [answer(content=[])]),
        "cannot be empty when status value is error",
    )
    yield (
        "signature",
        turns(hi, [forged, call()], [answer()]),
        turns(hi, [thought, call()], [answer()]),
        "The model returned the following errors: ",
    )
    yield (
        "assistant-first",
        {"messages": turns(hi, hi, hi)["messages"][1:]},
        turns(hi, hi, hi),
        "must start with a user message",
    )
    yield "name-pattern", turns(hi, name="a.b"), turns(hi, name="a-b"), "regular expression pattern"


def interactions_cases(own):
    call = {"type": "function_call", "id": "a", "name": "t", "arguments": {}}
    result = {"type": "function_result", "call_id": "a", "result": {"b": 1}}
    yield "orphan-result", {"input": [result]}, {"input": [call, result]}, "answers no function_call"


CASES = {
    "anthropic": anthropic_cases,
    "chat": chat_cases,
    "responses": responses_cases,
    "google": google_cases,
    "converse": converse_cases,
    "interactions": interactions_cases,
}
HOSTED = {
    "anthropic": ["invoke", "azure-anthropic", "vertex-claude"],
    "chat": ["azure-chat"],
    "responses": ["azure-responses"],
    "google": ["vertex-gemini"],
}


@pytest.mark.parametrize(
    ("codec", "name"), [(codec, name) for codec, table in refusals.TABLES.items() for name in table.checks]
)
@pytest.mark.scenario(SIGNED)
def test_a_request_is_refused_and_its_twin_is_accepted(sim_provider, codec, name):
    url, by_default = sim_provider.url, refusals.TABLES[codec].checks[name][1]
    cases = [case[1:] for case in CASES[codec](ask(url, codec).json) if case[0] == name]
    assert cases

    def outcomes(validate):
        sim_provider.load({"say": "OK", "provider": {"validate": validate}})
        for endpoint in (codec, *HOSTED.get(codec, ())):
            for refused, accepted, words in cases:
                twin = ask(url, endpoint, **accepted, some_new_field={"x": 1})
                assert twin.status == 200, twin.content
                yield ask(url, endpoint, **refused), words

    for answer, words in outcomes(by_default or {"also": name}):
        assert answer.status == (404 if name == "unstored-item" else 400)
        assert words in answer.message
    for answer, words in outcomes({"skip": name} if by_default else True):
        assert answer.status == 200 or words not in answer.message
    assert {answer.status for answer, _ in outcomes(False)} == {200}


@pytest.mark.parametrize("keyword", schemas._USUAL)
def test_a_usual_schema_is_judged_as_the_validator_judges_it(keyword):
    validator = Draft202012Validator(Draft202012Validator.META_SCHEMA)
    single = [None, True, 0, -1, 1.5, "", "string", "(", {}, {"type": "x"}, OBJECT]
    for value in (*single, [], *([one] for one in single), ["a", "a"], *({"a": one} for one in single)):
        assert schemas.is_json_schema({keyword: value}) == validator.is_valid({keyword: value}), value


def test_a_refusal_has_the_real_type_param_and_code(sim_provider):
    error = ask(sim_provider.url, "chat", tools=[function("a b")]).json["error"]
    assert (error["type"], error["param"], error["code"]) == (
        "invalid_request_error",
        "tools[0].function.name",
        "invalid_value",
    )
    assert ask(sim_provider.url, "google", contents=[]).json["error"]["status"] == "INVALID_ARGUMENT"
    assert ask(sim_provider.url, "converse", messages=[]).headers["x-amzn-errortype"] == "ValidationException"


def test_the_version_header_decides_about_retired_fields(sim_provider):
    path, body = smallest("anthropic", top_k=1)
    answers = [
        post(sim_provider.url + path, json.dumps(body), {"anthropic-version": v}) for v in ("2026-10-21", "2023-06-01")
    ]
    assert [answer.status for answer in answers] == [400, 200]


@pytest.mark.scenario({"say": "OK", "provider": {"models": {"m": {"max_output_tokens": 1000}}}})
def test_a_listed_model_has_its_output_limit(sim_provider):
    assert ask(sim_provider.url, "anthropic", max_tokens=1000).status == 200
    assert "max_tokens: 1001 > 1000" in ask(sim_provider.url, "anthropic", max_tokens=1001).message
