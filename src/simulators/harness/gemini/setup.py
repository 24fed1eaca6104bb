"""Points Gemini CLI, fake or real, at a provider."""

import os

from simulators.conversation import compact_json
from simulators.harness.gemini.hooks import answers
from simulators.harness.setup import append_hook
from simulators.harness.system import files

HOOK_EVENTS: tuple[str, ...] = answers.EVENTS

# It starts faster as one process than as two, but then cannot restart itself, as it does after its trust dialog.
ONE_PROCESS = {"GEMINI_CLI_NO_RELAUNCH": "true"}
KEY_AND_TRUST_VARIABLES: tuple[str, ...] = ("GEMINI_API_KEY", "GEMINI_CLI_TRUST_WORKSPACE")
SETTINGS = {
    # With a base URL and no auth type, the CLI picks one that it then refuses.
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
}


def configure(home: str, url: str, key: str, workspace: str) -> dict[str, str]:
    files.write_text(_settings_file(home), compact_json(SETTINGS | {"telemetry": {"enabled": False}}))
    return variables(url, key) | {"GEMINI_CLI_HOME": home, "GEMINI_TELEMETRY_ENABLED": "false"}


def variables(url: str, key: str) -> dict[str, str]:
    return {
        "GOOGLE_GEMINI_BASE_URL": url,
        "GEMINI_API_KEY": key,
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
        "METADATA_SERVER_DETECTION": "none",
        "NO_GCE_CHECK": "true",
    }


def scratch_variables(folder: str) -> dict[str, str]:
    """It writes a report there for each API error."""
    return {"TMPDIR": folder}


def add_hook(home: str, event: str, command: str, matcher: str | None, timeout: float | None) -> None:
    append_hook(_settings_file(home), event, command, matcher, None if timeout is None else round(timeout * 1000))


def _settings_file(home: str) -> str:
    return os.path.join(home, ".gemini", "settings.json")
