"""The Bash tool."""

import os
import shlex

from simulators import seeded
from simulators.conversation import Json, JsonObject, Returns
from simulators.harness.claude.policy import shell_policy, shell_syntax
from simulators.harness.claude.tools import git_operations
from simulators.harness.claude.tools.calls import ToolCall
from simulators.harness.claude.tools.shell_process import MOST_PRINTED_GB, MOST_SAVED, BackgroundCommand, Shell
from simulators.harness.formats import lenient
from simulators.harness.system import files
from simulators.harness.system.capture import MB, MOST_KEPT
from simulators.harness.system.process import find_shell

TIMEOUT_MS = 120_000
_LONGEST_OUTPUT = 30_000
_LONGEST_FAILURE = 10_000
_PREVIEW = 2000
_KILLED = f"Command killed: output file exceeded {MOST_PRINTED_GB}GB\n"
_TERMINATED = 143
_WHAT_NEXT = "You will be notified when it completes. To check interim output, use Read on that file path."
_NOT_ISOLATED = (
    "This session is isolated in the worktree {}, but this command runs git outside it, in the shared checkout or "
    "another worktree ({}). Refusing to run it — a worktree-isolated session's git commands must stay in its own "
    "worktree. Run the equivalent there, without that path."
)
_SILENT = {
    "cd",
    "chgrp",
    "chmod",
    "chown",
    "cp",
    "export",
    "ln",
    "mkdir",
    "mv",
    "rm",
    "rmdir",
    "touch",
    "unset",
    "wait",
}
_NO_MATCH = {"returnCodeInterpretation": "No matches found", "exitMeaning": "no_match"}
_FALSE = {"returnCodeInterpretation": "Condition is false", "exitMeaning": "condition_false"}
_DIFFERENT = {"returnCodeInterpretation": "Files differ", "exitMeaning": "files_differ"}
# For these programs status 1 is an answer, and no failure.
_ANSWERS = {"grep": _NO_MATCH, "rg": _NO_MATCH, "diff": _DIFFERENT, "test": _FALSE, "[": _FALSE}


