"""Points Gemini CLI, fake or real, at a provider."""

import os

from simulators.conversation import JsonObject
from simulators.harness import files

HOOK_EVENTS: tuple[str, ...] = (
    "SessionStart",
    "BeforeAgent",
    "PreCompress",
    "BeforeModel",
    "BeforeToolSelection",
    "AfterModel",
    "BeforeTool",
    "Notification",
    "AfterTool",
    "AfterAgent",
    "SessionEnd",
)

_SETTINGS = {
    # With a base URL and no auth type, the CLI picks one that it then refuses.
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
}


def configure(home: str, url: str, key: str, workspace: str) -> dict[str, str]:
    _add_settings(home, _SETTINGS)
    return {
        "GEMINI_CLI_HOME": home,
        "GOOGLE_GEMINI_BASE_URL": url,
        "GEMINI_API_KEY": key,
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
        "GEMINI_CLI_NO_RELAUNCH": "true",
        "GEMINI_TELEMETRY_ENABLED": "false",
        "METADATA_SERVER_DETECTION": "none",
        "NO_GCE_CHECK": "true",
    }


def add_hook(home: str, event: str, command: str, matcher: str | None, timeout: float | None) -> None:
    hook = {"type": "command", "command": command, **({} if timeout is None else {"timeout": round(timeout * 1000)})}
    group = {**({} if matcher is None else {"matcher": matcher}), "hooks": [hook]}
    _add_settings(home, {"hooks": {event: [group]}})


def _add_settings(home: str, more: JsonObject) -> None:
    path = os.path.join(home, ".gemini", "settings.json")
    files.update_object(path, lambda settings: settings.update(files.merged(settings, more, add_lists=True)))
