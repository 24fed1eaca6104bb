"""A pattern's matches in one file, and the lines that ripgrep prints of them."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

import regex

from simulators.conversation import JsonObject

_LONGEST_LINE = 500
# An escape, a class, a counted repetition, the opening of a look-around, or any one character.
_TOKEN = r"(?s)\\[pPxu]\{[^}]*\}|\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^]])*\]|\{\d+(?:,\d*)?\}|\(\?<?[=!]|."
_NO_LOOKING = "look-around, including look-ahead and look-behind, is not supported"
_NO_PCRE = "\n\nPCRE2 cannot be turned on here: write the pattern without backreferences and look-around."


class BadPattern(Exception):
    """With what ripgrep says of the pattern."""


class Hit(NamedTuple):
    line: int
    """From 0."""
    text: str


class Search:
    def __init__(self, args: JsonObject) -> None:
        """`args` are Grep's. Raises `BadPattern`."""
        self._spans_lines = args.get("multiline", False)
        self._only_matching = args.get("-o", False)
        self._is_numbered = args.get("-n", True)
        around = args.get("context", args.get("-C"))
        self._before, self._after = (int(args.get(side, 0) if around is None else around) for side in ("-B", "-A"))
        _check(args["pattern"], self._spans_lines)
        flags = regex.MULTILINE | regex.DOTALL | (regex.IGNORECASE if args.get("-i") else 0)
        try:
            self._pattern = regex.compile(args["pattern"], flags)
        except regex.error as error:
            raise BadPattern(f"regex parse error:\n    (?:{args['pattern']})\nerror: {error}") from None

    @property
    def has_context(self) -> bool:
        return self._before > 0 or self._after > 0

    def hits(self, lines: list[str]) -> list[list[Hit]]:
        """What counts as one match, a line or a stretch of lines, with what is printed of it."""
        if self._spans_lines:
            return list(self._stretches(lines))
        return [
            [Hit(number, found[0]) for found in self._pattern.finditer(line) if found[0]]
            if self._only_matching
            else [Hit(number, line)]
            for number, line in enumerate(lines)
            if self._pattern.search(line)
        ]

    def printed(self, name: str, lines: list[str], hits: list[list[Hit]]) -> Iterator[str]:
        """`name` goes before each line, unless it is empty."""
        texts: dict[int, list[str]] = {}
        for number, text in (hit for match in hits for hit in match):
            texts[number] = [*texts.get(number, []), text] if self._only_matching else [text]
        near = (range(max(n - self._before, 0), min(n + self._after + 1, len(lines))) for n in texts)
        shown = sorted({*texts, *(number for stretch in near for number in stretch)})
        for previous, number in zip([None, *shown], shown, strict=False):
            if self.has_context and previous not in (None, number - 1):
                yield "--"
            mark, kind = (":", "matching") if number in texts else ("-", "context")
            lead = [name] * bool(name) + [str(number + 1)] * self._is_numbered
            for text in texts.get(number, [lines[number]]):
                is_long = len(text.encode()) >= _LONGEST_LINE
                yield mark.join([*lead, f"[Omitted long {kind} line]" if is_long else text.removesuffix("\r")])

    def _stretches(self, lines: list[str]) -> Iterator[list[Hit]]:
        starts = [0, *accumulate(len(line) + 1 for line in lines)]
        for found in self._pattern.finditer("".join(f"{line}\n" for line in lines)):
            first, parts = bisect_right(starts, found.start()) - 1, found[0].removesuffix("\n").split("\n")
            if first < len(lines):
                yield [Hit(n, part if self._only_matching else lines[n]) for n, part in enumerate(parts, first)]


def _check(pattern: str, spans_lines: bool) -> None:
    """Refuses what Python's patterns allow and ripgrep's do not, and the commonest slips in its words."""

    def refusal(start: int, length: int, problem: str) -> BadPattern:
        pointer = " " * (len("(?:") + start) + "^" * length
        return BadPattern(f"regex parse error:\n    (?:{pattern})\n    {pointer}\nerror: {problem}")

    depth = 0
    for token in regex.finditer(_TOKEN, pattern):
        text = token[0]
        if text.startswith("(?"):
            raise refusal(token.start(), len(text), _NO_LOOKING + _NO_PCRE)
        if text[0] == "\\" and text[1:].isdecimal():
            raise refusal(token.start(), len(text), f"backreferences are not supported{_NO_PCRE}")
        if text == "{" and token.start() == 0:
            raise refusal(0, 1, "repetition operator missing expression")
        if text == "{":
            raise refusal(token.end(), 1, "repetition quantifier expects a valid decimal")
        if text in ("\\n", "\n") and not spans_lines:
            advice = "Set multiline: true to match across lines."
            raise BadPattern(f'the literal "\\n" is not allowed in a regex\n\n{advice}')
        depth += (text == "(") - (text == ")")
    if depth > 0:
        raise refusal(-len("(?:"), 1, "unclosed group")