class BashCall(ToolCall):
    _task: BackgroundCommand | None = None
    _new_cwd = ""

    def take_input(self, args: JsonObject) -> None:
        self.args = args
        self._command = lenient.text(args, "command")
        parts = shell_syntax.split(self._command)
        self._programs = [part.words[0] for part in parts if part.words]
        self.is_read_only = "cd" not in self._programs and all(map(shell_policy.only_reads, parts))

    def run(self) -> None:
        workspace, config = self.context.workspace, self.context.config
        if elsewhere := self._shared_checkout_for_git():
            self.fail(_NOT_ISOLATED.format(workspace.worktree, elsewhere))
            return
        is_detached = self.args.get("run_in_background", False)
        argv = [find_shell(config.env), "-c", self._script()]
        try:
            child = Shell(argv, workspace.existing_cwd, workspace.child_env() | {"GIT_EDITOR": "true"})
        except OSError as error:
            self.fail(f"Failed to start the shell: {error.strerror}")
            return
        timeout = lenient.number(self.args.get("timeout")) or config.number("BASH_DEFAULT_TIMEOUT_MS", TIMEOUT_MS)
        finished = None if is_detached else child.wait(timeout / 1000, self.context.runtime.cancel)
        if finished and finished.exit is None and not config.has_background:
            child.kill()
            notice = f"Command timed out after {_duration(timeout)}\n"
            self._give(finished.stdout, _TERMINATED, child.stdout.size, notice)
        elif finished is None or finished.exit is None:
            self._detach(child, None if is_detached else int(timeout))
        else:
            self._new_cwd = finished.stderr.partition("\n")[0]
            status = finished.exit if finished.exit >= 0 else 128 - finished.exit
            self._give(finished.stdout, status, child.stdout.size, _KILLED if child.printed_too_much else "")

    def simulate(self, returns: Returns) -> None:
        self._give(returns.output, returns.exit or int(returns.is_error), len(returns.output.encode(errors="replace")))

    def after(self) -> None:
        workspace, old = self.context.workspace, self.context.workspace.cwd
        if self._task:
            self._task.start(is_background=True)
        is_pinned = workspace.config.is_on("CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR")
        if self.context.caller.is_main and not is_pinned and self._new_cwd != old and os.path.isdir(self._new_cwd):
            if workspace.contains(self._new_cwd):
                workspace.move_to(self._new_cwd)
                self.context.hooks.fire("CwdChanged", {"old_cwd": old, "new_cwd": workspace.cwd})
            elif not self.is_error:
                workspace.move_to(workspace.config.cwd)
                notice = f"\nShell cwd was reset to {workspace.cwd}"
                self.succeed((self.output + notice).lstrip("\n"), {**self.detail, "stderr": notice}, self.output)
        if not self.is_error and not {"git", "gh"}.isdisjoint(self._programs):
            operations = git_operations.report(self.context, self._command, self.output)
            self.detail |= {"gitOperation": operations} if operations else {}
        super().after()

    def replace_output(self, detail: Json) -> None:
        if isinstance(lenient.mapping(detail).get("stdout"), str):
            self.succeed("\n".join(filter(None, [detail["stdout"], lenient.text(detail, "stderr")])), detail)

    @property
    def _id(self) -> str:
        """From the call and not from `runtime.ids`, because calls that run together would race for those."""
        return "b" + seeded.digest(self.context.workspace.record.id, self.call.id, size=4)

    def _shared_checkout_for_git(self) -> str:
        """The folder outside the worktree in which the command would run git, if it would."""
        workspace = self.context.workspace
        folder = workspace.cwd
        for words in (part.words for part in shell_syntax.split(self._command)) if workspace.worktree else ():
            if words[:1] == ["cd"] and words[1:]:
                folder = workspace.config.absolute(words[-1], folder)
            elif words[:1] == ["git"]:
                place = workspace.config.absolute("".join(words[2:3]) if words[1:2] == ["-C"] else "", folder)
                if workspace.is_shared_checkout(place):
                    return place
        return ""

    def _script(self) -> str:
        """All output goes to stdout, which leaves stderr free to say where the shell ended up."""
        lines = [f". {shlex.quote(path)} >/dev/null 2>&1" for path in self.context.hooks.env_files()]
        programs = (os.path.join(plugin.root, "bin") for plugin in self.context.definitions.plugins)
        lines += [f'PATH="$PATH":{shlex.quote(folder)}' for folder in programs if os.path.isdir(folder)]
        return "; ".join([*lines, f"{{ eval {shlex.quote(self._command)}; }} 2>&1 && pwd -P >&2"])

    def _detach(self, child: Shell, timeout: int | None) -> None:
        """`timeout` is the one that has run out, if that is why."""
        self._task = task = BackgroundCommand(self.context.tasks, self._id, self.call.id, self.args, child)
        detail = self._detail("", backgroundTaskId=task.id, backgroundOutputPath=task.output_path)
        said = f"Command running in background with ID: {task.id}."
        if timeout is not None:
            detail["timedOutAfterMs"] = timeout
            late = f"Command did not complete within its {-(-timeout // 1000)}s timeout"
            said = f"{late} and was moved to the background (ID: {task.id})."
        self.succeed(f"{said} Output is being written to: {task.output_path}. {_WHAT_NEXT}", detail)

    def _give(self, output: str, status: int, size: int, notice: str = "") -> None:
        """`size` is that of all that was printed, in bytes."""
        answer = _ANSWERS.get(self._programs[-1], {}) if status == 1 and self._programs else {}
        text = output.rstrip()
        longest = int(self.context.config.number("BASH_MAX_OUTPUT_LENGTH", _LONGEST_OUTPUT))
        self.exit = status
        if status and not answer:
            self.fail(_without_middle(f"Exit code {status}\n{notice}{text[:longest]}".rstrip()))
        elif len(text) > longest:
            self._give_preview(output, size)
        else:
            # Blank lines go from the start, but the first line keeps its indentation.
            text = text[text.rfind("\n", 0, len(text) - len(text.lstrip())) + 1 :]
            self.succeed(text, self._detail(text, **answer))
        self.output = text[:MOST_KEPT]

    def _give_preview(self, output: str, size: int) -> None:
        path = os.path.join(self.context.workspace.record.transcript.folder, "tool-results", f"{self._id}.txt")
        files.write_text(path, output)
        preview = output[:_PREVIEW].rpartition("\n")[0] or output[:_PREVIEW]
        saved = f"Output too large ({size / 1024:.1f}KB). Full output saved to"
        if size > MOST_SAVED:
            limit = f"{MOST_SAVED // MB}MB"
            saved = f"Output exceeded the {limit} persist limit; only the first {limit} were saved to"
        said = f"<persisted-output>\n{saved}: {path}\n\nPreview (first 2KB):\n{preview}\n...\n</persisted-output>"
        self.succeed(said, self._detail(output[:_LONGEST_OUTPUT], persistedOutputPath=path, persistedOutputSize=size))

    def _detail(self, stdout: str, **fields: object) -> JsonObject:
        is_silent = bool(self._programs) and _SILENT.issuperset(self._programs)
        return {
            "stdout": stdout,
            "stderr": "",
            "interrupted": False,
            "isImage": False,
            "noOutputExpected": is_silent,
            **fields,
        }


def _duration(milliseconds: float) -> str:
    minutes, seconds = divmod(int(milliseconds // 1000), 60)
    return f"{minutes}m {seconds}s" if minutes else f"{seconds}s"


def _without_middle(text: str) -> str:
    half, surplus = _LONGEST_FAILURE // 2, len(text) - _LONGEST_FAILURE
    return f"{text[:half]}\n\n... [{surplus} characters truncated] ...\n\n{text[-half:]}" if surplus > 0 else text
