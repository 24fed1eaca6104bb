"""Stdout in each output format. Nothing else in the dialect knows which format was asked for."""

from simulators.conversation import Json, JsonObject
from simulators.harness.claude.settings.config import Config
from simulators.harness.runtime import Runtime


class Events:
    def __init__(self, runtime: Runtime, config: Config) -> None:
        arguments = config.arguments
        self._runtime = runtime
        self._console = runtime.console
        self._format = arguments.last("--output-format", "text")
        self._collected: list[JsonObject] | None = [] if self._format == "json" and "--verbose" in arguments else None
        self._results: list[JsonObject] = []
        self.is_streaming = self._format == "stream-json"
        self.is_partial = self.is_streaming and "--include-partial-messages" in arguments
        self.is_muted = False
        self.session_id = ""

    def emit(self, event: JsonObject) -> None:
        """Adds `session_id` and `uuid` to an event that lacks them."""
        if self.is_muted:
            return
        event.setdefault("session_id", self.session_id)
        event["uuid"] = event.get("uuid") or self._runtime.ids.uuid()
        if self.is_streaming:
            self._console.event(event["type"], event)
            return
        if self._collected is not None:
            self._collected.append(event)
        if event["type"] != "result":
            self._console.reached(event["type"])

    def system(self, subtype: str, **fields: Json) -> None:
        self.emit({"type": "system", "subtype": subtype, **fields, **self._stamp()})
        self._console.reached(subtype)

    def inform(self, content: str, level: str = "notice", **fields: Json) -> None:
        self.system("informational", content=content, level=level, **fields)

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

    def result(self, fields: JsonObject, plain: str, recent_usage: JsonObject) -> None:
        """`plain` is the result as the text format has it."""
        streamed = {"model_usage_since_last_result": recent_usage} if self.is_streaming else {}
        result = {"type": "result", **fields, **streamed, **self._stamp()}
        self._results.append(result)
        self.emit(result)
        if self._format == "text" and not self.is_muted:
            self._console.out(plain.removesuffix("\n") + "\n")
            self._console.reached("result")

    def finish(self) -> None:
        """The JSON format is one document, so it waits for the last result."""
        if self._format == "json" and self._results and not self.is_muted:
            *earlier, last = self._results
            last |= {"earlier_results": [result.get("result", "") for result in earlier]} if earlier else {}
            self._console.event("result", self._collected or last)

    def _stamp(self) -> JsonObject:
        return {"written_at": self._runtime.clock.iso()} if self.is_streaming else {}
