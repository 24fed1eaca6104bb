"""`claude plugin`: marketplaces in local folders, and the plugins that are installed from them."""

import json
import os
import shutil

from simulators.conversation import JsonObject
from simulators.harness.claude.commands.subcommand import JSON, SCOPE, Context, Group, Subcommand
from simulators.harness.claude.settings import flags, plugins
from simulators.harness.claude.settings.config import Config
from simulators.harness.claude.settings.plugins import Plugin
from simulators.harness.formats import lenient
from simulators.harness.formats.argv import Flag
from simulators.harness.system.errors import Exit


def _add_market(call: Context) -> None:
    config, given, scope = call.config, call.arguments.positionals[0], call.arguments.last("--scope", "user")
    folder = config.absolute(given).removesuffix("/.claude-plugin/marketplace.json")
    if not config.may_use(folder) or not os.path.exists(folder):
        if given.startswith((".", "/", "~")):
            raise Exit(1, f"✘ Path does not exist: {folder}")
        call.runtime.not_modelled("marketplaces that are not local folders")
        raise Exit(1)
    call.runtime.console.out("Adding marketplace…")
    if not _is_name(name := lenient.text(plugins.catalogue(folder).get("name"))):
        raise Exit(1, f"✘ Failed to add marketplace: no valid {folder}/.claude-plugin/marketplace.json")
    is_known = plugins.markets(config).get(name) == folder
    source = {"source": {"source": "directory", "path": folder}}
    market = {**source, "installLocation": folder, "lastUpdated": call.runtime.clock.iso()}
    call.update(plugins.markets_path(config), lambda known: known.update({name: market}))
    _set(call, scope, "extraKnownMarketplaces", name, source)
    if is_known:
        call.say(f"✔ Marketplace '{name}' already on disk — declared in {scope} settings")
    else:
        call.say(f"✔ Successfully added marketplace: {name} (declared in {scope} settings)")


def _list_markets(call: Context) -> None:
    markets = plugins.markets(call.config).items()
    if "--json" in call.arguments:
        _say_json(call, [{"name": n, "source": "directory", "path": f, "installLocation": f} for n, f in markets])
    else:
        call.say("Configured marketplaces:", *(f"\n  ❯ {n}\n    Source: Folder ({f})" for n, f in markets))  # noqa: RUF001


def _remove_market(call: Context) -> None:
    name = _known_market(call, "remove")
    installs = [(plugin_id, install) for plugin_id, install in _installs(call.config) if plugin_id.endswith(f"@{name}")]
    for plugin_id, install in installs:
        _forget(call, plugin_id, install)
    call.update(plugins.markets_path(call.config), lambda known: known.pop(name, None))
    for scope in call.config.scopes:
        _set(call, scope, "extraKnownMarketplaces", name, None)
    call.say(f"✔ Successfully removed marketplace: {name}")
    if gone := dict(installs):
        call.say(
            f"Also uninstalled {len(gone)} {'plugin' if len(gone) == 1 else 'plugins'} from this marketplace:",
            *(f"  {plugin_id}" for plugin_id in gone),
            "The removal also deletes their saved options, secrets and data where it can.",
            "To use a plugin again, add the marketplace back and reinstall the plugin.",
        )


def _update_markets(call: Context) -> None:
    """A folder is always read afresh, so there is nothing to fetch."""
    for name in [_known_market(call, "update")] if call.arguments.positionals else plugins.markets(call.config):
        call.say(
            f"Updating marketplace: {name}...Validating local marketplace",
            f"✔ Successfully updated marketplace: {name}",
        )


def _known_market(call: Context, verb: str) -> str:
    if (name := call.arguments.positionals[0]) not in plugins.markets(call.config):
        raise Exit(1, f"✘ Failed to {verb} marketplace: Marketplace '{name}' not found")
    return name


def _install(call: Context) -> None:
    given, scope = call.arguments.positionals[0], call.arguments.last("--scope", "user")
    call.runtime.console.out(f'Installing plugin "{given}"...')
    plugin = _offered(call, given)
    is_installed = any(i == plugin.id and install.get("scope") == scope for i, install in _installs(call.config))
    if not is_installed:
        _copy_in(call, plugin, scope)
    _set(call, scope, "enabledPlugins", plugin.id, True)
    done = (
        f'Plugin "{plugin.id}" is already installed' if is_installed else f"Successfully installed plugin: {plugin.id}"
    )
    call.say(f"✔ {done} (scope: {scope})")


