"""Stdout in each output format. Nothing else in the dialect knows which format was asked for."""

from simulators.conversation import JsonObject
from simulators.harness.claude.settings.config import Config
from simulators.harness.claude.store.events import Events
from simulators.harness.runtime import Runtime


class Printer(Events):
    def __init__(self, runtime: Runtime, config: Config) -> None:
        arguments = config.arguments
        self._format = arguments.last("--output-format", "text")
        is_streaming = self._format == "stream-json"
        super().__init__(runtime, is_streaming, is_partial=is_streaming and "--include-partial-messages" in arguments)
        self._collected: list[JsonObject] | None = [] if self._format == "json" and "--verbose" in arguments else None
        self._results: list[JsonObject] = []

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

    def result(self, fields: JsonObject, plain: str, recent_usage: JsonObject) -> None:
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
