"""Items: what a caller sees happen in a thread, and how the rollout keeps them."""

from typing import Literal

from simulators.conversation import JsonObject
from simulators.harness.codex.store.transcript import Thread
from simulators.harness.runtime import Runtime

ItemKind = Literal[
    "user_message",
    "agent_message",
    "reasoning",
    "hook_prompt",
    "context_compaction",
    "command_execution",
    "file_change",
    "image_view",
    "mcp_tool_call",
    "collab_tool_call",
    "dynamic_tool_call",
    "plan",
    "entered_review_mode",
    "exited_review_mode",
    "todo_list",
    "error",
]
_ITEM_VERSION = 1


class Item:
    """A thing that a caller sees happen: a message, a command, a file change or a call to a tool."""

    def __init__(self, kind: ItemKind, fields: JsonObject, details: JsonObject | None = None, id: str = "") -> None:
        """`fields` are as `exec` prints them, and `details` are what only the app server shows."""
        self.kind = kind
        self.fields = fields
        self.details = details or {}
        self.id = id
        self.started_ms = 0
        self.completed_ms: int | None = None

    @property
    def duration_ms(self) -> int:
        return 0 if self.completed_ms is None else self.completed_ms - self.started_ms


class ItemListener:
    def item_started(self, item: Item) -> None: ...

    def item_grew(self, item: Item, text: str, part: int = 0) -> None:
        """More of a message, of a command's output, or of one part of a reasoning summary."""

    def part_added(self, item: Item, part: int) -> None: ...

    def item_completed(self, item: Item) -> None: ...


class Items:
    """Gives each item of a thread its id and its times, and tells the listener."""

    def __init__(self, runtime: Runtime, thread: Thread, listener: ItemListener) -> None:
        self._runtime = runtime
        self._thread = thread
        self._listener = listener

    def start(self, item: Item, identifier: str = "") -> None:
        item.started_ms = self._runtime.clock.now()
        item.id = identifier or self._runtime.ids.uuid(item.started_ms)
        self._listener.item_started(item)

    def complete(self, item: Item) -> None:
        """The rollout keeps it in a form of our own, from which the app server tells of earlier turns."""
        item.completed_ms = self._runtime.clock.now()
        self._thread.note("sim_item", turn_id=self._thread.turn_id, sim_item={"version": _ITEM_VERSION, **vars(item)})
        self._listener.item_completed(item)

    def show(self, item: Item, identifier: str = "") -> None:
        self.start(item, identifier)
        self.complete(item)


def kept_item(event: JsonObject) -> Item | None:
    kept = event.get("sim_item")
    if not kept or kept["version"] != _ITEM_VERSION:
        return None
    item = Item(kept["kind"], kept["fields"], kept["details"], kept["id"])
    item.started_ms, item.completed_ms = kept["started_ms"], kept.get("completed_ms")
    return item
