"""Claude Code."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, takewhile

from simulators.clients.profile import Profile, call
from simulators.conversation import (
    Attachment,
    Call,
    Image,
    JsonObject,
    Message,
    Output,
    Request,
    Result,
    Situation,
    Text,
    Tool,
)

BILLING_LINE = "x-anthropic-billing-header:"
SUBAGENT_MARK = "cc_is_subagent=true"
COMPACTION_PROMPT = "CRITICAL: Respond with TEXT ONLY."
REVIEW_PROMPT = "Say whether this call may run in the auto mode."
STOP_FEEDBACK = "Stop hook feedback:\n"
SKILL_HEADING = "Base directory for this skill:"
HAND_BACK = "[Subagent hand-back]"
STEERING_PREFIX = "The user sent a new message while you were working:\n"

_INJECTED = (
    "<system-reminder>",
    "<local-command-",
    "<command-name>",
    "<command-message>",
    "<task-notification>",
    "[Request interrupted by user",
    "[structured-output-enforce]",
    "[Image: ",
    "This session is being continued from a previous conversation",
)
_STOP_FEEDBACK = (
    r"(?s)(?:<system-reminder>\n(?:[^\n]*\n)?)?(?:Subagent)?Stop hook feedback:\n(?:\[.*?\]: )?(.*?)"
    r"\s*(?:This hook comes from the \S+ plugin\.)?\s*(?:</system-reminder>)?\s*"
)
_STEERING = (
    rf"(?s)(?:<system-reminder>\n)?{STEERING_PREFIX}(.*?)(?:\n\nThis is how Claude Code .*|\n</system-reminder>\s*)?"
)
_SIDE_PROMPTS = {COMPACTION_PROMPT: "compaction", "[SUGGESTION MODE:": "suggestion"}
# A real claude gets no review from our provider, so by default a fake gets no outcome.
_VERDICTS = {"hook": '{"ok": true, "reason": "Simulated"}', "review": "{}"}
_AFTER_RESULT = r"\n\n(?:<system-reminder>|This tool's input schema was not|You may not have seen this part)"


class Claude(Profile):
    cli = "claude"
    effectful_tools = frozenset({"Bash", "PowerShell", "Monitor", "Write", "Edit", "MultiEdit", "NotebookEdit"})
    output_tool = "StructuredOutput"

    def sent(self, request: Request) -> bool:
        return request.headers.get("user-agent", "").startswith("claude-cli/") or _billing_line(request) != ""

    def prompts(self, message: Message) -> list[str]:
        prompts, reasons = [], []
        # A skill begins a turn when the user types it, but not when the model loads it.
        is_after_call = any(isinstance(block, Result) for block in message.blocks)
        injected = (*_INJECTED, SKILL_HEADING) if is_after_call else _INJECTED
        for text in (block.text for block in message.blocks if isinstance(block, Text)):
            if "hook feedback:" in text and (feedback := re.fullmatch(_STOP_FEEDBACK, text)):
                reasons.append(feedback[1])
            elif STEERING_PREFIX in text and (steering := re.fullmatch(_STEERING, text)):
                prompts.append(steering[1].strip())
            elif not text.startswith(injected):
                prompts.append(text.strip())
        if not prompts and not is_after_call and any(isinstance(b, Attachment | Image) for b in message.blocks):
            prompts.append("")
        return ["\n".join(reasons), *prompts] if reasons else prompts

    def output(self, result: Result, call: Call) -> Output:
        text = re.split(_AFTER_RESULT, result.text, maxsplit=1)[0] if "\n\n" in result.text else result.text
        status = None
        if result.is_error:
            text = text.removeprefix("<tool_use_error>").removesuffix("</tool_use_error>")
            if call.name == "Bash" and (exited := re.match(r"Exit code (\d{1,9})\n?", text)):
                text, status = text[exited.end() :], int(exited[1])
        elif text == f"({call.name} completed with no output)":
            text = ""
        elif call.name in ("Agent", "Task") and HAND_BACK in text:
            text = "\n".join(re.findall(r"(?m)^  (.*)", text.partition(HAND_BACK)[2]))
        elif call.name == "Read":
            text = "" if text.startswith("<system-reminder>") else re.sub(r"(?m)^ *\d+\t", "", text)
        return Output(text.rstrip("\n") if call.name == "Bash" else text, result.text, result.is_error, status)

    def side(self, request: Request) -> str:
        if request.max_tokens == 1:
            return "probe"
        if not request.tools and "title" in str((request.output_schema or {}).get("required")):
            return "title"
        if not request.tools and (request.output_schema or {}).get("required") == ["ok", "reason"]:
            return "hook"
        if not request.tools and request.messages and REVIEW_PROMPT in request.messages[0].text:
            return "review"
        last = next((m.blocks[-1] for m in reversed(request.messages) if m.role == "user" and m.blocks), None)
        text = last.text if isinstance(last, Text) else ""
        return next((side for opening, side in _SIDE_PROMPTS.items() if text.startswith(opening)), "")

    def side_answer(self, situation: Situation) -> str:
        answer = _VERDICTS.get(situation.side) or super().side_answer(situation)
        return f'{{"title": "{answer}"}}' if situation.side == "title" else answer

    def summary(self, text: str) -> str:
        return f"<summary>{text}</summary>"

    def is_subagent(self, request: Request) -> bool:
        return SUBAGENT_MARK in _billing_line(request)

    def tools(self, request: Request) -> Sequence[Tool]:
        """Deferred tools, which all MCP tools are, are only named: one on each line, after a notice."""
        names = list(chain.from_iterable(request.recall.each(_deferred, request.messages)))
        declared = {tool.name for tool in request.tools}
        names += ["Task"] if "Agent" in declared else []
        return [*request.tools, *(Tool(name, {}) for name in dict.fromkeys(names) if name not in declared)]

    def portable(self, kind: str, args: JsonObject, situation: Situation, runs: bool) -> Call:
        match kind:
            case "shell":
                return call("Bash", {"command": args["command"]})
            case "read":
                return call("Read", {"file_path": args["path"]})
            case "write":
                return call("Write", {"file_path": args["path"], "content": args["content"]})
            case "edit":
                return call("Edit", {"file_path": args["path"], "old_string": args["old"], "new_string": args["new"]})
        return call(f"mcp__{args['server']}__{args['tool']}", args["args"])


def _deferred(message: Message) -> list[str]:
    return [name for block in message.blocks if isinstance(block, Text) for name in _listed(block.text)]


def _listed(text: str) -> Iterator[str]:
    for notice in text.split("deferred tools")[1:]:
        # A hint on when to use the tool may follow its name.
        names = (line.partition(": ")[0] for line in notice.split("\n")[1:])
        yield from takewhile(lambda name: name.replace("_", "").replace("-", "").isalnum(), names)


def _billing_line(request: Request) -> str:
    first = request.messages[0].blocks[0] if request.messages and request.messages[0].blocks else None
    return first.text.partition("\n")[0] if isinstance(first, Text) and first.text.startswith(BILLING_LINE) else ""
