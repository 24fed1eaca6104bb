"""`apply_patch`, called as a tool or written as a shell command."""

import os
import re
from collections.abc import Hashable

from simulators.conversation import Call, Json, JsonObject, Returns
from simulators.harness.agent.tool_use import Rejected
from simulators.harness.codex.policy.permissions import Decision
from simulators.harness.codex.settings import validation
from simulators.harness.codex.store.items import Item
from simulators.harness.codex.tools import declarations, patch_format
from simulators.harness.codex.tools.calls import CommandTextCall
from simulators.harness.codex.tools.context import ToolContext
from simulators.harness.system import files

_NAMES = ["apply_patch", "Edit", "Write"]
_HEREDOC = r"(?s)\s*(?:cd\s+(\S+)\s*&&\s*)?apply_?patch\s*<<\s*(['\"]?)(\w+)\2\n(.*)\n\3\s*"
_LETTERS = {"add": "A", "update": "M", "delete": "D"}


class PatchCall(CommandTextCall):
    declined = "patch rejected by user"

    def __init__(self, context: ToolContext, call: Call) -> None:
        super().__init__(context, call)
        self.command = call.arguments
        self.names = _NAMES
        self._cwd = context.config.cwd
        self._changes: list[patch_format.Change] = []

    def check(self) -> None:
        if not self.call.freeform:
            raise Rejected("aborted")
        self._parse()

    def hook_fields(self) -> JsonObject:
        return super().hook_fields() | {"tool_target_is_remote": False}

    def take_hook_input(self, new: JsonObject) -> None:
        super().take_hook_input(new)
        self._parse()

    def decide(self) -> Decision:
        if not self._changes:
            raise Rejected("patch rejected: empty patch")
        for change in self._changes:
            if self.dry:
                change.imagine()
            else:
                self._verify(change)
        decision = self.context.permissions.for_patch(self._paths)
        if decision.action == "ask":
            self.begin()
        return decision

    def approval_input(self) -> JsonObject:
        return {"command": self.command.strip()}

    def approval_keys(self) -> set[Hashable]:
        return set(self._paths)

    def describe(self) -> Item:
        changes = sorted(self._changes, key=lambda change: self._path(change.path).split("/"))
        listed = [{"path": self._path(change.path), "kind": change.kind} for change in changes]
        return Item(
            "file_change", {"changes": listed, "status": "in_progress"}, {"edits": list(map(self._edit, changes))}
        )

    def run(self) -> None:
        for change in self._changes:
            target = self._path(change.moved_to or change.path)
            try:
                self._apply(change, target)
            except OSError:
                verb = "delete" if change.kind == "delete" else "write"
                self.output, self.is_error, self.exit = f"Failed to {verb} file {target}\n", True, 1
                return
        lines = [
            f"{_LETTERS[kind]} {c.moved_to or c.path}\n" for kind in _LETTERS for c in self._changes if c.kind == kind
        ]
        self.output, self.exit = "".join(["Success. Updated the following files:\n", *lines]), 0

    def simulate(self, returns: Returns) -> None:
        self.output, self.is_error, self.exit = returns

    def complete_item(self) -> None:
        super().complete_item()
        if self.item and not self.is_error:
            self.context.listener.patched(self._changes, self._cwd)

    def hook_response(self) -> Json:
        return None if self.is_error else self._framed()

    def content(self) -> str:
        return self._framed()

    def _framed(self) -> str:
        return f"Exit code: {self.exit}\nWall time: 0 seconds\nOutput:\n{self.output}"

    @property
    def _paths(self) -> list[str]:
        return [self._path(name) for change in self._changes for name in (change.path, change.moved_to) if name]

    def _edit(self, change: patch_format.Change) -> JsonObject:
        moved_to = self._path(change.moved_to) if change.moved_to else None
        if change.kind != "update":
            return {"diff": change.text if change.kind == "add" else change.old_text}
        return {"diff": patch_format.hunks(change.old_text, change.text, context=1), "moved_to": moved_to}

    def _path(self, name: str) -> str:
        return os.path.normpath(os.path.join(self._cwd, name))

    def _parse(self) -> None:
        try:
            self._changes = patch_format.parse(self.command)
        except patch_format.PatchError as error:
            raise _unverified(error) from None
        paths = [self._path(change.path) for change in self._changes]
        if repeated := [path for index, path in enumerate(paths) if path in paths[:index]]:
            raise _unverified(f"invalid patch: multiple operations target {repeated[0]}")
        if any("\0" in change.path + change.moved_to for change in self._changes):
            raise _unverified("invalid patch: a file name holds a NUL byte")

    def _verify(self, change: patch_format.Change) -> None:
        """Every file's new text is worked out first, so that a patch that does not apply changes nothing."""
        path = self._path(change.path)
        try:
            if change.kind != "add" or (os.path.isfile(path) and os.access(path, os.R_OK)):
                change.old_text = files.read_text(path)
            if change.kind == "update":
                change.text = patch_format.updated(change.old_text or "", change.chunks, path)
        except OSError as error:
            what = f"file to update {path}" if change.kind == "update" else path
            raise _unverified(f"Failed to read {what}: {validation.os_error(error)}") from None
        except patch_format.PatchError as error:
            raise _unverified(error) from None

    def _apply(self, change: patch_format.Change, target: str) -> None:
        source = self._path(change.path)
        if change.kind != "delete":
            files.write_text(target, change.text)
            self.changed.append(target)
        if change.kind == "delete" or source != target:
            os.remove(source)
            self.changed.append(source)


class HeredocCall(PatchCall):
    """A patch inside an `exec_command` call. PreToolUse sees the command first, and then the patch."""

    shape = declarations.EXEC_COMMAND

    def check(self) -> None:
        self.parse_arguments()

    def before(self) -> None:
        script = self.args["cmd"]
        fields = {"tool_name": "Bash", "tool_input": {"command": script}, "tool_use_id": self.call.id}
        changed = self.ask_hooks(fields, ["Bash"]) or {}
        if not (found := heredoc(changed.get("command", script))):
            raise _unverified("a hook changed the command, which is no longer a patch")
        self._cwd = os.path.join(self._cwd, self.args.get("workdir") or "", found[1] or "")
        self._own_id = self.context.runtime.ids.uuid(self.context.runtime.clock.now())
        self.take_hook_input({"command": found[4]})
        super().before()

    def hook_fields(self) -> JsonObject:
        nesting = {"parent_tool_use_id": self.call.id, "workspace_cwd": self.context.config.cwd}
        return super().hook_fields() | {"tool_use_id": self._own_id, **nesting}

    def content(self) -> str:
        return f"Wall time: 0.0000 seconds\nOutput:\n{super().content()}"


def heredoc(script: object) -> re.Match[str] | None:
    """Its groups are the folder, the quote, the delimiter and the patch."""
    return re.fullmatch(_HEREDOC, script) if isinstance(script, str) and "patch" in script else None


def _unverified(problem: object) -> Rejected:
    return Rejected(f"apply_patch verification failed: {problem}")
