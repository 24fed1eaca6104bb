"""A provider that only relays, and writes down all that passes."""

from simulators import journal
from simulators.engine.script import Script
from simulators.provider.scopes.registry import DEFAULT
from simulators.provider.server import Server
from simulators.testing.provider import Provider


class Relay(Provider):
    """Its `url` is the passthrough route, so that no request is checked, or answered, by anything but the upstream."""

    def __init__(self, upstream: str, key_variable: str, port: int, journal_file: str) -> None:
        self._port = port
        self._journal_file = journal_file
        journal.append(journal_file)
        super().__init__({"provider": {"upstream": {"url": upstream, "api_key_env": key_variable}}})

    def _open(self, script: Script) -> None:
        self._server = Server(script, port=self._port, listener=self._hear)
        self._scope = self._server.scopes.get(DEFAULT)
        self.url = f"{self._server.url}/passthrough"

    def _hear(self, scope: str, entry: journal.Entry) -> None:
        journal.append(self._journal_file, entry.read())
