"""File checkpoints: what Write and Edit have changed since each prompt, so that a host can undo it."""

import os

from simulators.conversation import JsonObject
from simulators.harness.formats import diffs
from simulators.harness.system import files


class Checkpoints:
    def __init__(self) -> None:
        self._originals: dict[str, dict[str, str | None]] = {}
        """By a prompt's id and then by path. None: there was no such file."""

    def __contains__(self, prompt_id: str) -> bool:
        return prompt_id in self._originals

    def begin(self, prompt_id: str) -> None:
        self._originals[prompt_id] = {}

    def note(self, path: str) -> None:
        """The file is about to change."""
        text = _content(path)
        for originals in self._originals.values():
            originals.setdefault(path, text)

    def preview(self, prompt_id: str) -> JsonObject:
        changes = self._changes(prompt_id)
        signs = [
            line[0]
            for path, original in changes.items()
            for hunk in diffs.hunks(_lines(_content(path)), _lines(original), autojunk=False)
            for line in hunk.lines
        ]
        return {"filesChanged": list(changes), "insertions": signs.count("+"), "deletions": signs.count("-")}

    def rewind(self, prompt_id: str) -> None:
        """Raises `OSError`."""
        for path, original in self._changes(prompt_id).items():
            self.note(path)
            if original is None:
                os.remove(path)
            else:
                files.write_text(path, original)

    def _changes(self, prompt_id: str) -> dict[str, str | None]:
        return {path: text for path, text in self._originals[prompt_id].items() if text != _content(path)}


def _content(path: str) -> str | None:
    """Byte for byte, because it will be written back."""
    return files.read_text(path) if os.path.isfile(path) else None


def _lines(text: str | None) -> list[str]:
    return (text or "").splitlines(keepends=True)
