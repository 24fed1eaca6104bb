"""Points a claude, fake or real, at a provider."""

import os

from simulators.conversation import compact_json
from simulators.harness.setup import append_hook
from simulators.harness.system import files

HOOK_EVENTS: tuple[str, ...] = (
    "Setup",
    "SessionStart",
    "InstructionsLoaded",
    "UserPromptSubmit",
    "UserPromptExpansion",
    "PreToolUse",
    "PermissionRequest",
    "PermissionDenied",
    "PostToolUse",
    "PostToolUseFailure",
    "PostToolBatch",
    "CwdChanged",
    "MessageDisplay",
    "SubagentStart",
    "SubagentStop",
    "TaskCreated",
    "TaskCompleted",
    "WorktreeCreate",
    "PreModelSwitch",
    "PostModelSwitch",
    "Notification",
    "PreCompact",
    "PostCompact",
    "Stop",
    "StopFailure",
    "Interrupt",
    "SessionEnd",
)

KEY_AND_TRUST_VARIABLES: tuple[str, ...] = ("ANTHROPIC_API_KEY",)

# The real CLI remembers an approved key by this many of its last characters.
_KEY_TAIL = 20


def configure(home: str, url: str, key: str, workspace: str) -> dict[str, str]:
    folder = os.path.join(home, ".claude")
    state = {
        "hasCompletedOnboarding": True,
        "customApiKeyResponses": {"approved": [key[-_KEY_TAIL:]], "rejected": []},
        "projects": {workspace: {"hasTrustDialogAccepted": True}},
    }
    files.write_text(os.path.join(folder, ".claude.json"), compact_json(state))
    # Its usual temporary folder is named by the user's number, which accounts share when they run in namespaces.
    return variables(url, key) | scratch_variables(folder) | {"CLAUDE_CONFIG_DIR": folder, "DISABLE_TELEMETRY": "1"}


def variables(url: str, key: str) -> dict[str, str]:
    return {
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": key,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_AUTOUPDATER": "1",
    }


def scratch_variables(folder: str) -> dict[str, str]:
    return {"CLAUDE_CODE_TMPDIR": os.path.join(folder, "tmp")}


def add_hook(home: str, event: str, command: str, matcher: str | None, timeout: float | None) -> None:
    append_hook(os.path.join(home, ".claude", "settings.json"), event, command, matcher, timeout)
