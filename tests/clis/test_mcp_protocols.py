"""claude and codex ask an MCP server for the stateless protocol first, and get on with any answer to that."""

import json
import sys

import pytest

from support.fakes import ALLOWING

SERVER = """
import json, sys
manner, is_stateless = sys.argv[1], False
for request in map(json.loads, sys.stdin):
    method, answer = request["method"], None
    if method == "server/discover":
        if manner == "quits":
            break
        if manner == "refuses":
            answer = {"error": {"code": -32601, "message": "Method not found"}}
        if manner == "stateless" or is_stateless:
            answer = {"result": {"supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}}}}
        is_stateless = manner in ("stateless", "late")
    elif method == "initialize" and is_stateless:
        answer = {"error": {"code": -32022, "message": "No handshake"}}
    elif method == "initialize":
        answer = {"result": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}}}
    elif method == "tools/list":
        answer = {"result": {"tools": [{"name": "protocol", "inputSchema": {"type": "object"}}]}}
    elif method == "tools/call":
        text = request["params"].get("_meta", {}).get("io.modelcontextprotocol/protocolVersion", "handshake")
        answer = {"result": {"content": [{"type": "text", "text": text}]}}
    if answer:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
"""
SCENARIO = {"steps": [{"mcp": {"server": "demo", "tool": "protocol"}}, {"say": "{{ result }}"}]}


@pytest.mark.parametrize("cli", ["claude", "codex"])
@pytest.mark.parametrize(
    ("manner", "protocol"),
    [
        ("stateless", "2026-07-28"),
        ("late", "2026-07-28"),
        ("refuses", "handshake"),
        ("ignores", "handshake"),
        ("quits", "handshake"),
    ],
)
def test_the_protocol_that_a_call_is_made_in(fake, cli, manner, protocol):
    fake.write({"server.py": SERVER})
    command, args = sys.executable, [str(fake.root / "server.py"), manner]
    flags = {
        "claude": ["--mcp-config", json.dumps({"mcpServers": {"demo": {"command": command, "args": args}}})],
        "codex": ["-c", f"mcp_servers.demo={{command={json.dumps(command)}, args={json.dumps(args)}, required=true}}"],
    }
    run = fake.run(cli, *ALLOWING[cli], *flags[cli], scenario=SCENARIO)
    assert run.stdout.strip() == protocol, run.stderr
