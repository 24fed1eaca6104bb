"""Read, Write and Edit."""

import errno
import os
from contextlib import suppress

from simulators.conversation import JsonObject, count_tokens
from simulators.harness.claude.settings import memory
from simulators.harness.claude.tools.calls import Invalid, ToolCall
from simulators.harness.formats import images, lenient
from simulators.harness.system import files

_CURRENT = " (file state is current in your context — no need to Read it back)"
_STALE = (
    " (note: the file had been modified on disk since you last read it — the edit applied cleanly, but the file "
    "contains other changes not in your context. Read it before edits that depend on surrounding content.)"
)
_LARGEST_KB, _MOST_TOKENS = 256, 25_000
_TOO_LARGE = (
    "File content ({}) exceeds maximum allowed size ({}KB). Use offset and limit parameters to read specific portions "
    "of the file, or search for specific content instead of reading the whole file. To read it anyway, up to what "
    "still fits in your context, call Read again with allow_large: true — only if you genuinely need all of it or the "
    "user asked for the whole file."
)
_NOT_TEXT = (
    "This tool cannot read binary files. The file appears to be a binary {} file. Use a skill for this file type if "
    "one is available, or a shell command or script that can read the format."
)
_BINARY = "7z a bin bz2 class db dll docx dylib exe gz ico jar mov mp3 mp4 o pyc so sqlite tar tgz wasm wav xlsx xz zip"


class _Refusal(Exception):
    """The tool cannot do what was asked. The model is told why."""


class _FileCall(ToolCall):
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
        except _Refusal as refusal:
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
            raise _Refusal(f"The fake claude stays out of the account's own CLI folders: {self.path}")
        if os.path.exists(self.path) and not (os.path.isfile(self.path) or os.path.isdir(self.path)):
            raise _Refusal(f"Cannot use '{self.path}': it is a device or a pipe, which might never end.")
        try:
            return files.read_text(self.path)
        except FileNotFoundError:
            return None

    def missing(self) -> _Refusal:
        return _Refusal(f"File does not exist. Note: your current working directory is {self.context.workspace.cwd}.")

    def write(self, text: str) -> None:
        if self.context.workspace.checkpoints:
            self.context.workspace.checkpoints.note(self.path)
        files.write_text(self.path, text)
        self.changed.append(self.path)


class ReadCall(_FileCall):
    is_read_only = True

    def validate(self) -> None:
        super().validate()
        if not self.dry and self._ending[1:] in _BINARY.split():
            self.meta["file_refusal"] = {"reason": "not_text"}
            raise Invalid(_NOT_TEXT.format(self._ending))

    def perform(self) -> None:
        if (text := self.existing()) is None:
            raise self.missing()
        data, media_type = text.encode(errors="surrogateescape"), images.type_by_name(self.path)
        if len(data) > _LARGEST_KB * 1024 and not (media_type or "limit" in self.args or self.args.get("allow_large")):
            raise _Refusal(_TOO_LARGE.format(_size(len(data)), _LARGEST_KB))
        if self._ending in (".ipynb", ".pdf"):
            self.context.runtime.not_modelled(f"how Read shows a {self._ending} file")
        if "offset" not in self.args and "limit" not in self.args:
            self.context.workspace.seen_files[self.path] = text
        if media_type:
            encoded = images.encoded(media_type, data).source
            image = {"type": "image", "source": {"type": "base64", "data": encoded, "media_type": media_type}}
            detail = {"type": "image", "file": {"base64": encoded, "type": media_type, "originalSize": len(data)}}
            self.succeed([image], detail, "")
        else:
            text = data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
            self._give_what_fits(text)

    def _give_what_fits(self, text: str) -> None:
        """Of a whole file with too many tokens, the real CLI shows somewhat fewer lines than would fit."""
        most = self.context.config.number("CLAUDE_CODE_FILE_READ_MAX_OUTPUT_TOKENS", 0) or _MOST_TOKENS
        tokens = count_tokens(len(text))
        if tokens <= most or any(map(self.args.get, ("offset", "limit", "allow_large"))):
            self._give(text, max(self.args.get("offset", 1), 1), self.args.get("limit"))
        else:
            self._give(text, 1, max(int(0.85 * (text.count("\n") + 1) * most / tokens), 1))
            self.detail["file"]["truncatedByTokenCap"] = True

    def pretend(self, output: str) -> None:
        self._give(output, 1, None)

    def follow_up(self) -> None:
        context = self.context
        for found in (
            [] if self.is_error else memory.for_file(context.config, self.path, context.workspace.instructions)
        ):
            context.caller.notes.append(f"Contents of {found.path}:\n\n{found.text.strip()}")
            loaded = found.describe() | {"trigger_file_path": self.path}
            context.hooks.fire("InstructionsLoaded", loaded, found.load_reason)

    @property
    def _ending(self) -> str:
        return os.path.splitext(self.path)[1].lower()

    def _give(self, text: str, start: int, limit: int | None) -> None:
        lines = text.split("\n")
        chosen = lines[start - 1 :][:limit]
        content = "\n".join(f"{number}\t{line}" for number, line in enumerate(chosen, start))
        if not text or not chosen:
            short = f"is shorter than the provided offset ({start}). The file has {len(lines)} lines."
            problem = short if text else "the contents are empty."
            content = f"<system-reminder>Warning: the file exists but {problem}</system-reminder>"
        shown = "\n".join(chosen)
        sizes = {"numLines": len(chosen), "startLine": start, "totalLines": len(lines)}
        self.succeed(content, {"type": "text", "file": {"filePath": self.given, "content": shown, **sizes}}, shown)


