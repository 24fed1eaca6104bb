"""The tools that a Responses request offers."""

from collections.abc import Iterable, Iterator

from simulators.conversation import Tool
from simulators.wires.fields import Fields
from simulators.wires.offer import Offer

# OpenAI defines these, and a client may run them. By type, the name that each has in a scenario.
_BUILT_IN = {
    "shell": "shell",
    "local_shell": "local_shell",
    "apply_patch": "apply_patch",
    "computer": "computer",
    "computer_use_preview": "computer",
    "tool_search": "tool_search",
    "video_read": "video_read",
}
_HOSTED = (
    "web_search",
    "file_search",
    "code_interpreter",
    "image_generation",
    "mcp",
    "clock",
    "programmatic_tool_calling",
)


def runs_on_server(holder: Fields) -> bool:
    """For a tool that either side can run, and for its calls and their outputs."""
    if holder.text("type").startswith("tool_search"):
        return holder.text("execution") != "client"
    place = holder.raw("environment")
    return holder.raw("execution") == "server" or (isinstance(place, dict) and place.get("type", "local") != "local")


def read_tools(entries: Iterable[Fields], namespace: str = "") -> Iterator[Tool]:
    """The tools that the client runs."""
    for tool in entries:
        kind = tool.need("type", str)
        if kind == "namespace":
            yield from read_tools(tool.children("tools"), tool.need("name", str))
        elif kind in ("function", "custom"):
            described = tool.need("name", str), tool.child("parameters").data, tool.text("description")
            yield Tool(*described, namespace, freeform=kind == "custom", is_async=tool.raw("async") is True)
        elif kind in _BUILT_IN:
            if not runs_on_server(tool):
                yield Tool(_BUILT_IN[kind], tool.child("parameters").data, tool.text("description"), built_in=kind)
        elif not kind.startswith(_HOSTED):
            tool.note_unknown("tool", kind)


def apply_update(offer: Offer, update: Fields) -> None:
    """The `tools` of a configuration update."""
    if update.raw("replace") is not None:
        offer.withdraw_all()
    for entry in (*update.children("replace"), *update.children("add")):
        if entry.raw("definition"):
            offer.define(read_tools([entry.child("definition")]))
        else:
            _switch(offer, entry.child("reference"), on=True)
    for reference in update.children("remove"):
        _switch(offer, reference, on=False)


def _switch(offer: Offer, reference: Fields, on: bool) -> None:
    kind = reference.text("type")
    if kind == "namespace":
        offer.switch("", reference.text("name"), on=on)
    elif kind != "mcp":
        offer.switch(_BUILT_IN.get(kind) or reference.text("name"), reference.text("namespace"), on=on)
