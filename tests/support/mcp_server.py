"""An MCP server on stdio with one tool, `shout`."""

import json
import sys

TOOL = {"name": "shout", "inputSchema": {"type": "object", "properties": {"text": {"type": "string"}}}}
RESULTS = {
    "initialize": lambda params: {
        "protocolVersion": params["protocolVersion"],
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "demo", "version": "1"},
    },
    "tools/list": lambda params: {"tools": [TOOL]},
    "tools/call": lambda params: {"content": [{"type": "text", "text": params["arguments"]["text"].upper()}]},
}

if __name__ == "__main__":
    for request in map(json.loads, sys.stdin):
        if "id" in request:
            make = RESULTS.get(request["method"])
            answer = (
                {"result": make(request.get("params"))} if make else {"error": {"code": -32601, "message": "Unknown"}}
            )
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
