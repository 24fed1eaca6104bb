"""Files, stores, caches and batches, through the SDKs."""

import io
import json
from functools import partial

import anthropic
import openai
import pytest
from anthropic.types import messages
from google.genai import errors, types
from openai.types import vector_stores

from simulators import Provider

from support import sdks
from support.sdks import strictly
from support.web import get, post, user

BYTES = bytes(range(256)) + b"\r\n--\r\n\n\r"
BATCHED = {
    "rules": [
        {"when": {"user": "bad"}, "fail": {"status": 429, "message": "No."}},
        {"when": {"user": "cut"}, "say": "a b", "fail": {"kind": "disconnect"}},
        {"when": {"user": "slow"}, "say": "late", "hold": {"gate": "g"}},
    ],
    "say": "<{{ user }}>",
    "provider": {"rate_limit": {"requests": 1, "per": "60s"}},
}


@pytest.fixture
def oai(sim_provider):
    return sdks.Chat(sim_provider.url).client


@pytest.fixture
def claude(sim_provider):
    return sdks.Messages(sim_provider.url).client


@pytest.fixture
def google(sim_provider):
    return sdks.Gemini(sim_provider.url).client


def jsonl(documents):
    return "".join(json.dumps(document) + "\n" for document in documents).encode()


def documents(content):
    return [json.loads(line) for line in content.splitlines()]


@pytest.mark.parametrize("kind", [sdks.Chat, sdks.ChatOnAzure])
def test_openais_files(sim_provider, claude, kind):
    files = kind(sim_provider.url).client.files
    made = files.create(file=("größe.bin", BYTES), purpose="vision")
    strictly(openai.types.FileObject, made)
    assert (files.wait_for_processing(made.id).filename, files.content(made.id).content) == ("größe.bin", BYTES)
    others = [files.create(file=b"x", purpose="batch").id for _ in range(3)]
    assert [file.id for file in files.list(purpose="batch", order="asc")] == others
    assert list(claude.files.list()) == []
    for file in files.list(limit=1):
        strictly(openai.types.FileDeleted, files.delete(file.id))
    assert list(files.list()) == []
    with pytest.raises(openai.NotFoundError):
        files.retrieve(made.id)


def test_anthropics_files(claude):
    made = [claude.files.upload(file=(f"{number}.csv", b"a,b", "text/csv")) for number in range(3)]
    strictly(anthropic.types.FileMetadata, made[0])
    assert (made[0].mime_type, made[0].size_bytes) == ("text/csv", 3)
    assert list(claude.files.list(limit=2)) == made[::-1]
    assert list(claude.files.list(ids=[made[0].id, made[2].id])) == [made[2], made[0]]
    strictly(anthropic.types.beta.BetaFileMetadata, claude.beta.files.retrieve_metadata(made[0].id))
    with pytest.raises(anthropic.BadRequestError, match="not downloadable"):
        claude.files.download(made[0].id)
    strictly(anthropic.types.DeletedFile, claude.files.delete(made[0].id))
    with pytest.raises(anthropic.NotFoundError):
        claude.files.retrieve_metadata(made[0].id)


@pytest.mark.scenario({"say": "x", "provider": {"api_key": sdks.KEY}})
def test_googles_files(google, sim_provider):
    def upload(content, **config):
        return google.files.upload(file=io.BytesIO(content), config={"mime_type": "text/plain", **config})

    made = [upload(b"x", name="mine", display_name="Mine"), upload(b"x" * (2**23 + 1))]
    assert (made[0].name, made[0].display_name, made[1].size_bytes) == ("files/mine", "Mine", 2**23 + 1)
    assert google.files.get(name="mine").state == types.FileState.ACTIVE
    assert [file.name for file in google.files.list(config={"page_size": 1})] == [made[1].name, "files/mine"]
    strictly_google(types.File, get(made[0].uri, {"x-goog-api-key": sdks.KEY}).json)
    with pytest.raises(errors.ClientError, match="ALREADY_EXISTS"):
        upload(b"x", name="mine")
    google.files.delete(name="mine")
    with pytest.raises(errors.ClientError, match="PERMISSION_DENIED"):
        google.files.get(name="mine")


def strictly_google(kind, document):
    """The SDK drops unknown fields before it validates, and its types forbid them."""
    kind.model_validate(document)


