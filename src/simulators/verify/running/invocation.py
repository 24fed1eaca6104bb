"""How each CLI is started for a comparison: headless, printing events, and with its tools allowed."""

import json
from collections.abc import Callable
from typing import NamedTuple

from simulators.conversation import JsonObject
from simulators.harness.gemini.setup import ONE_PROCESS
from simulators.harness.system import files
from simulators.verify.running.stage import Stage

# On a busy machine a real CLI would otherwise go on without its MCP server.
_MCP_STARTUP_SECONDS = 120


class Terms(NamedTuple):
    prompt: str
    retries: int
    mcp_servers: dict[str, JsonObject]
    """By name, each with `command` and `args`."""


class Invocation(NamedTuple):
    arguments: list[str]
    variables: dict[str, str]
    transcripts: str
    """A glob below the home."""


def _claude(stage: Stage, terms: Terms) -> Invocation:
    events = ["--output-format", "stream-json", "--verbose", "--include-partial-messages"]
    # It refuses to skip permissions as root, which is what a container without namespaces often has.
    tools = ["--permission-mode", "acceptEdits", "--allowedTools", "Bash", *(f"mcp__{n}" for n in terms.mcp_servers)]
    servers = ["--mcp-config", json.dumps({"mcpServers": terms.mcp_servers})] if terms.mcp_servers else []
    variables = {"CLAUDE_CODE_MAX_RETRIES": str(terms.retries)}
    variables |= dict.fromkeys(("MCP_TIMEOUT", "CLAUDE_CODE_MCP_STARTUP_WAIT_MS"), str(_MCP_STARTUP_SECONDS * 1000))
    return Invocation(["-p", *events, *tools, *servers, "--", terms.prompt], variables, ".claude/projects/*/*.jsonl")


def _codex(stage: Stage, terms: Terms) -> Invocation:
    settings = [f"model_providers.sim.{kind}_max_retries={terms.retries}" for kind in ("request", "stream")]
    for name, server in terms.mcp_servers.items():
        fields = (server | {"required": True, "startup_timeout_sec": _MCP_STARTUP_SECONDS}).items()
        settings += [f"mcp_servers.{name}.{key}={json.dumps(value, ensure_ascii=False)}" for key, value in fields]
    options = ["--json", "--dangerously-bypass-approvals-and-sandbox", *(f"--config={each}" for each in settings)]
    return Invocation(["exec", *options, "--", terms.prompt], {}, ".codex/sessions/*/*/*/rollout-*.jsonl")


def _gemini(stage: Stage, terms: Terms) -> Invocation:
    more = {"general": {"maxAttempts": terms.retries + 1}, "mcpServers": terms.mcp_servers}
    files.update_object(str(stage.home / ".gemini" / "settings.json"), lambda old: old.update(files.merged(old, more)))
    arguments = ["-o", "stream-json", "--yolo", f"--prompt={terms.prompt}"]
    return Invocation(arguments, ONE_PROCESS, ".gemini/tmp/*/chats/*.jsonl")


INVOCATIONS: dict[str, Callable[[Stage, Terms], Invocation]] = {"claude": _claude, "codex": _codex, "gemini": _gemini}
