"""The routes beside generation, through the SDKs where they have them."""

import datetime
import json
import math

import anthropic
import openai
import pydantic
import pytest
from google.genai import errors as genai

from support import sdks
from support.web import ENDPOINTS, ask, chat, get, post, user

HI = [user("hi")]


@pytest.fixture
def client(sim_provider):
    return lambda kind: kind(sim_provider.url).client


@pytest.mark.scenario({"say": "x", "provider": {"models": ["small", {"name": "large", "context_window": 9}]}})
def test_model_lists(client, sim_provider):
    for kind in (sdks.Messages, sdks.Chat, sdks.ChatOnAzure):
        assert [model.id for model in client(kind).models.list()] == ["small", "large"]
    sdks.strictly(anthropic.types.ModelInfo, client(sdks.Messages).models.retrieve("large"))
    sdks.strictly(openai.types.Model, client(sdks.Chat).models.retrieve("large"))
    for kind in (sdks.Gemini, sdks.GeminiOnVertex):
        google = client(kind)
        assert [model.name.rpartition("/")[2] for model in google.models.list()] == ["small", "large"]
    summaries = sdks.aws_client("bedrock", sim_provider.url).list_foundation_models()["modelSummaries"]
    assert [model["modelId"] for model in summaries] == ["small", "large"]
    with pytest.raises(openai.NotFoundError):
        client(sdks.Chat).models.retrieve("medium")


@pytest.mark.scenario({"say": "x", "provider": {"models": ["a", "b", "c"]}})
def test_model_lists_are_paged(client):
    claude, google = client(sdks.Messages), client(sdks.Gemini)
    page = claude.models.list(limit=2)
    assert (len(page.data), [model.id for model in page]) == (2, ["a", "b", "c"])
    assert [model.id for model in claude.models.list(limit=1, before_id="c")] == ["b", "a"]
    pager = google.models.list(config={"page_size": 2})
    assert (len(pager.page), [model.display_name for model in pager]) == (2, ["a", "b", "c"])


def test_coheres_and_novas_embeddings_on_bedrock(client):
    bedrock = client(sdks.Converse)

    def invoke(model, **body):
        return json.load(bedrock.invoke_model(modelId=model, body=json.dumps(body))["body"])["embeddings"]

    texts = {"texts": ["high tide"], "input_type": "search_query"}
    [vector] = invoke("cohere.embed-english-v3", **texts)
    assert len(invoke("us.cohere.embed-v4:0", **texts)["float"][0]) == 1536
    typed = invoke("cohere.embed-v4:0", **texts, output_dimension=1024, embedding_types=["float", "ubinary"])
    assert (typed["float"], len(typed["ubinary"][0])) == ([vector], 128)
    given = {"embeddingDimension": 1024, "text": {"value": "high tide"}}
    by_nova = invoke(
        "amazon.nova-2-multimodal-embeddings-v1:0", taskType="SINGLE_EMBEDDING", singleEmbeddingParams=given
    )
    assert by_nova == [{"embeddingType": "TEXT", "embedding": vector}]


INVOCATION = json.dumps({"max_tokens": 1, "messages": HI})
COUNTERS = {
    "anthropic": (sdks.Messages, lambda c: c.messages.count_tokens(model="m", messages=HI).input_tokens),
    "foundry": (sdks.MessagesOnFoundry, lambda c: c.messages.count_tokens(model="m", messages=HI).input_tokens),
    "vertex-claude": (sdks.MessagesOnVertex, lambda c: c.messages.count_tokens(model="m", messages=HI).input_tokens),
    "responses": (sdks.Responses, lambda c: c.responses.input_tokens.count(model="m", input="hi").input_tokens),
    "azure": (sdks.ChatOnAzure, lambda c: c.responses.input_tokens.count(model="m", input="hi").input_tokens),
    "google": (sdks.Gemini, lambda c: c.models.count_tokens(model="m", contents="hi").total_tokens),
    "vertex-gemini": (sdks.GeminiOnVertex, lambda c: c.models.count_tokens(model="m", contents="hi").total_tokens),
    "converse": (
        sdks.Converse,
        lambda c: c.count_tokens(modelId="m", input={"converse": ENDPOINTS["converse"][2]})["inputTokens"],
    ),
    "invoke": (
        sdks.Converse,
        lambda c: c.count_tokens(modelId="m", input={"invokeModel": {"body": INVOCATION}})["inputTokens"],
    ),
}


