"""The tools that OpenAI runs itself, written. What they gave is sent only when `include` asks for it."""

from simulators.conversation import Aside, Code, JsonObject, Native, Request, Search
from simulators.wires.fields import Fields


def item(request: Request, aside: Aside, suffix: str) -> JsonObject:
    if isinstance(aside, Native):
        return aside.data
    included = Fields(request.body).strings("include")
    return _search(aside, suffix, included) if isinstance(aside, Search) else _code(aside, suffix, included)


def _search(search: Search, suffix: str, included: list[str]) -> JsonObject:
    action: JsonObject = {"type": "search", "query": search.query, "queries": [search.query]}
    call: JsonObject = {"id": f"ws_{suffix}", "type": "web_search_call", "status": "completed", "action": action}
    if "web_search_call.action.sources" in included:
        action["sources"] = [{"type": "url", "url": page.url} for page in search.results]
    if "web_search_call.results" in included:
        call["results"] = [
            {"type": "text_result", "url": page.url, "title": page.title, "snippet": page.text}
            for page in search.results
        ]
    return call


def _code(code: Code, suffix: str, included: list[str]) -> JsonObject:
    outputs = [{"type": "logs", "logs": code.output}] if code.output else []
    return {
        "id": f"ci_{suffix}",
        "type": "code_interpreter_call",
        "status": "completed",
        "code": code.source,
        "container_id": f"cntr_{suffix[:24]}",
        "outputs": outputs if "code_interpreter_call.outputs" in included else None,
    }
