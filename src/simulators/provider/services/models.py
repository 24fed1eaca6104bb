"""The list of models, in each provider's form."""

from collections.abc import Callable, Mapping

from simulators.conversation import JsonObject, Refused
from simulators.engine.conditions import glob_matches
from simulators.provider.state.paging import Paging
from simulators.provider.visit import Visit
from simulators.seeded import EPOCH, digest, iso_time

_Lister = Callable[[Mapping[str, str], Mapping[str, JsonObject]], JsonObject]

_DEFAULT = {"name": "sim-model", "context_window": None, "max_output_tokens": None}


def _anthropic(model: JsonObject) -> JsonObject:
    return {
        "type": "model",
        "id": model["name"],
        "display_name": model["name"],
        "created_at": iso_time(EPOCH * 1000),
        "lifecycle": "active",
        "max_input_tokens": model["context_window"],
        "max_tokens": model["max_output_tokens"],
    }


def _openai(model: JsonObject) -> JsonObject:
    return {"id": model["name"], "object": "model", "created": EPOCH, "owned_by": "agent-simulators"}


def _google(model: JsonObject) -> JsonObject:
    limits = {"inputTokenLimit": model["context_window"], "outputTokenLimit": model["max_output_tokens"]}
    return {
        "name": f"models/{model['name']}",
        "displayName": model["name"],
        "supportedGenerationMethods": ["generateContent", "countTokens", "embedContent"],
        **{key: limit for key, limit in limits.items() if limit},
    }


def ollama(model: JsonObject) -> JsonObject:
    details = {"format": "gguf", "family": "sim", "families": ["sim"], "parameter_size": "1B"}
    return {
        **dict.fromkeys(("name", "model"), model["name"]),
        "modified_at": iso_time(EPOCH * 1000),
        "size": 2**30,
        "digest": digest(model["name"], size=32),
        "details": {"parent_model": "", **details, "quantization_level": "Q4_K_M"},
    }


def _vertex(model: JsonObject) -> JsonObject:
    return {"name": f"publishers/google/models/{model['name']}"}


def _bedrock(model: JsonObject) -> JsonObject:
    return {"modelId": model["name"], "modelArn": f"arn:aws:bedrock:us-east-1::foundation-model/{model['name']}"}


def _whole(key: str, **more: str) -> _Lister:
    return lambda query, entries: {**more, key: list(entries.values())}


# For each host: how it describes a model, and how it lists them.
_FORMS: dict[str, tuple[Callable[[JsonObject], JsonObject], _Lister]] = {
    "anthropic": (_anthropic, Paging("anthropic", most=1000, newest_first=False).page),
    "openai": (_openai, _whole("data", object="list")),
    "google": (_google, Paging("google", 50, 1000, "models", newest_first=False).page),
    "vertex": (_vertex, Paging("google", 50, 1000, "publisherModels", newest_first=False).page),
    "bedrock": (_bedrock, _whole("modelSummaries")),
    "ollama": (ollama, _whole("models")),
}


def models(visit: Visit) -> JsonObject:
    describe, page = _FORMS.get(visit.wire.host, _FORMS["openai"])
    if (name := visit.params.get("model")) is None:
        listed = visit.scope.settings.get("models") or [_DEFAULT]
        return page(visit.query, {model["name"]: describe(model) for model in listed})
    return describe(model_named(visit, name))


def model_named(visit: Visit, name: str) -> JsonObject:
    # Without a list, any model can be asked, and so any model exists.
    for model in visit.scope.settings.get("models") or [{**_DEFAULT, "name": name}]:
        if model["name"] == name or glob_matches(name, model["name"]):
            return {**model, "name": name}
    raise Refused(f"The model '{name}' does not exist.", status=404)
