"""The Write and Edit tools."""

import os

from simulators.conversation import JsonObject
from simulators.harness.claude.tools.calls import Invalid
from simulators.harness.claude.tools.files import ChangeCall, Refusal, patch

_CURRENT = " (file state is current in your context — no need to Read it back)"
_STALE = (
    " (note: the file had been modified on disk since you last read it — the edit applied cleanly, but the file "
    "contains other changes not in your context. Read it before edits that depend on surrounding content.)"
)


class WriteCall(ChangeCall):
    def edited(self, original: str | None) -> str:
        return str(self.args["content"])

    def validate(self) -> None:
        super().validate()
        if not self.dry and os.path.isdir(self.path):
            advice = "To create a file inside it, include the file name in file_path."
            raise Invalid(f"{self.given} is a directory, not a file. {advice}")

    def perform(self) -> None:
        original = self.existing()
        self.write(self.args["content"])
        self.context.workspace.seen_files[self.path] = self.args["content"]
        self._give(original)

    def pretend(self, output: str) -> None:
        self._give(None, output)

    def _give(self, original: str | None, output: str = "") -> None:
        kind, content = "create" if original is None else "update", self.args["content"]
        said = f"File created successfully at: {self.given}" if original is None else _updated(self.given)
        detail = {
            "type": kind,
            "filePath": self.given,
            "content": content,
            "structuredPatch": [] if original is None else patch(original, content),
            "originalFile": original,
            "userModified": self.is_user_modified,
        }
        self.meta["write_kind"] = kind
        remark = " The user modified your proposed content before accepting it." if self.is_user_modified else _CURRENT
        self.succeed(output or said + remark, detail)


class EditCall(ChangeCall):
    def preview(self) -> list[JsonObject] | None:
        """A call that is only simulated need not fit its file."""
        return super().preview() or patch(self.args["old_string"], self.args["new_string"])

    def take_input(self, args: JsonObject) -> None:
        super().take_input({**args, "replace_all": args.get("replace_all", False)})

    def validate(self) -> None:
        super().validate()
        try:
            if not self.dry:
                self.edited(self.existing())
        except Refusal as refusal:
            if self.args["old_string"]:
                self.meta["file_refusal"] = {"reason": "not_editable"}
            raise Invalid(str(refusal)) from None
        except OSError as error:
            raise Invalid(f"{error.strerror}: {self.path}") from None

    def perform(self) -> None:
        original = self.existing()
        edited = self.edited(original)
        self.write(written := edited.replace("\n", "\r\n") if "\r\n" in (original or "") else edited)
        seen = self.context.workspace.seen_files
        is_stale = original is not None and seen.get(self.path) not in (None, original)
        if original is None or self.path in seen:
            seen[self.path] = written
        self._give((original or "").replace("\r\n", "\n"), edited, is_stale=is_stale)

    def pretend(self, output: str) -> None:
        self._give(self.args["old_string"], self.args["new_string"], output)

    def edited(self, original: str | None) -> str:
        old, new = (str(self.args[key]).replace("\r\n", "\n") for key in ("old_string", "new_string"))
        if old == new:
            raise Refusal("No changes to make: old_string and new_string are exactly the same.")
        if not old:
            if (original or "").strip():
                raise Refusal("Cannot create new file - file already exists.")
            return new
        if original is None:
            raise self.missing()
        text = original.replace("\r\n", "\n")
        if (count := text.count(old)) == 0:
            raise Refusal(f"String to replace not found in file.\nString: {old}")
        if count > 1 and not self.args["replace_all"]:
            raise Refusal(f"Found {count} matches of the string to replace, but replace_all is false.\nString: {old}")
        # Deleting the text of a line deletes its end too.
        if not new and not old.endswith("\n") and f"{old}\n" in text:
            old += "\n"
        return text.replace(old, new)

    def _give(self, original: str, edited: str, output: str = "", is_stale: bool = False) -> None:
        everywhere = f"The file {self.given} has been updated. All occurrences were successfully replaced."
        said = everywhere if self.args["replace_all"] else _updated(self.given)
        detail = {
            "filePath": self.given,
            "oldString": self.args["old_string"],
            "newString": self.args["new_string"],
            "originalFile": original,
            "structuredPatch": patch(original, edited),
            "userModified": self.is_user_modified,
            "replaceAll": self.args["replace_all"],
        }
        if self.is_user_modified:
            said += "  The user modified your proposed changes before accepting them. ."
        elif is_stale:
            said, detail["staleRecovered"] = said + _STALE, True
        elif self.path in self.context.workspace.seen_files:
            said += _CURRENT
        self.succeed(output or said, detail)


def _updated(path: str) -> str:
    return f"The file {path} has been updated successfully."
