"""Codex CLI."""

import re
from collections.abc import Sequence
from itertools import chain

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

COMPACTION_PROMPT = "You are performing a CONTEXT CHECKPOINT COMPACTION."
SUMMARY_PREFIX = "Another language model started to solve this problem"
REVIEWER = "guardian"
"""The subagent that judges requests for approval."""
CODE_REVIEWER = "review"

_REVIEWS = {
    REVIEWER: '{"outcome": "allow"}',
    CODE_REVIEWER: '{"findings": [], "overall_correctness": "patch is correct", '
    '"overall_explanation": "The simulated review found nothing.", "overall_confidence_score": 1}',
}
_INJECTED = (
    "<environment_context>",
    "# AGENTS.md instructions",
    "<user_instructions>",
    "<user_shell_command>",
    "<skill>",
    "<subagent_notification>",
    "<turn_aborted>",
    "Message Type: FINAL_ANSWER\n",
    "<image",
    "</image>",
    "image content omitted because",
    "Codex could not read the local image",
    SUMMARY_PREFIX,
)
# The default model is offered one JavaScript tool that calls these, and direct calls still work.
_UNDECLARED = (Tool("exec_command", {}), Tool("write_stdin", {}), Tool("apply_patch", {}, freeform=True))
_HEADER = r"(?:(?:Chunk ID|Wall time|Process|Exit code|Original token count|Total output lines)[^\n]*\n)+Output:\n?"
_READ_COMMAND = "cat -- "
_PATCH_COMMAND = "apply_patch <<"


class Codex(Profile):
    cli = "codex"
    effectful_tools = frozenset({"exec_command", "write_stdin", "shell", "shell_command", "apply_patch", "exec"})

    def sent(self, request: Request) -> bool:
        return "x-codex-window-id" in request.headers or "x-codex-window-id" in _metadata(request)

    def prompts(self, message: Message) -> list[str]:
        texts = [block.text for block in message.blocks if isinstance(block, Text)]
        said = [_unwrapped(text) for text in texts if not is_injected(text)]
        only_files = all(isinstance(block, Image | Attachment) for block in message.blocks)
        return ["\n".join(said).strip()] if said or only_files else []

    def output(self, result: Result, call: Call) -> Output:
        is_heredoc = str(call.args.get("cmd")).startswith(_PATCH_COMMAND)
        # A patch that was sent as a command has the headers of both.
        header = re.match(f"(?:{_HEADER}){{1,2}}" if is_heredoc else _HEADER, result.text)
        if not header:
            # Whatever really ran has a header, so this is a refusal or an error.
            ran_nothing = call.name in ("exec_command", "apply_patch") or result.text.startswith("unsupported")
            return Output(result.text, result.text, ran_nothing or result.text.startswith("Tool call blocked"))
        text = result.text[header.end() :]
        exited = re.search(r"(?:exited with code|Exit code:) (-?\d{1,9})", header[0])
        status = int(exited[1]) if exited else None
        if call.name == "exec_command" and not str(call.args.get("cmd")).startswith((_READ_COMMAND, _PATCH_COMMAND)):
            text = text.rstrip("\n")
        return Output(text, result.text, bool(status) or text.startswith("MCP tool call "), status)

    def side(self, request: Request) -> str:
        if _role(request) in (REVIEWER, CODE_REVIEWER):
            return "review"
        # On a WebSocket the headers are those of the handshake, and so of an earlier request.
        turn = str(_metadata(request).get("x-codex-turn-metadata") or request.headers.get("x-codex-turn-metadata"))
        return (
            "compaction" if '"request_kind":"compaction"' in turn or _ends_with_summary_prompt(request.messages) else ""
        )

    def side_answer(self, situation: Situation) -> str:
        return _REVIEWS.get(_role(situation.request)) or super().side_answer(situation)

    def without_side_prompt(self, messages: Sequence[Message]) -> Sequence[Message]:
        """With the built-in provider, the request for a summary is an item and not a prompt."""
        return messages[:-1] if _ends_with_summary_prompt(messages) else messages

    def is_subagent(self, request: Request) -> bool:
        return "x-openai-subagent" in request.headers or "x-openai-subagent" in _metadata(request)

    def tools(self, request: Request) -> Sequence[Tool]:
        """For the models in the catalogue MCP tools are deferred, and only their namespaces are named."""
        declared = {tool.name for tool in request.tools}
        tools = [*map(_with_full_name, request.tools), *(() if "exec_command" in declared else _UNDECLARED)]
        tools += [tool for script in request.tools if script.name == "exec" for tool in _described(script.description)]
        return [*tools, *chain.from_iterable(request.recall.each(_deferred, request.messages))]

    def addressed(self, call: Call, tool: Tool | None) -> Call:
        if call.name.startswith("mcp__") and not call.namespace:
            server, _, name = call.name.removeprefix("mcp__").partition("__")
            return call._replace(namespace=f"mcp__{server}", name=name)
        call = super().addressed(call, tool)
        return call._replace(namespace="") if call.namespace == "functions" else call

    def portable(self, kind: str, args: JsonObject, situation: Situation, runs: bool) -> Call:
        match kind:
            case "shell":
                return _shell(args["command"], args["escalate"])
            case "read":
                return _shell(_READ_COMMAND + _quote(args["path"]), args["escalate"])
            case "write":
                return _write(args["path"], args["content"], runs, args["escalate"], situation)
            case "edit":
                old, new = _whole_lines(args["old"], args["new"], _last_read(args["path"], situation))
                return _patch(f"*** Update File: {args['path']}\n@@\n{_marked('-', old)}{_marked('+', new)}", situation)
        return call(callable_name(f"mcp__{args['server']}__{args['tool']}"), args["args"])


