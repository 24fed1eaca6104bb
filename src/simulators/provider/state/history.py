"""What the server adds to a request for a model, and what it keeps of the reply."""

from collections.abc import Callable

from simulators.conversation import JsonObject
from simulators.engine.answer import Answer
from simulators.provider.state.anthropic import threads
from simulators.provider.state.google import caches
from simulators.provider.state.openai import history as responses
from simulators.provider.visit import Visit

_EXPANDERS: dict[str, Callable[[Visit, JsonObject], JsonObject]] = {
    "responses": responses.expand,
    "anthropic": threads.expand,
    "google": caches.expand,
}


def expand(visit: Visit, body: JsonObject) -> JsonObject:
    """With the whole conversation in it. It is the same object if the server holds nothing for it."""
    expander = _EXPANDERS.get(visit.wire.codec)
    return expander(visit, body) if expander else body


def bill(visit: Visit, answer: Answer) -> Answer:
    return caches.bill(visit, answer) if visit.wire.codec == "google" else answer


def keep(visit: Visit, answer: Answer) -> None:
    request, reply = answer.situation.request, answer.reply
    if visit.wire.codec == "responses":
        responses.keep(visit, request, reply)
    elif visit.wire.codec == "anthropic" and request.body.get("thread"):
        threads.keep(visit, request, reply)
