"""Compiled scenarios on disk, so that a fake CLI starts without YAML, pydantic or Jinja.

An entry is JSON and never code. It counts only for the very path that it was made for, and only while every file that
went into it has the same content and the compiler is the same. A cache that cannot be read or written only costs time.
"""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING

from simulators import folders
from simulators.seeded import digest

if TYPE_CHECKING:
    from simulators.engine.script import Script

_MOST_ENTRIES = 4096


def read(path: str) -> Script | None:
    try:
        with open(_entry(path), "rb") as file:
            entry = json.load(file)
        if (entry["path"], entry["compiler"]) != (path, _compiler()) or not os.path.isfile(path):
            return None
        for source, fingerprint in entry["sources"].items():
            with open(source, "rb") as file:
                if _fingerprint(file.read()) != fingerprint:
                    return None
        script: Script = entry["script"]
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return None
    return script


def write(path: str, script: Script, sources: Mapping[str, bytes]) -> None:
    fingerprints = {source: _fingerprint(content) for source, content in sources.items()}
    try:
        target = _entry(path)
        draft = f"{target}.{os.urandom(4).hex()}"
        file = open(draft, "x")  # noqa: SIM115
        try:
            with file:
                json.dump({"path": path, "compiler": _compiler(), "sources": fingerprints, "script": script}, file)
            os.replace(draft, target)
        except OSError:
            os.unlink(draft)
    except OSError:
        return


def _entry(path: str) -> str:
    # Paths share a fixed number of slots, which bounds the folder without anybody having to sweep it.
    return os.path.join(folders.scratch("compiled"), f"{int(digest(path), 16) % _MOST_ENTRIES}.json")


def _fingerprint(content: bytes) -> str:
    return digest(content.decode("latin-1"))


@cache
def _compiler() -> str:
    with os.scandir(os.path.dirname(__file__)) as files:
        modules = [(file.path, file.stat()) for file in files if file.name.endswith(".py")]
    # An installer may set the time of the content, but not that of the inode.
    return digest(*sorted((path, status.st_mtime_ns, status.st_ctime_ns) for path, status in modules))
