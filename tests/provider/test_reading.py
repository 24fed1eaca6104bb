"""Requests that the real providers accept, and what a scenario sees of them."""

import json
from base64 import b64encode

import openai
import pytest

from simulators import Provider

from support.web import ask, get, post, smallest, user

FACTS = ("turn", "step", "user", "results", "tools", "text")
SEEN = {name: f"{{{{ {name} | tojson }}}}" for name in FACTS} | {"exit": "{{ exit | default(none) | tojson }}"}
SCENARIO = {
    "provider": {"models": {"tiny": {"context_window": 50}, "gpt-*": {}}},
    "rules": [
        {"when": {"model": "auto"}, "json": "auto"},
        {"when": {"model": "seed"}, "say": "{{ body.seed }}"},
        {"when": {"model": "loop"}, "steps": [{"call": {"name": "f", "args": {"a": 1}}}, {"say": "got {{ result }}"}]},
    ],
    "say": "{" + ", ".join(f'"{name}": {template}' for name, template in SEEN.items()) + " }",
}
OBJECT = {"type": "object"}
PDF = "data:application/pdf;base64,JVBERg=="
NOTE = b64encode(b"needle").decode()


@pytest.fixture(scope="module")
def server():
    with Provider(SCENARIO) as provider:
        yield provider


@pytest.fixture
def url(server):
    server.reset()
    return server.url


def warnings(url):
    return get(f"{url}/_sim/scopes/default/journal").json["warnings"]


def text_in(answer):
    assert answer.status == 200, answer.content
    match answer.json:
        case {"choices": [{"message": {"content": text}}]} | {"content": [{"text": text}]}:
            return text
        case {"output": [{"content": [{"text": text}]}]} | {"output": {"message": {"content": [{"text": text}]}}}:
            return text
    return answer.json["candidates"][0]["content"]["parts"][0]["text"]


def model(content, **more):
    return {"role": "assistant", "content": content, **more}


def typed(kind, **fields):
    return {"type": kind, **fields}


def talk(*messages, **fields):
    return {"messages": [user("hi"), *messages], **fields}


def items(*more, **fields):
    return {"input": [user("hi"), *more], **fields}


def turns(*contents, **fields):
    messages = [(user, model)[n % 2](content) for n, content in enumerate([[{"text": "hi"}], *contents])]
    return {"messages": messages, "toolConfig": {"tools": [{"toolSpec": {"name": "f"}}]}, **fields}


def contents(*parts, **fields):
    said = enumerate([[{"text": "hi"}], *parts])
    return {"contents": [{"role": ("user", "model")[n % 2], "parts": own} for n, own in said], **fields}


def anthropic_cases():
    use, tool = model([typed("tool_use", id="a", name="f", input={})]), {"name": "f", "input_schema": OBJECT}
    document = typed("document", source=typed("text", media_type="text/plain", data="needle"))
    found = typed("search_result", source="s", title="t", content=[typed("text", text="needle")])

    def result(content="r", **fields):
        return user([typed("tool_result", tool_use_id="a", content=content, **fields)])

    def change(kind, tool):
        return {"role": "system", "content": [typed(kind, tool=tool)]}

    removal = change("tool_removal", typed("tool_reference", name="f"))
    yield talk(model("x"), user([document])), {"turn": 2, "step": 1, "text": "hi\nx\nneedle"}
    yield talk(model("x"), user([typed("container_upload", file_id="file_1")])), {"turn": 2}
    yield talk(use, result([found, document])), {"turn": 1, "results": ["needle\nneedle"]}
    yield talk(use, result(status="failed")), {"exit": 1}
    yield talk(use, result(status="running"), model("x"), result("done")), {"step": 3, "results": ["r", "done"]}
    yield talk(change("tool_addition", typed("tool_definition", definition=tool))), {"tools": ["f"]}
    yield talk(removal, tools=[tool]), {"tools": []}
    yield talk(removal, change("tool_addition", typed("tool_reference", name="f")), tools=[tool]), {"tools": ["f"]}
    yield talk({"role": "system", "output_config": {"effort": "low"}}), {"turn": 1}
    hosted = [typed("server_tool_use", id="s", name="web_search", input={}), typed("web_search_tool_result")]
    yield talk(model(hosted)), {"turn": 1, "step": 2, "results": []}
    thinking = {"thinking": typed("enabled", budget_tokens=9000), "anthropic_beta": ["interleaved-thinking-2025-05-14"]}
    yield thinking, {"turn": 1}


