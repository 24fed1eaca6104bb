"""Says what a configuration asks for that the fake lacks. A run with no configuration never loads the table."""

import os

from simulators.conversation import JsonObject
from simulators.harness.claude.settings import plugins, surface
from simulators.harness.claude.settings.config import Config
from simulators.harness.claude.settings.plugins import Plugin
from simulators.harness.formats import lenient
from simulators.harness.runtime import Runtime

# What a plugin can bring without a word in its manifest.
_PLUGIN_PARTS = (".lsp.json", "monitors/", "settings.json")
_OF_SUBAGENTS = ("effort", "maxTurns", "mcpServers", "memory", "permissionMode", "skills")
_OF_THE_TERMINAL = ("editorMode", "fileSuggestion", "statusLine", "subagentStatusLine", "vimInsertModeRemaps")


def of_configuration(runtime: Runtime, config: Config, enabled: list[Plugin]) -> None:
    # Most runs set only a key and a URL, and need not go through the long list of the rest.
    quiet = {*surface.VARIABLES.lists["modelled"].split(), *surface.VARIABLES.lists["no effect"].split()}
    if others := {name: config.env[name] for name in config.own_variables if name not in quiet}:
        runtime.notice(surface.VARIABLES, others)
    runtime.notice(surface.SETTINGS, _in_force(config))
    if config.cloud and not config.base_url and not runtime.env.get("SIM_SCENARIO"):
        runtime.not_modelled(f"{config.cloud} itself: without {config.base_url_variable}, `hello` answers")
    for plugin in enabled:
        runtime.notice(surface.PLUGIN_KEYS, plugin.manifest)
        for part in _PLUGIN_PARTS:
            if os.path.exists(os.path.join(plugin.root, part)):
                runtime.not_modelled(f"a plugin's {part}")


def of_main_agent(runtime: Runtime, fields: JsonObject) -> None:
    runtime.notice(surface.AGENT_KEYS, fields)
    for key in filter(fields.get, _OF_SUBAGENTS):
        runtime.not_modelled(f"the agent key {key} under --agent")


def of_hooks(runtime: Runtime, table: JsonObject) -> None:
    runtime.notice(surface.HOOK_EVENTS, table)
    groups = [group for event in table for group in lenient.objects(table, event)]
    for hook in [hook for group in groups for hook in lenient.objects(group, "hooks")]:
        if lacking := list(surface.HOOK_TYPES.lacking({lenient.text(hook, "type"): True})):
            runtime.not_modelled(f"hooks of type {lacking[0]}")
        else:
            runtime.notice(surface.HOOK_KEYS, hook)
        if "${user_config." in str(hook):
            runtime.not_modelled("${user_config.*} in a hook")


def _in_force(config: Config) -> JsonObject:
    """A marketplace that has been added asks for nothing more, and nor does a terminal's setting without one."""
    settings = config.settings.document
    idle = ("statusLine",) if config.has_real_screen else () if config.is_interactive else _OF_THE_TERMINAL
    declared = lenient.mapping(settings, "extraKnownMarketplaces")
    to_fetch = {name: declared[name] for name in sorted(declared.keys() - plugins.markets(config))} if declared else {}
    return {key: value for key, value in settings.items() if key not in idle} | {"extraKnownMarketplaces": to_fetch}
