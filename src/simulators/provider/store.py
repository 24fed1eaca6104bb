"""The responses that a scope keeps, for `previous_response_id` and the routes that fetch them."""

from functools import cached_property

from simulators.conversation import JsonObject, Refused, Reply, Request
from simulators.provider.shelf import Shelf
from simulators.wires.fields import Fields
from simulators.wires.responses.items import type_of
from simulators.wires.responses.reply import response_id, write_whole
from simulators.wires.responses.request import input_items


class Stored:
    def __init__(self, request: Request, reply: Reply, own_input: list[JsonObject], previous: "Stored | None") -> None:
        self._request = request
        self._reply = reply
        self.own_input = own_input
        self.previous = previous

    @cached_property
    def response(self) -> JsonObject:
        """Most are never asked for again."""
        return write_whole(self._request, self._reply)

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

    def keep(self, request: Request, reply: Reply, size: int) -> None:
        stored = Stored(
            request._replace(messages=()), reply, self._own_input(request.body), self._previous(request.body)
        )
        self._shelf.put(response_id(reply), stored, size)

    def get(self, wanted: str) -> Stored:
        if (stored := self._shelf.get(wanted)) is None:
            raise Refused(f"Response with id '{wanted}' not found.", status=404, code="not_found")
        return stored

    def forget(self, wanted: str) -> None:
        self._shelf.remove(self.get(wanted).response["id"])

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
            self._item(item.text("id")) if stores and type_of(item.data) == "item_reference" else item.data
            for item in items
        ]

    def _item(self, item_id: str) -> JsonObject:
        for stored in self._shelf.newest_first():
            for item in stored.response["output"]:
                if item["id"] == item_id:
                    return dict(item)
        raise Refused(f"Item with id '{item_id}' not found.", status=404, param="input", code="not_found")
