"""The responses that a scope keeps, for `previous_response_id` and the routes that fetch them."""

from typing import NamedTuple

from simulators.conversation import JsonObject, Refused
from simulators.provider.shelf import Shelf
from simulators.wires.fields import Fields
from simulators.wires.responses.request import input_items


class Stored(NamedTuple):
    response: JsonObject
    own_input: list[JsonObject]
    previous: "Stored | None"

    def history(self) -> list[JsonObject]:
        """Every item that came before this response's output."""
        chain = [self]
        while (earlier := chain[-1].previous) is not None:
            chain.append(earlier)
        before = [item for link in chain[:0:-1] for item in (*link.own_input, *link.response["output"])]
        return [*before, *self.own_input]


class ResponseStore:
    def __init__(self) -> None:
        self._shelf = Shelf[Stored]()

    def expand(self, body: JsonObject) -> JsonObject:
        """The request with the whole conversation in `input`, and each reference replaced by its item."""
        previous = self._previous(body)
        items = self._own_input(body)
        if previous:
            return {**body, "input": [*previous.history(), *previous.response["output"], *items]}
        return body if body.get("input") is None else {**body, "input": items}

    def keep(self, body: JsonObject, response: JsonObject, size: int) -> None:
        self._shelf.put(response["id"], Stored(response, self._own_input(body), self._previous(body)), size)

    def get(self, response_id: str) -> Stored:
        if (stored := self._shelf.get(response_id)) is None:
            raise Refused(f"Response with id '{response_id}' not found.", status=404, code="not_found")
        return stored

    def forget(self, response_id: str) -> None:
        self._shelf.remove(self.get(response_id).response["id"])

    def _previous(self, body: JsonObject) -> Stored | None:
        wanted = Fields(body).text("previous_response_id")
        if (stored := self._shelf.get(wanted)) is None and wanted:
            message = f"Previous response with id '{wanted}' not found."
            raise Refused(message, param="previous_response_id", code="previous_response_not_found")
        return stored

    def _own_input(self, body: JsonObject) -> list[JsonObject]:
        items = Fields({"input": input_items(body)}).children("input")
        stores = body.get("store") is not False
        return [
            self._item(item.text("id")) if stores and item.raw("type") == "item_reference" else item.data
            for item in items
        ]

    def _item(self, item_id: str) -> JsonObject:
        for stored in self._shelf.newest_first():
            for item in stored.response["output"]:
                if item["id"] == item_id:
                    return dict(item)
        raise Refused(f"Item with id '{item_id}' not found.", status=404, param="input", code="not_found")
