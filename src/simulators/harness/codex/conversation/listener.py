"""Whoever a conversation reports to, and asks for approval. Each layer declares what it has to tell."""

from simulators.conversation import JsonObject
from simulators.harness.codex.hooks.runner import HookListener
from simulators.harness.codex.tools.context import ToolListener


class Listener(ToolListener, HookListener):
    def warning(self, message: str) -> None: ...

    def turn_started(self) -> None: ...

    def review_started(self, reviewer_turn_id: str) -> None:
        """In place of `turn_started`."""
        self.turn_started()

    def deprecated(self, summary: str, advice: str) -> None:
        self.warning(f"{summary} ({advice})")

    def counted(self) -> None:
        """A stream is over, whole or not, and the thread's usage is up to date."""

    def limited(self, windows: JsonObject) -> None:
        """A subscription's usage limit is reached."""

    def answered(self) -> None:
        """The model has replied without calling a tool."""

    def retrying(self, notice: str, reason: str, status: int | None) -> None: ...


def log_line(time: str, source: str, message: str) -> str:
    return f"{time[:-1]}000Z ERROR {source}: {message}\n"