def chat_cases():
    for part in (
        typed("file", file={"file_data": PDF}),
        typed("input_audio", input_audio={"data": "eA==", "format": "wav"}),
        typed("document_url", document_url="https://example.com/a.pdf"),
    ):
        yield talk(model("x"), user([part])), {"turn": 2, "step": 1}
    yield talk(model(None, refusal="No."), user("x")), {"text": "hi\nNo.\nx"}
    loose = {"type": "function", "function": {"name": "a.b", "strict": True, "parameters": OBJECT}}
    for name in ("mistral-large-latest", "qwen3:0.6b", "vendor/any", "gpt-oss-120b", "Meta-Llama-3"):
        yield talk(model("x", tool_calls=[]), user("y"), model=name, tools=[loose]), {"tools": ["a.b"]}


def responses_cases():
    def exchange(kind, call, **output):
        return typed(f"{kind}_call", call_id="c", **call), typed(f"{kind}_call_output", call_id="c", **output)

    def printed(**outcome):
        return [{"stdout": "out", "stderr": "err", "outcome": outcome}]

    function, call = typed("function", name="f"), typed("function_call", call_id="c", name="f", arguments="{}")
    ls = {"action": {"commands": ["ls"]}}
    yield items(model("x"), user([typed("input_file", file_data=PDF)])), {"turn": 2, "step": 1}
    yield items(*exchange("shell", ls, output=printed(exit_code=3))), {"step": 2, "results": ["out\nerr"], "exit": 3}
    yield items(*exchange("shell", ls, output=printed(type="timeout"))), {"exit": 1}
    in_container = ls | {"environment": typed("container_reference")}
    yield items(*exchange("shell", in_container, output=printed()), model("x")), {"step": 2, "results": []}
    yield items(*exchange("apply_patch", {}, status="failed", output="no")), {"results": ["no"], "exit": 1}
    yield items(*exchange("computer", {}, output={"image_url": "u"})), {"turn": 1, "step": 2, "exit": 0}
    search = typed("tool_search_call", call_id="c", execution="client", arguments={})
    yield items(search, typed("tool_search_output", call_id="c", tools=[function])), {"results": ["f"], "tools": ["f"]}
    yield items(search, typed("function_call_output", call_id="c", output="r")), {"step": 2, "results": ["r"]}
    consent = typed("mcp_approval_request", id="m", name="f"), typed("mcp_approval_response", approval_request_id="m")
    yield items(*consent), {"turn": 1, "step": 2, "exit": 1}
    offered = [typed("shell"), typed("apply_patch"), typed("computer_use_preview"), typed("web_search")]
    yield items(tools=offered), {"tools": ["shell", "apply_patch", "computer"]}
    update = {"add": [{"definition": function}], "remove": [typed("shell")]}
    yield items(typed("configuration_update", tools=update), tools=offered[:1]), {"tools": ["f"]}
    yield items(call, user("x"), tools=[function | {"async": True}]), {"turn": 2}
    yield items(call | {"async": True}, user("x")), {"turn": 2}
    yield items(typed("function_call_output", name="f", output="r")), {"results": ["r"]}
    yield {"model": None, "input": None, "prompt": {"id": "pmpt_1"}}, {"turn": 1}
    yield items(model("x" * 400), user("x"), model="tiny", truncation="auto"), {"turn": 2}


