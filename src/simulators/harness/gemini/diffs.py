"""A change to a file, as the model and the user are shown it."""

import os
from collections.abc import Iterator
from difflib import SequenceMatcher

from simulators.conversation import JsonObject

_PATCH_CONTEXT = 3
_SNIPPET_CONTEXT = 5


class Change:
    def __init__(self, path: str, old: str, new: str) -> None:
        self.path, self.old, self.new = path, old, new
        self._before, self._after = _lines(old), _lines(new)
        self._edits = [edit for edit in self._matcher().get_opcodes() if edit[0] != "equal"]
        self.removed = [line for _, start, end, _, _ in self._edits for line in self._before[start:end]]
        self.added = [line for _, _, _, start, end in self._edits for line in self._after[start:end]]

    def fields(self, old_label: str, new_label: str) -> JsonObject:
        name = os.path.basename(self.path)
        head = f"Index: {name}\n{'=' * 67}\n--- {name}\t{old_label}\n+++ {name}\t{new_label}\n"
        patch = head + "".join(self._hunks())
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

    def _matcher(self) -> "SequenceMatcher[str]":
        return SequenceMatcher(None, self._before, self._after)

    def _hunks(self) -> Iterator[str]:
        for group in self._matcher().get_grouped_opcodes(_PATCH_CONTEXT):
            yield f"@@ -{_span(group[0][1], group[-1][2])} +{_span(group[0][3], group[-1][4])} @@\n"
            for kind, old_start, old_end, new_start, new_end in group:
                yield from _marked(" " if kind == "equal" else "-", self._before[old_start:old_end])
                yield from _marked("+", [] if kind == "equal" else self._after[new_start:new_end])


def _lines(text: str) -> list[str]:
    *whole, rest = text.split("\n")
    return [f"{line}\n" for line in whole] + ([rest] if rest else [])


def _span(start: int, end: int) -> str:
    return f"{start + (end > start)},{end - start}"


def _marked(mark: str, lines: list[str]) -> list[str]:
    return [mark + line + ("" if line.endswith("\n") else "\n\\ No newline at end of file\n") for line in lines]
