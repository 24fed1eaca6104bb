"""Glob patterns, and the files that `.gitignore` and `.geminiignore` hide from tools."""

import os
import re
from collections.abc import Iterator

from simulators.conversation import JsonObject
from simulators.harness import files, loose
from simulators.harness.gemini.config import Config

_GLOB_TOKENS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]", "{": "(?:", "}": ")", "[": "[", "]": "]"}


class Ignores:
    def __init__(self, config: Config, options: JsonObject) -> None:
        """`options` are a call's own, which win over the settings."""
        self._root = config.cwd
        git = config.get("context.fileFiltering.respectGitIgnore", True)
        gemini = config.get("context.fileFiltering.respectGeminiIgnore", True)
        self._git = loose.typed(options, "respect_git_ignore", default=git) and bool(files.git_root(config.cwd))
        self._gemini = loose.typed(options, "respect_gemini_ignore", default=gemini)
        self._patterns: dict[str, list[str]] = {}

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
            for pattern in self._read(os.path.join(folder, name)):
                if _covers(pattern.removeprefix("!"), os.path.relpath(path, folder), is_folder):
                    hidden = not pattern.startswith("!")
        return hidden

    def _lists_for(self, path: str) -> Iterator[tuple[str, str]]:
        if self._git:
            yield self._root, ".git/info/exclude"
            above = reversed(files.ancestors(os.path.dirname(path)))
            yield from ((folder, ".gitignore") for folder in above if len(folder) >= len(self._root))
        if self._gemini:
            yield self._root, ".geminiignore"

    def _read(self, path: str) -> list[str]:
        if path not in self._patterns:
            lines = (files.read_optional(path) or "").splitlines() if os.access(path, os.R_OK) else []
            self._patterns[path] = [line.strip() for line in lines if line.strip() and not line.startswith("#")]
        return self._patterns[path]


def matches_glob(glob: str, path: str, case_sensitive: bool = True) -> bool:
    def translated(token: re.Match[str]) -> str:
        if token[0] == "," and glob.rfind("{", 0, token.start()) > glob.rfind("}", 0, token.start()):
            return "|"
        return _GLOB_TOKENS.get(token[0], token[0] if token[0] == "-" else re.escape(token[0]))

    try:
        regex = re.sub(r"\*\*/?|.", translated, glob)
        return re.fullmatch(regex, path, 0 if case_sensitive else re.I) is not None
    except re.error:
        return glob == path


def _covers(pattern: str, path: str, is_folder: bool) -> bool:
    if pattern.endswith("/") and not is_folder:
        return False
    glob = pattern.rstrip("/")
    return matches_glob(glob.lstrip("/"), path if "/" in glob else os.path.basename(path))
