"""JSON-RPC as the real CLI speaks it: what goes out, and its errors."""

from itertools import count

from simulators.conversation import Json, JsonObject
from simulators.harness.cancel import Cancel
from simulators.harness.errors import Exit
from simulators.harness.host import Questions
from simulators.harness.runtime import Runtime

AUTH_REQUIRED = -32000
METHOD_NOT_FOUND = -32601
INVALID_PARAMS = -32602
# How JavaScript prints an error that a client has sent, and so what the real CLI mostly reports of one.
UNREADABLE = "[object Object]"

_INTERNAL_ERROR = -32603


class RpcError(Exception):
    def __init__(self, code: int, message: str, data: Json = None) -> None:
        super().__init__(message)
        self.fields: JsonObject = {"code": code, "message": message, **({} if data is None else {"data": data})}


def internal_error(details: str | list[JsonObject]) -> RpcError:
    return RpcError(_INTERNAL_ERROR, "Internal error", {"details": details} if isinstance(details, str) else details)


def as_rpc_error(error: Exception) -> RpcError:
    if isinstance(error, RpcError):
        return error
    return internal_error(str(error) if isinstance(error, Exit) else f"sim: {type(error).__name__}: {error}")


class Client:
    """The other end. Any thread may write to it."""

    def __init__(self, runtime: Runtime) -> None:
        self.questions = Questions()
        self._runtime = runtime
        self._is_closed = False
        self._ids = count()

    def close(self) -> None:
        """What the turns still have to say while the process ends is not sent."""
        self._is_closed = True

    def send(self, event: str, message: JsonObject) -> None:
        """A scenario's faults know the message as `event`."""
        try:
            if not self._is_closed:
                self._runtime.console.event(event, {"jsonrpc": "2.0", **message})
        except BrokenPipeError:
            self._runtime.cancel.set()

    def update(self, session_id: str, kind: str, /, **fields: Json) -> None:
        params = {"sessionId": session_id, "update": {"sessionUpdate": kind, **fields}}
        self.send(kind, {"method": "session/update", "params": params})

    def ask(self, method: str, params: JsonObject, cancel: Cancel) -> JsonObject:
        """The whole response, with its `result` or `error`. Raises `Interrupted` or `HostGone`."""
        request = {"id": next(self._ids), "method": method, "params": params}
        response: JsonObject = self.questions.ask(request["id"], lambda: self.send(method, request), cancel)
        return response
