"""`exec_command` and `write_stdin`. No sandbox confines what they run."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING

from simulators.conversation import KILLED_BY, Call, Json, JsonObject, Returns
from simulators.harness.agent.tool_use import Rejected
from simulators.harness.codex import validation
from simulators.harness.codex.conversation.listener import Item
from simulators.harness.codex.policy.permissions import Decision
from simulators.harness.codex.tools import declarations
from simulators.harness.codex.tools.apply_patch import HeredocCall, heredoc
from simulators.harness.codex.tools.calls import CommandTextCall, ToolCall
from simulators.harness.codex.tools.command_process import Command, Printed, printed
from simulators.harness.system import process

if TYPE_CHECKING:
    from simulators.harness.codex.conversation.dialogue import Dialogue

CORE_VARIABLES = ("HOME", "LOGNAME", "PATH", "SHELL", "USER", "LANG", "LC_ALL", "TERM", "TMPDIR", "TZ")
_PLAIN_TERMINAL = {
    **dict.fromkeys(("PAGER", "GIT_PAGER", "GH_PAGER"), "cat"),
    **dict.fromkeys(("LANG", "LC_CTYPE", "LC_ALL"), "C.UTF-8"),
    "NO_COLOR": "1",
    "TERM": "dumb",
    "COLORTERM": "",
    "CODEX_CI": "1",
}
_IDLE_JUSTIFICATION = (
    "`justification` requires an explicit `sandbox_permissions`; "
    'use `sandbox_permissions: "require_escalated"` for unsandboxed execution, or omit `justification`.'
)


def use(dialogue: Dialogue, call: Call) -> ToolCall:
    if call.name == "write_stdin":
        return StdinCall(dialogue, call)
    return (HeredocCall if heredoc(call.args.get("cmd")) else ShellCall)(dialogue, call)


class ShellCall(CommandTextCall):
    shape = declarations.EXEC_COMMAND
    runs_alongside = True

    def __init__(self, dialogue: Dialogue, call: Call) -> None:
        super().__init__(dialogue, call)
        self.names = ["Bash"]
        self.process: Command | None = None
        self.number = 1000 + int(dialogue.runtime.ids.hex(8), 16) % 99_000
        """By which the model refers to it while it runs."""
        self._printed = ""
        self._fresh = Printed("")

    def check(self) -> None:
        self.parse_arguments()
        self.command = self.args["cmd"]

    def take_hook_input(self, new: JsonObject) -> None:
        super().take_hook_input(new)
        self.args = self.args | {"cmd": self.command}

    def permit(self) -> None:
        if self.args.get("justification") is not None and self.args.get("sandbox_permissions") is None:
            raise Rejected(_IDLE_JUSTIFICATION)
        super().permit()

    def decide(self) -> Decision:
        escalated = self.args.get("sandbox_permissions") not in (None, "use_default")
        decision = self.dialogue.policy.for_command(self.command, join(self._argv()), escalated)
        if decision.action == "refuse" and decision.by == "rule":
            decision.why = self.refused(decision.why)
        return decision

    def approval_input(self) -> JsonObject:
        reason = self.args.get("justification")
        return self.hook_input() | ({"description": reason} if reason else {})

    def approval_keys(self) -> set[object]:
        return {(self.command, self._cwd(), self.args.get("sandbox_permissions"))}

    def refused(self, reason: str) -> str:
        inner = f"Rejected({json.dumps(reason, ensure_ascii=False)})"
        return f"exec_command failed: CreateProcess {{ message: {json.dumps(inner, ensure_ascii=False)} }}"

    def describe(self) -> Item:
        fields = {"command": join(self._argv()), "aggregated_output": "", "exit_code": None, "status": "in_progress"}
        details = {
            "cwd": self._cwd(),
            "argv": self._argv(),
            "process": None if self.is_asking else self.number,
            "reviewed": self.dialogue.config.is_reviewed,
        }
        return Item("command_execution", fields, details)

    def run(self) -> None:
        try:
            self.process = Command(self._argv(), self._cwd(), self._env(), bool(self.args.get("tty")), self._incoming)
        except OSError as error:
            self._printed = f"Failed to create unified exec process: {validation.os_error(error)}"
            self.output, self.is_error, self.exit = self.refused(self._printed), True, -1
            return
        self.output = self.collect(_seconds(self.args, usual=10_000, longest=30_000))

    def collect(self, seconds: float) -> str:
        """Wait for it to exit, and give what it has printed since the last time."""
        assert self.process
        self.poll(seconds)
        self._fresh = self.process.take_fresh()
        return self._fresh.text

    def poll(self, seconds: float = 0) -> None:
        assert self.process
        status = self.process.wait(seconds, self.dialogue.runtime.cancel).exit
        self._printed = printed(self.process.stdout).text
        self.exit = KILLED_BY - status if status and status < 0 else status
        self.is_error = bool(self.exit)

    def simulate(self, returns: Returns) -> None:
        self.output, self.is_error, self.exit = returns
        self._printed = returns.output

    def complete_item(self) -> None:
        if self.process and self.exit is None:
            self.dialogue.commands[self.number] = self
        elif self.item and self.item.fields["status"] == "in_progress":
            self.item.details["process"] = None if self.exit is None else self.number
            super().complete_item()

    def abandon(self) -> str:
        if self.ruling and self.ruling.decision == "cancel":
            self.complete_item()
        return "Wall time: 0.1 seconds\naborted by user"

    def outcome(self) -> JsonObject:
        return {"aggregated_output": self._printed, "exit_code": self.exit, **super().outcome()}

    def hook_response(self) -> Json:
        has_run = self.exit is not None and self.exit >= 0
        return declarations.truncated(self.output, self.args.get("max_output_tokens")) if has_run else None

    def content(self) -> str:
        return self.output if self.exit == -1 and not self.dry else self.framed(self.output, self.args)

    def framed(self, output: str, args: JsonObject) -> str:
        assert self.item
        state = f"running with session ID {self.number}" if self.exit is None else f"exited with code {self.exit}"
        chunk = self.dialogue.runtime.ids.hex(6)
        limit, (_, size, omission) = args.get("max_output_tokens"), self._fresh
        return declarations.command_output(chunk, self.item.duration_ms, state, output, limit, size, omission)

    def _incoming(self, text: str) -> None:
        assert self.item
        self.dialogue.listener.item_grew(self.item, text)

    def _argv(self) -> list[str]:
        shell = process.find_shell(self.dialogue.runtime.env)
        if name := os.path.basename(self.args.get("shell") or ""):
            from shutil import which

            shell = (name in ("sh", "zsh") and which(name, path="/usr/bin:/bin")) or shell
        return [shell, "-c" if self.args.get("login") is False else "-lc", self.command]

    def _cwd(self) -> str:
        return os.path.normpath(os.path.join(self.dialogue.config.cwd, self.args.get("workdir") or ""))

    def _env(self) -> dict[str, str]:
        dialogue = self.dialogue
        return {
            **_inherited(dialogue.runtime.env, dialogue.config.table("shell_environment_policy")),
            **_PLAIN_TERMINAL,
            **dict.fromkeys(("CODEX_THREAD_ID", "CODEX_SESSION_ID"), dialogue.thread.id),
            "CODEX_VERSION": dialogue.runtime.version,
            "CODEX_TOOL_CALL_ID": self.call.id,
        }


class StdinCall(ToolCall):
    shape = declarations.WRITE_STDIN
    _target: ShellCall | None = None

    def check(self) -> None:
        self.parse_arguments()
        if self.dry:
            return
        self._target = self.dialogue.commands.get(self.args["session_id"])
        if self._target is None:
            raise Rejected(f"write_stdin failed: Unknown process id {self.args['session_id']}")
        assert self._target.process
        if not self._target.process.accepts(self.args.get("chars") or ""):
            advice = "rerun exec_command with tty=true to keep stdin open"
            raise Rejected(f"write_stdin failed: stdin is closed for this session; {advice}")

    def before(self) -> None:
        """Hooks know only of the command itself."""

    def run(self) -> None:
        assert self._target and self._target.process
        text = self.args.get("chars") or ""
        self._target.process.press(text)
        self.output = self._target.collect(_seconds(self.args, usual=250 if text else 5000, longest=300_000))
        self.is_error, self.exit = self._target.is_error, self._target.exit

    def after(self) -> None:
        if self._target and self._target.exit is not None:
            del self.dialogue.commands[self._target.number]
            # PostToolUse gets the command's own input, with only the last of its output.
            self._target.output = self.output
            self._target.after()
            self._target.report()

    def simulate(self, returns: Returns) -> None:
        self.output, self.is_error, self.exit = returns

    def content(self) -> str:
        if self._target:
            return self._target.framed(self.output, self.args)
        return declarations.command_output(
            self.dialogue.runtime.ids.hex(6), 0, f"exited with code {self.exit}", self.output, None
        )


def join(words: Sequence[str]) -> str:
    """Quoted as by Rust's `shlex`, which cuts a word into runs and picks the lightest quoting for each."""
    return " ".join("".join(map(_quoted, _runs(word))) or "''" for word in words)


