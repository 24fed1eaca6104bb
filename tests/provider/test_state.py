"""Responses, conversations and threads that the server keeps, through the SDKs."""

import anthropic
import openai
import pytest
from openai.types import conversations, responses

from simulators.provider.scopes.store import Store

from support import sdks
from support.sdks import strictly
from support.web import call, post, user

LOOP = {
    "steps": [{"think": "Hm.", "call": {"name": "t", "offered": False}}, {"say": "{{ turn }} {{ user }} {{ result }}"}]
}
WORDS = {"say": "one two three"}
HELD = {**WORDS, "hold": {"gate": "g", "after": 1}}


@pytest.fixture
def client(sim_provider):
    return sdks.Responses(sim_provider.url).client


def result_for(response):
    return {"type": "function_call_output", "call_id": response.output[-1].call_id, "output": "r"}


def text_of(events):
    return "".join(event.delta for event in events if event.type == "response.output_text.delta")


@pytest.mark.parametrize("kind", [sdks.Responses, sdks.ChatOnAzure])
@pytest.mark.scenario(LOOP)
def test_a_conversation_holds_a_tool_loop(sim_provider, kind):
    client = kind(sim_provider.url).client
    made = client.conversations.create(items=[user("before"), {"role": "assistant", "content": "yes"}])
    strictly(conversations.Conversation, made)
    first = client.responses.create(model="m", input="go", conversation=made.id)
    second = client.responses.create(model="m", input=[result_for(first)], conversation={"id": made.id})
    assert (second.output_text, second.conversation.id) == ("2 go r", made.id)
    assert [message.text for message in sim_provider.requests[-1].messages][:3] == ["before", "yes", "go"]
    items = list(client.conversations.items.list(made.id, order="asc", limit=2))
    assert [item.type for item in items[2:]] == [
        "message",
        "reasoning",
        "function_call",
        "function_call_output",
        "message",
    ]
    for item in items:
        strictly(conversations.ConversationItem, item)
    assert sim_provider.warnings == []


@pytest.mark.scenario({"say": "{{ turn }}"})
def test_a_conversation_is_edited_and_deleted(client):
    name = client.conversations.create().id
    added = client.conversations.items.create(name, items=[user("a") | {"id": "same"}, user("b") | {"id": "same"}])
    strictly(conversations.ConversationItemList, added)
    assert client.conversations.items.retrieve(added.last_id, conversation_id=name).content[0].text == "b"
    strictly(conversations.Conversation, client.conversations.items.delete(added.first_id, conversation_id=name))
    reply = client.responses.create(model="m", input="c", conversation=name)
    assert reply.output_text == "2"
    assert client.responses.create(model="m", input="d", previous_response_id=reply.id).output_text == "3"
    with pytest.raises(openai.BadRequestError, match="Mutually exclusive"):
        client.responses.create(model="m", input="d", previous_response_id=reply.id, conversation=name)
    client.conversations.update(name, metadata={"k": "v"})
    assert client.conversations.retrieve(name).metadata == {"k": "v"}
    strictly(conversations.ConversationDeletedResource, client.conversations.delete(name))
    with pytest.raises(openai.NotFoundError):
        client.responses.create(model="m", input="c", conversation=name)


@pytest.mark.scenario({"say": "{{ turn }}"})
def test_what_was_made_before_the_test_can_be_used_with_a_warning(client, sim_provider):
    with pytest.raises(openai.NotFoundError):
        client.conversations.retrieve("conv_old")
    assert [client.responses.create(model="m", input="x", conversation="conv_old").output_text for _ in "ab"] == [
        "1",
        "2",
    ]
    assert "conversations/conv_old, which was not made here" in sim_provider.warnings[-1]
    sim_provider.reset()
    with pytest.raises(openai.NotFoundError):
        client.conversations.retrieve("conv_old")


