"""The patch format of `apply_patch`: reading it, and working out a file's new text. No I/O."""

from collections.abc import Callable, Sequence
from typing import Literal

ChangeKind = Literal["add", "delete", "update"]

_BEGIN, _END = "*** Begin Patch", "*** End Patch"
_HEADERS: dict[str, ChangeKind] = {
    "*** Add File: ": "add",
    "*** Delete File: ": "delete",
    "*** Update File: ": "update",
}
_MOVE = "*** Move to: "
_END_OF_FILE = "*** End of File"
# Lines are looked for as they are, and then with ever less regard for the space around them.
_LENIENCIES: tuple[Callable[[str], str], ...] = (str, str.rstrip, str.strip)


class PatchError(Exception):
    pass


class Chunk:
    def __init__(self, context: str = "") -> None:
        self.context = context
        """A line somewhere above it."""
        self.old: list[str] = []
        self.new: list[str] = []
        self.at_end = False


class Change:
    def __init__(self, kind: ChangeKind, path: str, line: int) -> None:
        self.kind = kind
        self.path = path
        self.line = line
        self.moved_to = ""
        self.old_text: str | None = None
        """None: there was no such file."""
        self.text = ""
        """What the file will hold."""
        self.chunks: list[Chunk] = []

    def imagine(self) -> None:
        """For a patch that is only simulated: take the file to be just the lines that the patch names."""
        if self.kind != "add":
            self.old_text = "".join(f"{line}\n" for chunk in self.chunks for line in chunk.old)
            self.text = "".join(f"{line}\n" for chunk in self.chunks for line in chunk.new)


def parse(patch: str) -> list[Change]:
    lines = [line.removesuffix("\r") for line in patch.strip().split("\n")]
    if lines[0].strip() != _BEGIN:
        raise PatchError(f"invalid patch: The first line of the patch must be '{_BEGIN}'")
    if lines[-1].strip() != _END:
        raise PatchError(f"invalid patch: The last line of the patch must be '{_END}'")
    changes: list[Change] = []
    for number, line in enumerate(lines[1:-1], 2):
        kind = changes[-1].kind if changes else ""
        bare = line.rstrip() if kind == "update" else line.strip()
        if header := next((header for header in _HEADERS if bare.startswith(header)), None):
            changes.append(Change(_HEADERS[header], bare.removeprefix(header), number))
        elif kind == "add" and line.startswith("+"):
            changes[-1].text += f"{line[1:]}\n"
        elif kind == "update":
            _extend(changes[-1], line, number)
        else:
            valid = ", ".join(f"'{header}{{path}}'" for header in _HEADERS)
            raise _bad_hunk(number, f"'{bare}' is not a valid hunk header. Valid hunk headers: {valid}")
    for change in changes:
        if change.kind == "update" and not any(chunk.old or chunk.new for chunk in change.chunks):
            raise _bad_hunk(change.line, f"Update file hunk for path '{change.path}' is empty")
    return changes


def updated(text: str, chunks: Sequence[Chunk], path: str) -> str:
    """Untouched lines keep their endings, and new ones get the file's first. The last line always gets one."""
    ending = "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"
    whole = text if text.endswith("\n") or not text else text + ending
    raw = [f"{line}\n" for line in whole.split("\n")[:-1]]
    lines = [line[:-1].removesuffix("\r") for line in raw]
    edits, position = [], 0
    for chunk in chunks:
        start, old, new = _place(lines, chunk, position, path)
        edits.append((start, len(old), [line + ending for line in new]))
        position = start + len(old) if old else position
    for start, length, replacement in sorted(edits, key=lambda edit: edit[0])[::-1]:
        raw[start : start + length] = replacement
    return "".join(raw)


def hunks(old: str | None, new: str | None, context: int) -> str:
    """A unified diff without its heading."""
    from difflib import unified_diff

    lines = list(unified_diff(_lines(old or ""), _lines(new or ""), n=context))[2:]
    return "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)


def _lines(text: str) -> list[str]:
    *ended, rest = text.split("\n")
    return [f"{line}\n" for line in ended] + ([rest] if rest else [])


def _extend(change: Change, line: str, number: int) -> None:
    chunks = change.chunks
    if line.startswith(_MOVE) and not chunks:
        change.moved_to = line.removeprefix(_MOVE).strip()
    elif line.rstrip() == "@@" or line.startswith("@@ "):
        chunks.append(Chunk(line[3:]))
    elif line.rstrip() == _END_OF_FILE and chunks:
        chunks[-1].at_end = True
    elif line[:1] in ("", " ", "+", "-"):
        if not chunks:
            chunks.append(Chunk())
        if not line.startswith("+"):
            chunks[-1].old.append(line[1:])
        if not line.startswith("-"):
            chunks[-1].new.append(line[1:])
    else:
        rule = "Every line should start with ' ' (context line), '+' (added line), or '-' (removed line)"
        raise _bad_hunk(number, f"Unexpected line found in update hunk: '{line}'. {rule}")


def _place(lines: list[str], chunk: Chunk, position: int, path: str) -> tuple[int, list[str], list[str]]:
    """Where the chunk applies, and the lines that go and come."""
    if chunk.context:
        if (found := _find(lines, [chunk.context], position)) is None:
            raise PatchError(f"Failed to find context '{chunk.context}' in {path}")
        position = found + 1
    old, new = chunk.old, chunk.new
    if not old:
        return len(lines), old, new
    start = _find(lines, old, max(len(lines) - len(old), position) if chunk.at_end else position)
    if start is None and old[-1] == "":
        # A blank last line may stand for the file's final newline.
        old, new = old[:-1], new[:-1] if new[-1:] == [""] else new
        start = _find(lines, old, position)
    if start is None:
        raise PatchError("\n".join([f"Failed to find expected lines in {path}:", *chunk.old]))
    return start, old, new


def _find(lines: list[str], wanted: list[str], position: int) -> int | None:
    for normal in _LENIENCIES:
        have, want = list(map(normal, lines)), list(map(normal, wanted))
        for start in range(position, len(lines) - len(want) + 1):
            if have[start : start + len(want)] == want:
                return start
    return None


def _bad_hunk(line: int, problem: str) -> PatchError:
    return PatchError(f"invalid hunk at line {line}, {problem}")
