"""What a Responses request goes on from: an earlier response, a conversation, or single items."""

from collections.abc import Callable

from simulators.conversation import JsonObject, Refused, Reply, Request
from simulators.provider.state.kinds import Row
from simulators.provider.state.openai.conversations import CONVERSATIONS, append, find_item, items_of
from simulators.provider.state.openai.items import Stored, no_such_item
from simulators.provider.visit import Visit
from simulators.wires.fields import Fields
from simulators.wires.responses.items import type_of
from simulators.wires.responses.request import conversation_id, input_items
from simulators.wires.signatures import sign


def expand(visit: Visit, body: JsonObject) -> JsonObject:
    """The request with the whole conversation in `input`, and each reference replaced by its item."""
    if body.get("previous_response_id") and body.get("conversation"):
        message = "Mutually exclusive parameters: provide only one of 'previous_response_id' or 'conversation'."
        raise Refused(message, code="mutually_exclusive_parameters")
    if previous := _previous(visit, body):
        held = [*previous.history(), *previous.output]
    elif name := conversation_id(body):
        held = items_of(CONVERSATIONS.use(visit, name))
    elif body.get("input") is None:
        return body
    else:
        held = []
    if body.get("store") is False:
        held = list(map(_self_contained, held))
    return {**body, "input": [*held, *_own_input(visit, body)]}


def keep(visit: Visit, request: Request, reply: Reply) -> None:
    if request.body.get("store") is not False or request.body.get("conversation"):
        begin(visit, request, reply)[1]()


def begin(visit: Visit, request: Request, reply: Reply) -> tuple[Stored, Callable[[], None]]:
    """Stores a response, unless it asks not to be. The function adds it to its conversation, once it is complete."""
    body = request.body
    own_input, conversation = _own_input(visit, body), _conversation(visit, body)
    before = items_of(conversation) if conversation else []
    stored = Stored(request, reply, [*before, *own_input], _previous(visit, body))
    if body.get("store") is not False:
        visit.scope.state.replies.put("responses", stored.id, stored, len(visit.raw) + len(reply.text))

    def complete() -> None:
        if not stored.error and (conversation := _conversation(visit, body)):
            append(visit, conversation, [*own_input, *stored.response["output"]])

    return stored, complete


def _previous(visit: Visit, body: JsonObject) -> Stored | None:
    wanted = Fields(body).text("previous_response_id")
    stored: Stored | None = visit.scope.state.replies["responses"].get(wanted)
    if stored is None and wanted:
        message = f"Previous response with id '{wanted}' not found."
        raise Refused(message, param="previous_response_id", code="previous_response_not_found")
    return stored


def _conversation(visit: Visit, body: JsonObject) -> Row | None:
    return CONVERSATIONS.rows(visit).get(name) if (name := conversation_id(body)) else None


def _own_input(visit: Visit, body: JsonObject) -> list[JsonObject]:
    stores = body.get("store") is not False
    return [_resolved(visit, item, stores) for item in Fields({"input": input_items(body)}).children("input")]


def _resolved(visit: Visit, item: Fields, stores: bool) -> JsonObject:
    """A request that stores nothing may still name what another has stored. The rest is left to `unstored-item`."""
    kind = type_of(item.data)
    is_bare = not stores and kind == "reasoning" and item.raw("id") and not item.raw("encrypted_content")
    if kind != "item_reference" and not is_bare:
        return item.data
    if found := find_item(visit, item.text("id")):
        return found if stores else _self_contained(found)
    if stores:
        raise no_such_item(item.text("id"))
    return item.data


def _self_contained(item: JsonObject) -> JsonObject:
    """Reasoning that came from the store, in the form that needs no store."""
    is_bare = item.get("type") == "reasoning" and not item.get("encrypted_content")
    return {**item, "encrypted_content": sign("")} if is_bare else item