@pytest.mark.scenario(LOOP)
def test_a_request_that_stores_nothing_may_name_what_was_stored(client):
    def go_on(first, reasoning):
        items = [user("go"), reasoning, {"type": "item_reference", "id": first.output[1].id}, result_for(first)]
        return client.responses.create(model="m", input=items, store=False).output_text

    first = client.responses.create(model="m", input="go")
    assert go_on(first, {"type": "item_reference", "id": first.output[0].id}) == "1 go r"
    assert go_on(first, {"type": "reasoning", "id": first.output[0].id, "summary": []}) == "1 go r"
    unstored = client.responses.create(model="m", input="go", store=False).output[0].id
    with pytest.raises(openai.NotFoundError, match="not persisted"):
        go_on(first, {"type": "reasoning", "id": unstored, "summary": []})


def test_input_items_are_paged(client):
    stored = client.responses.create(model="m", input=[user(str(number)) for number in range(30)])
    page = client.responses.input_items.list(stored.id)
    assert (len(page.data), page.has_more) == (20, True)
    assert [item.content[0].text for item in page] == [str(number) for number in reversed(range(30))]
    strictly(responses.ResponseItem, page.data[0])
    for wrong in ({"limit": 0}, {"limit": 101}, {"limit": "x"}, {"after": "msg_x"}, {"order": "up"}):
        with pytest.raises(openai.BadRequestError) as raised:
            client.responses.input_items.list(stored.id, **wrong)
        assert [raised.value.param] == list(wrong)


@pytest.mark.scenario(LOOP)
def test_the_script_goes_on_after_a_compaction(client, sim_provider):
    first = client.responses.create(model="m", input="go")
    compacted = client.responses.compact(model="m", previous_response_id=first.id, input=[result_for(first)])
    assert [item.type for item in compacted.output] == ["message", "compaction"]
    # The SDK's type has no place for the user's messages, which the real API sends too.
    strictly(responses.CompactedResponse, compacted.model_copy(update={"output": compacted.output[1:]}))
    strictly(responses.ResponseItem, compacted.output[0])
    assert sim_provider.requests[-1].side == "compaction"
    assert (
        client.responses.create(
            model="m", input=[item.to_dict(warnings=False) for item in compacted.output]
        ).output_text
        == "1 go r"
    )
    sim_provider.load({"rules": [{"when": {"side": "compaction"}, "fail": {"status": 503}}]})
    with pytest.raises(openai.InternalServerError):
        client.responses.compact(model="m", input="go")


@pytest.mark.scenario(WORDS)
def test_a_background_response_is_queued_and_then_complete(client):
    queued = client.responses.create(model="m", input="go", background=True)
    done = client.responses.retrieve(queued.id)
    assert [(one.status, one.background, one.output_text) for one in (queued, done)] == [
        ("queued", True, ""),
        ("completed", True, "one two three"),
    ]
    for one in (queued, done):
        strictly(responses.Response, one)
    with pytest.raises(openai.BadRequestError, match="Cannot cancel a completed"):
        client.responses.cancel(queued.id)
    with pytest.raises(openai.BadRequestError, match="streamed again"):
        client.responses.retrieve(queued.id, stream=True)


@pytest.mark.scenario(HELD)
def test_a_background_response_outlives_its_client_and_waits_at_a_gate(client, sim_provider):
    name = client.conversations.create().id
    with client.responses.create(model="m", input="go", background=True, stream=True, conversation=name) as stream:
        opening = [next(stream) for _ in range(3)]
    assert [event.response.status for event in opening] == ["queued", "queued", "in_progress"]
    made = opening[0].response.id
    assert client.responses.retrieve(made).status == "in_progress"
    assert client.conversations.items.list(name).data == []
    resumed = client.responses.retrieve(made, stream=True, starting_after=2)
    sim_provider.release("g")
    events = [*opening, *resumed]
    assert [event.sequence_number for event in events] == list(range(len(events)))
    assert text_of(events) == events[-1].response.output_text == "one two three"
    for event in events:
        strictly(responses.ResponseStreamEvent, event)
    assert len(client.conversations.items.list(name).data) == 2
    with client.responses.stream(response_id=made, starting_after=4) as again:
        assert again.get_final_response().output_text == "one two three"


