"""The clients that follow one thread."""

from simulators.conversation import Json, JsonObject
from simulators.harness.codex.frontends.app_server.connection import Connection
from simulators.harness.codex.frontends.app_server.hub import Hub
from simulators.harness.system.cancel import Cancel


class Audience:
    def __init__(self, hub: Hub, thread_id: str) -> None:
        self.hub = hub
        self.members: list[Connection] = []
        self.status: JsonObject = {"type": "idle"}
        self._thread_id = thread_id
        self._questions: dict[int, JsonObject] = {}
        self._unresolved: list[int] = []

    def admit(self, connection: Connection) -> None:
        """A client that comes late is asked what is still open."""
        if connection not in self.members:
            self.members.append(connection)
            for question in list(self._questions.values()):
                connection.send(question)

    def send(self, method: str, params: JsonObject) -> None:
        for connection in list(self.members):
            connection.notify(method, params)

    def tell(self, method: str, /, **params: Json) -> None:
        self.send(method, {"threadId": self._thread_id, **params})

    def set_status(self, name: str, *flags: str) -> None:
        self.status = {"type": name} | ({"activeFlags": list(flags)} if name == "active" else {})
        self.hub.broadcast("thread/status/changed", threadId=self._thread_id, status=self.status)

    def ask(self, method: str, params: JsonObject, cancel: Cancel, waiting: str = "") -> JsonObject:
        """The first response from any client, whole. `waiting` is the status flag, if any. Raises `Interrupted`."""
        number = next(self.hub.question_ids)

        def send() -> None:
            with self.hub.lock:
                question = {"method": method, "id": number, "params": {"threadId": self._thread_id, **params}}
                self._questions[number] = question
                for connection in self.members:
                    connection.send(question)

        if waiting:
            self._unresolved.append(number)
            self.set_status("active", waiting)
        try:
            response: JsonObject = self.hub.questions.ask(number, send, cancel)
        finally:
            self._questions.pop(number, None)
        if waiting:
            self.resolve()
            self.set_status("active")
        return response

    def resolve(self) -> None:
        """Say that no answer is awaited any more."""
        while self._unresolved:
            self.tell("serverRequest/resolved", requestId=self._unresolved.pop(0))
