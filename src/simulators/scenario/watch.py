"""Notices when a scenario file, or one that it includes, has changed."""

import os

from simulators.engine.script import Script
from simulators.scenario import library
from simulators.scenario.loader import Loader


class Watcher:
    def __init__(self, reference: str) -> None:
        self._path = library.locate(reference)
        self._files = {self._path}
        self._loaded = self._seen = self._state()

    def load(self) -> Script:
        """Raises `ScenarioError`, and then goes on watching."""
        loader = Loader()
        try:
            return loader.from_file(self._path)
        finally:
            added = {file: _stamp(file) for file in loader.sources.keys() - self._files}
            self._files |= loader.sources.keys()
            self._loaded = self._seen = self._seen | added

    def has_changed(self) -> bool:
        """Only once two looks agree, so that a file is not read while an editor is still writing it."""
        before, self._seen = self._seen, self._state()
        return self._seen == before != self._loaded

    def _state(self) -> dict[str, object]:
        return {file: _stamp(file) for file in self._files}


def _stamp(path: str) -> object:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