def google_cases():
    call = {"functionCall": {"name": "f"}, "thoughtSignature": "context_engineering_is_the_way_to_go"}
    yield contents([call], [{"functionResponse": {"name": "f", "response": {"output": "r"}}}]), {"results": ["r"]}
    yield (
        contents([{"text": "x"}], [{"inlineData": {"mimeType": "text/plain", "data": NOTE}}]),
        {"text": "hi\nx\nneedle"},
    )
    yield contents([{"text": "x"}], [{"fileData": {"fileUri": "https://example.com/v"}}]), {"turn": 2}
    yield {"contents": [{"role": "USER", "parts": [{"text": "hi"}]}]}, {"user": "hi"}
    yield contents(generationConfig={"maxOutputTokens": "900"}), {"turn": 1}


def converse_cases():
    def use(name, **more):
        return {"toolUse": {"toolUseId": name, "name": "f", "input": {}, **more}}

    def result(name, *content):
        return {"toolResult": {"toolUseId": name, "content": content}}

    document = {"document": {"name": "d", "format": "txt", "source": {"bytes": NOTE}}}
    found = {"searchResult": {"source": "s", "title": "t", "content": [{"text": "needle"}]}}
    yield turns([{"text": "x"}], [document]), {"turn": 2, "text": "hi\nx\nneedle"}
    yield turns([{"text": "x"}], [{"guardContent": {"text": {"text": "safe?"}}}]), {"turn": 2, "user": "safe?"}
    yield turns([{"text": "x"}], [{"text": "a"}, {"text": "\n"}]), {"turn": 2}
    hosted = [use("s", type="server_tool_use"), result("s", {"text": "42"})]
    yield turns([*hosted, use("a")], [result("a", found)]), {"step": 2, "results": ["needle"]}
    yield turns([{"text": "x"}], [{"text": "y"}, {"toolRemoval": {"tool": {"name": "f"}}}]), {"tools": []}


@pytest.mark.parametrize("cases", [anthropic_cases, chat_cases, responses_cases, google_cases, converse_cases])
def test_what_a_scenario_sees(url, cases):
    for fields, expected in cases():
        seen = json.loads(text_in(ask(url, cases.__name__.removesuffix("_cases"), **fields)))
        assert {name: seen[name] for name in expected} == expected, fields
    assert warnings(url) == []


@pytest.mark.parametrize(
    ("endpoint", "fields"),
    [
        ("anthropic", talk(user([typed("hologram")]))),
        ("chat", talk(user([typed("hologram")]))),
        ("chat", {"tools": [typed("hologram")], "tool_choice": "auto"}),
        ("responses", items(typed("hologram"))),
        ("responses", items(user([typed("hologram")]))),
        ("responses", {"tools": [typed("hologram")]}),
        ("google", contents([{"hologram": {"a": 1}}])),
        ("converse", turns([{"hologram": {"a": 1}}])),
    ],
)
def test_an_unknown_kind_is_a_warning(url, endpoint, fields):
    assert ask(url, endpoint, **fields).status == 200
    [warning] = warnings(url)
    assert "`hologram`" in str(warning)


def test_a_family_of_tools_is_offered_by_its_actions(url):
    toolset = typed("computer_toolset_20260801", configs={"zoom": {"enabled": False}})
    claude = json.loads(text_in(ask(url, "anthropic", tools=[toolset])))["tools"]
    computer = {"computerUse": {"excludedPredefinedFunctions": ["search"]}}
    gemini = json.loads(text_in(ask(url, "google", tools=[computer])))["tools"]
    assert {"left_click", "zoom", "click_at", "search"} & {*claude, *gemini} == {"left_click", "click_at"}


