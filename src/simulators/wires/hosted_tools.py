"""Which of the provider's own tools a request offers."""

from collections.abc import Iterator

from simulators.conversation import Json, Request

# How their names begin in any format, in lower case and without underscores.
_NAMES = {
    "search": ("websearch", "googlesearch", "enterprisewebsearch", "novagrounding"),
    "code": ("codeexecution", "codeinterpreter", "novacodeinterpreter"),
}
# What these name on the server may hold tools.
_HELD = ("prompt", "cachedContent", "cached_content", "thread")


def is_offered(request: Request, feature: str) -> bool:
    names = (name.lower().replace("_", "") for name in declared(request))
    return any(name.startswith(_NAMES[feature]) for name in names) or any(map(request.body.get, _HELD))


def declared(request: Request) -> Iterator[str]:
    """Each tool's type. Gemini has it as a key, and Converse as the name of a `systemTool`."""
    tools = request.body.get("tools") or _member(request.body.get("toolConfig"), "tools")
    for tool in tools if isinstance(tools, list) else [tools]:
        if name := _member(tool, "type") or _member(_member(tool, "systemTool"), "name"):
            yield str(name)
        elif isinstance(tool, dict):
            yield from (key for key, value in tool.items() if value is not None)


def _member(holder: Json, key: str) -> Json:
    return holder.get(key) if isinstance(holder, dict) else None
