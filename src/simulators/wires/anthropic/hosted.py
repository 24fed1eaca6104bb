"""The tools that Anthropic runs itself, and citations, written."""

from simulators.conversation import Aside, JsonObject, Native, Reply, Request, Search, Source, Text
from simulators.wires.hosted_tools import declared
from simulators.wires.signatures import sign

# The later versions of the tool run a shell, and not Python.
_PYTHON_ONLY = "code_execution_20250522"


def blocks(request: Request, aside: Aside, use_id: str) -> list[JsonObject]:
    def ran(name: str, given: JsonObject, content: object) -> list[JsonObject]:
        return [
            {"type": "server_tool_use", "id": use_id, "name": name, "input": given},
            {"type": f"{name}_tool_result", "tool_use_id": use_id, "content": content},
        ]

    if isinstance(aside, Native):
        return [aside.data]
    if isinstance(aside, Search):
        return ran("web_search", {"query": aside.query}, list(map(_result, aside.results)))
    name, key = ("code_execution", "code") if _PYTHON_ONLY in declared(request) else ("bash_code_execution", "command")
    result = {"type": f"{name}_result", "stdout": aside.output, "stderr": "", "return_code": 0, "content": []}
    return ran(name, {key: aside.source}, result)


def _result(page: Source) -> JsonObject:
    """Only the model gets to read the page."""
    place = {"url": page.url, "title": page.title or page.url}
    return {"type": "web_search_result", **place, "encrypted_content": sign(page.text), "page_age": None}


def citation(cited: Source | Native, text: Text) -> JsonObject:
    if isinstance(cited, Native):
        return cited.data
    return {
        "type": "web_search_result_location",
        "url": cited.url,
        "title": cited.title or cited.url,
        "cited_text": cited.text or text.text,
        "encrypted_index": sign(cited.url),
    }


def usage(reply: Reply) -> JsonObject:
    used = [name for _, aside in reply.asides if (name := _tool(aside))]
    counts = {f"{name}_requests": used.count(name) for name in ("web_search", "web_fetch")}
    return {"server_tool_use": counts} if used else {}


def _tool(aside: Aside) -> object:
    if isinstance(aside, Native):
        return aside.data.get("type") == "server_tool_use" and aside.data.get("name")
    return "web_search" if isinstance(aside, Search) else "code_execution"