def test_a_rule_holds_only_where_the_real_provider_has_it(url):
    closed = {"tools": [{"functionDeclarations": [{"name": "f", "parameters": {"additionalProperties": False}}]}]}
    assert [ask(url, endpoint, **closed).status for endpoint in ("google", "vertex-gemini")] == [400, 200]
    names = ("gpt-5", "ft:gpt-4o:org::id", "my-deployment", "llama-3.3-70b")
    assert [ask(url, "chat", model=name, tool_choice="auto").status for name in names] == [400, 400, 400, 200]
    prompt = "arn:aws:bedrock:us-east-1:123456789012:prompt%2FABCDEFGHIJ:1"
    assert [post(f"{url}/model/{name}/converse", {}).status for name in ("m", prompt)] == [400, 200]


def test_a_document_counts_by_its_size(url):
    def tokens(source):
        body = {"model": "m", "messages": [user([typed("document", source=source)])]}
        return post(f"{url}/v1/messages/count_tokens", body).json["input_tokens"]

    assert 10_000 < tokens(typed("text", data="x" * 40_000)) < 10_010
    assert 2_000 < tokens(typed("base64", media_type="application/pdf", data="x" * 40_000)) < 2_010
    assert 256 < tokens(typed("url", url="https://example.com/a.pdf")) < 266


def test_other_ways_to_ask_for_structure(url):
    def auto(endpoint, **fields):
        path, body = smallest(endpoint, **fields)
        return text_in(post(url + path.replace("/m/", "/auto/").replace("/m:", "/auto:"), body))

    schema = {"type": "string", "enum": ["a"]}
    assert auto("google", generationConfig={"responseMimeType": "text/x.enum", "responseSchema": schema}) == "a"
    form = [{"text": {"mimeType": "APPLICATION_JSON", "schema": schema}}]
    assert auto("google", generationConfig={"responseFormat": form}) == '"a"'
    own = {"output_config": {"format": typed("json_schema", schema=schema)}}
    assert auto("converse", additionalModelRequestFields=own) == '"a"'


@pytest.mark.parametrize("seed", [2**70 + 1, -(2**63) - 1])
def test_a_large_integer_stays_exact(url, seed):
    assert text_in(ask(url, "chat", model="seed", seed=seed)) == str(seed)


def test_a_loop_with_legacy_functions(url):
    with openai.OpenAI(base_url=f"{url}/v1", api_key="x") as client:

        def create(*later, **options):
            messages = [user("hi"), *later]
            return client.chat.completions.create(model="loop", messages=messages, functions=[{"name": "f"}], **options)

        [first] = create().choices
        assert (first.finish_reason, first.message.function_call.name) == ("function_call", "f")
        deltas = [chunk.choices[0].delta.function_call for chunk in create(stream=True)]
        assert "".join(delta.arguments for delta in deltas if delta) == '{"a":1}'
        [last] = create(first.message, {"role": "function", "name": "f", "content": "r"}).choices
        assert last.message.content == "got r"


def test_a_model_that_a_listed_glob_matches_exists(url):
    assert get(f"{url}/v1/models/gpt-5").json["id"] == "gpt-5"


@pytest.mark.scenario({"say": "OK", "provider": {"models": ["gpt-*"], "unknown_models": "refuse"}})
def test_unknown_models_can_be_refused(sim_provider):
    url = sim_provider.url
    usual = ("anthropic", "chat", "google", "azure-chat", "azure-anthropic", "vertex-gemini", "vertex-claude")
    statuses = dict.fromkeys(usual, 404) | dict.fromkeys(("responses", "converse", "invoke"), 400)
    assert {endpoint: ask(url, endpoint).status for endpoint in statuses} == statuses
    assert ask(url, "chat").json["error"]["code"] == "model_not_found"
    assert post(f"{url}/v1/embeddings", {"model": "m", "input": "x"}).status == 404
    assert post(f"{url}/v1beta/models/m:countTokens", smallest("google")[1]).status == 404
    assert ask(url, "chat", model="gpt-5").status == 200
