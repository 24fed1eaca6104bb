"""The Read tool."""

import os

from simulators.conversation import count_tokens
from simulators.harness.claude.settings import memory
from simulators.harness.claude.tools.calls import Invalid
from simulators.harness.claude.tools.files import FileCall, Refusal
from simulators.harness.formats import images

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


class ReadCall(FileCall):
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
            raise Refusal(_TOO_LARGE.format(_size(len(data)), _LARGEST_KB))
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


def _size(count: int) -> str:
    return f"{round(count / 1024**2, 1):g}MB" if count >= 1024**2 else f"{round(count / 1024, 1):g}KB"
