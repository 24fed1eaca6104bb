"""Whoever a conversation reports to, and asks for approval."""

from simulators.conversation import JsonObject


class Item:
    """A thing that a caller sees happen: a message, a command, a file change or an MCP call."""

    def __init__(self, kind: str, fields: JsonObject, cwd: str = "") -> None:
        self.kind = kind
        self.fields = fields
        self.cwd = cwd
        self.duration_ms = 0


class Host:
    def warning(self, message: str) -> None: ...

    def log_error(self, source: str, message: str) -> None:
        """A line of the real CLI's log."""

    def turn_started(self) -> None: ...

    def item_started(self, item: Item) -> None: ...

    def item_completed(self, item: Item) -> None: ...

    def plan_updated(self, steps: list[JsonObject], explanation: str) -> None: ...

    def hook_started(self, event: str) -> None: ...

    def hook_finished(self, event: str, status: str) -> None: ...

    def compacted(self) -> None: ...

    def retrying(self, notice: str, reason: str) -> None: ...

    def approves(self, item: Item) -> bool | None:
        """None: there is nobody to ask."""
        return None
