"""Embeddings, in each provider's form."""

import struct
from base64 import b64encode
from collections.abc import Callable

from simulators.conversation import Json, JsonObject, Refused, compact_json, count_tokens, text_of
from simulators.provider.admission import find_model
from simulators.provider.services.scripted import settings_of
from simulators.provider.similarity import embed
from simulators.provider.visit import Visit
from simulators.seeded import uuid
from simulators.wires.fields import Fields
from simulators.wires.google.request import ProtoFields, read_parts

_USUAL_DIMENSIONS = {"chat": 1536, "google": 768, "ollama": 768, "converse": 1024}
_MOST_NUMBERS = 2**23


class Embedder:
    def __init__(self, visit: Visit, model: str = "", usual: int = 0) -> None:
        find_model(visit, model or visit.params.get("model", ""))
        scripted = settings_of(visit, "embeddings").get("dimensions")
        self._usual: int = scripted or usual or _USUAL_DIMENSIONS[visit.wire.codec]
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
    vector = Embedder(visit)(text, body, "dimensions")
    by_type = {"embeddingsByType": {"float": vector}} if "-v2" in visit.params["model"] else {}
    return {"embedding": vector, **by_type, "inputTextTokenCount": count_tokens(len(text))}


def cohere(visit: Visit) -> JsonObject:
    body, is_v3 = Fields(visit.body()), "-v3" in visit.params["model"]
    body.need("input_type", str)
    texts, embedder = body.strings("texts"), Embedder(visit, usual=1024 if is_v3 else 1536)
    mixed = ["\n".join(part.text("text") for part in one.children("content")) for one in body.children("inputs")]
    if not (inputs := texts or body.strings("images") or mixed):
        raise body.refuse("texts", "Field required")
    vectors = [embedder(text, body, "output_dimension") for text in inputs]
    answer, kinds = {"id": uuid(*inputs), "texts": texts}, body.strings("embedding_types")
    if is_v3 and not kinds:
        return {**answer, "response_type": "embeddings_floats", "embeddings": vectors}
    if not set(kinds) <= _NUMBER_TYPES.keys():
        raise body.refuse("embedding_types", f"Input should be among {', '.join(_NUMBER_TYPES)}")
    by_type = {kind: list(map(_NUMBER_TYPES[kind], vectors)) for kind in kinds or ["float"]}
    return {**answer, "response_type": "embeddings_by_type", "embeddings": by_type}


def nova(visit: Visit) -> JsonObject:
    body = Fields(visit.body())
    body.choice("taskType", {"SINGLE_EMBEDDING": None})
    given = body.child("singleEmbeddingParams")
    kind = next((kind for kind in ("image", "audio", "video") if given.raw(kind)), "text")
    text = given.child(kind).need("value", str) if kind == "text" else compact_json(given.raw(kind))
    vector = Embedder(visit, usual=3072)(text, given, "embeddingDimension")
    return {"embeddings": [{"embeddingType": kind.upper(), "embedding": vector}]}


def _signs(vector: list[float]) -> list[int]:
    """Eight to a byte."""
    groups = (vector[start : start + 8] for start in range(0, len(vector), 8))
    return [sum(128 >> place for place, value in enumerate(group) if value > 0) for group in groups]


_NUMBER_TYPES: dict[str, Callable[[list[float]], Json]] = {
    "float": list,
    "int8": lambda vector: [round(127 * value) for value in vector],
    "uint8": lambda vector: [round(127 * value) + 128 for value in vector],
    "binary": lambda vector: [byte - 128 for byte in _signs(vector)],
    "ubinary": _signs,
}
