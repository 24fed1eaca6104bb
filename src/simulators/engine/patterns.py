"""Patterns that mean what they do to `re`, run by `regex`, which can be timed out.

The two read some text differently: `{e}`, `[[:alpha:]]`, and which characters `\\w`, `\\s` and `\\b` take. So `re`
parses a pattern, and it is spelled out again in words that leave no doubt.
"""

import re
from functools import lru_cache
from itertools import dropwhile
from re import _parser

import regex

from simulators.conversation import Json
from simulators.engine import budget
from simulators.engine.answer import Miss

# Compiling cannot be timed out, and `regex` writes a repeat out as often as it must occur.
_LONGEST_SOURCE = 100_000
_MOST_WRITTEN_OUT = 1_000_000
_CLASSES = {"DIGIT": r"\d", "SPACE": r"\s\x1c-\x1f", "WORD": r"\p{L}\p{N}_"}
_ASCII_CLASSES = {"DIGIT": "0-9", "SPACE": r"\t-\r\x20", "WORD": "a-zA-Z0-9_"}
_ANCHORS = {
    "AT_BEGINNING": "^",
    "AT_BEGINNING_STRING": r"\A",
    "AT_END": "$",
    "AT_END_STRING": r"\Z",
    "AT_BOUNDARY": "(?:(?<={0})(?!{0})|(?<!{0})(?={0}))",
    "AT_NON_BOUNDARY": "(?:(?<={0})(?={0})|(?<!{0})(?!{0}))",
}
_GREED = {"MAX_REPEAT": "", "MIN_REPEAT": "?", "POSSESSIVE_REPEAT": "+"}
_FLAGS = {re.IGNORECASE: "i", re.MULTILINE: "m", re.DOTALL: "s"}


def search(pattern: str, text: str, flags: int = re.DOTALL) -> regex.Match[str] | None:
    compiled = _compiled(pattern, flags, first_only=True)
    with budget.Spending(f"the pattern /{pattern}/"):
        try:
            # Its clock is the whole process's. While it holds the GIL, that is this thread's.
            return compiled.search(text, timeout=budget.check(), concurrent=False)
        except (TimeoutError, MemoryError):
            raise budget.out_of_time() from None


def find_all(pattern: str, text: str) -> list[str]:
    """Each match, or its first group."""
    compiled = _compiled(pattern, re.DOTALL, first_only=False)
    with budget.Spending(f"the pattern /{pattern}/"):
        try:
            matches = compiled.finditer(text, timeout=budget.check(), concurrent=False)
            return [found[1 if compiled.groups else 0] for found in matches]
        except (TimeoutError, MemoryError):
            raise budget.out_of_time() from None


def shortest_match(pattern: str) -> int:
    return int(_parser.parse(pattern).getwidth()[0])


@lru_cache(maxsize=4096)
def _compiled(pattern: str, flags: int, first_only: bool) -> regex.Pattern[str]:
    if len(pattern) > _LONGEST_SOURCE:
        raise Miss(f"a pattern is longer than the limit of {_LONGEST_SOURCE} characters")
    tree = _parser.parse(pattern, flags)
    flags = tree.state.flags
    speller = _Speller(tree.state.groupdict)
    spelled = speller.sequence(tree, flags, 1)
    if first_only and not speller.refers_back and _only_at_the_start(tree, flags):
        spelled = rf"\A{spelled}"
    # Version 1 has sets within sets. `-f` takes back its folding of `ß` to `ss`.
    alphabet = regex.ASCII if flags & re.ASCII else regex.UNICODE
    return regex.compile(f"(?{_letters(flags)}-f){spelled}", regex.V1 | alphabet, cache_pattern=False)


def _only_at_the_start(tree: Json, flags: int) -> bool:
    """`(?=.*a)(?=.*b)` matches at the start or nowhere, and to try each later place would square the time."""

    def skips_ahead(items: Json) -> bool:
        if not len(items) or items[0][0].name not in ("MAX_REPEAT", "MIN_REPEAT"):
            return False
        _, most, repeated = items[0][1]
        return most == _parser.MAXREPEAT and list(repeated) == [(_parser.ANY, None)]

    rest = list(dropwhile(lambda item: item[0].name == "ASSERT" and item[1][0] > 0 and skips_ahead(item[1][1]), tree))
    return bool(flags & re.DOTALL) and (not rest or skips_ahead(rest))


class _Speller:
    def __init__(self, groups: dict[str, int]) -> None:
        self._names = {number: f"?P<{name}>" for name, number in groups.items()}
        self._written_out = 0
        self.refers_back = False

    def sequence(self, tree: Json, flags: int, times: int) -> str:
        """`times` is how often the repeats around it make it occur."""
        return "".join([self._item(kind.name, value, flags, times) for kind, value in tree])

    def _item(self, kind: str, value: Json, flags: int, times: int) -> str:
        def inner(tree: Json) -> str:
            return self.sequence(tree or (), flags, times)

        self.refers_back |= kind.startswith("GROUPREF")
        match kind, value:
            case "BRANCH", (_, branches):
                return f"(?:{'|'.join(map(inner, branches))})"
            case "SUBPATTERN", (None, on, off, tree):
                kept = flags & ~re.ASCII if on & re.UNICODE else flags
                scoped = self.sequence(tree, (kept | on) & ~off, times)
                return f"(?{_letters(on)}-f{_letters(off)}:{scoped})"
            case "SUBPATTERN", (number, _, _, tree):
                return f"({self._names.get(number, '')}{inner(tree)})"
            case "ATOMIC_GROUP", tree:
                return f"(?>{inner(tree)})"
            case (("ASSERT" | "ASSERT_NOT"), (direction, tree)):
                return f"(?{'<' if direction < 0 else ''}{'=' if kind == 'ASSERT' else '!'}{inner(tree)})"
            case "GROUPREF_EXISTS", (number, yes, no):
                return f"(?({number}){inner(yes)}|{inner(no)})"
            case _, (least, most, tree) if kind in _GREED:
                repeated = self.sequence(tree, flags, times * max(least, 1))
                return f"(?:{repeated}){{{least},{'' if most == _parser.MAXREPEAT else most}}}{_GREED[kind]}"
        self._written_out += times
        if self._written_out > _MOST_WRITTEN_OUT:
            raise Miss(f"a pattern's repeats come to more than the limit of {_MOST_WRITTEN_OUT} characters")
        return _atom(kind, value, _ASCII_CLASSES if flags & re.ASCII else _CLASSES)


def _atom(kind: str, value: Json, classes: dict[str, str]) -> str:
    match kind:
        case "LITERAL":
            return rf"\U{value:08x}"
        case "NOT_LITERAL":
            return rf"[^\U{value:08x}]"
        case "RANGE":
            return rf"[\U{value[0]:08x}-\U{value[1]:08x}]"
        case "CATEGORY":
            return f"[{'^' if '_NOT_' in value.name else ''}{classes[value.name.rpartition('_')[2]]}]"
        case "IN":
            return f"[{''.join([_atom(member.name, detail, classes) for member, detail in value])}]"
        case "AT":
            return _ANCHORS[value.name].format(f"[{classes['WORD']}]")
        case "GROUPREF":
            return rf"\g<{value}>"
    return {"ANY": ".", "NEGATE": "^", "FAILURE": "(?!)"}[kind]


def _letters(flags: int) -> str:
    return "".join([letter for flag, letter in _FLAGS.items() if flags & flag])
