"""Gemini CLI."""

import re

from simulators.clients.profile import Profile, call
from simulators.conversation import Call, JsonObject, Message, Output, Request, Result, Situation, Text, compact_json

SESSION_CONTEXT = "<session_context>\nThis is the Gemini CLI."
TITLE_PROMPT = "Summarize the user's primary intent"
SUMMARY_TAG = "<state_snapshot>"
ATTACHMENTS = "\n--- Content from referenced files ---"

_INJECTED = ("<session_context>", SUMMARY_TAG, "System: ")
_SHELL_TRAILER = r"(?:\n(?:Error: |Exit Code: |Signal: |Background PIDs: |Process Group PGID: )[^\n]*)+\Z"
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
            if text.startswith(ATTACHMENTS):
                break
            if not text.startswith(_INJECTED) and (bare := _without_hook_context(text).strip()):
                said.append(bare)
        return ["\n".join(said)] if said else []

    def output(self, result: Result, call: Call) -> Output:
        text, status = _without_hook_context(result.text), None
        if text.startswith("<untrusted_context>\n"):
            text = text.removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>")
        if call.name == "run_shell_command" and text.startswith("Output: "):
            if trailer := re.search(_SHELL_TRAILER, text):
                text = text[: trailer.start()]
                exited = re.search(r"Exit Code: (-?\d{1,9})", trailer[0])
                status = int(exited[1]) if exited else None
            text = "" if text == "Output: (empty)" else text.removeprefix("Output: ").rstrip("\n")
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
        return (
            "A headless gemini leaves out tools that need approval: pass --yolo."
            if name in self.effectful_tools
            else ""
        )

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


def _properties(request: Request) -> JsonObject:
    properties = (request.output_schema or {}).get("properties")
    return properties if isinstance(properties, dict) else {}


def _type(field: object) -> str:
    return str(field.get("type")).lower() if isinstance(field, dict) else ""
