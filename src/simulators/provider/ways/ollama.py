"""Ollama's routes."""

from aiohttp import web

from simulators.conversation import JsonObject, Reply, count_tokens
from simulators.history import NO_RECALL
from simulators.provider.admission import find_model
from simulators.provider.generation import generate
from simulators.provider.services.embeddings import Embedder
from simulators.provider.services.models import model_named
from simulators.provider.services.models import ollama as described
from simulators.provider.visit import Visit
from simulators.seeded import EPOCH
from simulators.wires.fields import Fields

_USUAL_WINDOW = 131_072


async def load_or_generate(visit: Visit) -> web.StreamResponse:
    """A request with nothing to answer only loads the model, or unloads it."""
    body = visit.body()
    if body.get("messages") or body.get("prompt"):
        return await generate(visit)
    request = visit.wire.read_request(body, NO_RECALL)
    find_model(visit, request.model)
    visit.notes |= {"model": request.model, "stream": False}
    return await visit.answer(visit.wire.write_whole(request, Reply("", request.model, (), created=EPOCH)))


def embed(visit: Visit) -> JsonObject:
    body = Fields(visit.body())
    model, texts = body.need("model", str), [] if body.raw("input") == "" else body.strings("input")
    embedder = Embedder(visit, model)
    return {
        "model": model,
        "embeddings": [embedder(text, body, "dimensions") for text in texts],
        "total_duration": 2_000_000,
        "load_duration": 1_000_000,
        "prompt_eval_count": sum(count_tokens(len(text)) for text in texts),
    }


def embed_one(visit: Visit) -> JsonObject:
    """The older route."""
    body = Fields(visit.body())
    embedder, text = Embedder(visit, body.need("model", str)), body.text("prompt")
    return {"embedding": embedder(text, body, "dimensions") if text else []}


def show(visit: Visit) -> JsonObject:
    """Clients look here, and in the template, for what a model can do."""
    model = model_named(visit, Fields(visit.body()).first("model", "name"))
    return {
        **{key: described(model)[key] for key in ("modified_at", "details")},
        "template": "{{ .System }} {{ .Tools }} {{ .Prompt }}",
        "model_info": {"general.architecture": "sim", "sim.context_length": model["context_window"] or _USUAL_WINDOW},
        "capabilities": ["completion", "tools", "thinking", "vision", "embedding"],
    }
