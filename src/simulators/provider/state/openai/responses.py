"""The routes of stored responses."""

from aiohttp import web

from simulators.conversation import JsonObject, Refused
from simulators.provider.state.kinds import Endpoint
from simulators.provider.state.openai import background
from simulators.provider.state.openai.items import Stored
from simulators.provider.state.paging import Paging, whole_number
from simulators.provider.visit import Visit
from simulators.seeded import digest

_ONE = "/responses/(?P<id>[^/]+)"


def _addressed(visit: Visit) -> Stored:
    stored: Stored | None = visit.scope.state.replies["responses"].get(visit.params["id"])
    if stored is None:
        raise Refused(f"Response with id '{visit.params['id']}' not found.", status=404, code="not_found")
    return stored


async def _fetch(visit: Visit) -> JsonObject | web.StreamResponse:
    stored = _addressed(visit)
    if visit.query.get("stream") != "true":
        return background.show(stored)
    if not (stored.job and stored.request.stream):
        rule = "Only a response that was created with `background` and `stream` can be streamed again."
        raise Refused(rule, param="stream")
    return await background.resume(visit, stored, whole_number(visit.query, "starting_after"))


def _delete(visit: Visit) -> JsonObject:
    stored = _addressed(visit)
    if stored.job:
        stored.job.cancel()
    visit.scope.state.replies.put("responses", stored.id, None)
    return {"id": stored.id, "object": "response.deleted", "deleted": True}


def _cancel(visit: Visit) -> JsonObject:
    stored = _addressed(visit)
    if stored.job is None or stored.job.status == "done":
        raise Refused(f"Cannot cancel a {background.show(stored)['status']} response.")
    stored.job.cancel()
    return background.show(stored)


def _input_items(visit: Visit) -> JsonObject:
    items: dict[str, JsonObject] = {}
    for number, item in enumerate(_addressed(visit).history(listed=True)):
        # A request may hold an id twice, and a cursor must name one place.
        name = f"item_{digest(item['id'], number)}" if item["id"] in items else item["id"]
        items[name] = {**item, "id": name}
    return Paging("openai").page(visit.query, items)


ENDPOINTS = [
    Endpoint("GET", _ONE, _fetch),
    Endpoint("DELETE", _ONE, _delete),
    Endpoint("POST", f"{_ONE}/cancel", _cancel),
    Endpoint("GET", f"{_ONE}/input_items", _input_items),
]
