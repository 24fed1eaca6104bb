"""Parses a command line from a table of flags. Each dialect words the refusals as its real CLI does."""

from collections.abc import Collection, Iterable, Sequence
from typing import Literal, NamedTuple


class Flag(NamedTuple):
    spelling: str
    """Its names and then its value: `-p --print`, `--model NAME`, `--resume [ID]` or `--tools NAME...`."""
    help: str
    support: Literal["modelled", "ignored", "unsupported"] = "modelled"
    """`ignored`: it changes nothing that a caller could see. `unsupported`: the fake says that it lacks it."""
    choices: tuple[str, ...] = ()
    hidden: bool = False

    @property
    def names(self) -> list[str]:
        return [word for word in self.spelling.split() if word[0] == "-"]

    @property
    def name(self) -> str:
        """The first long name, by which its values are looked up."""
        return next((name for name in self.names if name.startswith("--")), self.names[0])

    @property
    def value(self) -> str:
        last = self.spelling.rpartition(" ")[2]
        return "" if last.startswith("-") else last


class UsageError(Exception):
    def __init__(
        self, problem: Literal["unknown", "missing", "unwanted", "choice"], word: str, flag: Flag | None = None
    ) -> None:
        """`word` is the unknown flag, the flag that lacks a value, or the value that is not wanted or allowed."""
        super().__init__(problem, word)
        self.problem = problem
        self.word = word
        self.flag = flag


class Arguments:
    def __init__(self) -> None:
        self.given: list[tuple[Flag, list[str]]] = []
        self.positionals: list[str] = []
        self.command = ""
        self.rest: list[str] = []
        """What follows `command`, unparsed."""

    def __contains__(self, name: str) -> bool:
        return any(flag.name == name for flag, _ in self.given)

    def all(self, name: str) -> list[str]:
        return [value for flag, values in self.given if flag.name == name for value in values]

    def last(self, name: str, default: str = "") -> str:
        return (self.all(name) or [default])[-1]

    def unsupported(self) -> list[str]:
        return [flag.name for flag, _ in self.given if flag.support == "unsupported"]


def parse(
    words: Sequence[str],
    flags: Iterable[Flag],
    commands: Collection[str] = (),
    strict: bool = True,
    greedy: bool = False,
) -> Arguments:
    """Parsing stops at a first positional that is one of `commands`.

    When not `strict`, what would be refused is passed over. When `greedy`, a flag that needs a value takes the
    next word even if that looks like a flag.
    """
    known = {name: flag for flag in flags for name in flag.names}
    arguments = Arguments()
    left = list(words)
    while left:
        word = left.pop(0)
        if word == "--":
            arguments.positionals += left
            break
        if _is_flag(word):
            try:
                arguments.given.append(_take_flag(word, left, known, greedy))
            except UsageError:
                if strict:
                    raise
        elif word in commands and not arguments.positionals:
            arguments.command, arguments.rest = word, left
            break
        else:
            arguments.positionals.append(word)
    return arguments


def _is_flag(word: str) -> bool:
    return word.startswith("-") and word != "-"


def _take_flag(word: str, left: list[str], known: dict[str, Flag], greedy: bool) -> tuple[Flag, list[str]]:
    name, equals, attached = word.partition("=")
    values = [attached] if equals else []
    if name not in known and not word.startswith("--") and (short := known.get(word[:2])):
        # -mNAME, or several short flags in one word.
        name, values = word[:2], [word[2:]] if short.value else []
        left[:0] = [] if short.value else [f"-{word[2:]}"]
    if (flag := known.get(name)) is None:
        raise UsageError("unknown", word)
    if not flag.value:
        if values:
            raise UsageError("unwanted", attached, flag)
        return flag, []
    if not values:
        required = not flag.value.startswith("[")
        if left and (not _is_flag(left[0]) or (greedy and required)):
            values.append(left.pop(0))
        elif required:
            raise UsageError("missing", name, flag)
        while "..." in flag.value and left and not _is_flag(left[0]):
            values.append(left.pop(0))
    for value in values if flag.choices else ():
        if value not in flag.choices:
            raise UsageError("choice", value, flag)
    return flag, values


def help_text(usage: str, flags: Iterable[Flag], commands: Iterable[tuple[str, str]] = ()) -> str:
    options = [(f"{', '.join(flag.names)} {flag.value}".strip(), flag.help) for flag in flags if not flag.hidden]
    sections = [f"Usage: {usage}\n\nThis is a test double from agent-simulators. No model stands behind it."]
    for title, rows in (("Commands", list(commands)), ("Options", options)):
        if rows:
            sections.append(f"{title}:\n" + "\n".join(f"  {name:<38}  {text}" for name, text in rows))
    return "\n\n".join(sections) + "\n"
