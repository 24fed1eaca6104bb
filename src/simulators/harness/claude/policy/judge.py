"""What the rules and the permission mode say about a call, before anyone is asked."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Literal

from simulators.conversation import JsonObject
from simulators.harness.claude.policy import rules
from simulators.harness.claude.tools import declarations as tools
from simulators.harness.system import files

if TYPE_CHECKING:
    from simulators.harness.claude.conversation.shared import App

_ASKING_TOOLS = ("Monitor", "NotebookEdit", "WebFetch", "WebSearch", "Workflow")
_PROTECTED = {".claude", ".git", ".vscode", ".idea", ".mcp.json", ".claude.json", ".gitconfig", ".bashrc", ".zshrc"}


class Decision:
    def __init__(
        self,
        behavior: Literal["allow", "ask", "deny"],
        kind: str = "",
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


def decide(app: App, tool: str, args: JsonObject) -> Decision:
    """Deny and ask rules come first, and hold in every mode."""
    from simulators.harness.claude.policy import shell_policy

    if tool == "Bash" and shell_policy.names_denied_path(app, args["command"]):
        return shell_policy.denial(args["command"], by_path=True)
    # The Agent tool refuses a denied type of agent by itself.
    if tool != "Agent" and rules.touches(app, app.rules["deny"], tool, args):
        if tool == "Bash":
            return shell_policy.denial(args["command"])
        return Decision("deny", "rule", f"Permission to use {tool} has been denied.")
    if rules.touches(app, app.rules["ask"], tool, args):
        return Decision("ask", "rule", ungranted(f"use {tool}"))
    if tool in tools.DIALOGS and app.approver:
        return Decision("ask", "", ungranted(f"use {tool}"))
    if app.mode == "bypassPermissions":
        return Decision("allow", "mode")
    if tool == "Bash":
        return shell_policy.decide(app, args["command"])
    if tool in ("Read", "Write", "Edit"):
        return _decide_read(app, args) if tool == "Read" else _decide_change(app, tool, args)
    if is_allowed(app, tool, args):
        return Decision("allow", "rule")
    if tool in tools.SEARCHES:
        return _decide_read(app, {"file_path": app.config.absolute(args.get("path", ""), app.cwd)})
    if tool in _ASKING_TOOLS or tool.startswith("mcp__"):
        rule = {"toolName": tool, **({"ruleContent": rules.domain(args)} if tool == "WebFetch" else {})}
        return Decision("ask", "", ungranted(f"use {tool}"), suggestions=[allow_rules([rule])])
    return Decision("allow")


def is_allowed(app: App, tool: str, args: JsonObject) -> bool:
    return rules.touches(app, app.rules["allow"] + app.granted, tool, args)


def in_workspace(app: App, path: str) -> bool:
    return any(files.is_inside(path, folder) for folder in [app.config.cwd, *app.config.added_folders])


def is_protected(app: App, path: str) -> bool:
    """Files that decide what runs next, which no mode or rule short of bypassing lets the model change."""
    return not _PROTECTED.isdisjoint(os.path.relpath(path, app.config.cwd).split("/"))


def ungranted(action: str) -> str:
    return f"Claude requested permissions to {action}, but you haven't granted it yet."


def allow_rules(added: list[JsonObject], destination: str = "localSettings") -> JsonObject:
    return {"type": "addRules", "rules": added, "behavior": "allow", "destination": destination}


def allow_reading_beside(path: str) -> JsonObject:
    return allow_rules([{"toolName": "Read", "ruleContent": f"/{os.path.dirname(path)}/**"}], "session")


def add_folder_of(path: str) -> JsonObject:
    return {"type": "addDirectories", "directories": [os.path.dirname(path)], "destination": "session"}


def accept_edits(app: App) -> list[JsonObject]:
    return [] if app.mode == "acceptEdits" else [{"type": "setMode", "mode": "acceptEdits", "destination": "session"}]


def _decide_read(app: App, args: JsonObject) -> Decision:
    path = args["file_path"]
    own = (app.transcript.folder, os.path.dirname(app.task_output_path("")))
    if in_workspace(app, path) or any(files.is_inside(path, folder) for folder in own):
        return Decision("allow", "mode")
    if is_allowed(app, "Read", args):
        return Decision("allow", "rule")
    return _outside(f"read from {path}", [allow_reading_beside(path)])


def _decide_change(app: App, tool: str, args: JsonObject) -> Decision:
    path = args["file_path"]
    message = ungranted(f"write to {path}")
    if app.mode == "plan":
        return Decision("ask", "mode", f"Cannot write to {path} while in plan mode.")
    if is_protected(app, path):
        if os.path.basename(path) in ("settings.json", "settings.local.json"):
            return Decision("ask", "safetyCheck", message, message)
        message = f"Claude requested permissions to edit {path} which is a sensitive file."
        return Decision("ask", "safetyCheck", message, message, accept_edits(app))
    if app.mode == "acceptEdits" and in_workspace(app, path):
        return Decision("allow", "mode")
    if is_allowed(app, tool, args):
        return Decision("allow", "rule")
    if in_workspace(app, path):
        return Decision("ask", "", message, suggestions=accept_edits(app))
    return _outside(f"write to {path}", [*accept_edits(app), add_folder_of(path)])


def _outside(action: str, suggestions: list[JsonObject]) -> Decision:
    return Decision("ask", "workingDir", ungranted(action), "Path is outside allowed working directories", suggestions)
