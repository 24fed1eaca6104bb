"""${MCP}: an MCP server on stdio with two tools, `echo` and `fail`. Both answer "NAME:TEXT".

With `--paged` it lists `fail` first, and `echo` on a second page. With `--plan FILE` it is the server that this JSON
describes: its `instructions`, a `banner` that it prints first, and `tools` by name. A tool may send `notifications`,
then `asks` the client something and gives the answer, `adds` a tool, `exits`, or gives its `result`, whose text is
repeated `times`. It is listed with its `listed` fields.
"""

import json
import sys
import time
from pathlib import Path

PLAN = json.loads(Path(sys.argv[-1]).read_bytes()) if "--plan" in sys.argv else {}
PLANNED = PLAN.get("tools", {})
SCHEMA = {"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]}
TOOLS = [{"name": name, "description": name, "inputSchema": SCHEMA} for name in ("echo", "fail")]
SERVER = {"capabilities": {"tools": {"listChanged": True}}, "serverInfo": {"name": "qa", "version": "1"}}


def send(message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def saying(text):
    return {"content": [{"type": "text", "text": text}]}


def perform(name, tool):
    for notification in tool.get("notifications", ()):
        send(notification)
    if "asks" in tool:
        send({"id": "question", **tool["asks"]})
        reply = json.loads(sys.stdin.readline())
        return saying(json.dumps(reply.get("result", reply.get("error")), sort_keys=True))
    if "adds" in tool:
        PLANNED[tool["adds"]] = {}
        send({"method": "notifications/tools/list_changed"})
        time.sleep(0.5)
    if "exits" in tool:
        sys.exit(tool["exits"])
    return tool.get("result", saying(f"{name} ok\n" * tool.get("times", 1)))


def answer(method, params):
    match method:
        case "initialize":
            instructions = {key: PLAN[key] for key in PLAN.keys() & {"instructions"}}
            return {"result": {"protocolVersion": params["protocolVersion"], **SERVER, **instructions}}
        case "tools/list" if PLAN:
            schema = {"type": "object", "properties": {}}
            tools = [{"name": name, "inputSchema": schema, **tool.get("listed", {})} for name, tool in PLANNED.items()]
            return {"result": {"tools": tools}}
        case "tools/list" if "--paged" in sys.argv:
            is_second = (params or {}).get("cursor") == "second"
            return {"result": {"tools": TOOLS[:1]} if is_second else {"tools": TOOLS[1:], "nextCursor": "second"}}
        case "tools/list":
            return {"result": {"tools": TOOLS}}
        case "tools/call" if PLAN:
            return {"result": perform(params["name"], PLANNED.get(params["name"], {}))}
        case "tools/call":
            text = f"{params['name']}:{params['arguments']['text']}"
            return {"result": saying(text) | {"isError": params["name"] == "fail"}}
    return {"error": {"code": -32601, "message": "Method not found"}}


def main():
    if "banner" in PLAN:
        print(PLAN["banner"], flush=True)
    for line in sys.stdin:
        request = json.loads(line)
        if "id" in request:
            send({"id": request["id"], **answer(request["method"], request.get("params"))})


if __name__ == "__main__":
    main()
