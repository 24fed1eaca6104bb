"""The server that the tests of one process share."""

import os
from collections.abc import Iterable, Mapping

from simulators import scenario
from simulators.provider import environment
from simulators.provider.scopes.succession import RUNNING
from simulators.provider.server import Server
from simulators.redaction import redact


class Suite:
    def __init__(self) -> None:
        self.server = Server(scenario.load("hello"))

    def point_environment(self) -> "Pointing":
        """At whichever test is running when a request comes."""
        return Pointing(f"{self.server.url}/scopes/{RUNNING}")

    def take_strays(self) -> list[str]:
        return list(map(redact, self.server.call(self.server.scopes.succession.take_strays)))


class Pointing:
    """A change to this process's environment. Undoing it spares what others have changed since."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._ours = environment.changes(url, environment.DUMMY_KEY, os.environ)
        self._before = {name: os.environ.get(name) for name in self._ours}
        _change(self._ours)

    def undo(self) -> None:
        self._restore(self._ours)

    def undo_access(self) -> None:
        """Addresses and keys. A default, such as a region, stays: somebody may have set the same value since."""
        key = environment.DUMMY_KEY
        self._restore(name for name, value in self._ours.items() if value in (None, key) or self._url in str(value))

    def _restore(self, names: Iterable[str]) -> None:
        _change({name: self._before[name] for name in names if os.environ.get(name) == self._ours[name]})


def _change(variables: Mapping[str, str | None]) -> None:
    for name, value in variables.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value
