"""One client, and one of its requests."""

from collections.abc import Callable

from simulators.conversation import Json, JsonObject
from simulators.harness.codex.settings.config import Client
from simulators.harness.formats.jsonrpc import RequestFailed
from simulators.harness.system.clock import Clock


class Connection:
    def __init__(self, write: Callable[[JsonObject], None], clock: Clock) -> None:
        """`write` raises `OSError` when the client has gone."""
        self._write = write
        self._clock = clock
        self.is_open = True
        self.client: Client | None = None
        """Set by `initialize`."""
        self.capabilities: JsonObject = {}

    def send(self, message: JsonObject) -> None:
        try:
            if self.is_open:
                self._write(message)
        except OSError:
            self.is_open = False

    def notify(self, method: str, params: JsonObject) -> None:
        if self.client and method not in (self.capabilities.get("optOutNotificationMethods") or ()):
            self.send({"method": method, "params": params, "emittedAtMs": self._clock.now()})


class Request:
    def __init__(self, connection: Connection, identifier: int | str, params: JsonObject) -> None:
        self.connection = connection
        self._id = identifier
        self.params = {name: value for name, value in params.items() if value is not None}

    def reply(self, result: Json) -> None:
        self.connection.send({"id": self._id, "result": result})

    def refuse(self, failure: RequestFailed) -> None:
        self.connection.send({"error": failure.fields, "id": self._id})
