"""The files that `.gitignore` and `.geminiignore` hide from tools."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from simulators.conversation import JsonObject
from simulators.harness.formats import lenient
from simulators.harness.gemini.settings.config import Config
from simulators.harness.system import files

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

# Markers that end a path or a pattern. No real name holds a NUL.
_FOLDER, _FILE, _EITHER = "\0d", "\0f", "\0?"


class Ignores:
    def __init__(self, config: Config, options: JsonObject) -> None:
        """`options` are a call's own, which win over the settings."""
        self._root = config.cwd
        git = config.settings.respects_git_ignore
        gemini = config.settings.respects_gemini_ignore
        self._git = lenient.typed(options, "respect_git_ignore", default=git) and bool(files.git_root(config.cwd))
        self._gemini = lenient.typed(options, "respect_gemini_ignore", default=gemini)
        self._specs: dict[str, GitIgnoreSpec | None] = {}

    def hide(self, path: str) -> bool:
        """The path itself is taken for a file, so `build/` hides what is in that folder but not its name."""
        if not path.startswith(os.path.join(self._root, "")):
            return False
        steps = [step for step in reversed(files.ancestors(path)) if len(step) > len(self._root)]
        return any(self._hides_entry(step, is_folder=step != path) for step in steps)

    def _hides_entry(self, path: str, is_folder: bool) -> bool:
        """The last pattern that matches decides."""
        hidden = self._git and os.path.basename(path) == ".git"
        for folder, name in self._lists_for(path):
            if spec := self._read(os.path.join(folder, name)):
                verdict = spec.check_file(f"{os.path.relpath(path, folder)}/{_FOLDER if is_folder else _FILE}").include
                hidden = hidden if verdict is None else verdict
        return hidden

    def _lists_for(self, path: str) -> Iterator[tuple[str, str]]:
        if self._git:
            yield self._root, ".git/info/exclude"
            above = reversed(files.ancestors(os.path.dirname(path)))
            yield from ((folder, ".gitignore") for folder in above if len(folder) >= len(self._root))
        if self._gemini:
            yield self._root, ".geminiignore"

    def _read(self, path: str) -> GitIgnoreSpec | None:
        if path not in self._specs:
            text = files.read_optional(path) if os.access(path, os.R_OK) else None
            self._specs[path] = _compiled(text) if text else None
        return self._specs[path]


def _compiled(text: str) -> GitIgnoreSpec:
    """As git does, passes over a malformed line."""
    from pathspec import GitIgnoreSpec

    patterns: list[Any] = []
    for line in text.splitlines():
        try:
            patterns += GitIgnoreSpec.from_lines([_for_entries(line.lstrip())]).patterns
        except (ValueError, re.error):
            continue
    return GitIgnoreSpec(patterns)


def _for_entries(line: str) -> str:
    """To git, a line is about an entry itself. To pathspec it is also about all below, unless it ends in a marker."""
    negation, glob, slash = re.split(r"^(!?)(.*?)(/?)(?<!\\)\s*$", line)[1:4]
    if not glob or line.startswith("#"):
        return ""
    glob = glob if "/" in glob else f"**/{glob}"
    return f"{negation}{glob}{'/*' * glob.endswith('/**')}/{_FOLDER if slash else _EITHER}"