@pytest.mark.parametrize("name", COUNTERS)
def test_counting_tokens_gives_what_is_billed_or_501(client, sim_provider, name):
    kind, count = COUNTERS[name]
    assert count(client(kind)) == chat(sim_provider.url).json["usage"]["prompt_tokens"]
    sim_provider.load({"provider": {"count_tokens": False}})
    with pytest.raises(Exception, match="count_tokens: false"):
        count(client(kind))
    assert sim_provider.journal[-1]["status"] == 501


TEXTS = ["the cat sat on the mat", "A cat on a mat!", "quarterly revenue forecast"]


def by_openai(client, size, **options):
    return [
        item.embedding for item in client.embeddings.create(model="e", input=TEXTS, dimensions=size, **options).data
    ]


def by_google(client, size, model):
    answers = [
        client.models.embed_content(model=model, contents=t, config={"output_dimensionality": size}) for t in TEXTS
    ]
    return [answer.embeddings[0].values for answer in answers]


def by_titan(client, size):
    bodies = [json.dumps({"inputText": text, "dimensions": size}) for text in TEXTS]
    return [
        json.load(client.invoke_model(modelId="amazon.titan-embed-text-v2:0", body=b)["body"])["embedding"]
        for b in bodies
    ]


@pytest.mark.parametrize("size", [64, 1001])
def test_embeddings_are_the_same_everywhere_and_closer_for_shared_words(client, size):
    vectors = by_openai(client(sdks.Chat), size)
    assert [(len(vector), round(math.hypot(*vector), 5)) for vector in vectors] == [(size, 1)] * 3
    assert math.dist(vectors[0], vectors[1]) < 0.8 * math.dist(vectors[0], vectors[2])
    assert by_openai(client(sdks.ChatOnAzure), size, encoding_format="float") == vectors
    assert by_google(client(sdks.Gemini), size, "gemini-embedding-001") == vectors
    assert by_google(client(sdks.GeminiOnVertex), size, "gemini-embedding-2") == vectors
    assert by_google(client(sdks.GeminiOnVertex), size, "text-embedding-005") == vectors
    assert by_titan(client(sdks.Converse), size) == vectors


@pytest.mark.scenario({"provider": {"embeddings": {"dimensions": 3, "fail": {"status": 503, "times": 1}}}})
def test_embeddings_follow_the_scenario(sim_provider):
    def embed(value, **fields):
        return post(
            f"{sim_provider.url}/v1/embeddings", {"model": "e", "input": value, "encoding_format": None, **fields}
        )

    assert embed("x").status == 503
    assert [len(item["embedding"]) for item in embed([[1, 2], "!"]).json["data"]] == [3, 3]
    assert [
        embed(*value, **fields).status for value, fields in [([""], {}), ([[]], {}), (["x"], {"dimensions": 10**9})]
    ] == [400] * 3


def test_rerank_by_overlap_by_script_or_failing(sim_provider):
    def rerank(**fields):
        return post(f"{sim_provider.url}/v1/rerank", {"model": "r", "query": "revenue", "documents": TEXTS, **fields})

    assert [(item["index"], item["relevance_score"] > 0) for item in rerank(top_n=2).json["results"]] == [
        (2, True),
        (0, False),
    ]
    sim_provider.load({"provider": {"rerank": {"order": [1, 9]}}})
    results = rerank().json["results"]
    assert [item["index"] for item in sorted(results, key=lambda item: -item["relevance_score"])] == [1, 2, 0]
    ranked = sdks.aws_client("bedrock-agent-runtime", sim_provider.url).rerank(
        queries=[{"type": "TEXT", "textQuery": {"text": "revenue"}}],
        sources=[
            {"type": "INLINE", "inlineDocumentSource": {"type": "TEXT", "textDocument": {"text": t}}} for t in TEXTS
        ],
        rerankingConfiguration={
            "type": "BEDROCK_RERANKING_MODEL",
            "bedrockRerankingConfiguration": {"modelConfiguration": {"modelArn": "arn"}},
        },
    )
    assert [item["index"] for item in ranked["results"]] == [1, 2, 0]
    sim_provider.load({"provider": {"rerank": {"fail": 500}}})
    assert rerank().status == 500


