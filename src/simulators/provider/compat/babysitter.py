"""The routes of babysitter's transport adapter that no vendor has, or that it answers in a way of its own."""

import json
from collections.abc import Iterator
from functools import partial
from itertools import count

from aiohttp import web

from simulators.conversation import JsonObject, Refused, Reply, Request
from simulators.history import Recall
from simulators.provider import routes
from simulators.provider.generation import generate
from simulators.provider.routes import Route, answering
from simulators.provider.services import tokens
from simulators.provider.services.models import models
from simulators.provider.visit import Visit
from simulators.wires import anthropic, chat, converse, google, responses
from simulators.wires.base import GARBAGE, Frame, Framing, frames_of
from simulators.wires.fields import Fields

_REQUEST_ID = "x-request-id"


def install(app: web.Application) -> None:
    gemini = [
        route for route in routes.ROUTES if route.handle is generate and route.wire and route.wire.codec == "google"
    ]
    routes.prefer(
        app,
        [
            Route("GET", "/health", None, answering(lambda visit: {"ok": True, "transport": "all"}), "open"),
            Route("GET", "/cache/stats", None, answering(lambda visit: {"enabled": False}), "open"),
            Route("GET", "/v1/models", None, answering(models), "open"),
            Route("POST", "/v1/count_tokens", chat.WIRE, answering(_count_tokens)),
            Route("POST", "/converse", _CONVERSE, generate, "request"),
            *(route._replace(handle=_generate_content) for route in gemini),
        ],
    )
    app.on_response_prepare.append(partial(_name_the_request, count(1)))


def _count_tokens(visit: Visit) -> JsonObject:
    """One path for every wire, so the body has to tell which is meant."""
    body = visit.body()
    if "contents" in body:
        visit.wire = google.WIRE
    elif "input" in body:
        visit.wire = responses.WIRE
    elif "system" in body or "anthropic-version" in visit.headers:
        visit.wire = anthropic.WIRE
    return {"count": tokens.count(visit, {"model": "", **body})}


async def _generate_content(visit: Visit) -> web.StreamResponse:
    if visit.params["method"] == "generateContent" and visit.body().get("stream") is True:
        raise Refused("sim: `stream: true` does not stream here. Use :streamGenerateContent.")
    return await generate(visit)


def _read_converse(body: JsonObject, recall: Recall) -> Request:
    """The body says what AWS has in the path."""
    fields = Fields(body)
    model = fields.text("modelId") or fields.text("model")
    return converse.WIRE.read_request(body, recall)._replace(model=model, stream=bool(fields.optional("stream", bool)))


def _write_unpadded(request: Request, reply: Reply) -> Iterator[Frame]:
    for frame in frames_of(converse.WIRE.write_stream(request, reply)):
        del frame.data["p"]
        yield frame


def _line(event: str, data: bytes) -> bytes:
    return b'{"%s":%s}\n' % (event.encode(), data)


_NDJSON = Framing(
    "application/x-ndjson; charset=utf-8",
    encode=_line,
    decode=lambda chunks: (
        (event, json.dumps(data)) for line in b"".join(chunks).splitlines() for event, data in json.loads(line).items()
    ),
    garbage=lambda event: _line(event, GARBAGE),
)
_CONVERSE = converse.WIRE._replace(
    host="openai",
    framing=_NDJSON,
    write_stream=_write_unpadded,
    read_request=_read_converse,
    write_error=chat.WIRE.write_error,
)


async def _name_the_request(serials: Iterator[int], request: web.Request, response: web.StreamResponse) -> None:
    given = request.headers.get(_REQUEST_ID, "")
    if given and given.isascii() and given.isprintable():
        response.headers[_REQUEST_ID] = given
    else:
        response.headers.setdefault(_REQUEST_ID, f"req_{next(serials)}")
