"""`exec_command` and `write_stdin`."""

import json
import os
from collections.abc import Hashable

from simulators.conversation import KILLED_BY, Call, Json, JsonObject, Returns, count_tokens
from simulators.harness.agent.tool_use import Rejected
from simulators.harness.codex.policy import confinement
from simulators.harness.codex.policy.permissions import Decision
from simulators.harness.codex.policy.shell_syntax import join
from simulators.harness.codex.settings import validation
from simulators.harness.codex.settings.truncation import truncated
from simulators.harness.codex.store.items import Item
from simulators.harness.codex.tools import declarations, environment
from simulators.harness.codex.tools.calls import CommandTextCall, ToolCall
from simulators.harness.codex.tools.command_process import Command, Printed, printed
from simulators.harness.codex.tools.context import ToolContext
from simulators.harness.system import process

_IDLE_JUSTIFICATION = (
    "`justification` requires an explicit `sandbox_permissions`; "
    'use `sandbox_permissions: "require_escalated"` for unsandboxed execution, or omit `justification`.'
)
_DENIALS = ("operation not permitted", "permission denied", "read-only file system")


class ShellCall(CommandTextCall):
    shape = declarations.EXEC_COMMAND
    runs_alongside = True

    def __init__(self, context: ToolContext, call: Call, running: dict[int, "ShellCall"]) -> None:
        """It joins the `running` commands if it outlasts its call."""
        super().__init__(context, call)
        self._running = running
        self.names = ["Bash"]
        self.process: Command | None = None
        self.number = 1000 + int(context.runtime.ids.hex(8), 16) % 99_000
        """By which the model refers to it while it runs."""
        self._printed = ""
        self._fresh = Printed("")
        self._is_confined = False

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
        decision = self.context.permissions.for_command(self.command, join(self._argv()), escalated)
        self._is_confined = self.context.permissions.confines(decision, escalated)
        if decision.action == "refuse" and decision.by == "rule":
            decision.why = self.refused(decision.why)
        return decision

    def approval_input(self) -> JsonObject:
        reason = self.args.get("justification")
        return self.hook_input() | ({"description": reason} if reason else {})

    def approval_keys(self) -> set[Hashable]:
        return {(self.command, self.cwd, self.args.get("sandbox_permissions"))}

    def refused(self, reason: str) -> str:
        inner = f"Rejected({json.dumps(reason, ensure_ascii=False)})"
        return f"exec_command failed: CreateProcess {{ message: {json.dumps(inner, ensure_ascii=False)} }}"

    def describe(self) -> Item:
        fields = {"command": join(self._argv()), "aggregated_output": "", "exit_code": None, "status": "in_progress"}
        details = {
            "cwd": self.cwd,
            "argv": self._argv(),
            "process": None if self.is_asking else self.number,
            "reviewed": self.context.config.is_reviewed,
        }
        return Item("command_execution", fields, details)

    def run(self) -> None:
        argv, env, runtime = self._argv(), self._env(), self.context.runtime
        if self._is_confined:
            sandbox = self.context.permissions.sandbox
            argv, env = confinement.confined(argv, sandbox, runtime), env | confinement.variables(sandbox)
        try:
            self.process = Command(argv, self.cwd, env, bool(self.args.get("tty")), self._incoming)
        except OSError as error:
            self._printed = f"Failed to create unified exec process: {validation.os_error(error)}"
            self.output, self.is_error, self.exit = self.refused(self._printed), True, -1
            return
        self.output = self.collect(_seconds(self.args, usual=10_000, longest=30_000))
        if self._is_confined and self.exit and any(denial in self.output.lower() for denial in _DENIALS):
            runtime.not_modelled("that a command which the sandbox stops at once has no item")

    def collect(self, seconds: float) -> str:
        """Wait for it to exit, and give what it has printed since the last time."""
        assert self.process
        self.poll(seconds)
        self._fresh = self.process.take_fresh()
        return self._fresh.text

    def poll(self, seconds: float = 0) -> None:
        assert self.process
        status = self.process.wait(seconds, self.context.runtime.cancel).exit
        self._printed = printed(self.process.stdout).text
        self.exit = KILLED_BY - status if status and status < 0 else status
        self.is_error = bool(self.exit)

    def simulate(self, returns: Returns) -> None:
        self.output, self.is_error, self.exit = returns
        self._printed = returns.output

    def complete_item(self) -> None:
        if self.process and self.exit is None:
            self._running[self.number] = self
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
        return truncated(self.output, self._limit(self.args)) if has_run else None

    def content(self) -> str:
        return self.output if self.exit == -1 and not self.dry else self.framed(self.output, self.args)

    def framed(self, output: str, args: JsonObject) -> str:
        assert self.item
        state = f"running with session ID {self.number}" if self.exit is None else f"exited with code {self.exit}"
        chunk = self.context.runtime.ids.hex(6)
        limit, (_, size, omission) = self._limit(args), self._fresh
        return _framed(chunk, self.item.duration_ms, state, output, limit, size, omission)

    def _limit(self, args: JsonObject) -> int | None:
        limits = (args.get("max_output_tokens"), self.context.config.settings.get("tool_output_token_limit"))
        return min((limit for limit in limits if limit is not None), default=None)

    def _incoming(self, text: str) -> None:
        assert self.item
        self.context.listener.item_grew(self.item, text)

    def _argv(self) -> list[str]:
        shell = process.find_shell(self.context.runtime.env)
        if name := os.path.basename(self.args.get("shell") or ""):
            from shutil import which

            shell = (name in ("sh", "zsh") and which(name, path="/usr/bin:/bin")) or shell
        return [shell, "-c" if self.args.get("login") is False else "-lc", self.command]

    @property
    def cwd(self) -> str:
        return os.path.normpath(os.path.join(self.context.config.cwd, self.args.get("workdir") or ""))

    def _env(self) -> dict[str, str]:
        context = self.context
        return {
            **environment.for_command(
                context.runtime.env, context.config.settings.get("shell_environment_policy") or {}
            ),
            **dict.fromkeys(("CODEX_THREAD_ID", "CODEX_SESSION_ID"), context.thread.id),
            "CODEX_VERSION": context.runtime.version,
            "CODEX_TOOL_CALL_ID": self.call.id,
            **({"CODEX_PERMISSION_PROFILE": context.config.permissions} if context.config.permissions else {}),
        }


