"""A text that is being typed, and those that were sent before it."""

from collections.abc import Callable

from prompt_toolkit.buffer import Buffer
from prompt_toolkit.document import Document

from simulators.harness.services.terminal.real.keys import Key
from simulators.harness.services.terminal.scene import Draft


def _move(buffer: Buffer, by: int | None) -> None:
    buffer.cursor_position += by or 0


def _erase(buffer: Buffer, by: int | None) -> None:
    buffer.delete_before_cursor(-by) if by and by < 0 else buffer.delete(by or 0)


_Distance = Callable[[Document], int | None]
_EDITS: dict[tuple[str, ...], tuple[Callable[[Buffer, int | None], None], _Distance]] = {
    ("left", "c-b"): (_move, lambda _: -1),
    ("right", "c-f"): (_move, lambda _: 1),
    ("home", "c-a"): (_move, Document.get_start_of_line_position),
    ("end", "c-e"): (_move, Document.get_end_of_line_position),
    ("c-left", "m-b"): (_move, Document.find_previous_word_beginning),
    ("c-right", "m-f"): (_move, Document.find_next_word_ending),
    ("c-h",): (_erase, lambda _: -1),
    ("delete", "c-d"): (_erase, lambda _: 1),
    ("c-u",): (_erase, lambda text: text.get_start_of_line_position() or -1),
    ("c-k",): (_erase, lambda text: text.get_end_of_line_position() or 1),
    ("c-w", "m-c-h"): (_erase, lambda text: text.find_start_of_previous_word(WORD=True)),
}
_EDIT_OF = {key: edit for keys, edit in _EDITS.items() for key in keys}
_LINE_BREAKS = ("c-j", "m-c-m")


class Editor:
    def __init__(self) -> None:
        self._buffer = Buffer()
        self._history: list[str] = []
        self._back = 0
        """How far back in the history the text is from."""
        self._unsent = ""
        self._pastes: list[tuple[str, str]] = []
        """Each with what stands for it in the text."""

    @property
    def draft(self) -> Draft:
        return Draft(self._buffer.text, self._buffer.cursor_position)

    def insert(self, text: str) -> None:
        self._buffer.insert_text(text, fire_event=False)

    def paste(self, text: str, stand_in: Callable[[str, int], str]) -> None:
        if (shown := stand_in(text, len(self._pastes) + 1)) != text:
            self._pastes.append((shown, text))
        self.insert(shown)

    def press(self, key: Key) -> None:
        """A key that edits nothing is passed over."""
        document = self._buffer.document
        if key.name in _EDIT_OF:
            act, distance = _EDIT_OF[key.name]
            act(self._buffer, distance(document))
        elif key.text or key.name in _LINE_BREAKS:
            self.insert(key.text or "\n")
        elif key.name in ("up", "c-p"):
            self._recall(self._back + 1) if document.on_first_line else self._buffer.cursor_up()
        elif key.name in ("down", "c-n"):
            self._recall(self._back - 1) if document.on_last_line else self._buffer.cursor_down()

    def take(self) -> str:
        """The text, which is then gone."""
        text, self._back = self._buffer.text, 0
        self._buffer.reset()
        for shown, pasted in reversed(self._pastes):
            text = pasted.join(text.rsplit(shown, 1))
        return text

    def remember(self, text: str) -> None:
        if self._history[-1:] != [text]:
            self._history.append(text)

    def _recall(self, back: int) -> None:
        if 0 <= back <= len(self._history):
            self._unsent = self._unsent if self._back else self._buffer.text
            self._back = back
            self._buffer.document = Document(self._history[-back] if back else self._unsent)
