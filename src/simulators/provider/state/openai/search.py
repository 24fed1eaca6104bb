"""The search of a vector store. A file is one chunk, and is ranked by the words that it shares with the query."""

import operator
from collections.abc import Callable

from simulators.conversation import Json, JsonObject
from simulators.provider.similarity import overlaps
from simulators.provider.state.kinds import Row
from simulators.wires.fields import Fields

_USUAL_RESULTS = 10
_COMPARISONS: dict[str, Callable[[Json, Json], Json]] = {
    "eq": operator.eq,
    "ne": operator.ne,
    "gt": operator.gt,
    "gte": operator.ge,
    "lt": operator.lt,
    "lte": operator.le,
    "in": lambda value, among: value in among,
    "nin": lambda value, among: value not in among,
}


def search(body: Fields, files: list[Row]) -> JsonObject:
    if not (queries := body.strings("query")):
        raise body.refuse("query", "Field required")
    ranking = body.child("ranking_options")
    if not isinstance(threshold := ranking.raw("score_threshold") or 0, int | float):
        raise ranking.refuse("score_threshold", "Input should be a valid number")
    if (condition := body.child("filters")).data:
        files = [file for file in files if _holds(condition, file.document["attributes"] or {})]
    texts = [file.content.decode(errors="replace") for file in files]
    results = [
        {
            "file_id": file.id,
            "filename": file.hidden["filename"],
            "score": score,
            "attributes": file.document["attributes"],
            "content": [{"type": "text", "text": text}],
        }
        for file, text, score in zip(files, texts, overlaps("\n".join(queries), texts), strict=True)
        if score >= threshold
    ]
    best = sorted(results, key=operator.itemgetter("score"), reverse=True)
    page = {"data": best[: body.limit("max_num_results") or _USUAL_RESULTS], "has_more": False, "next_page": None}
    return {"object": "vector_store.search_results.page", "search_query": queries, **page}


def _holds(condition: Fields, attributes: JsonObject) -> bool:
    if (kind := condition.raw("type")) in ("and", "or"):
        verdicts = [_holds(part, attributes) for part in condition.children("filters", required=True)]
        return all(verdicts) if kind == "and" else any(verdicts)
    compare = condition.choice("type", _COMPARISONS)
    try:
        return bool(compare(attributes.get(condition.need("key", str)), condition.raw("value")))
    except TypeError:  # The attribute is missing, or of another type.
        return False
