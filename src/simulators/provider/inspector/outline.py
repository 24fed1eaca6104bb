"""Records as the page gets them: with what the wires can read from their bodies, so that the page need not guess.

That is worked out here and not when a request is served, so it costs a request nothing and old journals have it too.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, TypedDict

from simulators import clients
from simulators.clients.profile import Profile
from simulators.conversation import Attachment, Call, Image, Json, JsonObject, Refused, Request, Result, Text
from simulators.history import NO_RECALL
from simulators.journal import arrival
from simulators.provider import routes
from simulators.seeded import digest
from simulators.wires.base import Wire

if TYPE_CHECKING:
    from simulators.journal.shapes import Sent

KEPT_WHOLE = 100
"""The latest so many records come with their bodies, for the page to have when the server has gone."""
_BULK = ("body", "expanded_body", "headers", "response")
_WIRES = {route.wire.name: route.wire for route in reversed(routes.ROUTES) if route.wire}
_find_route = routes.finder(routes.ROUTES)
# Anybody can edit a saved journal.
_UNREADABLE = (Refused, RecursionError, LookupError, TypeError, AttributeError, ValueError)


class File(TypedDict):
    media_type: str
    name: str
    source: str
    text: str


class Derived(TypedDict, total=False):
    brief: bool
    """The record came without its bodies and headers."""
    question: str
    """Equal for requests that hold the same conversation, whatever their model and wire."""
    prompt: str
    """A digest of the user's text, in the first request of a turn."""
    earlier_prompt: str
    """That of the turn before."""
    files: list[File]
    """Those that have come since the model last spoke."""
    sent: list[Sent]


def brief(record: JsonObject, body: Json) -> JsonObject:
    """For the list. `body` is that of its request, with the stored history; only digests of it are given out."""
    derived: Derived = {"brief": record["type"] in ("request", "service"), **_marks(record, body)}
    return {key: value for key, value in record.items() if key not in _BULK} | {"derived": derived}


def whole(record: JsonObject, body: Json) -> JsonObject:
    derived = _marks(record, body)
    if record["type"] == "request":
        with suppress(*_UNREADABLE):
            derived["files"] = list(_new_files(_read(record, body_of(record))))
        with suppress(*_UNREADABLE):
            if (sent := _sent(record)) is not None:
                derived["sent"] = sent
    return record | {"derived": derived}


def body_of(record: JsonObject) -> Json:
    return record.get("expanded_body") or record.get("body")


def _wire(record: JsonObject) -> Wire:
    """One name may stand for several formats, which the path tells apart. A fake's own request has no whole path."""
    wire = "method" in record and _find_route(record["method"], record["path"].partition("?")[0])[0].wire
    return wire or _WIRES[record["wire"]]


def _read(record: JsonObject, body: Json) -> Request:
    return _wire(record).read_request({"model": record.get("model", ""), **body}, NO_RECALL)


def _marks(record: JsonObject, body: Json) -> Derived:
    if record["type"] != "request" or not body:
        return {}
    try:
        request = _read(record, body)
        marks: Derived = {"question": digest(*_said(request), size=6)}
        if record.get("step") == 1:
            marks["prompt"] = _prompt(record, request)
        if record.get("step") == 1 and (replies := _places_of_replies(request)):
            marks["earlier_prompt"] = _prompt(record, request._replace(messages=request.messages[: replies[-1]]))
    except _UNREADABLE:
        with suppress(RecursionError):
            return {"question": digest(body, size=6)}
        return {}
    return marks


def _said(request: Request) -> Iterator[str]:
    for message in request.messages:
        for block in message.blocks:
            if isinstance(block, Text | Result) and block.text:
                yield from (message.role, block.text)
            elif isinstance(block, Image | Attachment):
                yield from block[1:]
            elif isinstance(block, Call):
                yield from (block.name, str(block.args))


def _prompt(record: JsonObject, request: Request) -> str:
    return digest((clients.PROFILES.get(record["cli"]) or Profile()).read(request).user, size=6)


def _places_of_replies(request: Request) -> list[int]:
    return [place for place, message in enumerate(request.messages) if message.role == "assistant"]


def _new_files(request: Request) -> Iterator[File]:
    for message in request.messages[max(_places_of_replies(request), default=-1) + 1 :]:
        for block in message.blocks:
            for file in (*block.images, *block.attachments) if isinstance(block, Result) else (block,):
                if isinstance(file, Image | Attachment):
                    media_type, source, text, name = Attachment(*file)
                    yield {"media_type": media_type, "name": name, "source": source, "text": text}


def _sent(record: JsonObject) -> list[Sent] | None:
    """None when the reply went out whole, or when the record no longer tells."""
    if "response" not in record or (record["outcome"] == "complete" and not record["fault"]):
        return record.get("sent")
    response = record["response"]
    if record["status"] != 200 or not record["stream"]:
        return [False] * len(record["reply"])
    if record.get("shortened") or response["truncated"]:
        return None
    return arrival.sent(record["reply"], _wire(record), response)