def _runs(word: str) -> list[str]:
    runs = []
    while word:
        in_single = re.match(r"\^?[^'^\\]*", word)
        in_double = re.match(r"[^`$!^]*", word)
        assert in_single and in_double
        runs.append(max(in_single[0], in_double[0], key=len))
        word = word[len(runs[-1]) :]
    return runs


def _quoted(run: str) -> str:
    if re.fullmatch(r"[\w+\-./:@\]]+", run, re.ASCII):
        return run
    if "'" not in run and "\\" not in run:
        return f"'{run}'"
    return '"' + run.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _seconds(args: JsonObject, usual: int, longest: int) -> float:
    given: int | None = args.get("yield_time_ms")
    return min(max(usual if given is None else given, 250), longest) / 1000


def _inherited(env: dict[str, str], policy: JsonObject) -> dict[str, str]:
    def matches(name: str, globs: Sequence[str]) -> bool:
        return any(fnmatchcase(name.upper(), glob.upper()) for glob in globs)

    wanted = {"all": list(env), "core": CORE_VARIABLES, "none": ()}[policy.get("inherit", "all")]
    secrets = ("*KEY*", "*SECRET*", "*TOKEN*") if policy.get("ignore_default_excludes") is False else ()
    unwanted = (*secrets, *policy.get("exclude", ()))
    kept = {name: env[name] for name in wanted if name in env and not matches(name, unwanted)} | policy.get("set", {})
    only = policy.get("include_only")
    return {name: value for name, value in kept.items() if not only or matches(name, only)}