@pytest.mark.scenario(
    {"sequence": [{"say": "x", "usage": {"input": 5, "output": 3}}, {"fail": 500}], "provider": {"api_key": "k"}}
)
def test_health_and_metrics_need_no_key(sim_provider):
    for endpoint in ("chat", "anthropic"):
        ask(sim_provider.url, endpoint, headers={"x-api-key": "k"})
    assert [get(sim_provider.url + path).json["ok"] for path in ("/health", "/healthz")] == [True, True]
    metrics = get(f"{sim_provider.url}/metrics").json
    assert [metrics[f"total_{name}"] for name in ("requests", "errors", "input_tokens", "output_tokens")] == [
        2,
        1,
        5,
        3,
    ]
    prometheus = get(f"{sim_provider.url}/metrics", {"accept": "text/plain;version=0.0.4"})
    assert prometheus.headers["content-type"].startswith("text/plain")
    assert {'sim_requests_total{wire="anthropic"} 1', "sim_errors_total 1"} <= set(
        prometheus.content.decode().splitlines()
    )


LONG = "Some long instructions. " * 300


def test_anthropic_caches_up_to_a_mark(client, sim_provider):
    def usage(system, prompt, marked=True):
        blocks = [{"type": "text", "text": system, **({"cache_control": {"type": "ephemeral"}} if marked else {})}]
        counts = (
            client(sdks.Messages)
            .messages.create(model="m", max_tokens=99, system=blocks, messages=[user(prompt)])
            .usage
        )
        return counts.cache_creation_input_tokens, counts.cache_read_input_tokens, counts.input_tokens

    assert usage(LONG, "a", marked=False) == (0, 0, 1810)
    assert usage(LONG, "a") == (1803, 0, 7)
    assert usage(LONG, "b") == (0, 1803, 7)
    assert usage(LONG + "!", "b") == (1804, 0, 7)
    assert usage("Too short to cache.", "b")[:2] == (0, 0)
    stats = get(f"{sim_provider.url}/cache/stats").json
    assert stats == {"enabled": True, "entries": 2, "hits": 1, "misses": 2, "read_tokens": 1803, "written_tokens": 3607}


def test_openai_caches_any_long_prefix(sim_provider):
    usages = [chat(sim_provider.url, LONG, prompt).json["usage"] for prompt in "ab"]
    assert [(u["prompt_tokens"], u["prompt_tokens_details"]["cached_tokens"]) for u in usages] == [
        (1810, 0),
        (1810, 1792),
    ]


@pytest.mark.parametrize("kind", [sdks.Responses, sdks.ChatOnAzure])
@pytest.mark.scenario(
    {
        "steps": [
            {"think": "Hm.", "call": {"name": "t", "offered": False}},
            {"say": "{{ turn }} {{ user }} {{ result }}"},
        ]
    }
)
def test_stored_responses(client, kind):
    responses = client(kind).responses
    with responses.stream(model="m", input="go") as events:
        first = events.get_final_response()
    output = [{"type": "function_call_output", "call_id": first.output[1].call_id, "output": "r"}]
    second = responses.create(model="m", input=output, previous_response_id=first.id)
    assert (second.output_text, second.previous_response_id) == ("1 go r", first.id)
    assert responses.retrieve(second.id).output_text == "1 go r"
    listed = [item.type for item in responses.input_items.list(second.id, order="asc")]
    assert listed == ["message", "reasoning", "function_call", "function_call_output"]
    references = [{"type": "item_reference", "id": item.id} for item in first.output]
    assert responses.create(model="m", input=[user("again"), *references, *output]).output_text == "1 again r"
    responses.delete(first.id)
    for gone in (first.id, responses.create(model="m", input="go", store=False).id):
        with pytest.raises(openai.BadRequestError) as raised:
            responses.create(model="m", input="x", previous_response_id=gone)
        assert raised.value.code == "previous_response_not_found"
    with pytest.raises(openai.NotFoundError):
        responses.retrieve(first.id)


