"""Reranking, in the form that most servers share and in Bedrock's."""

from simulators.conversation import JsonObject, compact_json
from simulators.provider.services.scripted import settings_of
from simulators.provider.similarity import overlaps
from simulators.provider.visit import Visit
from simulators.wires.fields import Fields


def _ranking(visit: Visit, query: str, documents: list[str], most: int | None) -> list[tuple[int, float]]:
    """Indexes with their scores, best first."""
    scripted = [index for index in settings_of(visit, "rerank").get("order", ()) if index < len(documents)]
    scores = overlaps(query, documents)
    order = list(dict.fromkeys([*scripted, *sorted(range(len(documents)), key=lambda index: -scores[index])]))
    # Clients sort by score, so a scripted order needs scores that agree with it.
    return [
        (index, round(1 - place / len(order), 6) if scripted else scores[index]) for place, index in enumerate(order)
    ][:most]


def rerank(visit: Visit) -> JsonObject:
    body = Fields(visit.body())
    return _bedrock(visit, body) if "queries" in body.data else _common(visit, body)


def _common(visit: Visit, body: Fields) -> JsonObject:
    given = body.need("documents", list)
    texts = [item.get("text", item) if isinstance(item, dict) else item for item in given]
    documents = [text if isinstance(text, str) else compact_json(text) for text in texts]
    results = [
        {"index": index, "relevance_score": score}
        | ({"document": {"text": documents[index]}} if body.raw("return_documents") else {})
        for index, score in _ranking(visit, body.need("query", str), documents, body.limit("top_n"))
    ]
    return {"results": results, "meta": {"billed_units": {"search_units": 1}}}


def _bedrock(visit: Visit, body: Fields) -> JsonObject:
    query = "\n".join(item.child("textQuery").text("text") for item in body.children("queries", required=True))
    sources = [source.child("inlineDocumentSource") for source in body.children("sources", required=True)]
    documents = [s.child("textDocument").text("text") or compact_json(s.raw("jsonDocument")) for s in sources]
    most = body.child("rerankingConfiguration").child("bedrockRerankingConfiguration").limit("numberOfResults")
    return {
        "results": [
            {"index": index, "relevanceScore": score} for index, score in _ranking(visit, query, documents, most)
        ]
    }
