"""Which wire and which handler a path means. Paths are matched raw, since Bedrock's model ids hold escaped slashes."""

import re
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import lru_cache, partial
from typing import Literal, NamedTuple
from urllib.parse import unquote

from aiohttp import web

from simulators.conversation import Json, Refused
from simulators.provider.generation import generate
from simulators.provider.passthrough import passthrough
from simulators.provider.scripted import serving
from simulators.provider.services import embeddings, rerank, status, stored, tokens
from simulators.provider.services.compaction import compact
from simulators.provider.services.models import models
from simulators.provider.visit import Visit
from simulators.provider.ways import ollama as ollama_routes
from simulators.provider.ways import responses_socket
from simulators.wires import (
    anthropic,
    azure,
    bedrock,
    chat,
    converse,
    google,
    interactions,
    ollama,
    prefixes,
    responses,
    vertex,
)
from simulators.wires.base import Wire

Handler = Callable[[Visit], Awaitable[web.StreamResponse]]


class Route(NamedTuple):
    method: str
    pattern: str
    wire: Wire | None
    """None: several wires share the path, and the headers tell which is meant."""
    handle: Handler
    kind: Literal["request", "service", "open"] = "service"
    """How it is journalled. An open route is not, and needs no key."""


def answering(document_for: Callable[[Visit], Json]) -> Handler:
    async def handle(visit: Visit) -> web.StreamResponse:
        document = document_for(visit)
        return await visit.answer(
            document, "text/plain; version=0.0.4" if isinstance(document, str) else "application/json"
        )

    return handle


def _generation(pattern: str, wire: Wire) -> Route:
    return Route("POST", pattern, wire, generate, "request")


def _stored(prefix: str, *tables: stored.Table) -> list[Route]:
    return [Route(*route) for route in stored.routes(prefix, *tables)]


def _messages(prefix: str, wire: Wire) -> list[Route]:
    return [
        _generation(f"{prefix}/messages", wire),
        Route("POST", f"{prefix}/messages/count_tokens", wire, answering(tokens.anthropic)),
    ]


def _openai(prefix: str, chat_wire: Wire, responses_wire: Wire) -> list[Route]:
    return [
        _generation(f"{prefix}/chat/completions", chat_wire),
        Route("POST", f"{prefix}/embeddings", chat_wire, answering(embeddings.openai)),
        Route("POST", f"{prefix}/(?:{serving.DEFAULT_PATHS})", chat_wire, serving.by_default),
        _generation(f"{prefix}/responses", responses_wire),
        Route("GET", f"{prefix}/responses", responses_wire, responses_socket.connect, "open"),
        Route("POST", f"{prefix}/responses/input_tokens", responses_wire, answering(tokens.responses)),
        Route("POST", f"{prefix}/responses/compact", responses_wire, compact, "request"),
        *_stored(prefix, (responses_wire, stored.RESPONSES)),
    ]


def _gemini(prefix: str, wire: Wire) -> list[Route]:
    model = f"{prefix}/models/(?P<model>.+)(?::|%3A)"
    return [
        _generation(f"{model}(?P<method>generateContent|streamGenerateContent)", wire),
        Route("POST", f"{model}countTokens", wire, answering(tokens.google)),
        Route(
            "POST", f"{model}(?P<method>embedContent|batchEmbedContents|predict)", wire, answering(embeddings.google)
        ),
    ]


_V1 = "(?:/v1)?"
_GOOGLE = "(?:/v1(?:alpha|beta1?)?)?"
_ANY_GOOGLE = f"{_GOOGLE}(?:/projects/[^/]+/locations/[^/]+)?"
_VERTEX = f"{_ANY_GOOGLE}/publishers"
_BEDROCK = "/model/(?P<model>.+)"
# A region or an ARN may come before the name.
_EMBEDDER = "/model/(?P<model>.*{}[^/]*)/invoke"
_LIST = "/models(?:/(?P<model>[^:]+))?"

