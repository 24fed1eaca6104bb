"""How each output format prints a one-shot run."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING

from simulators.conversation import Call, JsonObject
from simulators.harness.gemini.conversation.events import Listener, Severity
from simulators.harness.gemini.frontends.stops import Stop
from simulators.harness.gemini.settings.config import Config
from simulators.harness.gemini.store.stats import Stats
from simulators.harness.gemini.store.transcript import shown_id
from simulators.harness.gemini.tools.ansi import without_ansi

if TYPE_CHECKING:
    from simulators.harness.gemini.tools.events import ShownCall


class Printer(Listener):
    """A one-shot run's output. In formats without events, the console is still told when each would have come."""

    def __init__(self, config: Config, session_id: str, stats: Stats) -> None:
        self._console = config.runtime.console
        self._clock = config.runtime.clock
        self._arguments = config.arguments
        self._raw = "--raw-output" in config.arguments or "--accept-raw-output-risk" in config.arguments
        self._session_id = session_id
        self._stats = stats
        self._started = self._clock.now()

    def begin(self, model: str) -> None:
        self._emit("init", session_id=self._session_id, model=model)

    def prompt(self, text: str) -> None:
        self._emit("message", role="user", content=text)

    def text(self, piece: str) -> None:
        piece = piece if self._raw else without_ansi(piece)
        self._say(piece)
        self._emit("message", role="assistant", content=piece, delta=True)

    def call(self, call: Call) -> None:
        self._emit("tool_use", tool_name=call.name, tool_id=shown_id(call), parameters=call.args)

    def results(self, uses: Sequence[ShownCall]) -> None:
        for use in uses:
            outcome = use.outcome
            fields: JsonObject = {"output": outcome.display} if isinstance(outcome.display, str) else {}
            if outcome.error:
                fields["error"] = {"type": outcome.error, "message": outcome.message}
            self._emit("tool_result", tool_id=shown_id(use.call), status=outcome.status, **fields)
            if outcome.error:
                self._console.err(f"Error executing tool {use.call.name}: {fields.get('output') or outcome.message}\n")

    def warning(self, message: str, severity: Severity = "warning") -> None:
        self._emit("error", severity=severity, message=without_ansi(message))

    def stopped(self, reason: str, by_tool: bool) -> None:
        """A hook has ended the run, which counts as a success."""

    def finish(self, problem: str = "") -> None:
        """`problem` is a reply that never became valid, which is an error that still exits with 0."""
        if problem:
            self._emit("error", severity="error", message=problem)
        stats = self._stats.in_brief(self._clock.now() - self._started)
        self._emit("result", status="error" if problem else "success", stats=stats)

    def fail(self, stop: Stop) -> int:
        """Gives the exit status."""
        error = {"type": stop.kind, "message": stop.headline}
        self._emit("result", status="error", error=error, stats=self._stats.in_brief(0))
        return stop.code % 256

    def refuse(self, stop: Stop) -> int:
        """As `fail`, before the run has begun."""
        self._console.err(stop.message + "\n")
        return stop.code

    def _say(self, piece: str) -> None:
        """Take a piece of the answer."""

    def _emit(self, name: str, **fields: object) -> None:
        self._console.reached(name)


class StreamPrinter(Printer):
    def _emit(self, name: str, **fields: object) -> None:
        self._console.event(name, {"type": name, "timestamp": self._clock.iso(), **fields})


class TextPrinter(Printer):
    _line_is_open = False

    def begin(self, model: str) -> None:
        if "--raw-output" in self._arguments and "--accept-raw-output-risk" not in self._arguments:
            self._console.err("[WARNING] --raw-output is enabled. Model output is not sanitized.\n")
        super().begin(model)

    def tools_begin(self) -> None:
        self._end_line()

    def warning(self, message: str, severity: Severity = "warning") -> None:
        self._console.err(f"[{severity.upper()}] {message}\n")
        super().warning(message, severity)

    def stopped(self, reason: str, by_tool: bool) -> None:
        self._console.err(f"Agent execution stopped: {reason}\n")

    def finish(self, problem: str = "") -> None:
        self._console.err(f"[ERROR] {problem}\n" if problem else "")
        self._end_line()
        super().finish(problem)

    def fail(self, stop: Stop) -> int:
        self._console.err(stop.in_text + "\n")
        status = super().fail(stop)
        return 1 if stop.from_api else status

    def _say(self, piece: str) -> None:
        self._console.out(piece)
        self._line_is_open = not piece.endswith("\n") if piece else self._line_is_open

    def _end_line(self) -> None:
        self._say("\n" if self._line_is_open else "")


class JsonPrinter(Printer):
    def __init__(self, config: Config, session_id: str, stats: Stats) -> None:
        super().__init__(config, session_id, stats)
        self._response: list[str] = []
        self._warnings: list[str] = []

    def results(self, uses: Sequence[ShownCall]) -> None:
        super().results(uses)
        if not any(use.outcome.stops_the_run for use in uses):
            self._response.clear()

    def warning(self, message: str, severity: Severity = "warning") -> None:
        self._warnings.append(without_ansi(message))
        super().warning(message, severity)

    def stopped(self, reason: str, by_tool: bool) -> None:
        self._warnings += [] if by_tool else [f"Agent execution stopped: {reason}"]

    def finish(self, problem: str = "") -> None:
        fields: JsonObject = {"response": without_ansi("".join(self._response)), "stats": self._stats.in_full()}
        if problem:
            fields["error"] = {"type": "INVALID_STREAM", "message": problem}
        if self._warnings:
            fields["warnings"] = self._warnings
        self._console.out(self._document(fields))
        super().finish(problem)

    def fail(self, stop: Stop) -> int:
        self._console.err(f"[ERROR] {self._error(stop)}\n")
        return super().fail(stop)

    def refuse(self, stop: Stop) -> int:
        self._console.err(self._error(stop) + "\n")
        return stop.code

    def _say(self, piece: str) -> None:
        self._response.append(piece)

    def _error(self, stop: Stop) -> str:
        return self._document({"error": {"type": stop.kind, "message": stop.message, "code": stop.code}})

    def _document(self, fields: JsonObject) -> str:
        return json.dumps({"session_id": self._session_id, **fields}, indent=2, ensure_ascii=False)


def printer_for(config: Config, session_id: str, stats: Stats) -> Printer:
    name = config.arguments.last("--output-format") or config.settings.output_format
    return {"json": JsonPrinter, "stream-json": StreamPrinter}.get(name, TextPrinter)(config, session_id, stats)
