"""Turns the events of a model's reply into the items that a caller sees."""

from __future__ import annotations

from typing import TYPE_CHECKING

from simulators.conversation import Block, JsonObject, Text, Thought
from simulators.harness.codex.conversation.listener import Item
from simulators.harness.model.exchange import Event

if TYPE_CHECKING:
    from simulators.harness.codex.conversation.dialogue import Dialogue


class Incoming:
    def __init__(self, dialogue: Dialogue) -> None:
        self._dialogue = dialogue
        self._open: Item | None = None

    def take(self, event: Event) -> None:
        data, listener = event.data, self._dialogue.listener
        match data.get("type"):
            case "response.output_item.added":
                self._start(data["item"])
            case "response.reasoning_summary_part.added" if self._open:
                listener.part_added(self._open, data.get("summary_index") or 0)
            case "response.output_text.delta" | "response.reasoning_summary_text.delta" if self._open and data["delta"]:
                listener.item_grew(self._open, data["delta"], data.get("summary_index") or 0)
            case "response.output_item.done":
                self._dialogue.thread.add(data["item"])
                self._complete(data["item"], [progress.block for progress in event.progress if progress.done])

    def _start(self, written: JsonObject) -> Item | None:
        match written.get("type"):
            case "message":
                self._open = Item("agent_message", {"text": ""}, {"phase": written.get("phase")})
            case "reasoning":
                self._open = Item("reasoning", {"text": ""}, {"summary": []})
            case _:
                self._open = None
        if self._open:
            self._dialogue.start_item(self._open, written.get("id") or "")
        return self._open

    def _complete(self, written: JsonObject, blocks: list[Block]) -> None:
        item, self._open = self._open or self._start(written), None
        if item is None:
            return
        item.fields["text"] = "".join(block.text for block in blocks if isinstance(block, Text | Thought))
        if item.kind == "agent_message":
            self._dialogue.last_message = item.fields["text"]
        else:
            item.details["summary"] = [part.get("text") or "" for part in written.get("summary") or ()]
        self._dialogue.complete_item(item)
