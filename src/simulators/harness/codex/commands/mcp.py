"""`codex mcp`."""

from simulators.conversation import Json, JsonObject
from simulators.harness.codex.commands.subcommand import Context, table
from simulators.harness.system.errors import Exit

_NAME_MARKS = "-_:@/."
_STDIO_KEYS = ("command", "args", "cwd", "env")
_HTTP_KEYS = ("url", "bearer_token_env_var", "http_headers", "env_http_headers", "http_headers_helper")


def _add_server(context: Context) -> None:
    invocation = context.invocation
    server: JsonObject
    name, *command = invocation.positionals
    _check_name(name)
    if bool(command) == ("--url" in invocation):
        raise invocation.refusal("exactly one of '--url <URL>' and '<COMMAND>...' is needed")
    if command:
        env = dict(pair.partition("=")[::2] for pair in invocation.all("--env"))
        server = {"command": command[0], "args": command[1:], "env": env}
    else:
        server = {"url": invocation.last("--url"), "bearer_token_env_var": invocation.last("--bearer-token-env-var")}
    context.config.save("mcp_servers", name, {key: value for key, value in server.items() if value})
    context.answer(f"Added global MCP server '{name}'.")


def _remove_server(context: Context) -> None:
    name = context.operand
    _check_name(name)
    if name not in context.config.table("mcp_servers"):
        context.answer(f"No MCP server named '{name}' found.")
        return
    context.config.save("mcp_servers", name, None)
    context.answer(f"Removed global MCP server '{name}'.")


def _check_name(name: str) -> None:
    if not name or not name.isascii() or not all(letter.isalnum() or letter in _NAME_MARKS for letter in name):
        marks = ", ".join(map(repr, _NAME_MARKS))
        raise Exit(1, f"Error: invalid server name '{name}' (use letters, numbers, {marks})")


def _list_servers(context: Context) -> None:
    on_stdio = [["Name", "Command", "Args", "Env", "Cwd", "Status", "Auth"]]
    on_http = [["Name", "Url", "Bearer Token Env Var", "Status", "Auth"]]
    documents = []
    for name, server in sorted(context.config.table("mcp_servers").items()):
        auth = "Bearer token" if "bearer_token_env_var" in server else "Unsupported"
        documents.append(_server_document(name, server) | {"auth_status": auth.lower().replace(" ", "_")})
        rows, keys = (on_http, _HTTP_KEYS[:2]) if "url" in server else (on_stdio, ("command", "args", "env", "cwd"))
        status = "enabled" if server.get("enabled", True) else "disabled"
        rows.append([name, *(_cell(server.get(key)) for key in keys), status, auth])
    text = "\n\n".join(table(rows, padded=True) for rows in (on_stdio, on_http) if rows[1:])
    context.answer(text or "No MCP servers configured yet. Try `codex mcp add my-tool -- my-command`.", documents)


def _show_server(context: Context) -> None:
    name = context.operand
    if not (server := context.config.table("mcp_servers", name)):
        raise Exit(1, f"Error: No MCP server named '{name}' found.")
    document = _server_document(name, server)
    document |= {key: server.get(key) for key in ("enabled_tools", "disabled_tools")}
    facts = {
        "enabled": str(document["enabled"]).lower(),
        "transport": document["transport"]["type"],
        **{key: _cell(server.get(key)) for key in (_HTTP_KEYS if "url" in server else _STDIO_KEYS)},
        "remove": f"codex mcp remove {name}",
    }
    context.answer("\n".join([name, *(f"  {key}: {value}" for key, value in facts.items())]), document)


def _server_document(name: str, server: JsonObject) -> JsonObject:
    transport: JsonObject
    if "url" in server:
        transport = {"type": "streamable_http", **dict.fromkeys(_HTTP_KEYS), "http_headers_helper_env_vars": []}
    else:
        transport = {"type": "stdio", "command": None, "args": [], "env": None, "env_vars": [], "cwd": None}
    return {
        "name": name,
        "enabled": server.get("enabled", True),
        "disabled_reason": None,
        "transport": transport | {key: server[key] for key in transport if key in server and key != "type"},
        **{key: server.get(key) for key in ("startup_timeout_sec", "tool_timeout_sec")},
    }


def _cell(value: Json) -> str:
    """The values of a table may be secrets."""
    if isinstance(value, dict):
        return ", ".join(f"{key}=*****" for key in sorted(value)) or "-"
    return (" ".join(value) if isinstance(value, list) else value) or "-"


COMMANDS = {
    "mcp add": _add_server,
    "mcp remove": _remove_server,
    "mcp list": _list_servers,
    "mcp get": _show_server,
}
