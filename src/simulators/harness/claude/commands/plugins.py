"""`claude plugin`: the plugins that are installed from marketplaces."""

import os
import shutil

from simulators.conversation import JsonObject
from simulators.harness.claude.commands import git_sources, marketplaces, registry, validation
from simulators.harness.claude.commands.subcommand import JSON, SCOPE, Context, Group, Subcommand
from simulators.harness.claude.settings import flags, plugins
from simulators.harness.claude.settings.config import Config
from simulators.harness.claude.settings.plugins import Plugin
from simulators.harness.formats import lenient
from simulators.harness.formats.argv import Flag
from simulators.harness.system.errors import Exit


def _install(call: Context) -> None:
    given, scope = call.arguments.positionals[0], call.arguments.last("--scope", "user")
    call.runtime.console.out(f'Installing plugin "{given}"...')
    plugin_id = _offered(call, given)
    is_installed = any(
        i == plugin_id and install.get("scope") == scope for i, install in registry.installs(call.config)
    )
    if not is_installed:
        _copy_in(call, plugin_id, scope)
    registry.set_entry(call, scope, "enabledPlugins", plugin_id, True)
    done = (
        f'Plugin "{plugin_id}" is already installed' if is_installed else f"Successfully installed plugin: {plugin_id}"
    )
    call.say(f"✔ {done} (scope: {scope})")


def _update(call: Context) -> None:
    plugin_id, install = _installed(call, "update")
    _copy_in(call, _offered(call, plugin_id), install["scope"])
    name = plugin_id.partition("@")[0]
    call.say(f'✔ Plugin "{name}" refreshed from source for scope {install["scope"]}. Restart to apply changes.')


def _uninstall(call: Context) -> None:
    plugin_id, install = _installed(call, "uninstall")
    if (scope := install["scope"]) != call.arguments.last("--scope", "user"):
        problem = f'Plugin "{plugin_id}" is installed in {scope} scope, not user. Use --scope {scope} to uninstall.'
        raise Exit(1, f'✘ Failed to uninstall plugin "{plugin_id}": {problem}')
    registry.forget(call, plugin_id, install)
    call.say(f"✔ Successfully uninstalled plugin: {plugin_id.partition('@')[0]} (scope: {install['scope']})")


def _switch(call: Context, verb: str) -> None:
    plugin_id, install = _installed(call, verb)
    given, is_on = call.arguments.positionals[0], verb == "enable"
    if _is_enabled(call.config, plugin_id) == is_on:
        raise Exit(1, f'✘ Failed to {verb} plugin "{given}": Plugin "{given}" is already {verb}d')
    registry.set_entry(call, install["scope"], "enabledPlugins", plugin_id, is_on)
    call.say(f"✔ Successfully {verb}d plugin: {plugin_id.partition('@')[0]} (scope: {install['scope']})")


def _list(call: Context) -> None:
    rows = [_row(call.config, plugin_id, install) for plugin_id, install in registry.installs(call.config)]
    if "--json" in call.arguments:
        registry.say_json(call, rows)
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
    row.pop("gitCommitSha", None)
    if not plugins.is_cloned(config, plugin_id) and (plugin := plugins.find(config, plugin_id)):
        row |= {"readFromFolder": plugin.root} | ({"folderVersion": plugin.version} if plugin.version else {})
    return row | {"projectEnabled": bool(registry.section_of(config, "project", "enabledPlugins").get(plugin_id))}


def _offered(call: Context, given: str) -> str:
    """The id of the plugin that is meant."""
    config = call.config
    name, _, market = given.partition("@")
    for plugin_id in [given] if market else [f"{name}@{known}" for known in plugins.markets(config)]:
        source = plugins.listing(config, plugin_id).get("source")
        kind, folder = (
            lenient.text(source, "source") if isinstance(source, dict) else "",
            plugins.source_folder(config, plugin_id),
        )
        if registry.is_name(name) and (kind == "url" or (folder and config.may_use(folder) and os.path.isdir(folder))):
            return plugin_id
        if kind:
            call.runtime.not_modelled(f"plugins with a source of the kind {kind}")
    where = f'marketplace "{market}"' if market else "any configured marketplace"
    raise Exit(1, f'✘ Failed to install plugin "{given}": Plugin "{name}" not found in {where}.')


def _copy_in(call: Context, plugin_id: str, scope: str) -> None:
    config, now = call.config, call.runtime.clock.iso()
    name, _, market = plugin_id.partition("@")
    listed = plugins.listing(config, plugin_id)
    is_external = isinstance(listed["source"], dict)
    root = git_sources.clone(call, listed["source"]) if is_external else plugins.source_folder(config, plugin_id)
    commit = git_sources.head(call, root) if plugins.is_cloned(config, plugin_id) else ""
    versions = (Plugin(config, root).version, lenient.text(listed, "version"), commit[:12])
    version = next(filter(registry.is_name, versions), "unknown")
    cache = os.path.join(config.dir, "plugins", "cache", market, name, version)
    if is_external:
        git_sources.settle(root, cache)
    else:
        # The source may hold the home, and with it the cache.
        skipped = shutil.ignore_patterns(".git", os.path.basename(config.dir))
        shutil.copytree(root, cache, ignore=skipped, ignore_dangling_symlinks=True, dirs_exist_ok=True)
    origin = {"sourceIsExternal": True} if is_external else {"relativeSource": listed["source"]}
    install = {
        "scope": scope,
        **({} if scope == "user" else {"projectPath": config.cwd}),
        "installPath": cache,
        "version": version,
        "installedAt": now,
        "lastUpdated": now,
        **({"gitCommitSha": commit} if commit else {}),
        "entryDeclarations": {"strict": listed.get("strict", True), **origin},
    }
    registry.record(call, plugin_id, install, keep=True)


def _installed(call: Context, verb: str) -> tuple[str, JsonObject]:
    given, scope = call.arguments.positionals[0], call.arguments.last("--scope")
    for plugin_id, install in sorted(registry.installs(call.config), key=lambda pair: pair[1]["scope"] != "user"):
        if given in (plugin_id, plugin_id.partition("@")[0]) and scope in ("", install["scope"]):
            return plugin_id, install
    raise Exit(1, f'✘ Failed to {verb} plugin "{given}": Plugin "{given}" not found in installed plugins')


def _is_enabled(config: Config, plugin_id: str) -> bool:
    return plugin_id in config.settings.enabled_plugins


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
_VALIDATE_FLAGS = (
    _AS_JSON,
    Flag("--strict", "Fail on warnings too"),
    Flag("--profile NAME", "Also make the checks of the vendor's directory", "unsupported"),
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
        "marketplace": marketplaces.GROUP,
        "uninstall|remove": Subcommand("Remove a plugin", _uninstall, "<plugin>", _UNINSTALL_FLAGS),
        "update": Subcommand("Install a plugin again", _update, "<plugin>", (SCOPE, _YES, _AS_JSON)),
        "validate": Subcommand("Check a plugin or a marketplace", validation.validate, "<path>", _VALIDATE_FLAGS),
    },
)
