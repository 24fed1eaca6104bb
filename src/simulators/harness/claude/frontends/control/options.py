"""What a host configures in its requests. Nearly all of it is another way to give a flag."""

from simulators.conversation import JsonObject, compact_json
from simulators.harness.claude.frontends.control import model_switch
from simulators.harness.claude.frontends.control.connection import RequestFailed
from simulators.harness.claude.frontends.control.session import LiveSession
from simulators.harness.claude.settings import flags, surface
from simulators.harness.formats import lenient
from simulators.harness.formats.argv import Arguments
from simulators.harness.system.errors import Exit

_AT_LAUNCH = {"mcpServers": "mcp_servers_applied", "plugins": "plugins_applied", "settings": "settings_applied"}
_LIVE_SETTINGS = {"model", "permissions", "effortLevel", "outputStyle"}


def apply_at_launch(arguments: Arguments, fields: JsonObject) -> None:
    """The fields of `initialize` that count only under `--await-initialize`."""
    if servers := fields.get("mcpServers"):
        flags.give(arguments, "--mcp-config", compact_json({"mcpServers": servers}))
    if settings := lenient.mapping(fields, "settings"):
        flags.give(arguments, "--settings", compact_json(settings))
    for plugin in lenient.objects(fields, "plugins"):
        flags.give(arguments, "--plugin-dir", lenient.text(plugin, "path"))
    for field, flag in (("disallowedTools", "--disallowedTools"), ("additionalDirectories", "--add-dir")):
        if values := lenient.strings(fields, field):
            flags.give(arguments, flag, *values)


def applied_at_launch(arguments: Arguments, fields: JsonObject) -> JsonObject:
    return {receipt: "--await-initialize" in arguments for field, receipt in _AT_LAUNCH.items() if fields.get(field)}


def apply(session: LiveSession, fields: JsonObject) -> None:
    """The other fields of `initialize`. Raises `RequestFailed`."""
    shared, arguments = session.shared, session.shared.config.arguments
    for field, flag in (("systemPrompt", "--system-prompt"), ("appendSystemPrompt", "--append-system-prompt")):
        if parts := lenient.strings(fields, field):
            flags.give(arguments, flag, "\n\n".join(parts))
    for field, flag in (("jsonSchema", "--json-schema"), ("agents", "--agents")):
        if document := lenient.mapping(fields, field):
            flags.give(arguments, flag, compact_json(document))
    if fields.get("forwardSubagentText"):
        flags.give(arguments, "--forward-subagent-text")
    shared.runtime.notice(surface.INITIALIZE_FIELDS, fields)
    try:
        shared.toolbox.declarations.read_output_schema()
    except Exit as refusal:
        raise RequestFailed(str(refusal).removeprefix("Error: ")) from None
    if fields.get("agents"):
        shared.definitions.reload()
    if fields.get("agents") and session.agent_name:
        session.chosen_model = session.configured_model()
    session.take_stock()
    if title := lenient.text(fields, "title"):
        shared.record.rename(title)


def apply_settings(session: LiveSession, settings: JsonObject) -> None:
    """Each key takes the place of that key in `--settings`, and null removes it."""
    shared, before = session.shared, session.shared.config.rules()
    shared.config.change_flag_settings(settings)
    for kind, rules in shared.config.rules().items():
        shared.permissions.rules[kind] = rules + [
            rule for rule in shared.permissions.rules[kind] if rule not in before[kind]
        ]
    if "model" in settings:
        session.switch_model(lenient.text(settings, "model") or "default")
        for event in filter(shared.hooks.awaits, model_switch.EVENTS):
            shared.runtime.not_modelled(f"{event} hooks on apply_flag_settings")
    shared.runtime.notice(surface.SETTINGS, {key: settings[key] for key in settings if key in _LIVE_SETTINGS})
    for key in sorted(settings.keys() - _LIVE_SETTINGS):
        shared.runtime.not_modelled(f"a change of the setting {key} in a running session")
    session.take_stock()
