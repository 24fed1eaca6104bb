"""Every kind of resource, and the routes that they make."""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator, Mapping
from functools import partial
from inspect import isawaitable
from typing import Any

from aiohttp import web

from simulators.provider import passthrough
from simulators.provider.services.batches import anthropic as anthropic_batches
from simulators.provider.services.batches import google as google_batches
from simulators.provider.services.batches import openai as openai_batches
from simulators.provider.state.anthropic import files as anthropic_files
from simulators.provider.state.google import caches, file_search, interactions
from simulators.provider.state.google import files as google_files
from simulators.provider.state.kinds import Act, Endpoint, Kind
from simulators.provider.state.openai import conversations, files, responses, vector_stores
from simulators.provider.visit import Visit
from simulators.wires.base import Wire

Table = tuple[Wire, list[Endpoint]]


def _of(*kinds: Kind[Any]) -> list[Endpoint]:
    return [endpoint for kind in kinds for endpoint in kind.endpoints()]


RESPONSES = responses.ENDPOINTS
INTERACTIONS = interactions.ENDPOINTS
OPENAI = [
    *_of(conversations.CONVERSATIONS, conversations.ITEMS, files.FILES, openai_batches.BATCHES),
    *_of(vector_stores.STORES, vector_stores.STORE_FILES, vector_stores.FILE_BATCHES),
]
ANTHROPIC = _of(anthropic_files.FILES, anthropic_batches.BATCHES)
VERTEX = _of(caches.CACHES)
GOOGLE = [
    *google_batches.ENDPOINTS,
    *_of(caches.CACHES, google_files.FILES, google_batches.BATCHES),
    *_of(file_search.STORES, file_search.DOCUMENTS, file_search.IMPORTS, file_search.UPLOADS),
]
GOOGLE_UPLOADS = [google_files.UPLOAD, file_search.UPLOAD]


def routes(
    prefix: str, *tables: Table
) -> Iterator[tuple[str, str, Wire | None, Callable[[Visit], Awaitable[web.StreamResponse]]]]:
    """A path that several providers have gets no wire, so that the request's headers decide."""
    shared = defaultdict[tuple[str, str], list[tuple[Wire, Act]]](list)
    for wire, endpoints in tables:
        for method, pattern, act in endpoints:
            shared[method, prefix + pattern].append((wire, act))
    for (method, pattern), claims in shared.items():
        acts = {wire.host: act for wire, act in claims}
        yield method, pattern, claims[0][0] if len(claims) == 1 else None, partial(_serve, acts)


async def _serve(acts: Mapping[str, Act], visit: Visit) -> web.StreamResponse:
    if visit.scope.only_relays:
        return await passthrough.relay(visit, visit.target)
    result = (acts.get(visit.wire.host) or next(iter(acts.values())))(visit)
    result = await result if isawaitable(result) else result
    return result if isinstance(result, web.StreamResponse) else await visit.answer(result)
