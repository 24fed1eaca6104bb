"""What every layer tells the caller. A front end's subclass decides how it is shown."""

from abc import ABC, abstractmethod

from simulators.conversation import Json, JsonObject
from simulators.harness.runtime import Runtime

_SIGINT = 2


class Events(ABC):
    def __init__(self, runtime: Runtime, is_streaming: bool, is_partial: bool) -> None:
        self._runtime = runtime
        self._console = runtime.console
        self.is_streaming = is_streaming
        self.is_partial = is_partial
        self.is_muted = False
        self.session_id = ""

    @property
    def is_terminated(self) -> bool:
        """A signal other than SIGINT has come, after which nothing more is printed."""
        return self._runtime.cancel.signal not in (0, _SIGINT)

    @abstractmethod
    def emit(self, event: JsonObject) -> None: ...

    def system(self, subtype: str, **fields: Json) -> None:
        self.emit({"type": "system", "subtype": subtype, **fields, **self._stamp()})
        self._console.reached(subtype)

    def inform(self, content: str, level: str = "notice", **fields: Json) -> None:
        self.system("informational", content=content, level=level, **fields)

    def rate_limit(self, info: JsonObject) -> None:
        self.emit({"type": "rate_limit_event", "rate_limit_info": info, **self._stamp()})

    def mode_changed(self, mode: str) -> None:
        """Only a two-way session says so."""

    def message(self, entry: JsonObject, **fields: Json) -> None:
        """A user or assistant entry of the transcript."""
        shared = {key: entry[key] for key in ("type", "message", "uuid", "timestamp")}
        self.emit({**shared, "parent_tool_use_id": None, **fields})

    def partial(self, event: JsonObject, message_id: str, **fields: Json) -> None:
        if self.is_partial:
            ids = {"parent_tool_use_id": None, "api_message_id": message_id}
            self.emit({"type": "stream_event", "event": event, **ids, **fields})

    @abstractmethod
    def result(self, fields: JsonObject, plain: str, recent_usage: JsonObject) -> None:
        """`plain` is the result as the text format has it."""

    def finish(self) -> None:
        """There will be no more results."""

    def _stamp(self) -> JsonObject:
        return {"written_at": self._runtime.clock.iso()} if self.is_streaming else {}
