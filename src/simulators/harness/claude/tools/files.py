"""What the tools that read or change one file have in common."""

import errno
import os
from contextlib import suppress

from simulators.conversation import JsonObject
from simulators.harness.claude.tools.calls import Invalid, ToolCall
from simulators.harness.formats import lenient
from simulators.harness.system import files


class Refusal(Exception):
    """The tool cannot do what was asked. The model is told why."""


class FileCall(ToolCall):
    def take_input(self, args: JsonObject) -> None:
        """Hooks and rules see the whole path, while results name it as the model did."""
        self.given = lenient.text(args, "file_path")
        self.path = self.context.workspace.absolute(self.given)
        self.args = {**args, "file_path": self.path} if isinstance(args.get("file_path"), str) else args

    def summary(self) -> JsonObject:
        return super().summary() | ({"tool_input": {**self.args, "file_path": self.given}} if self.given else {})

    def validate(self) -> None:
        if self.context.permissions.denies(self.name, self.args):
            self.record_decision(False, "rule")
            raise Invalid("File is in a directory that is denied by your permission settings.", denied_by="rule")
        if self.context.permissions.denies_path("Read", self.path):
            self.record_decision(False, "rule")
            verb = "written" if self.name == "Write" else "edited"
            problem = f"File is covered by a Read deny rule in your permission settings and cannot be {verb}."
            raise Invalid(problem, denied_by="rule")
        if not self.is_read_only and self.context.workspace.is_shared_checkout(self.path):
            advice = "Edit the worktree copy of this file instead of the shared-checkout path."
            raise Invalid(f"This session is isolated in the worktree {self.context.workspace.worktree}. {advice}")

    def run(self) -> None:
        try:
            self.perform()
        except Refusal as refusal:
            self.fail(str(refusal))
        except OSError as error:
            problem = "illegal operation on a directory" if error.errno == errno.EISDIR else str(error.strerror).lower()
            verb = "read" if error.errno == errno.EISDIR else "open"
            self.fail(f"{errno.errorcode.get(error.errno or 0, 'EIO')}: {problem}, {verb} '{self.path}'")

    def perform(self) -> None:
        raise NotImplementedError

    def after(self) -> None:
        """When a hook such as a formatter changes what was written, the model no longer knows the file."""
        if self.changed:
            self._count_lines()
        super().after()
        seen = self.context.workspace.seen_files
        with suppress(OSError):
            if self.changed and self.path in seen and seen[self.path] != files.read_text(self.path):
                del seen[self.path]

    def _count_lines(self) -> None:
        record, detail = self.context.workspace.record, lenient.mapping(self.detail)
        marks = [line[:1] for hunk in lenient.objects(detail, "structuredPatch") for line in hunk["lines"]]
        record.lines_added += detail["content"].count("\n") + 1 if detail.get("type") == "create" else marks.count("+")
        record.lines_removed += marks.count("-")

    def existing(self) -> str | None:
        if not self.context.config.may_use(self.path):
            raise Refusal(f"The fake claude stays out of the account's own CLI folders: {self.path}")
        if os.path.exists(self.path) and not (os.path.isfile(self.path) or os.path.isdir(self.path)):
            raise Refusal(f"Cannot use '{self.path}': it is a device or a pipe, which might never end.")
        try:
            return files.read_text(self.path)
        except FileNotFoundError:
            return None

    def missing(self) -> Refusal:
        return Refusal(f"File does not exist. Note: your current working directory is {self.context.workspace.cwd}.")

    def write(self, text: str) -> None:
        if self.context.workspace.checkpoints:
            self.context.workspace.checkpoints.note(self.path)
        files.write_text(self.path, text)
        self.changed.append(self.path)


class ChangeCall(FileCall):
    def preview(self) -> list[JsonObject] | None:
        """The patch that a person is shown before it runs. None for a new file, and when it would fail."""
        try:
            original = self.existing()
            return None if original is None else patch(original, self.edited(original))
        except (Refusal, OSError):
            return None

    def edited(self, original: str | None) -> str:
        raise NotImplementedError


def patch(before: str, after: str) -> list[JsonObject]:
    from simulators.harness.formats import diffs

    return [
        {
            "oldStart": hunk.old.start + 1,
            "oldLines": len(hunk.old),
            "newStart": hunk.new.start + 1,
            "newLines": len(hunk.new),
            "lines": hunk.lines,
        }
        for hunk in diffs.hunks(before.splitlines(keepends=True), after.splitlines(keepends=True), autojunk=False)
    ]
