"""`codex plugin`."""

import os
from collections.abc import Sequence

from simulators.conversation import JsonObject
from simulators.harness.codex.commands.subcommand import Context, table
from simulators.harness.codex.settings import plugins, validation
from simulators.harness.codex.settings.plugins import Marketplace, Plugin
from simulators.harness.system.errors import Exit


def _add_marketplace(context: Context) -> None:
    source = context.operand
    if not source.startswith((".", "/")) and not os.path.isdir(source):
        context.runtime.not_modelled("marketplaces from git")
        raise Exit(1)
    try:
        root = os.path.realpath(source, strict=True)
    except OSError as error:
        raise Exit(1, f"Error: failed to resolve local marketplace source path: {validation.os_error(error)}") from None
    name = Marketplace(root).name
    known = context.config.get("marketplaces", name, "source")
    if known and known != root:
        raise Exit(1, f"Error: marketplace '{name}' is already added from a different source")
    context.config.save("marketplaces", name, {"source_type": "local", "source": root})
    news = f"Marketplace `{name}` is already added" if known else f"Added marketplace `{name}`"
    document = {"marketplaceName": name, "installedRoot": root, "alreadyAdded": bool(known)}
    context.answer(f"{news} from {root}.\nInstalled marketplace root: {root}", document)


def _list_marketplaces(context: Context) -> None:
    found = _marketplaces(context)
    text = table([("MARKETPLACE", "ROOT"), *((market.name, market.root) for market in found)])
    listed = [{"name": market.name, "root": market.root, **_origin(market)} for market in found]
    context.answer(text if found else "No plugin marketplaces in scope.", {"marketplaces": listed})


def _remove_marketplace(context: Context) -> None:
    name = context.operand
    if name not in context.config.table("marketplaces"):
        raise Exit(1, f"Error: marketplace `{name}` is not configured or installed")
    context.config.save("marketplaces", name, None)
    context.answer(f"Removed marketplace `{name}`.", {"marketplaceName": name, "installedRoot": None})


def _add_plugin(context: Context) -> None:
    plugin = _chosen_plugin(context)
    market = next((market for market in _marketplaces(context) if market.name == plugin.marketplace), None)
    if market is None or not (source := market.source(plugin.name)):
        raise Exit(1, f"Error: plugin `{plugin.name}` was not found in marketplace `{plugin.marketplace}`")
    plugin.install(source)
    context.config.save("plugins", plugin.id, {"enabled": True})
    facts = {
        "version": plugin.version,
        "installedPath": plugin.root,
        "authPolicy": _policy(market, plugin)["authPolicy"],
    }
    text = f"Added plugin `{plugin.name}` from marketplace `{market.name}`.\nInstalled plugin root: {plugin.root}"
    context.answer(text, _identity(plugin) | facts)


def _remove_plugin(context: Context) -> None:
    plugin = _chosen_plugin(context)
    plugin.uninstall()
    context.config.save("plugins", plugin.id, None)
    context.answer(f"Removed plugin `{plugin.name}` from marketplace `{plugin.marketplace}`.", _identity(plugin))


def _list_plugins(context: Context) -> None:
    sections, documents = [], []
    for market in _marketplaces(context):
        if context.invocation.last("--marketplace", market.name) == market.name:
            offered = [
                Plugin(context.config, f"{name}@{market.name}") for name in market.entries if market.source(name)
            ]
            listed = [_plugin_document(market, plugin) for plugin in offered]
            rows = table([("PLUGIN", "STATUS", "VERSION", "SOURCE"), *map(_plugin_row, listed)])
            sections.append(f"Marketplace `{market.name}`\n{market.path}\n\n{rows}")
            documents += listed
    installed = [document for document in documents if document["installed"]]
    available = [d for d in documents if not d["installed"] and "--available" in context.invocation]
    text = "\n\n".join(sections) or "No marketplace plugins found."
    context.answer(text, {"installed": installed, "available": available})


def _plugin_document(market: Marketplace, plugin: Plugin) -> JsonObject:
    source = market.source(plugin.name) or ""
    return {
        **_identity(plugin),
        "version": plugin.version or plugins.manifest(source).get("version"),
        "installed": bool(plugin.version),
        "enabled": plugin.is_enabled,
        "source": {"source": "local", "path": source},
        **_origin(market),
        **_policy(market, plugin),
    }


def _plugin_row(plugin: JsonObject) -> Sequence[str]:
    status = f"installed, {'enabled' if plugin['enabled'] else 'disabled'}" if plugin["installed"] else "not installed"
    return plugin["pluginId"], status, plugin["version"] if plugin["installed"] else "", plugin["source"]["path"]


def _chosen_plugin(context: Context) -> Plugin:
    market = context.invocation.last("--marketplace")
    if "@" not in context.operand and not market:
        raise Exit(1, "Error: plugin requires --marketplace unless passed as <plugin>@<marketplace>")
    return Plugin(context.config, context.operand if "@" in context.operand else f"{context.operand}@{market}")


def _marketplaces(context: Context) -> list[Marketplace]:
    return plugins.marketplaces(context.config) if context.config.has_feature("plugins") else []


def _identity(plugin: Plugin) -> JsonObject:
    return {"pluginId": plugin.id, "name": plugin.name, "marketplaceName": plugin.marketplace}


def _origin(market: Marketplace) -> JsonObject:
    return {"marketplaceSource": {"sourceType": "local", "source": market.root}}


def _policy(market: Marketplace, plugin: Plugin) -> JsonObject:
    policy = market.entries[plugin.name].get("policy") or {}
    return {
        "installPolicy": policy.get("installation", "AVAILABLE"),
        "authPolicy": policy.get("authentication", "ON_INSTALL"),
    }


COMMANDS = {
    "plugin add": _add_plugin,
    "plugin remove": _remove_plugin,
    "plugin list": _list_plugins,
    "plugin marketplace add": _add_marketplace,
    "plugin marketplace remove": _remove_marketplace,
    "plugin marketplace list": _list_marketplaces,
}
