"""`claude plugin marketplace`: those in local folders, and those that are cloned."""

import os
import shutil
from typing import NoReturn

from simulators.harness.claude.commands import git_sources, registry
from simulators.harness.claude.commands.subcommand import JSON, SCOPE, Context, Group, Subcommand
from simulators.harness.claude.settings import plugins
from simulators.harness.formats import lenient
from simulators.harness.system.errors import Exit

_REFRESHING = f"Refreshing marketplace cache (timeout: {git_sources.TIMEOUT}s)…"


def _add_market(call: Context) -> None:
    config, given, scope = call.config, call.arguments.positionals[0], call.arguments.last("--scope", "user")
    folder = config.absolute(given).removesuffix("/.claude-plugin/marketplace.json")
    repository = git_sources.named_by(given)
    if not repository and not (config.may_use(folder) and os.path.exists(folder)):
        _refuse(call, given)
    call.runtime.console.out("Adding marketplace…")
    if repository:
        ref = f" (ref: {repository['ref']})" if "ref" in repository else ""
        call.say(_REFRESHING, f"Cloning repository (timeout: {git_sources.TIMEOUT}s): {repository['url']}{ref}")
        folder = git_sources.clone(call, repository)
        call.say("Clone complete, validating marketplace…")
    if not registry.is_name(name := lenient.text(plugins.catalogue(folder).get("name"))):
        raise Exit(1, f"✘ Failed to add marketplace: no valid {folder}/.claude-plugin/marketplace.json")
    if repository:
        call.say("Cleaning up old marketplace cache…")
        git_sources.settle(folder, folder := _clone_folder(call, name))
    is_known = plugins.markets(config).get(name) == folder
    source = {"source": repository or {"source": "directory", "path": folder}}
    market = {**source, "installLocation": folder, "lastUpdated": call.runtime.clock.iso()}
    call.update(plugins.markets_path(config), lambda known: known.update({name: market}))
    registry.set_entry(call, scope, "extraKnownMarketplaces", name, source)
    if is_known:
        call.say(f"✔ Marketplace '{name}' already on disk — declared in {scope} settings")
    else:
        call.say(f"✔ Successfully added marketplace: {name} (declared in {scope} settings)")


def _refuse(call: Context, given: str) -> NoReturn:
    if given.startswith((".", "/", "~")):
        raise Exit(1, f"✘ Path does not exist: {call.config.absolute(given)}")
    if given.startswith("file:") or "/" not in given:
        raise Exit(1, "✘ Invalid marketplace source format. Try: owner/repo, https://..., or ./path")
    call.runtime.not_modelled("marketplaces that are neither local folders nor git URLs")
    raise Exit(1)


def _clone_folder(call: Context, name: str) -> str:
    return os.path.join(call.config.dir, "plugins", "marketplaces", name)


def _list_markets(call: Context) -> None:
    rows = [
        {"name": name, **plugins.origin(call.config, name), "installLocation": folder}
        for name, folder in plugins.markets(call.config).items()
    ]
    if "--json" in call.arguments:
        registry.say_json(call, rows)
        return
    call.say("Configured marketplaces:")
    for row in rows:
        source = f"Git ({git_sources.label(row)})" if "url" in row else f"Folder ({row['installLocation']})"
        call.say("", f"  ❯ {row['name']}", f"    Source: {source}")  # noqa: RUF001


def _remove_market(call: Context) -> None:
    name = _known_market(call, "remove")
    installs = [
        (plugin_id, install) for plugin_id, install in registry.installs(call.config) if plugin_id.endswith(f"@{name}")
    ]
    for plugin_id, install in installs:
        registry.forget(call, plugin_id, install)
    call.update(plugins.markets_path(call.config), lambda known: known.pop(name, None))
    if registry.is_name(name):
        shutil.rmtree(_clone_folder(call, name), ignore_errors=True)
    for scope in call.config.scopes:
        registry.set_entry(call, scope, "extraKnownMarketplaces", name, None)
    call.say(f"✔ Successfully removed marketplace: {name}")
    if gone := dict(installs):
        call.say(
            f"Also uninstalled {len(gone)} {'plugin' if len(gone) == 1 else 'plugins'} from this marketplace:",
            *(f"  {plugin_id}" for plugin_id in gone),
            "The removal also deletes their saved options, secrets and data where it can.",
            "To use a plugin again, add the marketplace back and reinstall the plugin.",
        )


def _update_markets(call: Context) -> None:
    """A folder is always read afresh, so only a clone has anything to fetch."""
    for name in [_known_market(call, "update")] if call.arguments.positionals else plugins.markets(call.config):
        origin = plugins.origin(call.config, name)
        is_clone = origin.get("source") == "git" and registry.is_name(name)
        call.say(f"Updating marketplace: {name}...{_REFRESHING if is_clone else 'Validating local marketplace'}")
        if is_clone:
            git_sources.settle(git_sources.clone(call, origin), _clone_folder(call, name))
        call.say(f"✔ Successfully updated marketplace: {name}")


def _known_market(call: Context, verb: str) -> str:
    if (name := call.arguments.positionals[0]) not in plugins.markets(call.config):
        raise Exit(1, f"✘ Failed to {verb} marketplace: Marketplace '{name}' not found")
    return name


GROUP = Group(
    "Manage marketplaces",
    {
        "add": Subcommand("Add the marketplace in a folder or a repository", _add_market, "<source>", (SCOPE,)),
        "list": Subcommand("Show the marketplaces", _list_markets, flags=(JSON,)),
        "remove|rm": Subcommand("Remove a marketplace and its plugins", _remove_market, "<name>"),
        "update": Subcommand("Read marketplaces again", _update_markets, "[name]"),
    },
)
