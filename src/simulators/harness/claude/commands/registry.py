"""The files that say which plugins and marketplaces there are."""

import json

from simulators.conversation import JsonObject
from simulators.harness.claude.commands.subcommand import Context
from simulators.harness.claude.settings import plugins
from simulators.harness.claude.settings.config import Config
from simulators.harness.formats import lenient


def forget(call: Context, plugin_id: str, install: JsonObject) -> None:
    record(call, plugin_id, install, keep=False)
    set_entry(call, install["scope"], "enabledPlugins", plugin_id, None)


def record(call: Context, plugin_id: str, install: JsonObject, keep: bool) -> None:
    """A plugin has one entry for each place that it is installed in."""

    def place(entry: JsonObject) -> tuple[object, object]:
        return entry.get("scope"), entry.get("projectPath")

    def change(document: JsonObject) -> None:
        document["version"] = 2
        table = document.setdefault("plugins", {})
        others = [entry for entry in lenient.objects(table.pop(plugin_id, [])) if place(entry) != place(install)]
        if entries := others + [install] * keep:
            table[plugin_id] = entries

    call.update(plugins.installed_path(call.config), change)


def installs(config: Config) -> list[tuple[str, JsonObject]]:
    """Those that count in this folder."""
    table = lenient.mapping(lenient.document(plugins.installed_path(config)), "plugins")
    return [
        (plugin_id, install)
        for plugin_id, places in sorted(table.items())
        for install in lenient.objects(places)
        if install.get("scope") in config.scopes and install.get("projectPath", config.cwd) == config.cwd
    ]


def section_of(config: Config, scope: str, section: str) -> JsonObject:
    path = config.settings_path(scope)
    return lenient.mapping(lenient.document(path), section) if config.may_use(path) else {}


def set_entry(call: Context, scope: str, section: str, key: str, value: object) -> None:
    """Change one entry of a settings file; None removes it."""
    path = call.config.settings_path(scope)
    if value is not None:
        call.update(path, lambda settings: settings.setdefault(section, {}).update({key: value}))
    elif key in section_of(call.config, scope, section):
        call.update(path, lambda settings: settings[section].pop(key, None))


def is_name(text: str) -> bool:
    """It becomes the name of a folder."""
    return bool(text.strip(".")) and "/" not in text and "\0" not in text


def say_json(call: Context, rows: list[JsonObject]) -> None:
    call.say(json.dumps(rows, indent=2, ensure_ascii=False))