@pytest.mark.scenario(HELD)
def test_cancelling_ends_a_background_response_and_its_stream(client):
    stream = client.responses.create(model="m", input="go", background=True, stream=True)
    made = next(stream).response.id
    assert [client.responses.cancel(made).status for _ in "ab"] == ["cancelled"] * 2
    assert text_of(stream).strip() == "one"
    assert client.responses.retrieve(made).output == []


@pytest.mark.scenario({**WORDS, "pace": {"chunk": "1ms"}})
def test_a_paced_background_response_is_streamed_to_its_end(client, sim_provider):
    assert text_of(client.responses.create(model="m", input="go", background=True, stream=True)) == "one two three"
    assert (sim_provider.requests[0].outcome, sim_provider.requests[0].chunks) == ("complete", 3)


@pytest.mark.scenario(HELD)
def test_a_reset_ends_what_runs_in_the_background(client, sim_provider):
    stream = client.responses.create(model="m", input="go", background=True, stream=True)
    sim_provider.wait("g")
    sim_provider.reset()
    assert text_of(stream).strip() == "one"


def test_an_error_fails_a_background_response_and_a_cut_only_its_stream(client, sim_provider):
    sim_provider.load({**WORDS, "fail": {"kind": "truncate", "after": 1}})
    cut = list(client.responses.create(model="m", input="go", background=True, stream=True))
    rest = client.responses.retrieve(cut[0].response.id, stream=True, starting_after=cut[-1].sequence_number)
    assert (text_of(cut).strip(), text_of([*cut, *rest])) == ("one", "one two three")
    sim_provider.load({**WORDS, "fail": {"status": 500, "message": "Oh.", "after": 1}})
    failed = client.responses.retrieve(client.responses.create(model="m", input="go", background=True).id)
    assert (failed.status, failed.error.message) == ("failed", "Oh.")
    strictly(responses.Response, failed)
    sim_provider.load({"fail": {"status": 429}})
    with pytest.raises(openai.RateLimitError):
        client.responses.create(model="m", input="go", background=True)


def test_a_thread_goes_on_only_once_from_a_reply(sim_provider):
    create = sdks.Messages(sim_provider.url).client.beta.messages.create
    shared = {"model": "m", "max_tokens": 9, "messages": [user("hi")]}
    thread = {"type": "continue", "previous_message_id": create(thread={"type": "create"}, **shared).id}
    sim_provider.load({"sequence": [{"fail": {"status": 500}}, {"say": "{{ turn }}"}]})
    with pytest.raises(anthropic.InternalServerError):
        create(thread=thread, **shared)
    assert create(thread=thread, **shared).content[0].text == "2"
    with pytest.raises(anthropic.BadRequestError) as raised:
        create(thread=thread, **shared)
    assert raised.value.body["error"]["details"] == {"error_code": "thread_already_continued"}


def test_what_was_written_longest_ago_makes_way():
    store = Store(capacity=250_000)
    for name in "abac":
        store.put("things", name, name, size=100_000)
    assert list(store["things"]) == ["a", "c"]


def test_malformed_requests_are_refused(sim_provider):
    url = sim_provider.url
    store = post(f"{url}/v1/vector_stores", {}).json["id"]
    keys = {
        "/v1/conversations": ["items", "metadata"],
        "/v1/responses": ["conversation", "previous_response_id"],
        "/v1/responses/compact": ["input"],
        "/v1/vector_stores": ["name", "file_ids"],
        f"/v1/vector_stores/{store}/search": ["query", "filters", "ranking_options"],
        f"/v1/vector_stores/{store}/file_batches": ["files"],
        "/v1/files": ["file"],
        "/v1/batches": ["endpoint"],
        "/v1/messages/batches": ["requests"],
        "/v1beta/cachedContents": ["contents", "ttl", "tools"],
        "/v1beta/models/m:batchGenerateContent": ["batch"],
        "/model/cohere.embed-v4/invoke": ["texts"],
    }
    for path, key in [(route, field) for route in keys for field in keys[route]]:
        for wrong in (7, [7], [[]]):
            answer = post(url + path, {"model": "m", "input": "x", "query": "x", "input_type": "x", key: wrong})
            assert answer.status == 400, (path, key, wrong)
    assert call("PUT", f"{url}/v1/files").status == 405
