"""`claude mcp serve`: the tools, for an MCP client on stdio. No hook sees a call, and nobody is asked about it."""

from contextlib import suppress
from functools import partial

from simulators.conversation import Call, Json, JsonObject, compact_json
from simulators.harness.claude.commands.subcommand import Context, Subcommand, dispatch
from simulators.harness.claude.conversation.session import Session
from simulators.harness.claude.frontends import startup
from simulators.harness.claude.frontends.output import Printer
from simulators.harness.claude.settings.config import Config
from simulators.harness.claude.tools.calls import Invalid
from simulators.harness.formats import lenient
from simulators.harness.formats.argv import Arguments, Flag
from simulators.harness.formats.jsonrpc import INTERNAL_ERROR, METHOD_NOT_FOUND
from simulators.harness.runtime import Runtime
from simulators.harness.services import host
from simulators.harness.system.cancel import Interrupted

_VERSIONS = ("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05", "2024-10-07")
_FLAGS = (Flag("-d --debug", "Log what happens", "ignored"), Flag("--verbose", "Log more", "ignored"))


def run(runtime: Runtime, arguments: Arguments) -> int:
    command = Subcommand("Offer the tools to an MCP client", partial(_serve, arguments), flags=_FLAGS)
    return dispatch(runtime, Config(runtime, arguments), "claude mcp serve", command, arguments.rest[1:])


def _serve(arguments: Arguments, call: Context) -> None:
    runtime = call.runtime
    session = Session(startup.load(runtime, arguments, Printer))
    session.shared.hooks.are_off = session.shared.events.is_muted = True
    with suppress(Interrupted):
        for request in filter(None, map(lenient.json_object, host.lines(runtime, runtime.cancel))):
            if "id" in request and "method" in request:
                answer = _answer(session, request["method"], lenient.mapping(request, "params"))
                runtime.console.event("response", {"jsonrpc": "2.0", "id": request["id"], **answer})


def _answer(session: Session, method: Json, params: JsonObject) -> JsonObject:
    match method:
        case "initialize":
            asked = params.get("protocolVersion")
            server = {"name": "claude/tengu", "version": session.runtime.version}
            about = {"capabilities": {"tools": {"listChanged": True}}, "serverInfo": server}
            return {"result": {"protocolVersion": asked if asked in _VERSIONS else _VERSIONS[0], **about}}
        case "ping":
            return {"result": {}}
        case "tools/list":
            tools = map(session.shared.toolbox.declarations.of, session.tool_names)
            listed = [{"name": t.name, "description": t.description, "inputSchema": t.schema} for t in tools]
            return {"result": {"tools": listed}}
        case "tools/call" if params.get("name") in session.tool_names:
            return {"result": _call(session, params["name"], lenient.mapping(params, "arguments"))}
        case "tools/call":
            return {"error": {"code": INTERNAL_ERROR, "message": f"Tool {params.get('name')} not found"}}
    return {"error": {"code": METHOD_NOT_FOUND, "message": "Method not found"}}


def _call(session: Session, name: str, args: JsonObject) -> JsonObject:
    use = session.use(Call(f"toolu_{session.runtime.ids.hex(24)}", name, compact_json(args)))
    try:
        use.check()
    except Invalid as invalid:
        use.fail(f"Tool {name} input is invalid: {invalid.problem}")
    else:
        use.run()
        use.after()
        use.follow_up()
    if use.is_error:
        return {"content": [{"type": "text", "text": use.content}], "isError": True}
    return {"content": [{"type": "text", "text": compact_json(use.detail)}]}
