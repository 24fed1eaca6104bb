"""What the rules and the permission mode say about a call, before anyone is asked."""

from __future__ import annotations

import os

from simulators.conversation import JsonObject
from simulators.harness.claude.policy import decisions, rules, shell_policy, tool_names
from simulators.harness.claude.policy.decisions import Decision
from simulators.harness.claude.policy.permissions import Permissions
from simulators.harness.formats import lenient
from simulators.harness.system import files

_WRITERS = ("Edit", "NotebookEdit", "Write")
_FENCE = "permissions.blockWritesOutsideWorkingDirectories"
_ASKING_TOOLS = ("Monitor", "NotebookEdit", "WebFetch", "WebSearch", "Workflow")


def decide(permissions: Permissions, tool: str, args: JsonObject, has_approver: bool = False) -> Decision:
    """Deny and ask rules come first, and hold in every mode."""
    if tool == "Bash" and shell_policy.names_denied_path(permissions, args["command"]):
        return shell_policy.denial(args["command"], by_path=True)
    # The Agent tool refuses a denied type of agent by itself.
    if tool != "Agent" and permissions.denies(tool, args):
        if tool == "Bash":
            return shell_policy.denial(args["command"])
        if tool == "Skill":
            return Decision("deny", "rule", "Skill execution blocked by permission rules")
        return Decision("deny", "rule", f"Permission to use {tool} has been denied.")
    if (
        tool in _WRITERS
        and permissions.workspace.config.blocks_writes_outside
        and (denial := _fence(permissions, args))
    ):
        return denial
    if permissions.asks(tool, args):
        return Decision("ask", "rule", decisions.ungranted(f"use {tool}"))
    if tool in tool_names.DIALOGS and has_approver:
        return Decision("ask", "", decisions.ungranted(f"use {tool}"))
    if permissions.mode == "bypassPermissions":
        return Decision("allow", "mode")
    if tool == "Bash":
        return shell_policy.decide(permissions, args["command"])
    if tool in ("Read", "Write", "Edit"):
        return _decide_read(permissions, args) if tool == "Read" else _decide_change(permissions, tool, args)
    if permissions.allows(tool, args):
        return Decision("allow", "rule")
    if tool in tool_names.SEARCHES:
        return _decide_read(permissions, {"file_path": permissions.workspace.absolute(args.get("path", ""))})
    if tool in _ASKING_TOOLS or (tool == "Agent" and permissions.mode == "auto") or tool.startswith("mcp__"):
        rule = {"toolName": tool, **({"ruleContent": rules.domain(args)} if tool == "WebFetch" else {})}
        return Decision("ask", "", decisions.ungranted(f"use {tool}"), suggestions=[decisions.allow_rules([rule])])
    return Decision("allow")


def _fence(permissions: Permissions, args: JsonObject) -> Decision | None:
    """Settings files are behind it too, since one of them could take it down."""
    workspace = permissions.workspace
    path = workspace.absolute(lenient.text(args, "file_path") or lenient.text(args, "notebook_path"))
    if os.path.realpath(path).endswith(("/.claude/settings.json", "/.claude/settings.local.json")):
        reason = f"Writes to Claude Code settings files are blocked while {_FENCE} is on"
        return Decision("deny", "other", f"{path}: {reason}", reason)
    if workspace.contains(path) or files.is_inside(path, os.path.join(workspace.record.transcript.folder, "memory")):
        return None
    what = "writes outside the working directories"
    message = f"{path} is outside {', '.join(workspace.folders)}; the {_FENCE} setting blocks {what}."
    return Decision("deny", "other", message, f"{what.capitalize()} are blocked ({_FENCE}).")


def _decide_read(permissions: Permissions, args: JsonObject) -> Decision:
    path, record = args["file_path"], permissions.workspace.record
    own = (record.transcript.folder, os.path.dirname(record.task_output_path("")), *permissions.memory_folders)
    if permissions.workspace.contains(path) or any(files.is_inside(path, folder) for folder in own):
        return Decision("allow", "mode")
    if permissions.allows("Read", args):
        return Decision("allow", "rule")
    if permissions.mode == "auto":
        return Decision("allow", "mode")
    return _outside(f"read from {path}", [decisions.allow_reading_beside(path)])


def _decide_change(permissions: Permissions, tool: str, args: JsonObject) -> Decision:
    path = args["file_path"]
    message = decisions.ungranted(f"write to {path}")
    if permissions.mode == "plan":
        return Decision("ask", "mode", f"Cannot write to {path} while in plan mode.")
    if any(files.is_inside(path, folder) for folder in permissions.memory_folders):
        return Decision("allow", "other")
    if decisions.is_protected(permissions.workspace, path):
        if os.path.basename(path) in ("settings.json", "settings.local.json"):
            return Decision("ask", "safetyCheck", message, message)
        message = f"Claude requested permissions to edit {path} which is a sensitive file."
        return Decision("ask", "safetyCheck", message, message, decisions.accept_edits(permissions.mode))
    if permissions.accepts_edits and permissions.workspace.contains(path):
        return Decision("allow", "mode")
    if permissions.allows(tool, args):
        return Decision("allow", "rule")
    if permissions.workspace.contains(path):
        return Decision("ask", "", message, suggestions=decisions.accept_edits(permissions.mode))
    return _outside(f"write to {path}", [*decisions.accept_edits(permissions.mode), decisions.add_folder_of(path)])


def _outside(action: str, suggestions: list[JsonObject]) -> Decision:
    return Decision(
        "ask", "workingDir", decisions.ungranted(action), "Path is outside allowed working directories", suggestions
    )
