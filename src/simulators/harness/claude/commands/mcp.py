"""`claude mcp`: the saved MCP servers."""

from collections.abc import Callable

from simulators.conversation import JsonObject
from simulators.harness.claude.commands.subcommand import SCOPE, Context, Group, Subcommand
from simulators.harness.claude.settings import flags, plugins
from simulators.harness.claude.tools import mcp_servers
from simulators.harness.claude.tools.mcp_servers import McpServer
from simulators.harness.formats import lenient
from simulators.harness.formats.argv import Flag
from simulators.harness.system.errors import Exit

_UNTRUSTED = {
    "user": "- Not checked (folder not trusted; run `claude` here)",
    "project": "⏸ Pending approval (run `claude` here and approve when asked)",
}
_SCOPE_TITLES = {
    "local": "Local config (private to you in this project)",
    "project": "Project config (shared via .mcp.json)",
    "user": "User config (available in all your projects)",
}


def _add(call: Context) -> None:
    arguments = call.arguments
    name, target, *rest = arguments.positionals
    transport, scope = arguments.last("--transport", "stdio"), arguments.last("--scope", "local")
    server: JsonObject
    if transport == "stdio":
        server = {"type": transport, "command": target, "args": rest, "env": _pairs(arguments.all("--env"), "=")}
        what = f"stdio MCP server {name} with command: {' '.join([target, *rest])}"
    else:
        headers = _pairs(arguments.all("--header"), ":")
        server = {"type": transport, "url": target} | ({"headers": headers} if headers else {})
        what = f"{transport.upper()} MCP server {name} with URL: {target}"
    changed = _save(call, scope, name, server)
    call.say(f"Added {what} to {scope} config", changed)


def _add_json(call: Context) -> None:
    name, text = call.arguments.positionals[:2]
    server, scope = lenient.json_object(text) or {}, call.arguments.last("--scope", "local")
    if "command" not in server and "url" not in server:
        raise Exit(1, "Invalid configuration: expected a JSON object with a command or a url")
    _save(call, scope, name, server if "url" in server else {**server, "args": server.get("args", [])})
    call.say(f"Added {server.get('type', 'stdio')} MCP server {name} to {scope} config")


def _remove(call: Context) -> None:
    name = call.arguments.positionals[0]
    scope = call.arguments.last("--scope") or _find(call, name).source
    if name not in mcp_servers.saved_tables(call.config).get(scope, {}):
        raise Exit(1, f'No MCP server named "{name}" in {scope} scope')
    changed = _change(call, scope, lambda table: table.pop(name, None))
    label = name if "--scope" in call.arguments else f'"{name}"'
    call.say(f"Removed MCP server {label} from {scope} config", changed)


def _list(call: Context) -> None:
    if not (found := _all(call)):
        call.say("No MCP servers configured. Use `claude mcp add` to add a server.")
        return
    call.say("Checking MCP server health…", "")
    for server in found:
        config = server.config
        command = " ".join([str(config.get("command")), *lenient.strings(config, "args")])
        target = f"{config['url']} ({str(config.get('type', 'http')).upper()})" if "url" in config else command
        call.say(f"{server.name}: {target} - {_health(call, server)}")


def _get(call: Context) -> None:
    server = _find(call, call.arguments.positionals[0])
    config = server.config
    facts = {
        "Scope": _SCOPE_TITLES.get(server.source, server.source),
        "Status": _health(call, server),
        "Type": config.get("type", "stdio"),
        "URL": config.get("url"),
        "Command": config.get("command"),
        "Args": " ".join(lenient.strings(config, "args")),
    }
    call.say(f"{server.name}:", *(f"  {label}: {value}" for label, value in facts.items() if value))
    if variables := lenient.mapping(config, "env"):
        call.say("  Environment:", *(f"    {name}=[REDACTED]" for name in variables))
    call.say("", f"To remove this server, run: claude mcp remove {server.name} -s {server.source}")


def _all(call: Context) -> list[McpServer]:
    return mcp_servers.configured(call.config, plugins.enabled(call.config))


def _find(call: Context, name: str) -> McpServer:
    for server in _all(call):
        if server.name == name:
            return server
    raise Exit(1, f'No MCP server named "{name}". Run `claude mcp list` to see all.')


def _health(call: Context, server: McpServer) -> str:
    if server.source in _UNTRUSTED and not call.config.is_trusted:
        return _UNTRUSTED[server.source]
    server.connect(call.runtime, call.config.env, [call.config.cwd])
    return "✔ Connected" if server.client else "✘ Failed to connect"


def _pairs(values: list[str], separator: str) -> dict[str, str]:
    return {name.strip(): value.strip() for name, _, value in (text.partition(separator) for text in values)}


def _save(call: Context, scope: str, name: str, server: JsonObject) -> str:
    if name in mcp_servers.saved_tables(call.config)[scope]:
        raise Exit(1, f"MCP server {name} already exists in {scope} config")
    return _change(call, scope, lambda table: table.update({name: server}))


def _change(call: Context, scope: str, change: Callable[[JsonObject], object]) -> str:
    """Returns the line that says which file was changed."""
    config = call.config
    path = config.absolute(".mcp.json") if scope == "project" else config.state_path

    def within(document: JsonObject) -> None:
        for key in ("projects", config.cwd, "mcpServers") if scope == "local" else ("mcpServers",):
            document = document.setdefault(key, {})
        change(document)

    call.update(path, within)
    return f"File modified: {path}" + (f" [project: {config.cwd}]" if scope == "local" else "")


_ADD_FLAGS = (
    SCOPE,
    Flag("-t --transport TRANSPORT", "How the server is reached", choices=("stdio", "sse", "http")),
    Flag("-e --env ENV...", "Variables, as NAME=value"),
    Flag("-H --header HEADER...", "Headers, as 'Name: value'"),
    Flag("--callback-port PORT", "For OAuth", "unsupported"),
    Flag("--client-id ID", "For OAuth", "unsupported"),
    Flag("--client-secret", "For OAuth", "unsupported"),
    Flag("--web", "Add it to the account", "unsupported"),
)
GROUP = Group(
    flags.COMMANDS["mcp"],
    {
        "add": Subcommand("Save a server", _add, "<name> <commandOrUrl> [args...]", _ADD_FLAGS),
        "add-json": Subcommand("Save a server from JSON", _add_json, "<name> <json>", (SCOPE,)),
        "get": Subcommand("Show a server", _get, "<name>"),
        "list": Subcommand("Show every server, and whether it answers", _list),
        "remove": Subcommand("Forget a server", _remove, "<name>", (SCOPE,)),
    },
)