@pytest.mark.parametrize(
    ("endpoint", "remaining", "hint"),
    [
        ("anthropic", "anthropic-ratelimit-requests-remaining", {"retry-after": "90"}),
        ("chat", "x-ratelimit-remaining-requests", {"retry-after": "90", "x-ratelimit-reset-requests": "90s"}),
        ("azure-chat", "x-ratelimit-remaining-requests", {"retry-after-ms": "90000"}),
        ("converse", None, {"x-amz-retry-after": "90000", "x-amzn-errortype": "ThrottlingException"}),
        ("google", None, {}),
    ],
)
@pytest.mark.scenario({"say": "x", "provider": {"rate_limit": {"requests": 2, "per": "90s"}}})
def test_a_rate_limit_has_each_providers_own_headers(sim_provider, endpoint, remaining, hint):
    answers = [ask(sim_provider.url, endpoint) for _ in range(3)]
    assert [answer.status for answer in answers] == [200, 200, 429]
    assert hint.items() <= answers[2].headers.items()
    if remaining:
        assert [answer.headers[remaining] for answer in answers] == ["1", "0", "0"]
    if endpoint == "google":
        assert "retry-after" not in answers[2].headers
        assert answers[2].json["error"]["details"][0]["retryDelay"] == "90s"


@pytest.mark.scenario({"say": "x", "provider": {"rate_limit": {"requests": 1, "per": "300ms"}}})
def test_a_client_that_waits_as_told_gets_past_the_rate_limit(sim_provider):
    driver = sdks.Messages(sim_provider.url, retries=1)
    assert [driver.ask("hi").text for _ in range(3)] == ["x"] * 3


@pytest.mark.scenario({"say": "x", "provider": {"api_key": "right"}})
def test_a_missing_key_gets_each_wires_own_refusal(sim_provider):
    assert ask(sim_provider.url, "anthropic").json["error"]["type"] == "authentication_error"
    assert ask(sim_provider.url, "chat").json["error"]["code"] == "invalid_api_key"
    assert post(f"{sim_provider.url}{ENDPOINTS['google'][0]}?key=right", ENDPOINTS["google"][2]).status == 200
    with pytest.raises(genai.ClientError, match="API_KEY_INVALID"):
        sdks.Gemini(sim_provider.url).ask("hi")


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.scenario({"steps": [{"call": {"name": "double", "args": {"n": 4}}}, {"say": "{{ result }} {{ tools }}"}]})
def test_anthropics_tool_runner_keeps_its_conversation_in_a_thread(client, sim_provider, stream):
    @anthropic.beta_tool
    def double(n: int) -> str:
        """Twice a number."""
        return str(2 * n)

    messages = client(sdks.Messages).beta.messages
    runner = messages.tool_runner(model="m", max_tokens=99, messages=HI, tools=[double], stream=stream)
    assert runner.until_done().content[0].text == '8 ["double"]'
    assert [request.body["thread"]["type"] for request in sim_provider.requests] == ["create", "continue"]


class Review(pydantic.BaseModel):
    stars: int = pydantic.Field(ge=1, le=5, description="How good")
    code: str = pydantic.Field(pattern=r"^[A-Z]{2,3}$")
    tags: list[str] = pydantic.Field(min_length=3)
    id: pydantic.UUID4
    took: datetime.timedelta


@pytest.mark.scenario({"json": "auto"})
def test_the_sdks_parse_helpers_accept_made_up_values(client):
    asked = {"model": "m", "messages": HI}
    assert client(sdks.Messages).messages.parse(**asked, max_tokens=999, output_format=Review).parsed_output.tags
    assert client(sdks.Chat).chat.completions.parse(**asked, response_format=Review).choices[0].message.parsed.tags


def test_a_full_journal_gives_up_bodies_but_still_counts_every_request(sim_provider):
    for _ in range(3):
        chat(sim_provider.url, filler="x" * 12 * 2**20)
    assert [(r.user, r.shortened, r.body is None) for r in sim_provider.requests] == [
        ("hi", True, True),
        *[("hi", False, False)] * 2,
    ]