def test_googles_upload_in_one_request(sim_provider):
    body = b'--b\r\n\r\n{"file": {"displayName": "d"}}\r\n--b\r\ncontent-type: image/png\r\n\r\npng\r\n--b--'
    headers = {"content-type": "multipart/related; boundary=b", "x-goog-upload-protocol": "multipart"}
    file = post(f"{sim_provider.url}/upload/v1beta/files", body, headers).json["file"]
    assert (file["displayName"], file["mimeType"], file["sizeBytes"]) == ("d", "image/png", "3")


def test_vector_stores(oai):
    stores = oai.vector_stores
    tides = oai.files.create(file=("tides.txt", b"high tide at noon"), purpose="assistants")
    store = stores.create(name="sea", file_ids=[tides.id])
    strictly(openai.types.VectorStore, store, ["description"])
    fish = stores.files.upload_and_poll(vector_store_id=store.id, file=("fish.txt", b"fish swim"))
    strictly(vector_stores.VectorStoreFile, fish)
    stores.files.update(fish.id, vector_store_id=store.id, attributes={"year": 2020})
    batch = stores.file_batches.upload_and_poll(store.id, files=[("boats.txt", b"boats float at noon")])
    strictly(vector_stores.VectorStoreFileBatch, batch)
    assert len(list(stores.file_batches.list_files(batch.id, vector_store_id=store.id))) == 1
    assert (stores.update(store.id, name="ocean").name, stores.retrieve(store.id).file_counts.completed) == ("ocean", 3)
    assert [part.text for part in stores.files.content(fish.id, vector_store_id=store.id)] == ["fish swim"]

    found = list(stores.search(store.id, query="tide at noon", max_num_results=2))
    assert [result.filename for result in found] == ["tides.txt", "boats.txt"]
    strictly(openai.types.VectorStoreSearchResponse, found[0])
    recent = {"type": "and", "filters": [{"type": "gte", "key": "year", "value": 2019}]}
    assert [result.file_id for result in stores.search(store.id, query="tide", filters=recent)] == [fish.id]

    newest, middle, oldest = stores.files.list(store.id, limit=1)
    assert stores.files.list(store.id, before=oldest.id, limit=1).data == [middle]
    oai.files.delete(tides.id)
    strictly(vector_stores.VectorStoreFileDeleted, stores.files.delete(fish.id, vector_store_id=store.id))
    assert list(stores.files.list(store.id, filter="completed")) == [newest]
    strictly(openai.types.VectorStoreDeleted, stores.delete(store.id))
    assert list(stores.list()) == []
    with pytest.raises(openai.NotFoundError):
        stores.search(store.id, query="tide")


def test_file_search_stores(google, sim_provider):
    stores = google.file_search_stores
    name = stores.create(config={"display_name": "My Docs"}).name
    config = {"mime_type": "text/plain", "custom_metadata": [{"key": "k", "string_value": "v"}]}
    uploaded = stores.upload_to_file_search_store(file_search_store_name=name, file=io.BytesIO(b"abc"), config=config)
    file = google.files.upload(file=io.BytesIO(b"de"), config={"mime_type": "text/plain"})
    imported = stores.import_file(file_search_store_name=name, file_name=file.name)
    assert [google.operations.get(operation).done for operation in (uploaded, imported)] == [True, True]
    first, second = stores.documents.list(parent=name, config={"page_size": 1})
    assert (first.name, first.custom_metadata[0].string_value) == (uploaded.response.document_name, "v")
    assert [(store.active_documents_count, store.size_bytes) for store in stores.list()] == [(2, 5)]
    strictly_google(types.Document, get(f"{sim_provider.url}/v1beta/{first.name}").json)
    strictly_google(types.FileSearchStore, get(f"{sim_provider.url}/v1beta/{name}").json)
    stores.documents.delete(name=second.name, config={"force": True})
    with pytest.raises(errors.ClientError, match="non-empty"):
        stores.delete(name=name)
    stores.delete(name=name, config={"force": True})
    assert list(stores.list()) == []


