"""The three CLIs, and the variables and files that point each at the scripted model and keep it quiet."""

from dataclasses import dataclass
from types import ModuleType

from . import wires


@dataclass(frozen=True)
class Cli:
    name: str
    wire: ModuleType
    env: dict
    files: dict


CLAUDE = Cli(
    "claude",
    wires.claude,
    env={
        "ANTHROPIC_BASE_URL": "${URL}",
        "ANTHROPIC_API_KEY": "dummy-key",
        "CLAUDE_CODE_TMPDIR": "${ROOT}/tmp",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_AUTOUPDATER": "1",
    },
    files={},
)

_CODEX_CONFIG = """\
model = "gpt-5.5"
model_provider = "local"
check_for_update_on_startup = false

[analytics]
enabled = false

[features]
plugins = false

[model_providers.local]
name = "local"
base_url = "${URL}/v1"
env_key = "OPENAI_API_KEY"
wire_api = "responses"
"""

CODEX = Cli(
    "codex",
    wires.codex,
    env={"OPENAI_API_KEY": "dummy-key"},
    files={"home/.codex/config.toml": _CODEX_CONFIG},
)

GEMINI = Cli(
    "gemini",
    wires.gemini,
    env={
        "GOOGLE_GEMINI_BASE_URL": "${URL}",
        "GEMINI_API_KEY": "dummy-key",
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
        "METADATA_SERVER_DETECTION": "none",
        "NO_GCE_CHECK": "true",
        "GEMINI_CLI_NO_RELAUNCH": "true",  # One process starts faster than two.
        "TMPDIR": "${ROOT}",  # It writes a report there for each API error.
    },
    files={
        "home/.gemini/settings.json": {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        }
    },
)

CLIS = {cli.name: cli for cli in (CLAUDE, CODEX, GEMINI)}
