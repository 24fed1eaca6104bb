"""Turns the events of a model's reply into the items that a caller sees."""

from __future__ import annotations

from typing import TYPE_CHECKING

from simulators.conversation import Block, JsonObject, Text, Thought
from simulators.harness.codex.store.items import Item, ItemListener, Items
from simulators.harness.codex.store.transcript import Thread
from simulators.harness.model.exchange import Event

if TYPE_CHECKING:
    from simulators.harness.codex.conversation.plans import PlannedMessage


class Incoming:
    def __init__(self, thread: Thread, items: Items, listener: ItemListener) -> None:
        self._thread = thread
        self._items = items
        self._listener = listener
        self._open: Item | None = None
        self._is_planning = False
        self._planned: PlannedMessage | None = None
        """In plan mode, it stands in for an open message."""

    def reset(self, is_planning: bool) -> None:
        """Another reply begins. An item that the last left open is never completed."""
        self._open, self._planned, self._is_planning = None, None, is_planning

    def take(self, event: Event) -> Item | None:
        """Gives the item that the event completes, if any."""
        data, listener = event.data, self._listener
        match data.get("type"):
            case "response.output_item.added":
                self._start(data["item"])
            case "response.reasoning_summary_part.added" if self._open:
                listener.part_added(self._open, data.get("summary_index") or 0)
            case "response.output_text.delta" if self._planned:
                self._planned.take(data["delta"])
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
        identifier, self._planned = written.get("id") or "", None
        if self._open and self._open.kind == "agent_message" and self._is_planning:
            from simulators.harness.codex.conversation.plans import PlannedMessage

            self._planned = PlannedMessage(self._open, identifier, self._items, self._listener)
        elif self._open:
            self._items.start(self._open, identifier)
        return self._open

    def _complete(self, written: JsonObject, blocks: list[Block]) -> Item | None:
        item, self._open = self._open or self._start(written), None
        if item is None:
            return None
        text = "".join(block.text for block in blocks if isinstance(block, Text | Thought))
        if planned := self._planned:
            self._planned = None
            planned.take("" if planned.has_streamed else text)
            return planned.finish()
        item.fields["text"] = text
        if item.kind == "reasoning":
            item.details["summary"] = [part.get("text") or "" for part in written.get("summary") or ()]
        self._items.complete(item)
        return item