@pytest.mark.parametrize("kind", [sdks.Gemini, sdks.GeminiOnVertex])
@pytest.mark.scenario({"say": "{{ turn }} {{ tools }}"})
def test_a_cached_content_begins_the_conversation(sim_provider, kind):
    google = kind(sim_provider.url).client
    held = {
        "contents": "word " * 1000,
        "system_instruction": "Be brief.",
        "tools": [{"function_declarations": [{"name": "t"}]}],
    }
    cache = google.caches.create(model="m", config={**held, "ttl": "60s"})

    def ask(model="m", **config):
        return google.models.generate_content(
            model=model, contents="go", config={"cached_content": cache.name, **config}
        )

    reply = ask()
    assert (reply.text, sim_provider.requests[-1].system, sim_provider.warnings) == ('2 ["t"]', "Be brief.", [])
    usage = reply.usage_metadata
    assert usage.prompt_token_count > usage.cached_content_token_count == cache.usage_metadata.total_token_count
    assert (google.caches.update(name=cache.name, config={"ttl": "90s"}).expire_time - cache.expire_time).seconds == 30
    assert [one.name for one in google.caches.list()] == [cache.name]
    strictly_google(types.CachedContent, get(f"{sim_provider.url}/v1beta1/{cache.name}").json)
    for wrong, why in (({"model": "other"}, "has to be the same"), ({"system_instruction": "x"}, "can not be used")):
        with pytest.raises(errors.ClientError, match=why):
            ask(**wrong)
    google.caches.delete(name=cache.name)
    with pytest.raises(errors.ClientError, match="not found"):
        ask()
    google.caches.create(model="m", config={"contents": "short"})
    assert "wants at least 1024" in sim_provider.warnings[-1]


def test_a_request_may_not_name_what_has_been_deleted(oai, claude, google):
    file, store = oai.files.create(file=b"x", purpose="user_data").id, oai.vector_stores.create().id
    document = claude.files.upload(file=b"x").id
    upload = google.files.upload(file=io.BytesIO(b"x"), config={"mime_type": "text/plain"})
    library = google.file_search_stores.create().name
    source = {"type": "document", "source": {"type": "file", "file_id": document}}
    searching = {"tools": [{"file_search": {"file_search_store_names": [library]}}]}
    respond, generate = partial(oai.responses.create, model="m"), partial(google.models.generate_content, model="m")
    for ask, delete in (
        (partial(respond, input=[user([{"type": "input_file", "file_id": file}])]), partial(oai.files.delete, file)),
        (
            partial(respond, input="x", tools=[{"type": "file_search", "vector_store_ids": [store]}]),
            partial(oai.vector_stores.delete, store),
        ),
        (
            partial(claude.messages.create, model="m", max_tokens=9, messages=[user([source])]),
            partial(claude.files.delete, document),
        ),
        (partial(generate, contents=[upload]), partial(google.files.delete, name=upload.name)),
        (partial(generate, contents="x", config=searching), partial(google.file_search_stores.delete, name=library)),
    ):
        ask()
        delete()
        with pytest.raises((openai.NotFoundError, anthropic.NotFoundError, errors.ClientError)):
            ask()


def test_with_no_rules_the_upstream_keeps_everything(oai, sim_provider):
    with Provider("hello") as upstream:
        sim_provider.load({"rules": [], "provider": {"upstream": upstream.url}})
        name = oai.conversations.create().id
        oai.responses.create(model="m", input="hi", conversation=name)
        assert len(get(f"{upstream.url}/v1/conversations/{name}/items").json["data"]) == 2
        assert (upstream.warnings, sim_provider.warnings) == ([], [])


def openai_batch(oai, bodies, endpoint="/v1/chat/completions"):
    lines = [
        {"custom_id": label, "method": "POST", "url": endpoint, "body": {"model": "m", **body}}
        for label, body in bodies
    ]
    file = oai.files.create(file=jsonl(lines), purpose="batch")
    return oai.batches.create(input_file_id=file.id, endpoint=endpoint, completion_window="24h")


def chats(*prompts):
    return [(prompt, {"messages": [user(prompt)]}) for prompt in prompts]


@pytest.mark.scenario(BATCHED)
def test_openais_batch_plays_the_scenario(oai, sim_provider):
    made = openai_batch(oai, chats("hi", "bad", "cut", "slow"))
    waiting = oai.batches.retrieve(made.id)
    assert (made.status, waiting.status, waiting.request_counts.completed) == ("validating", "in_progress", 1)
    sim_provider.release("g")
    [done] = oai.batches.list()
    for batch in (made, waiting, done):
        strictly(openai.types.Batch, batch)
    good, bad = (documents(oai.files.content(name).content) for name in (done.output_file_id, done.error_file_id))
    assert [line["response"]["body"]["choices"][0]["message"]["content"] for line in good] == ["<hi>", "late"]
    assert [(line["custom_id"], line["response"]["status_code"]) for line in bad] == [("bad", 429), ("cut", 500)]
    assert [request.messages[0].text for request in sim_provider.requests] == ["hi", "bad", "cut", "slow"]
    assert (done.status, sim_provider.warnings) == ("completed", [])


