"""The tools that a Messages request offers."""

from collections.abc import Iterator

from simulators.conversation import Tool
from simulators.wires.fields import Fields
from simulators.wires.offer import Offer

_POINTING = (
    "double_click hold_key key left_click left_click_drag left_mouse_down left_mouse_up middle_click mouse_move "
    "right_click screenshot scroll triple_click type wait zoom"
)
# One entry declares a whole family, and the model calls the members by name.
_TOOLSETS = {
    "computer": f"{_POINTING} cursor_position",
    "browser": f"{_POINTING} close_tab file_upload find form_input get_page_text hover javascript_exec list_tabs "
    "navigate new_tab read_console read_network read_page scroll_to switch_tab",
}
CHANGES = ("tool_addition", "tool_removal")


def read_tools(entry: Fields) -> Iterator[Tool]:
    name = entry.text("name") or entry.need("type", str)
    yield Tool(name, entry.child("input_schema").data, entry.text("description"))
    if not entry.raw("name"):
        family = name.partition("_toolset_")[0]
        for member in _TOOLSETS.get(family, "").split():
            if entry.child("configs").child(member).raw("enabled") is not False:
                yield Tool(member, {}, namespace=family)


def apply_change(offer: Offer, change: Fields) -> None:
    tool = change.child("tool")
    if tool.raw("type") == "tool_definition":
        offer.define(read_tools(tool.child("definition")))
    elif tool.raw("type") == "tool_reference":
        offer.switch(tool.text("name"), on=change.raw("type") == "tool_addition")
