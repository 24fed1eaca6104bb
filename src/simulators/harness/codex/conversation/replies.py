"""Turns the events of a model's reply into the items that a caller sees."""

from simulators.conversation import Block, JsonObject, Text, Thought
from simulators.harness.codex.store.items import Item, ItemListener, Items
from simulators.harness.codex.store.transcript import Thread
from simulators.harness.model.exchange import Event


class Incoming:
    def __init__(self, thread: Thread, items: Items, listener: ItemListener) -> None:
        self._thread = thread
        self._items = items
        self._listener = listener
        self._open: Item | None = None

    def reset(self) -> None:
        """Another reply begins. An item that the last left open is never completed."""
        self._open = None

    def take(self, event: Event) -> Item | None:
        """Gives the item that the event completes, if any."""
        data, listener = event.data, self._listener
        match data.get("type"):
            case "response.output_item.added":
                self._start(data["item"])
            case "response.reasoning_summary_part.added" if self._open:
                listener.part_added(self._open, data.get("summary_index") or 0)
            case "response.output_text.delta" | "response.reasoning_summary_text.delta" if self._open and data["delta"]:
                listener.item_grew(self._open, data["delta"], data.get("summary_index") or 0)
            case "response.output_item.done":
                self._thread.add(data["item"])
                return self._complete(data["item"], [progress.block for progress in event.progress if progress.done])
        return None

    def _start(self, written: JsonObject) -> Item | None:
        match written.get("type"):
            case "message":
                self._open = Item("agent_message", {"text": ""}, {"phase": written.get("phase")})
            case "reasoning":
                self._open = Item("reasoning", {"text": ""}, {"summary": []})
            case _:
                self._open = None
        if self._open:
            self._items.start(self._open, written.get("id") or "")
        return self._open

    def _complete(self, written: JsonObject, blocks: list[Block]) -> Item | None:
        item, self._open = self._open or self._start(written), None
        if item is None:
            return None
        item.fields["text"] = "".join(block.text for block in blocks if isinstance(block, Text | Thought))
        if item.kind == "reasoning":
            item.details["summary"] = [part.get("text") or "" for part in written.get("summary") or ()]
        self._items.complete(item)
        return item
