"""CLAUDE.md and the other files of instructions that go before the first prompt."""

import os
import re
from collections.abc import Iterator

from simulators.harness.claude.settings.config import Config
from simulators.harness.system import files

_IN_EACH_FOLDER = {"CLAUDE.md": "project", ".claude/CLAUDE.md": "project", "CLAUDE.local.md": "local"}


class Memory:
    def __init__(self, path: str, scope: str, text: str, load_reason: str) -> None:
        self.path = path
        self.scope = scope
        self.text = text
        self.load_reason = load_reason


def load(config: Config) -> list[Memory]:
    """The most general first."""
    places = {os.path.join(config.dir, "CLAUDE.md"): "user"}
    for folder in reversed(files.ancestors(config.cwd)):
        for name, scope in _IN_EACH_FOLDER.items():
            places.setdefault(os.path.join(folder, name), scope)
    for scope, folder in config.folders().items():
        walk = os.walk(os.path.join(folder, "rules"))
        rules = sorted(os.path.join(below, name) for below, _, names in walk for name in names if name.endswith(".md"))
        places |= dict.fromkeys(rules, scope)
    seen: set[str] = set()
    wanted = [(path, scope) for path, scope in places.items() if scope in config.scopes and not config.bare]
    return [memory for path, scope in wanted for memory in _read(config, path, scope, "session_start", seen)]


def _read(config: Config, path: str, scope: str, reason: str, seen: set[str]) -> Iterator[Memory]:
    """A file, and those that it includes with `@path`."""
    if path in seen or not _is_readable(config, path):
        return
    from simulators.harness.claude.settings import front_matter

    seen.add(path)
    text = files.read_optional(path) or ""
    # A rule that is limited to some paths is not loaded at the start.
    if front_matter.split(text)[0].get("paths"):
        return
    yield Memory(path, scope, text, reason)
    for given in re.findall(r"(?<!\S)@([\w./~-]+)", text) if "@" in text else ():
        included = config.absolute(given, os.path.dirname(path))
        if scope == "user" or included.startswith(os.path.join(config.cwd, "")):
            yield from _read(config, included, scope, "include", seen)


def _is_readable(config: Config, path: str) -> bool:
    # Most of the places are empty, which is quicker to find out, but the account's own may not even be looked at.
    if "/." not in path and not os.path.lexists(path):
        return False
    return config.may_use(path) and os.path.isfile(path) and os.access(path, os.R_OK)
