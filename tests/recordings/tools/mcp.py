"""${MCP}: an MCP server on stdio with two tools, `echo` and `fail`. Both answer "NAME:TEXT".

With `--paged` it lists `fail` first, and `echo` on a second page.
"""

import json
import sys

SCHEMA = {"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]}
TOOLS = [{"name": name, "description": name, "inputSchema": SCHEMA} for name in ("echo", "fail")]
SERVER = {"capabilities": {"tools": {}}, "serverInfo": {"name": "qa", "version": "1"}}


def answer(method, params):
    match method:
        case "initialize":
            return {"result": {"protocolVersion": params["protocolVersion"], **SERVER}}
        case "tools/list" if "--paged" in sys.argv:
            is_second = (params or {}).get("cursor") == "second"
            return {"result": {"tools": TOOLS[:1]} if is_second else {"tools": TOOLS[1:], "nextCursor": "second"}}
        case "tools/list":
            return {"result": {"tools": TOOLS}}
        case "tools/call":
            text = f"{params['name']}:{params['arguments']['text']}"
            return {"result": {"content": [{"type": "text", "text": text}], "isError": params["name"] == "fail"}}
    return {"error": {"code": -32601, "message": "Method not found"}}


def main():
    for line in sys.stdin:
        request = json.loads(line)
        if "id" in request:
            reply = {"jsonrpc": "2.0", "id": request["id"], **answer(request["method"], request.get("params"))}
            print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()
