"""Gemini CLI."""

import json
import re

from simulators.clients.profile import Profile, call
from simulators.conversation import (
    KILLED_BY,
    Call,
    JsonObject,
    Message,
    Output,
    Request,
    Result,
    Situation,
    Text,
    compact_json,
)

SESSION_CONTEXT = "<session_context>\nThis is the Gemini CLI."
TITLE_PROMPT = "Summarize the user's primary intent"
SUMMARY_TAG = "<state_snapshot>"
ATTACHMENTS = "\n--- Content from referenced files ---"
EMBEDDED = "\n--- Content from referenced context ---"
DISCOVERED = "\n\n--- Newly Discovered Project Context ---\n"

TOOLS_DONE = "[Tool execution completed.]"
REWRITTEN = "[System] Tool input parameters were modified by a hook before execution."

_INJECTED = (
    "<session_context>",
    SUMMARY_TAG,
    "System: Potential loop detected",
    "[System: You previously",
    "You have stopped calling tools without finishing",
    "You have exceeded the maximum number of turns",
)
_SHELL_TRAILER = (
    r"(?:\nExit Code: (-?\d{1,9}))?(?:\nSignal: (\w+))?(?:\nBackground PIDs: .*)?\nProcess Group PGID: \d+\Z"
)
_EXCERPT = "\n--- FILE CONTENT (truncated) ---\n"
_BLANKS = {"string": "", "integer": 0, "number": 0, "boolean": False}


class Gemini(Profile):
    cli = "gemini"
    effectful_tools = frozenset({"run_shell_command", "write_file", "replace"})
    acknowledges_summary = True

    def sent(self, request: Request) -> bool:
        if request.headers.get("user-agent", "").startswith("GeminiCLI"):
            return True
        first = next((m.blocks[0] for m in request.messages if m.role == "user" and m.blocks), None)
        return isinstance(first, Text) and first.text.startswith(SESSION_CONTEXT)

    def prompts(self, message: Message) -> list[str]:
        said = []
        for text in (block.text for block in message.blocks if isinstance(block, Text)):
            if text.startswith((ATTACHMENTS, EMBEDDED)):
                break
            if not text.lstrip().startswith(_INJECTED) and (bare := _without_hook_context(text).strip()):
                said.append(bare)
        return ["\n".join(said)] if said else []

    def read(self, request: Request) -> Situation:
        """To ask again after an empty reply, the CLI makes up a model message. That is no step of the script."""
        if len(request.messages) < 2 or request.messages[-2].text != TOOLS_DONE:
            return super().read(request)
        return super().read(request._replace(messages=request.messages[:-2]))._replace(request=request)

    def output(self, result: Result, call: Call) -> Output:
        text, status = _unwrapped(_without_hook_context(result.text.removesuffix(f"\n\n{REWRITTEN}"))), None
        text = text.partition(DISCOVERED)[0]
        if call.name == "run_shell_command" and text.startswith("Output: "):
            text, status = _shell_output(text)
        elif call.name == "read_file" and text.startswith("\nIMPORTANT: The file content has been truncated."):
            text = text.partition(_EXCERPT)[2]
        elif call.name == "invoke_agent" and text.startswith("Subagent '"):
            text = text.partition("\nResult:\n")[2] or text
        elif result.is_error and text.startswith("MCP tool '"):
            text = _mcp_error(text)
        return Output(text, result.text, result.is_error or bool(status), status)

    def side(self, request: Request) -> str:
        """Turns are streamed, and nothing else is."""
        if request.stream:
            return ""
        if "complexity_score" in (wanted := _properties(request)) or "model_choice" in wanted:
            return "router"
        if request.messages and request.messages[0].role == "system" and SUMMARY_TAG in request.messages[0].text:
            return "compaction"
        return "title" if request.messages and request.messages[-1].text.startswith(TITLE_PROMPT) else "probe"

    def side_answer(self, situation: Situation) -> str:
        """The lowest score picks the usual model, and tells the loop detector that all is well."""
        if situation.request.output_schema is None:
            return super().side_answer(situation)
        answer = {name: _BLANKS.get(_type(field), "") for name, field in _properties(situation.request).items()}
        known = {
            "complexity_score": 1,
            "complexity_reasoning": "Simulated.",
            "model_choice": "flash",
            "next_speaker": "user",
        }
        return compact_json({name: known.get(name, blank) for name, blank in answer.items()})

    def summary(self, text: str) -> str:
        return f"{SUMMARY_TAG}{text}</state_snapshot>"

    def is_subagent(self, request: Request) -> bool:
        return any(tool.name == "complete_task" for tool in request.tools)

    def why_not_offered(self, name: str) -> str:
        if name.startswith("mcp_"):
            return "A headless gemini offers a configured server's tools only with `trust: true` or --yolo."
        needs_approval = name in self.effectful_tools
        return "A headless gemini leaves out tools that need approval: pass --yolo." if needs_approval else ""

    def portable(self, kind: str, args: JsonObject, situation: Situation, runs: bool) -> Call:
        match kind:
            case "shell":
                return call("run_shell_command", {"command": args["command"]})
            case "read":
                return call("read_file", {"file_path": args["path"]})
            case "write":
                return call("write_file", {"file_path": args["path"], "content": args["content"]})
            case "edit":
                change = {"old_string": args["old"], "new_string": args["new"], "instruction": "Make this change."}
                return call("replace", {"file_path": args["path"], **change})
        return call(f"mcp_{args['server']}_{args['tool']}", args["args"])


def _without_hook_context(text: str) -> str:
    return re.sub(r"(?:\n\n)?<hook_context>[^<]*</hook_context>", "", text) if "<hook_context>" in text else text


def _unwrapped(text: str) -> str:
    """Each part of an MCP result has a wrapper of its own."""
    opening, closing = "<untrusted_context>\n", "\n</untrusted_context>"
    if not text.startswith(opening):
        return text
    return text.rstrip("\n").removeprefix(opening).removesuffix(closing).replace(f"{closing}\n{opening}", "\n")


def _shell_output(text: str) -> tuple[str, int | None]:
    status = None
    if trailer := re.search(_SHELL_TRAILER, text):
        text, signal = text[: trailer.start()], trailer[2] or ""
        status = KILLED_BY + int(signal) if signal.isdecimal() and len(signal) < 3 else int(trailer[1] or 0)
    return "" if text == "Output: (empty)" else text.removeprefix("Output: ").rstrip("\n"), status


def _mcp_error(text: str) -> str:
    """The server's own words, from the JSON that the CLI quotes."""
    try:
        response = json.loads("[{" + text.rpartition(" with response: [{")[2])[0]["functionResponse"]["response"]
        return str(response.get("message") or "\n".join(part["text"] for part in response["content"]))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return text


def _properties(request: Request) -> JsonObject:
    properties = (request.output_schema or {}).get("properties")
    return properties if isinstance(properties, dict) else {}


def _type(field: object) -> str:
    return str(field.get("type")).lower() if isinstance(field, dict) else ""
