"""Points Codex, fake or real, at a provider."""

import os

from simulators.conversation import JsonObject, compact_json
from simulators.harness.codex.hooks import trust
from simulators.harness.codex.settings import toml
from simulators.harness.system import files

HOOK_EVENTS: tuple[str, ...] = trust.EVENTS
# A provider of its own spares the built-in one's attempt at a WebSocket. With plugins on, the real CLI fetches the
# vendor's marketplace.
_CONFIG = """\
model_provider = "sim"
openai_base_url = {base_url}
check_for_update_on_startup = false

[analytics]
enabled = false

[features]
plugins = false

[model_providers.sim]
name = "sim"
base_url = {base_url}
env_key = "OPENAI_API_KEY"

[projects.{workspace}]
trust_level = "trusted"
"""


def configure(home: str, url: str, key: str, workspace: str) -> dict[str, str]:
    text = _CONFIG.format(base_url=_quoted(f"{url.rstrip('/')}/v1"), workspace=_quoted(workspace))
    folder = _folder(home)
    files.write_text(os.path.join(folder, "config.toml"), text)
    return {"CODEX_HOME": folder, "CODEX_API_KEY": key, "OPENAI_API_KEY": key}


def add_hook(home: str, event: str, command: str, matcher: str | None, timeout: float | None) -> None:
    """Codex skips a hook, silently, until the configuration holds its hash."""
    folder = _folder(home)
    path = os.path.join(folder, "hooks.json")
    handler: JsonObject = {"type": "command", "command": command}
    if timeout is not None:
        handler["timeout"] = int(-(-timeout // 1))
    state = {}

    def add(document: JsonObject) -> None:
        groups = document.setdefault("hooks", {}).setdefault(event, [])
        state[trust.key(path, event, len(groups), 0)] = {"trusted_hash": trust.fingerprint(event, matcher, handler)}
        groups.append(({} if matcher is None else {"matcher": matcher}) | {"hooks": [handler]})

    files.update_object(path, add)
    toml.update(
        os.path.join(folder, "config.toml"),
        lambda settings: settings.setdefault("hooks", {}).setdefault("state", {}).update(state),
    )


def _quoted(text: str) -> str:
    """A JSON string is a TOML string, but for one character."""
    return compact_json(text).replace("\x7f", "\\u007f")


def _folder(home: str) -> str:
    """With links resolved, as Codex has it when it names a hook."""
    return os.path.realpath(os.path.join(home, ".codex"))
