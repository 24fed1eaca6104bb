"""What the server adds to a request for a model, and what it keeps of the reply."""

from collections.abc import Callable, Iterator

from simulators.conversation import Attachment, Image, JsonObject, Request, Result
from simulators.engine.answer import Answer
from simulators.provider.state.anthropic import files as anthropic_files
from simulators.provider.state.anthropic import threads
from simulators.provider.state.google import caches, file_search, interactions
from simulators.provider.state.google import files as google_files
from simulators.provider.state.openai import files as openai_files
from simulators.provider.state.openai import history as responses
from simulators.provider.state.openai import vector_stores
from simulators.provider.visit import Visit
from simulators.wires.fields import Fields
from simulators.wires.google.request import ProtoFields

_EXPANDERS: dict[str, Callable[[Visit, JsonObject], JsonObject]] = {
    "responses": responses.expand,
    "anthropic": threads.expand,
    "google": caches.expand,
    "interactions": interactions.expand,
}
_FILES = {
    **dict.fromkeys(("chat", "responses"), openai_files.FILES),
    "anthropic": anthropic_files.FILES,
    **dict.fromkeys(("google", "interactions"), google_files.FILES),
}


def expand(visit: Visit, body: JsonObject) -> JsonObject:
    """With the whole conversation in it. It is the same object if the server holds nothing for it."""
    expander = _EXPANDERS.get(visit.wire.codec)
    return expander(visit, body) if expander else body


def check(visit: Visit, request: Request) -> None:
    """Refuses a request that names a file or a store which has been deleted."""
    if files := _FILES.get(visit.wire.codec):
        files.refuse_deleted(visit, _file_names(request))
    if visit.wire.codec == "responses":
        tools = _tools(Fields(request.body))
        vector_stores.STORES.refuse_deleted(visit, (name for t in tools for name in t.strings("vector_store_ids")))
    elif visit.wire.codec == "google":
        searches = (tool.child("fileSearch") for tool in _tools(ProtoFields(request.body)))
        names = (name.rpartition("/")[2] for search in searches for name in search.strings("fileSearchStoreNames"))
        file_search.STORES.refuse_deleted(visit, names)


def _tools(body: Fields) -> Iterator[Fields]:
    """Lazily, since most scopes have no store to look for."""
    yield from body.children("tools")


def _file_names(request: Request) -> Iterator[str]:
    for message in request.messages:
        for block in message.blocks:
            for file in (*block.images, *block.attachments) if isinstance(block, Result) else (block,):
                if isinstance(file, Image | Attachment):
                    yield file.source.rpartition("/files/")[2]


def bill(visit: Visit, answer: Answer) -> Answer:
    return caches.bill(visit, answer) if visit.wire.codec == "google" else answer


def keep(visit: Visit, answer: Answer) -> None:
    request, reply = answer.situation.request, answer.reply
    if visit.wire.codec == "responses":
        responses.keep(visit, request, reply)
    elif visit.wire.codec == "anthropic" and request.body.get("thread"):
        threads.keep(visit, request, reply)
    elif visit.wire.codec == "interactions":
        interactions.keep(visit, answer)
