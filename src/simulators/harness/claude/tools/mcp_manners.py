"""How the real CLI behaves towards MCP servers."""

from simulators.harness.services.mcp import Manners

MANNERS = Manners(
    identity={"name": "claude-code", "title": "Claude Code"},
    protocol="2025-11-25",
    capabilities={"roots": {"listChanged": True}, "elicitation": {"form": {}, "url": {}}},
    longest_result=50_000,
    farewell=[("interrupt", 0.1), ("terminate", 0.4)],
    probes=True,
    elicited="cancel",
    browses=["prompts", "resources"],
    follows_tool_changes=True,
    expired={404: "", 400: "session"},
    leaves_origin=True,
)
