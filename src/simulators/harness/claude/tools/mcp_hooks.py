"""Hooks of type `mcp_tool`, whose answer is what a connected server's tool returns."""

import re

from simulators.conversation import Json, JsonObject, compact_json
from simulators.harness.claude.hooks.runner import TIMEOUT
from simulators.harness.claude.tools.mcp_servers import McpServers
from simulators.harness.formats import lenient
from simulators.harness.services import mcp
from simulators.harness.services.hooks import Hook, HookRun
from simulators.harness.system.cancel import Cancel
from simulators.harness.system.process import Finished


def run(servers: McpServers, entry: JsonObject, payload: JsonObject, cancel: Cancel) -> HookRun:
    name = lenient.text(entry, "server")
    hook = Hook(f"{name}/{entry['tool']}", lenient.number(entry.get("timeout")) or TIMEOUT)
    client = next((server.client for server in servers.all if server.name == name), None)
    if not client:
        return HookRun(hook, Finished("", f"MCP server '{name}' not connected", 1))
    args = lenient.map_strings(lenient.mapping(entry, "input"), lambda text: _filled(text, payload))
    try:
        result = client.call(entry["tool"], args, cancel, hook.timeout)
    except mcp.McpError as error:
        return HookRun(hook, Finished("", str(error), 1))
    said = mcp.text_of(result)
    return HookRun(hook, Finished("", said, 1) if result.get("isError") else Finished(said, "", 0))


def _filled(text: str, payload: JsonObject) -> str:
    """With the payload's fields in place of such as `${tool_input.file_path}`."""

    def field(found: re.Match[str]) -> str:
        *way, last = found[1].split(".")
        value: Json = lenient.mapping(payload, *way).get(last, "")
        return value if isinstance(value, str) else compact_json(value)

    return re.sub(r"\$\{([\w.]+)\}", field, text)