class ChangeCall(_FileCall):
    def preview(self) -> list[JsonObject] | None:
        """The patch that a person is shown before it runs. None for a new file, and when it would fail."""
        try:
            original = self.existing()
            return None if original is None else _patch(original, self._edited(original))
        except (_Refusal, OSError):
            return None

    def _edited(self, original: str | None) -> str:
        raise NotImplementedError


class WriteCall(ChangeCall):
    def _edited(self, original: str | None) -> str:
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
            "structuredPatch": [] if original is None else _patch(original, content),
            "originalFile": original,
            "userModified": self.is_user_modified,
        }
        self.meta["write_kind"] = kind
        remark = " The user modified your proposed content before accepting it." if self.is_user_modified else _CURRENT
        self.succeed(output or said + remark, detail)


class EditCall(ChangeCall):
    def take_input(self, args: JsonObject) -> None:
        super().take_input({**args, "replace_all": args.get("replace_all", False)})

    def validate(self) -> None:
        super().validate()
        try:
            if not self.dry:
                self._edited(self.existing())
        except _Refusal as refusal:
            if self.args["old_string"]:
                self.meta["file_refusal"] = {"reason": "not_editable"}
            raise Invalid(str(refusal)) from None
        except OSError as error:
            raise Invalid(f"{error.strerror}: {self.path}") from None

    def perform(self) -> None:
        original = self.existing()
        edited = self._edited(original)
        self.write(written := edited.replace("\n", "\r\n") if "\r\n" in (original or "") else edited)
        seen = self.context.workspace.seen_files
        is_stale = original is not None and seen.get(self.path) not in (None, original)
        if original is None or self.path in seen:
            seen[self.path] = written
        self._give((original or "").replace("\r\n", "\n"), edited, is_stale=is_stale)

    def pretend(self, output: str) -> None:
        self._give(self.args["old_string"], self.args["new_string"], output)

    def _edited(self, original: str | None) -> str:
        old, new = (str(self.args[key]).replace("\r\n", "\n") for key in ("old_string", "new_string"))
        if old == new:
            raise _Refusal("No changes to make: old_string and new_string are exactly the same.")
        if not old:
            if (original or "").strip():
                raise _Refusal("Cannot create new file - file already exists.")
            return new
        if original is None:
            raise self.missing()
        text = original.replace("\r\n", "\n")
        if (count := text.count(old)) == 0:
            raise _Refusal(f"String to replace not found in file.\nString: {old}")
        if count > 1 and not self.args["replace_all"]:
            raise _Refusal(f"Found {count} matches of the string to replace, but replace_all is false.\nString: {old}")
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
            "structuredPatch": _patch(original, edited),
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


def _size(count: int) -> str:
    return f"{round(count / 1024**2, 1):g}MB" if count >= 1024**2 else f"{round(count / 1024, 1):g}KB"


def _updated(path: str) -> str:
    return f"The file {path} has been updated successfully."


def _patch(before: str, after: str) -> list[JsonObject]:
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