@pytest.mark.scenario(BATCHED)
def test_openais_batch_on_other_routes_cancelled_or_malformed(oai):
    for endpoint, kind in (("/v1/responses", "response"), ("/v1/embeddings", "list")):
        done = oai.batches.retrieve(openai_batch(oai, [("a", {"input": "hi"})], endpoint).id)
        assert json.loads(oai.files.content(done.output_file_id).content)["response"]["body"]["object"] == kind
    with pytest.raises(openai.ConflictError):
        oai.batches.cancel(done.id)
    name = openai_batch(oai, chats("hi", "slow")).id
    assert (oai.batches.cancel(name).status, oai.batches.retrieve(name).status) == ("cancelling", "cancelled")
    failed = oai.batches.retrieve(openai_batch(oai, chats("hi", "hi")).id)
    strictly(openai.types.Batch, failed)
    assert (failed.status, [(e.line, e.code) for e in failed.errors.data]) == ("failed", [(2, "duplicate_custom_id")])


@pytest.mark.scenario(BATCHED)
def test_anthropics_batch_plays_the_scenario(claude, sim_provider):
    batches = claude.messages.batches
    asked = [*chats("hi", "bad", "slow"), ("empty", {"messages": []})]
    made = batches.create(requests=[{"custom_id": n, "params": {"model": "m", "max_tokens": 9, **b}} for n, b in asked])
    assert batches.retrieve(made.id).request_counts.processing == 4
    with pytest.raises(anthropic.BadRequestError, match="still processing"):
        batches.delete(made.id)
    cancelled, [ended] = batches.cancel(made.id), batches.list()
    assert [one.processing_status for one in (made, cancelled, ended)] == ["in_progress", "canceling", "ended"]
    for batch in (made, cancelled, ended):
        strictly(messages.MessageBatch, batch)
    results = list(batches.results(made.id))
    assert [one.result.type for one in results] == ["succeeded", "errored", "canceled", "errored"]
    assert results[0].result.message.content[0].text == "<hi>"
    for one in results:
        strictly(messages.MessageBatchIndividualResponse, one)
    assert "POST /v1/messages was refused with 400" in sim_provider.warnings[0]
    strictly(messages.DeletedMessageBatch, batches.delete(made.id))


@pytest.mark.filterwarnings("ignore:.*experimental")
@pytest.mark.scenario(BATCHED)
def test_googles_batch_plays_the_scenario(google):
    made = google.batches.create(model="m", src=[{"contents": "hi", "metadata": {"k": "v"}}, {"contents": "bad"}])
    done = google.batches.get(name=made.name)
    assert (made.state.name, done.state.name) == ("JOB_STATE_PENDING", "JOB_STATE_SUCCEEDED")
    good, bad = done.dest.inlined_responses
    assert (good.response.text, good.metadata, bad.error.code, bad.error.message) == ("<hi>", {"k": "v"}, 8, "No.")

    lines = jsonl([{"key": "a", "request": {"contents": [{"parts": [{"text": "hi"}]}]}}])
    file = google.files.upload(file=io.BytesIO(lines), config={"mime_type": "jsonl"})
    done = google.batches.get(name=google.batches.create(model="m", src=file.name).name)
    [line] = documents(google.files.download(file=done.dest.file_name))
    assert (line["key"], line["response"]["candidates"][0]["content"]["parts"][0]["text"]) == ("a", "<hi>")

    embedded = google.batches.create_embeddings(model="m", src={"inlined_requests": {"contents": ["a"]}})
    [one] = google.batches.get(name=embedded.name).dest.inlined_embed_content_responses
    assert len(one.response.embedding.values) == 768

    slow = google.batches.create(model="m", src=[{"contents": "slow"}]).name
    assert google.batches.get(name=slow).state.name == "JOB_STATE_RUNNING"
    google.batches.cancel(name=slow)
    google.batches.delete(name=made.name)
    states = [batch.state.name for batch in google.batches.list(config={"page_size": 2})]
    assert states == ["JOB_STATE_CANCELLED", "JOB_STATE_SUCCEEDED", "JOB_STATE_SUCCEEDED"]
