"""The routes of stored responses."""

from simulators.conversation import JsonObject, Refused
from simulators.provider.visit import Visit
from simulators.seeded import digest


def fetch(visit: Visit) -> JsonObject:
    if visit.request.query.get("stream") == "true":
        raise Refused("sim: a stored response cannot be streamed again. Fetch it without `stream`.", param="stream")
    return visit.scope.responses.get(visit.params["id"]).response


def delete(visit: Visit) -> JsonObject:
    visit.scope.responses.forget(visit.params["id"])
    return {"id": visit.params["id"], "object": "response.deleted", "deleted": True}


def cancel(visit: Visit) -> JsonObject:
    raise Refused(f"Cannot cancel a {fetch(visit)['status']} response.")


def input_items(visit: Visit) -> JsonObject:
    """All on one page, newest first unless `order=asc`."""
    history = visit.scope.responses.get(visit.params["id"]).history()
    items = [_in_full(item, digest(visit.params["id"], number)) for number, item in enumerate(history)]
    items = items if visit.request.query.get("order") == "asc" else items[::-1]
    ends = {"first_id": items[0]["id"], "last_id": items[-1]["id"]} if items else {"first_id": None, "last_id": None}
    return {"object": "list", "data": items, "has_more": False, **ends}


def _in_full(item: JsonObject, token: str) -> JsonObject:
    """With what a request may leave out."""
    if isinstance(text := item.get("content"), str):
        said = {"type": "output_text", "annotations": []} if item.get("role") == "assistant" else {"type": "input_text"}
        item = {**item, "content": [{**said, "text": text}]}
    return {"id": f"{'msg' if 'role' in item else 'item'}_{token}", "type": "message", "status": "completed", **item}
