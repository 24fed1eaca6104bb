"""Control requests in both directions.

`host.Questions` will not do here: several questions are out at once, and the first answer can make the others moot.
"""

from __future__ import annotations

from _thread import RLock
from collections.abc import Callable

from simulators.conversation import Json, JsonObject
from simulators.harness.claude.frontends.control.reporter import Reporter
from simulators.harness.formats import lenient
from simulators.harness.services.host import HostGone
from simulators.harness.system.cancel import Bell, Cancel, Interrupted
from simulators.harness.system.clock import Ids


class RequestFailed(Exception):
    """An error response, ours or the host's."""

    def __init__(self, message: str, **fields: Json) -> None:
        super().__init__(message)
        self.fields = fields


class Question:
    """A request to the host. Its bell rings when the answer comes, or when none can."""

    def __init__(self, frame: JsonObject, withdraw: Callable[[], object] | None) -> None:
        self.frame = frame
        self.withdraw = withdraw
        """Tells the host that the answer is no longer wanted. Without it, the question outlives an interrupt."""
        self.bell = Bell()
        self.was_sent = False
        self.response: JsonObject | None = None

    @property
    def answer(self) -> Json:
        """Raises `HostGone` or `RequestFailed`."""
        if self.response is None:
            raise HostGone
        if self.response.get("subtype") == "error":
            raise RequestFailed(lenient.text(self.response, "error"))
        return self.response.get("response")


class Connection:
    def __init__(self, reporter: Reporter) -> None:
        self._reporter = reporter
        # Its own ids, so that a handshake on another thread cannot shift those of the conversation.
        self._ids = Ids(reporter.session_id, "control")
        self._open: dict[str, Question] = {}
        self.has_hung_up = False

    @property
    def lock(self) -> RLock:
        return self._reporter.lock

    def send(self, frame: JsonObject) -> None:
        self._reporter.send(frame)

    def ask(self, request: JsonObject, flush: bool = False) -> Question:
        with self._reporter.lock:
            request_id = self._ids.uuid()
            frame = {"type": "control_request", "request_id": request_id, **({"flush": True} if flush else {})}
            cancellation = {"type": "control_cancel_request", "request_id": request_id}
            question = Question(frame | {"request": request}, lambda: self.send(cancellation))
            if self.has_hung_up:
                question.bell.ring()
            else:
                self._open[request_id], question.was_sent = question, True
                self.send(question.frame)
            return question

    def wait(self, cancel: Cancel, seconds: float | None, *questions: Question) -> bool:
        """Until one of them is settled; False when the time runs out first. An interrupt withdraws them."""
        try:
            return bool(cancel.wait(seconds, read=[question.bell.descriptor for question in questions]))
        except Interrupted:
            self.withdraw(*questions)
            raise

    def withdraw(self, *questions: Question) -> None:
        with self._reporter.lock:
            for question in questions:
                if self._open.pop(question.frame["request_id"], None) and question.withdraw:
                    question.withdraw()

    def withdraw_all(self) -> None:
        self.withdraw(*(question for question in self._open.values() if question.withdraw))

    def pending(self, subtype: str) -> list[JsonObject]:
        return [asked.frame for asked in self._open.values() if asked.frame["request"]["subtype"] == subtype]

    def take(self, frame: JsonObject) -> None:
        """A response for which nobody waits is passed over."""
        response = lenient.mapping(frame, "response")
        if question := self._open.pop(lenient.text(response, "request_id"), None):
            question.response = response
            question.bell.ring()
            if self._reporter.replays:
                self.send(frame)

    def hang_up(self) -> None:
        with self._reporter.lock:
            self.has_hung_up = True
            while self._open:
                self._open.popitem()[1].bell.ring()


class Request:
    """A request from the host."""

    def __init__(self, connection: Connection, frame: JsonObject) -> None:
        self._connection = connection
        self._id = {"request_id": frame["request_id"]} if "request_id" in frame else {}
        self.fields = lenient.mapping(frame, "request")
        self.subtype = str(self.fields.get("subtype", "undefined"))

    def reply(self, response: JsonObject | None = None, **beside: Json) -> None:
        self._respond("success", beside if response is None else {"response": response, **beside})

    def refuse(self, failure: RequestFailed) -> None:
        self._respond("error", {"error": str(failure), **failure.fields})

    def _respond(self, subtype: str, fields: JsonObject) -> None:
        self._connection.send({"type": "control_response", "response": {"subtype": subtype, **self._id, **fields}})
