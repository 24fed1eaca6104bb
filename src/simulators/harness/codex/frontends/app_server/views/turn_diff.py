"""All that a turn's patches have changed, as git would show it."""

import os
from hashlib import sha1

from simulators.harness.codex.tools import patch_format


class TurnDiff:
    def __init__(self, root: str) -> None:
        self._root = root
        self._files: dict[str, tuple[str, str | None, str | None]] = {}
        """By each file's present name: its first name, its first text and its present text. None: no such file."""

    def add(self, change: patch_format.Change, cwd: str) -> None:
        name, new_name = (self._name(path, cwd) for path in (change.path, change.moved_to or change.path))
        first_name, first_text, _ = self._files.pop(name, (name, change.old_text, None))
        self._files[new_name] = first_name, first_text, None if change.kind == "delete" else change.text

    def __str__(self) -> str:
        files = sorted((first_name, name) for name, (first_name, *_) in self._files.items())
        return "".join(_section(first_name, name, *self._files[name][1:]) for first_name, name in files)

    def _name(self, path: str, cwd: str) -> str:
        return os.path.normpath(os.path.join(cwd, path)).removeprefix(f"{self._root}/")


def _section(old_name: str, new_name: str, old: str | None, new: str | None) -> str:
    if old == new:
        return ""
    mode = "new file mode 100644\n" if old is None else "deleted file mode 100644\n" if new is None else ""
    return (
        f"diff --git a/{old_name} b/{new_name}\n{mode}index {_blob_id(old)}..{_blob_id(new)}\n"
        f"--- {'/dev/null' if old is None else f'a/{old_name}'}\n"
        f"+++ {'/dev/null' if new is None else f'b/{new_name}'}\n"
        f"{patch_format.hunks(old, new, context=3)}"
    )


def _blob_id(text: str | None) -> str:
    if text is None:
        return "0" * 40
    data = text.encode(errors="replace")
    return sha1(b"blob %d\0%s" % (len(data), data), usedforsecurity=False).hexdigest()
