"""The shell tool."""

import os

from simulators import seeded
from simulators.conversation import JsonObject, Returns
from simulators.harness.gemini.policy.shell_syntax import CommandLine
from simulators.harness.gemini.settings import environment
from simulators.harness.gemini.store.transcript import shown_id
from simulators.harness.gemini.tools.ansi import without_ansi
from simulators.harness.gemini.tools.calls import ToolCall
from simulators.harness.gemini.tools.outcomes import InvalidArguments, Outcome, untrusted
from simulators.harness.system import files, process
from simulators.harness.system.cancel import Interrupted
from simulators.harness.system.capture import MB, Capture

_ENV = {
    "GEMINI_CLI": "1",
    "TERM": "xterm-256color",
    "PAGER": "cat",
    "GIT_PAGER": "cat",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_CONFIG_SYSTEM": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GH_PROMPT_DISABLED": "1",
    "GCM_INTERACTIVE": "never",
    **dict.fromkeys(("GIT_ASKPASS", "SSH_ASKPASS", "DISPLAY", "DBUS_SESSION_BUS_ADDRESS"), ""),
}
_GIT_SETTINGS = {
    **dict.fromkeys(("credential.helper", "core.fsmonitor", "core.hooksPath", "core.sshCommand"), ""),
    "core.pager": "cat",
    **dict.fromkeys(("core.editor", "sequence.editor"), ""),
}
# The real CLI wraps a command in a script, so the shell's messages call its first line the fourth.
_PREAMBLE = "\n\n\n"
_SNIFFED_FOR_BINARY = 512
_DEFAULT_BACKGROUND_DELAY_MS = 200
_MOST_KEPT = 16 * MB
_TRUNCATED = f"\n[GEMINI_CLI_WARNING: Output truncated. The buffer is limited to {_MOST_KEPT // MB}MB.]"


def start(argv: list[str], folder: str, env: dict[str, str]) -> process.Process:
    """Only the end of its output is kept."""
    return process.Process(argv, folder, env, merge_stderr=True, stdout=Capture(first=0, last=_MOST_KEPT))


def printed(finished: process.Finished) -> str:
    return finished.stdout + (_TRUNCATED if finished.is_cut else "")


class ShellCall(ToolCall):
    @property
    def _pid(self) -> int:
        """A made-up one, so that runs can be compared."""
        return 10_000 + int(seeded.fraction(self.call.id) * 20_000)

    def validate(self) -> None:
        if not self.args["command"].strip():
            raise InvalidArguments("Command cannot be empty.")
        self.path("dir_path")

    def confirmation(self) -> JsonObject:
        command = self.args["command"]
        programs = ", ".join(CommandLine(command).programs)
        return {"type": "exec", "title": "Confirm Shell Command", "command": command, "rootCommand": programs}

    def perform(self) -> Outcome:
        self.runtime.cancel.check()
        env = _with_git_settings(environment.for_commands(self.config) | _ENV)
        shell, folder = _bash(env), self.path("dir_path")
        if not os.path.isdir(folder):
            problem = f"spawn {shell} ENOENT"
            return Outcome(problem, f"Command failed: {problem}", "shell_execute_error")
        child = start([shell, "-c", _PREAMBLE + self.args["command"]], folder, env)
        if self.args.get("is_background"):
            finished = child.wait(self.args.get("delay_ms", _DEFAULT_BACKGROUND_DELAY_MS) / 1000, self.runtime.cancel)
            if finished.exit is None:
                content = f"Command is running in background. PID: {self._pid}. Initial output:\n{finished.stdout}"
                return Outcome(content, f"Background process started with PID {self._pid}.")
        else:
            finished = self._wait_while_it_talks(child)
        is_binary = "\0" in finished.stdout[:_SNIFFED_FOR_BINARY]
        self.output = "" if is_binary else without_ansi(printed(finished)).strip()
        if finished.exit is None:
            child.kill()
            return self._timed_out()
        return self._ended(self.output, finished.exit)

    def scripted(self, returns: Returns) -> Outcome:
        return self._ended(returns.output, returns.exit)

    def after(self) -> None:
        super().after()
        limit = self.config.settings.longest_tool_output
        if not self.dry and 0 < limit < len(self.outcome.content):
            self.outcome.content = self._shortened(self.outcome.content, limit)

    @property
    def _patience(self) -> float:
        return self.config.settings.shell_patience_seconds

    def _wait_while_it_talks(self, child: process.Process) -> process.Finished:
        while True:
            heard = child.stdout.size
            try:
                finished = child.wait(self._patience if self._patience > 0 else None, self.runtime.cancel)
            except Interrupted:
                self.output = without_ansi(child.stdout.text()).strip()
                raise
            if finished.exit is not None or child.stdout.size == heard:
                return finished

    def _ended(self, output: str, status: int) -> Outcome:
        self.exit, self.is_error = status, status != 0
        lines, display = [f"Output: {output or '(empty)'}"], output
        if status > 0:
            lines.append(f"Exit Code: {status}")
            display = display or f"Command exited with code: {status}"
        elif status < 0:
            lines.append(f"Signal: {-status}")
            display = display or f"Command terminated by signal: {-status}"
        return Outcome(untrusted("\n".join([*lines, f"Process Group PGID: {self._pid}"])), display)

    def _timed_out(self) -> Outcome:
        self.is_error = True
        minutes = f"{self._patience / 60:.1f} minutes"
        notice = f"Command was automatically cancelled because it exceeded the timeout of {minutes} without output."
        if not self.output:
            return Outcome(untrusted(f"{notice} There was no output before it was cancelled."), notice)
        content = untrusted(f"{notice} Below is the output before it was cancelled:\n{self.output}")
        return Outcome(content, f"{notice}\n\nOutput before cancellation:\n{self.output}")

    def _shortened(self, text: str, limit: int) -> str:
        path = os.path.join(self.context.workspace.outputs_folder, shown_id(self.call).replace("/", "_") + ".txt")
        files.write_text(path, text)
        head = limit // 5
        tail = limit - head
        return (
            f"Output too large. Showing first {head:,} and last {tail:,} characters. For full output see: {path}\n"
            f"{text[:head]}\n\n... [{len(text) - limit:,} characters omitted] ...\n\n{text[-tail:]}"
        )


def _with_git_settings(env: dict[str, str]) -> dict[str, str]:
    """After the caller's own. They keep git from running hooks, helpers and editors."""
    given = env.get("GIT_CONFIG_COUNT", "")
    first = int(given) if given.isdecimal() else 0
    added = {"GIT_CONFIG_COUNT": str(first + len(_GIT_SETTINGS))}
    for index, (key, value) in enumerate(_GIT_SETTINGS.items(), first):
        added |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
    return env | added


def _bash(env: dict[str, str]) -> str:
    """The one on PATH, whose name shows in its messages."""
    places = (os.path.join(folder, "bash") for folder in env.get("PATH", "").split(os.pathsep) if os.path.isabs(folder))
    return next((path for path in places if os.access(path, os.X_OK)), "") or process.find_shell(env)
