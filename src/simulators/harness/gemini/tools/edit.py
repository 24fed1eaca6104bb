"""The tools that write and edit one file."""

from __future__ import annotations

import os
from abc import abstractmethod
from typing import TYPE_CHECKING

from simulators.conversation import JsonObject, Returns
from simulators.harness.gemini.tools.outcomes import InvalidArguments, Outcome, ToolError
from simulators.harness.gemini.tools.read import FileCall
from simulators.harness.gemini.tools.replacing import placeholders, replaced

if TYPE_CHECKING:
    from simulators.harness.gemini.tools.changes import Change


_OMISSION = "contains an omission placeholder (for example 'rest of methods ...')."


class _ChangeCall(FileCall):
    takes_turns = True

    @abstractmethod
    def proposed(self, old: str) -> str:
        """The file's text after the call."""

    def place(self, key: str) -> str:
        """In plan mode, a bare name is that of a plan."""
        if self.context.permissions.mode == "plan":
            return self.context.workspace.plan(self.args.get(key, ""))
        return super().place(key)

    def scripted(self, returns: Returns) -> Outcome:
        if returns.is_error:
            return super().scripted(returns)
        return Outcome(returns.output, self._display(self._imagined(), "Current", "Proposed"))

    def confirmation(self) -> JsonObject:
        try:
            change = self._imagined() if self.dry else self._planned()
        except OSError:
            return {}
        return self._question(change)

    def _question(self, change: Change) -> JsonObject:
        title = f"Confirm {'Write' if self.call.name == 'write_file' else 'Edit'}: {self.args['file_path']}"
        return {"type": "edit", "title": title, **change.fields("Current", "Proposed")}

    def _planned(self) -> Change:
        from simulators.harness.gemini.tools.changes import Change

        old = self.context.workspace.file_system.read(path := self.path("file_path"))
        return Change(path, old or "", self.proposed(old or ""), is_new=old is None)

    def _imagined(self) -> Change:
        """From the arguments alone, for a call that may not look at the file."""
        from simulators.harness.gemini.tools.changes import Change

        old = str(self.args.get("old_string", ""))
        return Change(os.path.join(self.runtime.cwd, self.args["file_path"]), old, self.proposed(old))

    def _apply(self, change: Change) -> None:
        self.context.workspace.file_system.write(change.path, change.new)
        self.changed.append(change.path)
        self.context.stats.add_lines(len(change.added), len(change.removed))

    def _display(self, change: Change, old_label: str, new_label: str) -> JsonObject:
        return {
            **change.fields(old_label, new_label),
            "diffStat": change.stat(),
            "isNewFile": change.is_new,
            "isBuildFile": False,
        }


class WriteCall(_ChangeCall):
    def validate(self) -> None:
        super().validate()
        if os.path.isdir(path := self.path("file_path")):
            raise InvalidArguments(f"Path is a directory, not a file: {path}")
        if placeholders(self.args["content"]):
            raise InvalidArguments(f"`content` {_OMISSION} Provide complete file content.")

    def proposed(self, old: str) -> str:
        return _with_line_endings_of(old, self.args["content"])

    def perform(self) -> Outcome:
        try:
            change = self._planned()
        except OSError as error:
            problem = f"Error checking existing file: {error}"
            return Outcome(problem, problem, "file_write_failure")
        self._apply(change)
        done = "created and wrote to new file" if change.is_new else "overwrote file"
        content = f"Successfully {done}: {change.path}. Here is the updated code:\n{change.snippet()}"
        return Outcome(content, self._display(change, "Original", "Written"))


class EditCall(_ChangeCall):
    def validate(self) -> None:
        super().validate()
        if placeholders(self.args["new_string"]) - placeholders(self.args["old_string"]):
            raise InvalidArguments(f"`new_string` {_OMISSION} Provide exact literal replacement text.")

    def proposed(self, old: str) -> str:
        return self._replaced(old)[0]

    def perform(self) -> Outcome:
        change = self._planned()
        count = self._replaced(change.old)[1]
        if problem := self._problem(change):
            kind, display, message = problem
            return Outcome(message, f"Error: {display}", kind)
        self._apply(change)
        code = f"Here is the updated code:\n{change.snippet()}"
        if change.is_new:
            name = os.path.relpath(change.path, self.runtime.cwd)
            return Outcome(f"Created new file: {change.path} with provided content. {code}", f"Created {name}")
        content = f"Successfully modified file: {change.path} ({count} replacements). {code}"
        return Outcome(content, self._display(change, "Current", "Proposed"))

    def _question(self, change: Change) -> JsonObject:
        if not self.dry and self._problem(change):
            return {}
        return super()._question(change) | ({"originalContent": None} if change.is_new else {})

    def _replaced(self, text: str) -> tuple[str, int]:
        old, new = self.args["old_string"], self.args["new_string"]
        return replaced(text, old, new) if old else (new, 0)

    def _problem(self, change: Change) -> tuple[ToolError, str, str] | None:
        """The error's type, and its wording for the user and for the model."""
        given, old = self.args["file_path"], self.args["old_string"]
        path, count = change.path, self._replaced(change.old)[1]
        if change.is_new:
            advice = "File not found. Cannot apply edit. Use an empty old_string to create a new file."
            return ("file_not_found", advice, f"File not found: {path}") if old else None
        if not old:
            display = "Failed to edit. Attempted to create a file that already exists."
            return "attempt_to_create_existing_file", display, f"File already exists, cannot create: {path}"
        if count == 0:
            missing = "Could not find an exact match for"
            return (
                "edit_no_occurrence_found",
                f"{missing} old_string in '{given}'.",
                f"{missing} 'old_string' in '{given}'.",
            )
        if count > 1 and not self.args.get("allow_multiple"):
            return (
                "edit_expected_occurrence_mismatch",
                f"Failed to edit, expected 1 occurrence but found {count}.",
                f"Failed to edit, Expected 1 occurrence but found {count} for old_string in file: {given}. "
                "If you intended to replace multiple occurrences, set 'allow_multiple' to true.",
            )
        same = "No changes to apply. The old_string and new_string are identical"
        return ("edit_no_change", f"{same}.", f"{same} in file: {given}") if old == self.args["new_string"] else None


def _with_line_endings_of(file: str, text: str) -> str:
    return text.replace("\r\n", "\n").replace("\n", "\r\n") if "\r\n" in file else text