def _update(call: Context) -> None:
    plugin_id, install = _installed(call, "update")
    plugin = _offered(call, plugin_id)
    _copy_in(call, plugin, install["scope"])
    call.say(f'✔ Plugin "{plugin.name}" refreshed from source for scope {install["scope"]}. Restart to apply changes.')


def _uninstall(call: Context) -> None:
    plugin_id, install = _installed(call, "uninstall")
    if (scope := install["scope"]) != call.arguments.last("--scope", "user"):
        problem = f'Plugin "{plugin_id}" is installed in {scope} scope, not user. Use --scope {scope} to uninstall.'
        raise Exit(1, f'✘ Failed to uninstall plugin "{plugin_id}": {problem}')
    _forget(call, plugin_id, install)
    call.say(f"✔ Successfully uninstalled plugin: {plugin_id.partition('@')[0]} (scope: {install['scope']})")


def _switch(call: Context, verb: str) -> None:
    plugin_id, install = _installed(call, verb)
    given, is_on = call.arguments.positionals[0], verb == "enable"
    if _is_enabled(call.config, plugin_id) == is_on:
        raise Exit(1, f'✘ Failed to {verb} plugin "{given}": Plugin "{given}" is already {verb}d')
    _set(call, install["scope"], "enabledPlugins", plugin_id, is_on)
    call.say(f"✔ Successfully {verb}d plugin: {plugin_id.partition('@')[0]} (scope: {install['scope']})")


def _list(call: Context) -> None:
    rows = [_row(call.config, plugin_id, install) for plugin_id, install in _installs(call.config)]
    if "--json" in call.arguments:
        _say_json(call, rows)
        return
    if rows:
        call.say("Installed plugins:")
    for row in rows:
        facts = {"Version": row.get("version"), "Read from": row.get("readFromFolder"), "Scope": row["scope"]}
        facts["Status"] = "✔ enabled" if row["enabled"] else "✘ disabled"
        call.say("", f"  ❯ {row['id']}", *(f"    {label}: {value}" for label, value in facts.items() if value))  # noqa: RUF001


def _row(config: Config, plugin_id: str, install: JsonObject) -> JsonObject:
    row = {"id": plugin_id, **install, "enabled": _is_enabled(config, plugin_id)}
    row.pop("entryDeclarations", None)
    if plugin := plugins.find(config, plugin_id):
        row |= {"readFromFolder": plugin.root} | ({"folderVersion": plugin.version} if plugin.version else {})
    return row | {"projectEnabled": bool(_section(config, "project", "enabledPlugins").get(plugin_id))}


def _offered(call: Context, given: str) -> Plugin:
    config = call.config
    name, _, market = given.partition("@")
    for plugin_id in [given] if market else [f"{name}@{known}" for known in plugins.markets(config)]:
        if _is_name(name) and (plugin := plugins.find(config, plugin_id)):
            return plugin
        if isinstance(plugins.listing(config, plugin_id).get("source"), dict):
            call.runtime.not_modelled("plugins whose source is not a local folder")
    where = f'marketplace "{market}"' if market else "any configured marketplace"
    raise Exit(1, f'✘ Failed to install plugin "{given}": Plugin "{name}" not found in {where}.')


def _copy_in(call: Context, plugin: Plugin, scope: str) -> None:
    config, now = call.config, call.runtime.clock.iso()
    listed = plugins.listing(config, plugin.id)
    version = next(filter(_is_name, (plugin.version, lenient.text(listed, "version"))), "unknown")
    cache = os.path.join(config.dir, "plugins", "cache", plugin.id.partition("@")[2], plugin.name, version)
    # The source may hold the home, and with it the cache.
    skipped = shutil.ignore_patterns(".git", os.path.basename(config.dir))
    shutil.copytree(plugin.root, cache, ignore=skipped, ignore_dangling_symlinks=True, dirs_exist_ok=True)
    install = {
        "scope": scope,
        **({} if scope == "user" else {"projectPath": config.cwd}),
        "installPath": cache,
        "version": version,
        "installedAt": now,
        "lastUpdated": now,
        "entryDeclarations": {"strict": listed.get("strict", True), "relativeSource": listed["source"]},
    }
    _record(call, plugin.id, install, keep=True)


