"""`gemini mcp`. Like the real ones, these print on stderr. A `ValueError` is a refusal."""

from simulators.conversation import JsonObject
from simulators.harness.formats import lenient
from simulators.harness.formats.argv import Arguments, Flag
from simulators.harness.gemini.commands.subcommand import Subcommand
from simulators.harness.gemini.settings import plugins
from simulators.harness.gemini.settings.config import Config, read_settings, rewrite_settings
from simulators.harness.gemini.tools.mcp_servers import McpServer, configured, is_blocked
from simulators.harness.services.mcp import McpError


def _add(config: Config, arguments: Arguments) -> None:
    name, scope = arguments.positionals[0], arguments.last("--scope", "project")
    if _store(config, scope, name, _described(arguments)):
        config.runtime.console.err(f'MCP server "{name}" updated in {scope} settings.\n')
    else:
        transport = arguments.last("--transport", "stdio")
        config.runtime.console.err(f'MCP server "{name}" added to {scope} settings. ({transport})\n')


def _remove(config: Config, arguments: Arguments) -> None:
    name, scope = arguments.positionals[0], arguments.last("--scope", "project")
    done = "removed from" if _store(config, scope, name, None) else "not found in"
    config.runtime.console.err(f'Server "{name}" {done} {scope} settings.\n')


def _list(config: Config, arguments: Arguments) -> None:
    extensions = plugins.active(config)
    own = config.settings.servers
    owners = {name: f" (from {each.name})" for each in extensions for name in each.servers if name not in own}
    lines = []
    for name, settings in configured(config, extensions).items():
        mark, status = _status(config, name, settings)
        lines.append(f"{mark} {name}{owners.get(name, '')}: {_address(settings)} - {status}\n")
    config.runtime.console.err(
        f"Configured MCP servers:\n\n{''.join(lines)}" if lines else "No MCP servers configured.\n"
    )


def _described(arguments: Arguments) -> JsonObject:
    _, target, *words = arguments.positionals
    transport = arguments.last("--transport", "stdio")
    server: JsonObject = (
        {"command": target, "args": words} if transport == "stdio" else {"url": target, "type": transport}
    )
    flag, separator, key = ("--env", "=", "env") if transport == "stdio" else ("--header", ":", "headers")
    pairs = [entry.partition(separator) for entry in arguments.all(flag)]
    timeout = arguments.last("--timeout")
    optional = {
        key: {name.strip(): value.strip() for name, _, value in pairs if name and value},
        "timeout": int(timeout) if timeout.isdecimal() else None,
        "trust": "--trust" in arguments,
        "description": arguments.last("--description"),
        "includeTools": arguments.all("--include-tools"),
        "excludeTools": arguments.all("--exclude-tools"),
    }
    return server | {name: value for name, value in optional.items() if value}


def _store(config: Config, scope: str, name: str, server: JsonObject | None) -> bool:
    """Set or remove a server; whether it was there before."""
    path = config.user_file if scope == "user" else config.project_path("settings.json")
    if not path:
        raise ValueError("Error: Please use --scope user to edit settings in the home directory or an untrusted one.")
    existed = name in lenient.mapping(read_settings(path), "mcpServers")

    def changed(settings: JsonObject) -> JsonObject:
        table = lenient.mapping(settings, "mcpServers") | {name: server}
        return settings | {"mcpServers": {key: value for key, value in table.items() if value is not None}}

    if existed or server:
        rewrite_settings(path, changed)
    return existed


def _status(config: Config, name: str, settings: JsonObject) -> tuple[str, str]:
    if is_blocked(config, name):
        return "⛔", "Blocked"
    if not config.trusted:
        return "○", "Disabled"
    try:
        McpServer(config, name, settings)
    except McpError:
        return "✗", "Disconnected"
    return "✓", "Connected"


def _address(settings: JsonObject) -> str:
    if url := lenient.text(settings, "httpUrl") or lenient.text(settings, "url"):
        return f"{url} ({lenient.typed(settings, 'type', default='http')})"
    return f"{settings.get('command')} {' '.join(lenient.entries(settings, 'args'))} (stdio)"


_SCOPE = Flag("-s --scope SCOPE", "user or project", choices=("user", "project"))
_SESSION = Flag("--session", "Only for this session")
COMMANDS = {
    "add": Subcommand(
        "<name> <commandOrUrl> [args..]",
        "Add a server to the settings",
        _add,
        _SCOPE,
        Flag("-t --transport --type KIND", "stdio, sse or http", choices=("stdio", "sse", "http")),
        Flag("-e --env KEY=VALUE", "A variable for the server"),
        Flag("-H --header NAME:VALUE", "A header for its requests"),
        Flag("--timeout MS", "How long to wait for it"),
        Flag("--trust", "Its tools need no approval"),
        Flag("--description TEXT", "What it is for"),
        Flag("--include-tools NAME...", "Use only these tools"),
        Flag("--exclude-tools NAME...", "Leave these tools out"),
    ),
    "remove": Subcommand("<name>", "Remove it", _remove, _SCOPE),
    "list": Subcommand("", "List the servers, and try each", _list),
    "enable": Subcommand("<name>", "Not modelled", None, _SESSION),
    "disable": Subcommand("<name>", "Not modelled", None, _SESSION),
}
