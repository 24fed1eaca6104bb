"""The GEMINI.md files: where they are found, and what they import."""

import os
import re
from collections.abc import Iterable, Sequence

from simulators.clients.gemini import DISCOVERED
from simulators.harness.gemini.settings.config import Config
from simulators.harness.gemini.settings.plugins import Extension
from simulators.harness.system import files

_CODE_OR_IMPORT = r"(?s)(`+).*?\1|(?<!\S)@([./A-Za-z]\S*)"
_DEEPEST_IMPORT = 5


def discovered(config: Config, folders: Sequence[str]) -> str:
    """What is added to the result of the first tool that goes into these folders."""
    memory = contents(config, files_in(config, folders))
    return memory and f"{DISCOVERED}{memory}--- End Project Context ---"


def starting_files(config: Config, extensions: Sequence[Extension]) -> list[str]:
    """Those that a session starts with."""
    extended = [path for extension in extensions for path in extension.context_files]
    return [
        path for path in (*files_in(config, [config.folder]), *extended, *project_files(config)) if read(config, path)
    ]


def contents(config: Config, paths: Iterable[str]) -> str:
    texts = {path: text for path in paths if (text := _with_imports(config, [path]).strip())}
    return "".join(
        f"--- Context from: {path} ---\n{text}\n--- End of Context from: {path} ---\n" for path, text in texts.items()
    )


def files_in(config: Config, folders: Iterable[str]) -> list[str]:
    names = dict.fromkeys([*config.settings.memory_file_names, "GEMINI.md"])
    return [os.path.join(folder, name) for folder in folders for name in names]


def project_files(config: Config) -> list[str]:
    """For each of the workspace's folders, those from the top of its repository down to it."""
    folders = []
    for own in config.workspace_folders():
        top = files.git_root(own) or own
        folders += [folder for folder in reversed(files.ancestors(own)) if len(folder) >= len(top)]
    return files_in(config, dict.fromkeys(folders))


def _with_imports(config: Config, chain: Sequence[str]) -> str:
    """The last file of a chain of imports, with each `@path` outside code replaced by that file."""

    def imported(found: re.Match[str]) -> str:
        if not (name := found[2]):
            return found[0]
        path = os.path.normpath(os.path.join(os.path.dirname(chain[-1]), name))
        top = os.path.dirname(chain[0])
        if path in chain or not os.path.isfile(path) or not files.is_inside(path, files.git_root(top) or top):
            return f"<!-- Import failed: {name} -->"
        text = _with_imports(config, [*chain, path])
        return f"<!-- Imported from: {name} -->\n{text}\n<!-- End of import from: {name} -->"

    text = read(config, chain[-1])
    return re.sub(_CODE_OR_IMPORT, imported, text) if "@" in text and len(chain) <= _DEEPEST_IMPORT else text


def read(config: Config, path: str) -> str:
    try:
        return "" if config.runtime.home.is_off_limits(path) else files.read_optional(path) or ""
    except (OSError, ValueError):
        return ""