class StdinCall(ToolCall):
    shape = declarations.WRITE_STDIN

    def __init__(self, context: ToolContext, call: Call, running: dict[int, ShellCall]) -> None:
        super().__init__(context, call)
        self._running = running
        self._target: ShellCall | None = None

    def check(self) -> None:
        self.parse_arguments()
        if self.dry:
            return
        self._target = self._running.get(self.args["session_id"])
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
            del self._running[self._target.number]
            # PostToolUse gets the command's own input, with only the last of its output.
            self._target.output = self.output
            self._target.after()
            self._target.report()

    def simulate(self, returns: Returns) -> None:
        self.output, self.is_error, self.exit = returns

    def content(self) -> str:
        if self._target:
            return self._target.framed(self.output, self.args)
        return _framed(self.context.runtime.ids.hex(6), 0, f"exited with code {self.exit}", self.output, None)


def _framed(
    chunk: str, milliseconds: int, state: str, output: str, limit: int | None, size: int = 0, omission: str = ""
) -> str:
    """`state` says whether the process has exited or is running. With an `omission`, it printed `size` bytes."""
    tokens = count_tokens(size if omission else len(output))
    header = f"Chunk ID: {chunk}\nWall time: {milliseconds / 1000:.4f} seconds\nProcess {state}\n"
    return f"{header}Original token count: {tokens}\nOutput:\n{truncated(output, limit, tokens, omission)}"


def _seconds(args: JsonObject, usual: int, longest: int) -> float:
    given: int | None = args.get("yield_time_ms")
    return min(max(usual if given is None else given, 250), longest) / 1000
