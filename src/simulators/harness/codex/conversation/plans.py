"""In plan mode, the lines between two tags are taken out of a message and become an item of their own."""

from simulators.harness.codex.store.items import Item, ItemListener, Items

_OPENING, _CLOSING = "<proposed_plan>", "</proposed_plan>"


class PlannedMessage:
    """One message as it streams. Each of its two items starts only once it has something to say."""

    def __init__(self, message: Item, identifier: str, items: Items, listener: ItemListener) -> None:
        self._message = message
        self._plan = Item("plan", {"text": ""})
        self._ids = {message: identifier, self._plan: ""}
        self._items = items
        self._listener = listener
        self._texts = dict.fromkeys(self._ids, "")
        self._target = message
        self._line = ""
        """What has come of the present line."""
        self._held = ""
        """Text that waits until it is known not to be a tag."""
        self._shown = dict.fromkeys(self._ids, 0)
        self.has_streamed = False

    def take(self, delta: str) -> None:
        self.has_streamed = True
        *whole, rest = delta.split("\n")
        for piece in (*(f"{line}\n" for line in whole), rest):
            self._line += piece
            self._held += piece
            if piece.endswith("\n"):
                self._end_line()
            elif not self._tag.startswith(self._line.strip()):
                self._release()
        self._show()

    def finish(self) -> Item | None:
        """The message, unless nothing was left of it."""
        self._end_line()
        self._show()
        for item in (self._plan, self._message):
            if item.id:
                item.fields["text"] = self._texts[item]
                self._items.complete(item)
        return self._message if self._message.id else None

    @property
    def _tag(self) -> str:
        return _OPENING if self._target is self._message else _CLOSING

    def _end_line(self) -> None:
        if self._line.strip() == self._tag:
            self._show()
            self._target = self._plan if self._target is self._message else self._message
        else:
            self._release()
        self._line = self._held = ""

    def _release(self) -> None:
        self._texts[self._target] += self._held
        self._held = ""

    def _show(self) -> None:
        item = self._target
        text = self._texts[item]
        if text.strip() and (fresh := text[self._shown[item] :]):
            if not item.id:
                self._items.start(item, self._ids[item])
            self._shown[item] = len(text)
            self._listener.item_grew(item, fresh)
