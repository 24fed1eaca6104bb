"""What keys do to an open dialog."""

from simulators.harness.services.terminal.real.editor import Editor
from simulators.harness.services.terminal.real.keys import CTRL_C, ENTER, ESCAPE, SHIFT_TAB, TAB, TEXT, Key
from simulators.harness.services.terminal.scene import Answer, Dialog

_STEPS = {"up": -1, "c-p": -1, "k": -1, "down": 1, "c-n": 1, "j": 1}


class Chooser:
    def __init__(self, dialog: Dialog) -> None:
        self._dialog = dialog
        self._editor = Editor()
        self._editor.insert(dialog.draft.text)

    def press(self, key: Key) -> Answer | None:
        dialog = self._dialog
        name, selected = key.text if key.name == TEXT else key.name, dialog.choices[dialog.selected]
        if name in (ESCAPE, CTRL_C):
            return Answer(dialog.refusal)
        if name == TAB and selected.takes_text == "after_tab":
            dialog.is_amending = not dialog.is_amending
        elif dialog.is_writing and key.name not in (*_STEPS, ENTER, TAB, SHIFT_TAB):
            self._editor.press(key)
            dialog.draft = self._editor.draft
        elif name == ENTER or (name == " " and selected.is_tick_box):
            return self._choose(dialog.selected)
        elif name in dialog.keys:
            return Answer(dialog.keys[name])
        elif name in _STEPS:
            dialog.selected, dialog.is_amending = (dialog.selected + _STEPS[name]) % len(dialog.choices), False
        elif (index := self._index_of(name)) is not None:
            if dialog.choices[index].takes_text != "always" and not dialog.choices[index].needs_enter:
                return self._choose(index)
            dialog.selected = index
        return None

    def _index_of(self, name: str) -> int | None:
        for index, choice in enumerate(self._dialog.choices):
            if name in choice.keys or (self._dialog.is_numbered and name == str(index + 1)):
                return index
        return None

    def _choose(self, index: int) -> Answer | None:
        dialog = self._dialog
        if dialog.choices[index].is_tick_box:
            dialog.ticked ^= {index}
            return None
        return Answer(dialog.choices[index].value, dialog.draft.text.strip() if dialog.is_writing else "")
