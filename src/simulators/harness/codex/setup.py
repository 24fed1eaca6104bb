"""Points Codex, fake or real, at a provider."""

import os

from simulators.conversation import JsonObject, compact_json
from simulators.harness.codex.hooks import trust
from simulators.harness.system import files

HOOK_EVENTS: tuple[str, ...] = trust.EVENTS
KEY_AND_TRUST_VARIABLES: tuple[str, ...] = ("CODEX_API_KEY", "OPENAI_API_KEY")
# A provider of its own spares the built-in one's attempt at a WebSocket. With plugins on, the real CLI fetches the
# vendor's marketplace.
_CONFIG = """\
model_provider = "{provider}"
check_for_update_on_startup = false

[analytics]
enabled = false

[features]
plugins = false

[model_providers.{provider}]
name = "{provider}"
base_url = {base_url}
env_key = "OPENAI_API_KEY"
wire_api = "responses"
"""


def configure(home: str, url: str, key: str, workspace: str) -> dict[str, str]:
    built_in = f"openai_base_url = {_base_url(url)}"
    trusted = f'[projects.{_quoted(workspace)}]\ntrust_level = "trusted"\n'
    folder = _folder(home)
    files.write_text(os.path.join(folder, "config.toml"), "\n".join([built_in, config(url, "sim"), trusted]))
    return variables(url, key) | {"CODEX_HOME": folder, "CODEX_API_KEY": key}


def config(url: str, provider: str) -> str:
    return _CONFIG.format(provider=provider, base_url=_base_url(url))


def variables(url: str, key: str) -> dict[str, str]:
    return {"OPENAI_API_KEY": key}


def scratch_variables(folder: str) -> dict[str, str]:
    return {}


def add_hook(home: str, event: str, command: str, matcher: str | None, timeout: float | None) -> None:
    """Codex skips a hook, silently, until the configuration holds its hash."""
    from simulators.harness.codex.settings import toml_edits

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
    toml_edits.update(
        os.path.join(folder, "config.toml"),
        lambda settings: settings.setdefault("hooks", {}).setdefault("state", {}).update(state),
    )


def _base_url(url: str) -> str:
    return _quoted(f"{url.rstrip('/')}/v1")


def _quoted(text: str) -> str:
    """A JSON string is a TOML string, but for one character."""
    return compact_json(text).replace("\x7f", "\\u007f")


def _folder(home: str) -> str:
    """With links resolved, as Codex has it when it names a hook."""
    return os.path.realpath(os.path.join(home, ".codex"))
