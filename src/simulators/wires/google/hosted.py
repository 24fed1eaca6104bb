"""The tools that Google runs itself, and citations, written."""

from collections.abc import Iterator
from html import escape

from simulators.conversation import Aside, Code, JsonObject, Native, Reply, Request, Search, Source, Text
from simulators.wires.google.request import ProtoFields

# In a native part, these belong to the candidate.
_OF_THE_CANDIDATE = {
    "groundingMetadata",
    "urlContextMetadata",
    "citationMetadata",
    "safetyRatings",
    "logprobsResult",
    "avgLogprobs",
    "finishReason",
    "finishMessage",
}


def parts(request: Request, aside: Aside, use_id: str) -> list[JsonObject]:
    if isinstance(aside, Native):
        part = {key: value for key, value in aside.data.items() if key not in _OF_THE_CANDIDATE}
        return [part] if part else []
    if isinstance(aside, Code):
        return [
            {"executableCode": {"language": "PYTHON", "code": aside.source}},
            {"codeExecutionResult": {"outcome": "OUTCOME_OK", "output": aside.output}},
        ]
    if not ProtoFields(request.body).child("toolConfig").raw("includeServerSideToolInvocations"):
        return []
    use = {"id": use_id, "toolType": "GOOGLE_SEARCH_WEB"}
    return [
        {"toolCall": {**use, "args": {"queries": [aside.query]}}},
        {"toolResponse": {**use, "response": {"search_suggestions": _suggestions([aside])}}},
    ]


def candidate_fields(reply: Reply) -> JsonObject:
    fields = {"groundingMetadata": grounding} if (grounding := _grounding(reply)) else {}
    for _, aside in reply.asides:
        if isinstance(aside, Native):
            fields |= {key: value for key, value in aside.data.items() if key in _OF_THE_CANDIDATE}
    return fields


def _grounding(reply: Reply) -> JsonObject:
    searches = [aside for _, aside in reply.asides if isinstance(aside, Search)]
    cited = [page for block in reply.blocks if isinstance(block, Text) for page in block.citations]
    pages: dict[str, Source] = {}
    for page in (*(page for search in searches for page in search.results), *cited):
        if isinstance(page, Source):
            pages.setdefault(page.url, page)
    grounding = {
        "webSearchQueries": [search.query for search in searches],
        "searchEntryPoint": searches and {"renderedContent": _suggestions(searches)},
        "groundingChunks": [{"web": {"uri": page.url, "title": page.title or page.url}} for page in pages.values()],
        "groundingSupports": list(_supports(reply, list(pages))),
    }
    return {key: value for key, value in grounding.items() if value}


def _supports(reply: Reply, urls: list[str]) -> Iterator[JsonObject]:
    """A segment is measured in bytes, and a start of 0 is left out."""
    end = 0
    for block in (block for block in reply.blocks if isinstance(block, Text)):
        start, end = end, end + len(block.text.encode(errors="replace"))
        if chunks := [urls.index(page.url) for page in block.citations if isinstance(page, Source)]:
            segment = ({"startIndex": start} if start else {}) | {"endIndex": end, "text": block.text}
            yield {"segment": segment, "groundingChunkIndices": chunks}
        yield from (cited.data for cited in block.citations if isinstance(cited, Native))


def _suggestions(searches: list[Search]) -> str:
    return "".join(f"<div>{escape(search.query)}</div>" for search in searches)