ROUTES = [
    Route("*", "/passthrough(?:/.*)?", None, passthrough),
    *_messages(f"(?:/api)?{_V1}", anthropic.WIRE),
    *_openai(prefixes.OPENAI, chat.WIRE, responses.WIRE),
    *_gemini(_GOOGLE, google.WIRE),
    *_messages(f"/anthropic{_V1}", azure.MESSAGES),
    *_openai(prefixes.AZURE, azure.CHAT, azure.RESPONSES),
    *_gemini(f"{_VERTEX}/google", vertex.GEMINI),
    Route("POST", f"{_VERTEX}/anthropic/models/count-tokens:rawPredict", vertex.CLAUDE, answering(tokens.anthropic)),
    _generation(f"{_VERTEX}/anthropic/models/(?P<model>.+):(?:rawPredict|streamRawPredict)", vertex.CLAUDE),
    Route("POST", _EMBEDDER.format("amazon.titan-embed"), converse.WIRE, answering(embeddings.titan)),
    Route("POST", _EMBEDDER.format("cohere.embed"), converse.WIRE, answering(embeddings.cohere)),
    Route("POST", _EMBEDDER.format("amazon.nova[^/]*-embed"), converse.WIRE, answering(embeddings.nova)),
    _generation(f"{_BEDROCK}/(?P<method>converse|converse-stream)", converse.WIRE),
    _generation(f"{_BEDROCK}/(?P<method>invoke|invoke-with-response-stream)", bedrock.INVOKE),
    Route("POST", f"{_BEDROCK}/count-tokens", converse.WIRE, answering(tokens.converse)),
    _generation(f"{_ANY_GOOGLE}/interactions", interactions.WIRE),
    *_stored(_ANY_GOOGLE, (interactions.WIRE, stored.INTERACTIONS)),
    Route("POST", "/api/chat", ollama.CHAT, ollama_routes.load_or_generate, "request"),
    Route("POST", "/api/generate", ollama.GENERATE, ollama_routes.load_or_generate, "request"),
    Route("POST", "/api/embed", ollama.CHAT, answering(ollama_routes.embed)),
    Route("POST", "/api/embeddings", ollama.CHAT, answering(ollama_routes.embed_one)),
    Route("POST", "/api/show", ollama.CHAT, answering(ollama_routes.show)),
    Route("POST", "/api/pull", ollama.CHAT, serving.by_default),
    Route("GET", "/api/(?:version|ps)", ollama.CHAT, serving.by_default),
    Route("GET", "/api/tags", ollama.CHAT, answering(models)),
    Route("GET", f"{_V1}{_LIST}", None, answering(models)),
    Route("GET", f"{prefixes.OPENAI}{_LIST}", chat.WIRE, answering(models)),
    Route("GET", f"{_GOOGLE}{_LIST}", google.WIRE, answering(models)),
    Route("GET", f"{_VERTEX}/google{_LIST}", vertex.GEMINI, answering(models)),
    Route("GET", f"/openai{_V1}{_LIST}", azure.CHAT, answering(models)),
    Route("GET", f"/anthropic{_V1}{_LIST}", azure.MESSAGES, answering(models)),
    Route("GET", "/foundation-models", converse.WIRE, answering(models)),
    Route("POST", "(?:/v[12])?/rerank", None, answering(rerank.rerank)),
    Route("GET", "/v1/images/sim.png", chat.WIRE, serving.by_default, "open"),
    Route("GET", "/|/healthz?", None, answering(status.health), "open"),
    Route("GET", "/metrics", None, answering(status.metrics), "open"),
    Route("GET", "/cache/stats", None, answering(status.cache_stats), "open"),
    *_stored(_V1, (responses.WIRE, stored.OPENAI), (anthropic.WIRE, stored.ANTHROPIC), (google.WIRE, stored.GOOGLE)),
    *_stored(_GOOGLE, (google.WIRE, stored.GOOGLE)),
    *_stored(f"/upload{_GOOGLE}", (google.WIRE, stored.GOOGLE_UPLOADS)),
    *_stored(f"{_GOOGLE}/projects/[^/]+/locations/[^/]+", (vertex.GEMINI, stored.VERTEX)),
    *_stored(prefixes.COMPATIBLE, (responses.WIRE, stored.OPENAI)),
    *_stored(f"/openai{_V1}", (azure.RESPONSES, stored.OPENAI)),
    *_stored(f"/anthropic{_V1}", (azure.MESSAGES, stored.ANTHROPIC)),
]


def _not_found(visit: Visit) -> Json:
    table = visit.request.config_dict[TABLE]
    methods = sorted({route.method for route in table if re.fullmatch(route.pattern, visit.path)})
    if methods:
        visit.extra_headers["allow"] = ", ".join(methods)
        raise Refused(f"sim: {visit.path} takes {' or '.join(methods)}, and not {visit.request.method}.", status=405)
    doubled = " The base URL should not end in /v1 for this client." if "/v1/v1" in visit.path else ""
    message = f"sim: there is no route {visit.request.method} {visit.path}.{doubled or ' ' + serving.advice(visit)}"
    raise Refused(message, status=404, code="unknown_url")


Found = tuple[Route, Mapping[str, str]]
TABLE = web.AppKey("routes", list[Route])
"""An application's own copy of ROUTES."""


def prefer(app: web.Application, first: Sequence[Route]) -> None:
    app[TABLE][:0] = first


def finder(table: Sequence[Route]) -> Callable[[str, str], Found]:
    return lru_cache(maxsize=1024)(partial(_find, table))


def _find(table: Sequence[Route], method: str, path: str) -> Found:
    tidy = re.sub("/{2,}", "/", path).removesuffix("/") or "/"
    for route in table:
        if route.method in ("*", "GET" if method == "HEAD" else method) and (
            found := re.fullmatch(route.pattern, tidy)
        ):
            return route, {name: unquote(value) for name, value in found.groupdict().items() if value is not None}
    near = next((route.wire for route in table if re.fullmatch(route.pattern, tidy)), None)
    return Route(method, path, near, answering(_not_found)), {}


def guess_wire(request: web.Request) -> Wire:
    """For a path that does not say."""
    if "anthropic-version" in request.headers:
        return anthropic.WIRE
    if "x-goog-api-key" in request.headers or "key" in request.query:
        return google.WIRE
    return converse.WIRE if request.headers.get("authorization", "").startswith("AWS4") else chat.WIRE
