"""A command's `commandActions`: whether all it does is read, list or search files."""

import os
from itertools import pairwise

from simulators.conversation import JsonObject
from simulators.harness.codex.policy.shell_syntax import join, plain_commands

_READERS = ("cat", "head", "tail", "nl", "less", "more", "bat", "sed")
_LISTERS = ("ls", "tree", "du")
_SEARCHERS = ("grep", "egrep", "fgrep", "rg", "ag", "ack")
_FILTERS = ("wc", "sort", "uniq", "cut", "tr", "column", "tee", "xargs", "echo", "printf", "true")
_WITH_VALUE = {
    **dict.fromkeys(("head", "tail"), ("-n", "-c")),
    **dict.fromkeys(_SEARCHERS, ("-g", "--glob", "-t", "--type", "-m", "-A", "-B", "-C")),
    "tree": ("-L",),
}


def of(script: str, cwd: str) -> list[JsonObject]:
    """One command that is none of these makes the whole script unknown."""
    actions = []
    for words in plain_commands(script):
        operands = _operands(words)
        if words[0] == "cd" and operands:
            cwd = os.path.join(cwd, operands[0])
        elif words[0] not in _FILTERS and not _only_trims(words[0], operands):
            actions.append({"command": join(words), **_action(words, operands, cwd)})
    is_understood = actions and all(action["type"] != "unknown" for action in actions)
    return actions if is_understood else [{"type": "unknown", "command": script}]


def _action(words: list[str], operands: list[str], cwd: str) -> JsonObject:
    program = words[0]
    first, second, *_ = [*operands, None, None]
    if program in _READERS and len(operands) == 1 + (program == "sed") and (program != "sed" or "-n" in words):
        path = operands[-1]
        return {"type": "read", "name": os.path.basename(path), "path": os.path.normpath(os.path.join(cwd, path))}
    if program in _LISTERS or (program == "rg" and "--files" in words):
        return {"type": "listFiles", "path": _short(first)}
    if program in _SEARCHERS:
        return {"type": "search", "query": first, "path": _short(second)}
    if program == "find":
        names = [name for flag, name in pairwise(words) if flag in ("-name", "-iname")]
        return {"path": _short(first)} | ({"type": "search", "query": names[0]} if names else {"type": "listFiles"})
    return {"type": "unknown"}


def _only_trims(program: str, operands: list[str]) -> bool:
    """As `head` does at the end of a pipe."""
    return program in ("head", "tail", "nl", "sed") and len(operands) == (program == "sed")


def _operands(words: list[str]) -> list[str]:
    takes_value = _WITH_VALUE.get(words[0], ())
    return [word for before, word in pairwise(words) if not word.startswith("-") and before not in takes_value]


def _short(path: str | None) -> str | None:
    return path and (os.path.basename(path.rstrip("/")) or path)
