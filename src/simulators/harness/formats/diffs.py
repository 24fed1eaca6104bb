"""The hunks of a unified diff. Each dialect has its own frame for them."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

_CONTEXT_LINES = 3


class Hunk:
    def __init__(self, old: range, new: range, lines: list[str]) -> None:
        """The ranges count lines from 0. `lines` have their marks, and no newlines."""
        self.old = old
        self.new = new
        self.lines = lines


def hunks(before: Sequence[str], after: Sequence[str], autojunk: bool = True) -> Iterator[Hunk]:
    """From lines that still have their endings."""
    for group in SequenceMatcher(None, before, after, autojunk).get_grouped_opcodes(_CONTEXT_LINES):
        lines: list[str] = []
        for tag, old_start, old_end, new_start, new_end in group:
            lines += _marked(" " if tag == "equal" else "-", before[old_start:old_end])
            lines += [] if tag == "equal" else _marked("+", after[new_start:new_end])
        (_, old_start, _, new_start, _), (_, _, old_end, _, new_end) = group[0], group[-1]
        yield Hunk(range(old_start, old_end), range(new_start, new_end), lines)


def _marked(mark: str, lines: Sequence[str]) -> list[str]:
    unended = ["\\ No newline at end of file"] if lines and not lines[-1].endswith("\n") else []
    return [mark + line.removesuffix("\n") for line in lines] + unended
