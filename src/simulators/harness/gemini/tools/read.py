"""Reading one file, as a tool and for a prompt."""

import os

from simulators.conversation import Image, Returns
from simulators.harness.formats import images
from simulators.harness.gemini.tools.calls import ToolCall
from simulators.harness.gemini.tools.ignores import Ignores
from simulators.harness.gemini.tools.outcomes import InvalidArguments, Outcome

_MOST_LINES = 2000
_LONGEST_LINE = 2000


def read_image(path: str) -> Image | None:
    if (media_type := images.type_by_name(path)) is None or media_type == "image/gif":
        return None
    with open(path, "rb") as file:
        return images.encoded(media_type, file.read())


def read_for_model(path: str) -> str | None:
    """None for a binary file."""
    with open(path, encoding="utf-8-sig", errors="replace", newline="") as file:
        text = file.read()
    return None if "\0" in text[:4096] else text


class FileCall(ToolCall):
    explores = "file_path"

    def validate(self) -> None:
        if not self.args["file_path"].strip():
            raise InvalidArguments("The 'file_path' parameter must be non-empty.")
        self.path("file_path")


class ReadCall(FileCall):
    def validate(self) -> None:
        super().validate()
        for key in ("start_line", "end_line"):
            if self.args.get(key, 1) < 1:
                raise InvalidArguments(f"params/{key} must be >= 1")
        if self.args.get("start_line", 1) > self.args.get("end_line", float("inf")):
            raise InvalidArguments("start_line cannot be greater than end_line")
        if Ignores(self.config, {}).hide(path := self.path("file_path")):
            raise InvalidArguments(f"File path '{path}' is ignored by configured ignore patterns.")

    def perform(self) -> Outcome:
        path = self.path("file_path")
        name = os.path.relpath(path, self.runtime.cwd)
        if os.path.isdir(path):
            content = "Could not read file because the provided path is a directory, not a file."
            message = f"Path is a directory, not a file: {path}"
            return Outcome(content, "Path is a directory.", "target_is_directory", message)
        if not os.path.isfile(path):
            content = "Could not read file because no file was found at the specified path."
            return Outcome(content, "File not found.", "file_not_found", f"File not found: {path}")
        if image := read_image(path):
            outcome = Outcome("Binary content provided (1 item(s)).", f"Read image file: {name}")
            outcome.images = [image]
            return outcome
        if (text := read_for_model(path)) is None:
            return Outcome(f"Cannot display content of binary file: {name}", f"Skipped binary file: {name}")
        return self._excerpt(text.replace("\r\n", "\n").split("\n"), name)

    def scripted(self, returns: Returns) -> Outcome:
        return super().scripted(returns) if returns.is_error else Outcome(returns.output, "")

    def _excerpt(self, lines: list[str], name: str) -> Outcome:
        start = min(self.args.get("start_line", 1) - 1, len(lines))
        end = min(self.args.get("end_line", start + _MOST_LINES), len(lines))
        shown = [
            f"{line[:_LONGEST_LINE]}... [truncated]" if line[_LONGEST_LINE:] else line for line in lines[start:end]
        ]
        self.output = "\n".join(shown)
        if shown == lines:
            return Outcome(self.output, "")
        span = f"lines {start + 1}-{end} of {len(lines)}"
        content = (
            f"\nIMPORTANT: The file content has been truncated.\nStatus: Showing {span} total lines.\n"
            f"Action: To read on, use start_line: {end + 1}.\n\n--- FILE CONTENT (truncated) ---\n{self.output}"
        )
        return Outcome(content, f"Read {span} from {name}")
