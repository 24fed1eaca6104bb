"""Embeddings, in each provider's form."""

import struct
from base64 import b64encode

from simulators.conversation import Json, JsonObject, Refused, count_tokens, text_of
from simulators.provider.admission import find_model
from simulators.provider.services.scripted import settings_of
from simulators.provider.services.similarity import embed
from simulators.provider.visit import Visit
from simulators.wires.fields import Fields
from simulators.wires.google.request import ProtoFields, read_parts

_USUAL_DIMENSIONS = {"chat": 1536, "google": 768, "ollama": 768, "converse": 1024}
_MOST_NUMBERS = 2**23


class Embedder:
    def __init__(self, visit: Visit, model: str = "") -> None:
        find_model(visit, model or visit.params.get("model", ""))
        self._usual: int = settings_of(visit, "embeddings").get("dimensions") or _USUAL_DIMENSIONS[visit.wire.codec]
        self._numbers = 0

    def __call__(self, text: str, options: Fields, key: str) -> list[float]:
        wanted = options.optional(key, int)
        if wanted is not None and wanted < 1:
            raise options.refuse(key, "Input should be greater than or equal to 1")
        self._numbers += (dimensions := wanted or self._usual)
        if self._numbers > _MOST_NUMBERS:
            raise Refused(
                f"The answer would hold more than {_MOST_NUMBERS} numbers. Ask for fewer inputs or dimensions."
            )
        # Rounded to 32 bits, so that the list and base64 forms hold the same numbers.
        return list(struct.unpack(f"<{dimensions}f", _packed(embed(text, dimensions))))


def _packed(vector: list[float]) -> bytes:
    return struct.pack(f"<{len(vector)}f", *vector)


def _inputs(value: Json) -> list[str]:
    """A text or a list of tokens, or a list of either."""
    if isinstance(value, str) and value:
        return [value]
    if isinstance(value, list) and value:
        if all(type(token) is int for token in value):
            return [" ".join(map(str, value))]
        return [text for item in value for text in _inputs(item)]
    raise Refused("input: Input should be a non-empty string, a list of tokens, or a list of those", param="input")


def openai(visit: Visit) -> JsonObject:
    body = Fields(visit.body())
    model, texts = visit.params.get("model") or body.need("model", str), _inputs(body.raw("input"))
    embedder = Embedder(visit, model)
    as_base64 = body.raw("encoding_format") and body.choice("encoding_format", {"float": False, "base64": True})
    vectors = [embedder(text, body, "dimensions") for text in texts]
    data = [
        {
            "object": "embedding",
            "index": index,
            "embedding": b64encode(_packed(vector)).decode() if as_base64 else vector,
        }
        for index, vector in enumerate(vectors)
    ]
    tokens = sum(count_tokens(len(text)) for text in texts)
    return {"object": "list", "data": data, "model": model, "usage": {"prompt_tokens": tokens, "total_tokens": tokens}}


def google(visit: Visit) -> JsonObject:
    body, embedder = ProtoFields(visit.body()), Embedder(visit)

    def embedding(request: Fields) -> JsonObject:
        request.need("content", dict)
        options = request.child("embedContentConfig") if request.raw("embedContentConfig") else request
        return {
            "values": embedder(text_of(read_parts(request.child("content")), "\n"), options, "outputDimensionality")
        }

    def prediction(text: str) -> JsonObject:
        statistics = {"truncated": False, "token_count": count_tokens(len(text))}
        values = embedder(text, body.child("parameters"), "outputDimensionality")
        return {"embeddings": {"values": values, "statistics": statistics}}

    match visit.params["method"]:
        case "embedContent":
            return {"embedding": embedding(body)}
        case "batchEmbedContents":
            return {"embeddings": [embedding(request) for request in body.children("requests", required=True)]}
    return {
        "predictions": [prediction(item.need("content", str)) for item in body.children("instances", required=True)]
    }


def titan(visit: Visit) -> JsonObject:
    body = Fields(visit.body())
    text = body.need("inputText", str)
    return {"embedding": Embedder(visit)(text, body, "dimensions"), "inputTextTokenCount": count_tokens(len(text))}