def callable_name(name: str) -> str:
    """An MCP server's or tool's name, as the model must write it."""
    return re.sub(r"\W", "_", name, flags=re.ASCII)


def is_injected(text: str) -> bool:
    """Whether the CLI, and not its user, wrote this part of a user message."""
    return text.startswith(_INJECTED)


def _with_full_name(tool: Tool) -> Tool:
    return tool._replace(name=f"{tool.namespace}__{tool.name}") if tool.namespace.startswith("mcp__") else tool


def _deferred(message: Message) -> list[Tool]:
    return [
        Tool(f"{name}__*", {})
        for block in (message.blocks if message.role == "system" else ())
        if isinstance(block, Text) and block.text.startswith("<tools>")
        for name in re.findall(r"(?m)^- (mcp__[\w-]+)", block.text)
    ]


def _described(description: str) -> list[Tool]:
    """The tools that `exec` can call, the client's own among them, each have a heading in its description."""
    if "### `" not in description:  # As a rule there is none, and a fake is spared compiling the patterns.
        return []
    namespaces = re.findall(r"(?m)^## ([\w-]+)$", description)
    tools = []
    for name in re.findall(r"(?m)^### `([\w-]+)`$", description):
        namespace = next((space for space in namespaces if name.startswith(f"{space}__")), "")
        if not name.startswith("mcp__") and all(name != tool.name for tool in _UNDECLARED):
            tools.append(Tool(name.removeprefix(f"{namespace}__") if namespace else name, {}, namespace=namespace))
    return tools


def _metadata(request: Request) -> JsonObject:
    metadata = request.body.get("client_metadata")
    return metadata if isinstance(metadata, dict) else {}


def _role(request: Request) -> str:
    """What kind of subagent sent it, if one did."""
    return request.headers.get("x-openai-subagent") or str(_metadata(request).get("x-openai-subagent", ""))


def _ends_with_summary_prompt(messages: Sequence[Message]) -> bool:
    return bool(messages) and messages[-1].role == "user" and messages[-1].text.startswith(COMPACTION_PROMPT)


def _unwrapped(text: str) -> str:
    """A subagent's task, or a Stop hook's reason."""
    if text.startswith("Message Type: NEW_TASK\n"):
        return text.partition("\nPayload:\n")[2]
    if not text.startswith("<hook_prompt"):
        return text
    reason = text.partition(">")[2].removesuffix("</hook_prompt>")
    for entity, character in (("&lt;", "<"), ("&gt;", ">"), ("&quot;", '"'), ("&apos;", "'"), ("&amp;", "&")):
        reason = reason.replace(entity, character)
    return reason


def _quote(word: str) -> str:
    import shlex

    return shlex.quote(word)


def _shell(command: str, escalate: bool) -> Call:
    asking = {"sandbox_permissions": "require_escalated", "justification": "The scenario asks for approval."}
    return call("exec_command", {"cmd": command, **(asking if escalate else {})})


def _write(path: str, content: str, runs: bool, escalate: bool, situation: Situation) -> Call:
    # A patch ends every line that it writes. Where that would change a real file, only the shell will do.
    if runs and content and (not content.endswith("\n") or "\r" in content):
        folder = path.rpartition("/")[0]
        prepare = f"mkdir -p -- {_quote(folder)} && " if folder else ""
        return _shell(f"{prepare}printf %s {_quote(content)} > {_quote(path)}", escalate)
    return _patch(f"*** Add File: {path}\n{_marked('+', content)}", situation)


def _patch(body: str, situation: Situation) -> Call:
    patch = f"*** Begin Patch\n{body}*** End Patch\n"
    if any(tool.name == "apply_patch" for tool in situation.tools):
        return Call("", "apply_patch", patch, freeform=True)
    # A model outside the catalogue is not offered the tool, but the CLI still recognises this command.
    return _shell(f"{_PATCH_COMMAND}'PATCH'\n{patch}PATCH\n", escalate=False)


def _marked(sign: str, text: str) -> str:
    return "".join(f"{sign}{line}\n" for line in text.removesuffix("\n").split("\n")) if text else ""


def _last_read(path: str, situation: Situation) -> str:
    """The file as this turn last saw it, if it did."""
    reading = _READ_COMMAND + _quote(path)
    pairs = zip(situation.calls, situation.results, strict=False)
    return next((output.text for made, output in reversed(list(pairs)) if made.args.get("cmd") == reading), "")


def _whole_lines(old: str, new: str, file: str) -> tuple[str, str]:
    """A patch replaces whole lines, so widen the edit to the lines that hold it."""
    before, found, after = file.partition(old) if old else (file, "", "")
    if not found:
        return old, new
    start = before.rpartition("\n")[2]
    end = (
        "" if old.endswith("\n") and new[-1:] in ("\n", "") and (new or not start) else after.partition("\n")[0] + "\n"
    )
    return start + old + end, start + new + end
