"""The client, one of its requests, and the errors that it is sent."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

from simulators.conversation import JsonObject
from simulators.harness.formats import lenient
from simulators.harness.formats.jsonrpc import INTERNAL_ERROR, RequestFailed
from simulators.harness.runtime import Runtime
from simulators.harness.services.host import HostGone, Questions
from simulators.harness.system.cancel import Cancel
from simulators.harness.system.errors import Exit

AUTH_REQUIRED = -32000
# How JavaScript prints an error that a client has sent, and so what the real CLI mostly reports of one.
UNREADABLE = "[object Object]"


def internal_error(details: str | list[JsonObject]) -> RequestFailed:
    return RequestFailed(
        "Internal error", INTERNAL_ERROR, {"details": details} if isinstance(details, str) else details
    )


class Connection:
    """Any thread may write to it."""

    def __init__(self, runtime: Runtime) -> None:
        self.questions = Questions()
        self.is_open = True
        """What the turns still have to say while the process ends is not sent."""
        self._runtime = runtime
        self._ids = count()
        runtime.console.on_reader_gone = runtime.cancel.set

    def send(self, event: str, message: JsonObject) -> None:
        """A scenario's faults know the message as `event`."""
        if self.is_open:
            self._runtime.console.event(event, {"jsonrpc": "2.0", **message})

    def ask(self, method: str, params: JsonObject, cancel: Cancel) -> JsonObject:
        """The whole response, with its `result` or `error`. Raises `Interrupted` or `HostGone`."""
        request = {"id": next(self._ids), "method": method, "params": params}
        response: JsonObject = self.questions.ask(request["id"], lambda: self.send(method, request), cancel)
        return response

    def log(self, line: str) -> None:
        self._runtime.console.err(f"{line}\n")


class Request:
    def __init__(self, connection: Connection, message: JsonObject) -> None:
        self._connection = connection
        self._id = message["id"]
        self.method = message["method"]
        self.params = lenient.mapping(message, "params")

    def reply(self, result: JsonObject) -> None:
        self._respond(result=result)

    def refuse(self, failure: RequestFailed) -> None:
        cause = lenient.text(failure.fields, "data", "details") or failure
        self._connection.log(f"Error handling request {self.method}: {cause}")
        self._respond(error=failure.fields)

    @contextmanager
    def refusing_errors(self) -> Iterator[None]:
        """Whatever goes wrong, a client that is still there is not left waiting."""
        try:
            yield
        except HostGone:
            return
        except RequestFailed as failure:
            self.refuse(failure)
        except Exit as stop:
            self.refuse(internal_error(str(stop)))
        except Exception as error:
            self.refuse(internal_error(f"sim: {type(error).__name__}: {error}"))

    def _respond(self, **fields: JsonObject) -> None:
        self._connection.send("result" if self.method == "session/prompt" else "response", {"id": self._id, **fields})
