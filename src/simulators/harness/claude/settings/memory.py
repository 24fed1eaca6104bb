"""CLAUDE.md and the other files of instructions that go before the first prompt."""

import os
import re
from collections.abc import Iterator

from simulators.conversation import JsonObject
from simulators.harness.claude.settings.config import Config
from simulators.harness.formats import lenient
from simulators.harness.system import files

_IN_EACH_FOLDER = {"CLAUDE.md": "project", ".claude/CLAUDE.md": "project", "CLAUDE.local.md": "local"}
# A comment on lines of its own is for people, unless it stands in a block of code.
_CODE_OR_COMMENT = r"(?ms)^ {0,3}(?:(```.*?^ {0,3}```)|<!--.*?-->)"
_COMMA = r",(?![^{]*\})"


class Memory:
    def __init__(self, path: str, scope: str, text: str, load_reason: str) -> None:
        self.path = path
        self.scope = scope
        self.text = text
        self.load_reason = load_reason

    def describe(self) -> JsonObject:
        return {"file_path": self.path, "memory_type": self.scope.title(), "load_reason": self.load_reason}


def load(config: Config) -> list[Memory]:
    """The most general first."""
    places = {os.path.join(config.dir, "CLAUDE.md"): "user"}
    for folder in reversed(files.ancestors(config.cwd)):
        for name, scope in _IN_EACH_FOLDER.items():
            places.setdefault(os.path.join(folder, name), scope)
    places |= _rules(config)
    for folder in config.added_folders if config.is_on("CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD") else ():
        places |= {os.path.join(folder, name): scope for name, scope in _IN_EACH_FOLDER.items()}
    seen: set[str] = set()
    wanted = [(path, scope) for path, scope in places.items() if scope in config.scopes and not config.bare]
    found = [memory for path, scope in wanted for memory in _read(config, path, scope, "session_start", seen)]
    if config.bare or "project" not in config.scopes or any(_is_of_a_folder(memory) for memory in found):
        return found
    shared = (os.path.join(folder, "AGENTS.md") for folder in reversed(files.ancestors(config.cwd)))
    return found + [memory for path in shared for memory in _read(config, path, "project", "session_start", seen)]


def _is_of_a_folder(memory: Memory) -> bool:
    """One such file, and AGENTS.md is not read."""
    return memory.scope != "user" and memory.path.endswith(tuple(_IN_EACH_FOLDER))


def own_notes(config: Config, folder: str) -> str:
    """What the model has written down about the project in earlier sessions."""
    is_off = (
        config.is_on("CLAUDE_CODE_DISABLE_AUTO_MEMORY") or config.settings.document.get("autoMemoryEnabled") is False
    )
    if is_off or config.bare or not os.path.isdir(folder):
        return ""
    from simulators.harness.claude.settings import agent_memory

    return agent_memory.prompt(folder)


def for_file(config: Config, file: str, seen: set[str]) -> list[Memory]:
    """What reading a file of the project adds: its folders' instructions, and the rules whose `paths` cover it."""
    if config.bare or not files.is_inside(file, config.cwd):
        return []
    below = [folder for folder in files.ancestors(os.path.dirname(file)) if len(folder) > len(config.cwd)]
    nested = {
        os.path.join(folder, name): scope for folder in reversed(below) for name, scope in _IN_EACH_FOLDER.items()
    }
    return [
        memory
        for places, reason in ((nested, "nested_traversal"), (_rules(config), "path_glob_match"))
        for path, scope in places.items()
        if scope in config.scopes
        for memory in _read(config, path, scope, reason, seen, os.path.relpath(file, config.cwd))
    ]


def _rules(config: Config) -> dict[str, str]:
    """The scope of each file."""
    return {
        path: scope
        for scope, folder in config.folders().items()
        for path in sorted(files.below(os.path.join(folder, "rules")))
        if path.endswith(".md")
    }


def _read(config: Config, path: str, scope: str, reason: str, seen: set[str], file: str = "") -> Iterator[Memory]:
    """A file, and those that it includes with `@path`."""
    if path in seen or not _is_readable(config, path):
        return
    from simulators.harness.claude.settings import front_matter
    from simulators.harness.formats import globs

    text = files.read_optional(path) or ""
    limits = lenient.strings(front_matter.split(text)[0], "paths")
    if any(globs.matches(glob, path) for glob in config.settings.excluded_memories):
        return
    if limits and not (file and any(_covers(glob, file) for limit in limits for glob in re.split(_COMMA, limit))):
        return
    seen.add(path)
    if "<!--" in text:
        text = re.sub(_CODE_OR_COMMENT, r"\1", text)
    yield Memory(path, scope, text, reason)
    for given in re.findall(r"(?<!\S)@([\w./~-]+)", text) if "@" in text else ():
        included = config.absolute(given, os.path.dirname(path))
        if scope == "user" or included.startswith(os.path.join(config.cwd, "")):
            yield from _read(config, included, scope, "include", seen)


def _covers(glob: str, file: str) -> bool:
    """As in .gitignore."""
    from simulators.harness.formats import globs

    glob = glob.strip().rstrip("/")
    return globs.matches(f"{glob.removeprefix('/') if '/' in glob else f'**/{glob}'}/**", f"{file}/")


def _is_readable(config: Config, path: str) -> bool:
    # Most of the places are empty, which is quicker to find out, but the account's own may not even be looked at.
    if "/." not in path and not os.path.lexists(path):
        return False
    return config.may_use(path) and os.path.isfile(path) and os.access(path, os.R_OK)
