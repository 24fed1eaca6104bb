"""`updatedPermissions`: what a host or a hook allows for the future, along with a call."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from simulators.conversation import JsonObject
from simulators.harness.claude.policy.permissions import Permissions
from simulators.harness.claude.settings import flags
from simulators.harness.claude.settings.config import SCOPES, Config
from simulators.harness.formats import lenient
from simulators.harness.runtime import Runtime
from simulators.harness.system import files


def apply(runtime: Runtime, permissions: Permissions, update: JsonObject) -> None:
    """To this process, and to the settings file that is its destination, if one is."""
    config = permissions.workspace.config
    kind, behavior = lenient.text(update, "type"), lenient.text(update, "behavior")
    if kind == "setMode" and (mode := flags.mode_named(lenient.text(update, "mode"))):
        permissions.set_mode(mode)
        _save(runtime, config, update, lambda saved: saved.update(defaultMode=update["mode"]))
    elif kind == "addDirectories":
        folders = lenient.file_names(update, "directories")
        flags.give(config.arguments, "--add-dir", *folders)
        _save(runtime, config, update, partial(_change, "additionalDirectories", kind, folders))
    elif kind in ("addRules", "replaceRules", "removeRules") and behavior in permissions.rules:
        named = [_spelled(rule) for rule in lenient.objects(update, "rules")]
        _change(behavior, kind.replace("replace", "add"), named, permissions.rules)
        _save(runtime, config, update, partial(_change, behavior, kind, named))


def _spelled(rule: JsonObject) -> str:
    tool, content = lenient.text(rule, "toolName"), lenient.text(rule, "ruleContent")
    return f"{tool}({content})" if content else tool


def _change(key: str, kind: str, named: list[str], lists: JsonObject) -> None:
    kept = [] if kind == "replaceRules" else [item for item in lenient.strings(lists, key) if item not in named]
    lists[key] = kept if kind == "removeRules" else kept + named


def _save(runtime: Runtime, config: Config, update: JsonObject, change: Callable[[JsonObject], None]) -> None:
    scope = lenient.text(update, "destination").removesuffix("Settings")
    if scope not in SCOPES or not config.may_use(path := config.settings_path(scope)):
        return

    def rewrite(settings: JsonObject) -> None:
        settings["permissions"] = lenient.mapping(settings, "permissions")
        change(settings["permissions"])

    try:
        files.update_object(path, rewrite)
    except (OSError, ValueError) as error:
        runtime.console.err(f"The permissions were not saved to {path}: {error}\n")
