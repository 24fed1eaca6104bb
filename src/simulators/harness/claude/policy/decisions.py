"""What the policy answers, and what it suggests allowing for the future."""

import os
from typing import Literal

from simulators.conversation import JsonObject
from simulators.harness.claude.settings.flags import Mode
from simulators.harness.claude.store.workspace import Workspace

_PROTECTED = {".claude", ".git", ".vscode", ".idea", ".mcp.json", ".claude.json", ".gitconfig", ".bashrc", ".zshrc"}


class Decision:
    def __init__(
        self,
        behavior: Literal["allow", "ask", "deny"],
        kind: Literal["", "hook", "mode", "other", "rule", "safetyCheck", "subcommandResults", "workingDir"] = "",
        message: str = "",
        reason: str = "",
        suggestions: list[JsonObject] | None = None,
    ) -> None:
        """`kind` and `reason` are the `decision_reason_type` and `decision_reason` of the events."""
        self.behavior = behavior
        self.kind = kind
        self.message = message
        self.reason = reason
        self.suggestions = suggestions or []
        self.blocked_path = ""
        """The file that makes a shell command need approval."""
        self.own_rules: list[JsonObject] = []
        """A further suggestion for such a command, which only a host is given."""


def is_protected(workspace: Workspace, path: str) -> bool:
    """Files that decide what runs next, which no mode or rule short of bypassing lets the model change."""
    return not _PROTECTED.isdisjoint(os.path.relpath(path, workspace.root).split("/"))


def ungranted(action: str) -> str:
    return f"Claude requested permissions to {action}, but you haven't granted it yet."


def allow_rules(added: list[JsonObject], destination: str = "localSettings") -> JsonObject:
    return {"type": "addRules", "rules": added, "behavior": "allow", "destination": destination}


def allow_reading_beside(path: str) -> JsonObject:
    return allow_rules([{"toolName": "Read", "ruleContent": f"/{os.path.dirname(path)}/**"}], "session")


def add_folder_of(path: str) -> JsonObject:
    return {"type": "addDirectories", "directories": [os.path.dirname(path)], "destination": "session"}


def accept_edits(mode: Mode) -> list[JsonObject]:
    return [] if mode == "acceptEdits" else [{"type": "setMode", "mode": "acceptEdits", "destination": "session"}]