def _forget(call: Context, plugin_id: str, install: JsonObject) -> None:
    _record(call, plugin_id, install, keep=False)
    _set(call, install["scope"], "enabledPlugins", plugin_id, None)


def _record(call: Context, plugin_id: str, install: JsonObject, keep: bool) -> None:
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


def _installs(config: Config) -> list[tuple[str, JsonObject]]:
    """Those that count in this folder."""
    table = lenient.mapping(lenient.document(plugins.installed_path(config)), "plugins")
    return [
        (plugin_id, install)
        for plugin_id, installs in table.items()
        for install in lenient.objects(installs)
        if install.get("scope") in config.scopes and install.get("projectPath", config.cwd) == config.cwd
    ]


def _installed(call: Context, verb: str) -> tuple[str, JsonObject]:
    given, scope = call.arguments.positionals[0], call.arguments.last("--scope")
    for plugin_id, install in sorted(_installs(call.config), key=lambda pair: pair[1]["scope"] != "user"):
        if given in (plugin_id, plugin_id.partition("@")[0]) and scope in ("", install["scope"]):
            return plugin_id, install
    raise Exit(1, f'✘ Failed to {verb} plugin "{given}": Plugin "{given}" not found in installed plugins')


def _is_enabled(config: Config, plugin_id: str) -> bool:
    return plugin_id in config.settings.enabled_plugins


def _section(config: Config, scope: str, section: str) -> JsonObject:
    path = config.settings_path(scope)
    return lenient.mapping(lenient.document(path), section) if config.may_use(path) else {}


def _set(call: Context, scope: str, section: str, key: str, value: object) -> None:
    """Change one entry of a settings file; None removes it."""
    path = call.config.settings_path(scope)
    if value is not None:
        call.update(path, lambda settings: settings.setdefault(section, {}).update({key: value}))
    elif key in _section(call.config, scope, section):
        call.update(path, lambda settings: settings[section].pop(key, None))


def _is_name(text: str) -> bool:
    """It becomes the name of a folder."""
    return bool(text.strip(".")) and "/" not in text and "\0" not in text


def _say_json(call: Context, rows: list[JsonObject]) -> None:
    call.say(json.dumps(rows, indent=2, ensure_ascii=False))


_YES = Flag("-y --yes", "Nothing is ever asked", "ignored")
_AS_JSON = JSON._replace(support="unsupported")
_INSTALL_FLAGS = (
    SCOPE,
    _YES,
    _AS_JSON,
    Flag("--accept-command SHA256", "Accept a marketplace's command", "unsupported"),
    Flag("--config KEY=VALUE", "Set one of the plugin's options", "unsupported"),
    Flag("--marketplace SOURCE", "Add this marketplace first", "unsupported"),
)
_UNINSTALL_FLAGS = (SCOPE, _YES, _AS_JSON, Flag("--keep-data", "The data folder always stays", "ignored"))
_MARKETS = Group(
    "Manage marketplaces",
    {
        "add": Subcommand("Add the marketplace in a folder", _add_market, "<source>", (SCOPE,)),
        "list": Subcommand("Show the marketplaces", _list_markets, flags=(JSON,)),
        "remove|rm": Subcommand("Remove a marketplace and its plugins", _remove_market, "<name>"),
        "update": Subcommand("Read marketplaces again", _update_markets, "[name]"),
    },
)
GROUP = Group(
    flags.COMMANDS["plugin"],
    {
        "disable": Subcommand(
            "Switch a plugin off", lambda call: _switch(call, "disable"), "<plugin>", (SCOPE, _AS_JSON)
        ),
        "enable": Subcommand("Switch a plugin on", lambda call: _switch(call, "enable"), "<plugin>", (SCOPE, _AS_JSON)),
        "install|i": Subcommand("Install a plugin from a marketplace", _install, "<plugin>", _INSTALL_FLAGS),
        "list": Subcommand("Show the installed plugins", _list, flags=(JSON,)),
        "marketplace": _MARKETS,
        "uninstall|remove": Subcommand("Remove a plugin", _uninstall, "<plugin>", _UNINSTALL_FLAGS),
        "update": Subcommand("Install a plugin again", _update, "<plugin>", (SCOPE, _YES, _AS_JSON)),
    },
)
