"""A change to a file, as the model and the user are shown it."""

import os
from collections.abc import Iterator
from difflib import SequenceMatcher

from simulators.conversation import JsonObject
from simulators.harness.formats import diffs

_SNIPPET_CONTEXT = 5


class Change:
    def __init__(self, path: str, old: str, new: str, is_new: bool = False) -> None:
        self.path, self.old, self.new, self.is_new = path, old, new, is_new
        self._before, self._after = _lines(old), _lines(new)
        opcodes = SequenceMatcher(None, self._before, self._after).get_opcodes()
        self._edits = [edit for edit in opcodes if edit[0] != "equal"]
        self.removed = [line for _, start, end, _, _ in self._edits for line in self._before[start:end]]
        self.added = [line for _, _, _, start, end in self._edits for line in self._after[start:end]]

    def fields(self, old_label: str, new_label: str) -> JsonObject:
        name = os.path.basename(self.path)
        head = f"Index: {name}\n{'=' * 67}\n--- {name}\t{old_label}\n+++ {name}\t{new_label}\n"
        patch = head + "".join(f"{line}\n" for line in self._patch_lines())
        names = {"fileName": name, "filePath": self.path}
        return {"fileDiff": patch, **names, "originalContent": self.old, "newContent": self.new}

    def stat(self) -> dict[str, int]:
        counts = {
            "added_lines": len(self.added),
            "removed_lines": len(self.removed),
            "added_chars": sum(len(line.removesuffix("\n")) for line in self.added),
            "removed_chars": sum(len(line.removesuffix("\n")) for line in self.removed),
        }
        return {f"model_{key}": count for key, count in counts.items()} | {f"user_{key}": 0 for key in counts}

    def snippet(self) -> str:
        """The new text around each edit, with dots for the rest."""
        if not self.old or not self._edits:
            return self.new
        near = {n for *_, start, end in self._edits for n in range(start - _SNIPPET_CONTEXT, end + _SNIPPET_CONTEXT)}
        lines = enumerate(self.new.replace("\r\n", "\n").split("\n"))
        return "\n".join(line if n in near else "..." for n, line in lines if n in near or n - 1 in near or n == 0)

    def _patch_lines(self) -> Iterator[str]:
        for hunk in diffs.hunks(self._before, self._after):
            yield f"@@ -{_span(hunk.old)} +{_span(hunk.new)} @@"
            yield from hunk.lines


def _lines(text: str) -> list[str]:
    *whole, rest = text.split("\n")
    return [f"{line}\n" for line in whole] + ([rest] if rest else [])


def _span(lines: range) -> str:
    return f"{lines.start + bool(lines)},{len(lines)}"
