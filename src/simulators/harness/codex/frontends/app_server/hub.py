"""What all clients and all threads of one server share."""

import threading
from itertools import count

from simulators.conversation import Json
from simulators.harness.codex.conversation.listener import log_line
from simulators.harness.codex.frontends.app_server.connection import Connection
from simulators.harness.runtime import Runtime
from simulators.harness.services.host import Questions


class Hub:
    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self.lock = threading.Condition()
        """Held while a request is answered and while a turn ends, so that neither sees the other half done."""
        self.connections: list[Connection] = []
        self.questions = Questions()
        self.question_ids = count()

    def broadcast(self, method: str, **params: Json) -> None:
        for connection in list(self.connections):
            connection.notify(method, params)

    def log_error(self, source: str, message: str) -> None:
        self.runtime.console.err(log_line(self.runtime.clock.iso(), source, message))
