"""Conversations and their items."""

from collections.abc import Iterable
from itertools import chain

from simulators.conversation import Failure, JsonObject
from simulators.provider.state.kinds import Kind, Row, now
from simulators.provider.state.openai.items import in_full, no_such_item, stored_items
from simulators.provider.state.paging import Paging
from simulators.provider.visit import Visit
from simulators.wires.fields import Fields
from simulators.wires.responses.items import read_history, type_of

_MOST_ADDED = 20
_AS_ADDED = Paging("openai", newest_first=False)


def items_of(conversation: Row) -> list[JsonObject]:
    return [row.document for row in conversation.living(ITEMS.path)]


def find_item(visit: Visit, name: str) -> JsonObject | None:
    """In any stored response or conversation."""
    conversations = filter(None, CONVERSATIONS.rows(visit).values())
    everything = chain(stored_items(visit), chain.from_iterable(map(items_of, conversations)))
    return next((item for item in everything if item.get("id") == name), None)


def append(visit: Visit, conversation: Row, items: Iterable[JsonObject]) -> dict[str, JsonObject]:
    """Gives them as they are kept, by id."""
    members, added = conversation.members[ITEMS.path], {}
    for given in items:
        # Some frameworks give all their items one placeholder for an id.
        is_taken = str(given.get("id")) in members
        item = in_full({**given, "id": None} if is_taken else given, visit.scope.state.new_id())
        row = members[item["id"]] = Row(item["id"], item)
        row.weigh()
        added[row.id] = item
    CONVERSATIONS.put(visit, conversation)
    return added


def _given_items(visit: Visit, body: Fields, required: bool) -> list[JsonObject]:
    items = body.children("items", required=required)
    if len(items) > _MOST_ADDED:
        raise body.refuse("items", f"List should have at most {_MOST_ADDED} items")
    read_history(body, "items")  # Refuses what a later request could not read.
    return [
        _referred(visit, item.text("id")) if type_of(item.data) == "item_reference" else item.data for item in items
    ]


def _referred(visit: Visit, name: str) -> JsonObject:
    if (item := find_item(visit, name)) is None:
        raise no_such_item(name)
    return item


def _blank(visit: Visit, name: str) -> Row:
    return Row(name, {"id": name, "object": "conversation", "created_at": now(visit), "metadata": {}})


def _create(visit: Visit) -> JsonObject:
    body = Fields(visit.body() if visit.raw else {})
    conversation = _blank(visit, visit.scope.state.new_id("conv_"))
    conversation.document["metadata"] = body.child("metadata").data
    append(visit, conversation, _given_items(visit, body, required=False))
    return conversation.document


def _add_items(visit: Visit) -> JsonObject:
    items = _given_items(visit, Fields(visit.body()), required=True)
    return _AS_ADDED.page({}, append(visit, CONVERSATIONS.use(visit, visit.params["id"]), items))


CONVERSATIONS: Kind[Row] = Kind(
    "openai",
    "conversations",
    Failure(404, "Conversation with id '{}' not found.", code="not_found"),
    editable={"metadata": dict},
    create=_create,
    delete=lambda visit, row: {"id": row.id, "object": "conversation.deleted", "deleted": True},
    blank=_blank,
)
ITEMS: Kind[Row] = Kind(
    "openai",
    "items",
    Failure(404, "Item with id '{}' not found in the conversation.", code="not_found"),
    parent=CONVERSATIONS,
    paging=Paging("openai"),
    create=_add_items,
    delete=lambda visit, row: CONVERSATIONS.addressed(visit).document,
)
