"""Reads the words of a shell script, spots `rm -f` in one, and quotes a command line."""

import os
import re
import shlex
from collections.abc import Sequence

_SEPARATORS = ";&|()`\n"
# Words that may stand before the name of the program that runs.
_LEAD_INS = ("sudo", "env", "if", "then", "elif", "else", "while", "until", "do", "{", "!")
_SHELLS = ("bash", "sh", "zsh")


def plain_commands(script: str) -> list[list[str]]:
    """The words of each command; none when the shell would do more than run them."""
    is_plain = not re.search(r"[<>$`(){}*?]", re.sub(r"'[^']*'|\"[^\"$`]*\"", "", script))
    return _commands(script) if is_plain else []


def forces_removal(script: str) -> bool:
    return "rm" in script and any(map(_forces_removal, _commands(script)))


def _forces_removal(words: list[str]) -> bool:
    while words and (words[0] in _LEAD_INS or "=" in words[0]):
        words = words[1:]
    program, *arguments = words or [""]
    if os.path.basename(program) in _SHELLS and arguments[:1] in (["-c"], ["-lc"]):
        return forces_removal("".join(arguments[1:2]))
    options = arguments[: arguments.index("--")] if "--" in arguments else arguments
    return os.path.basename(program) == "rm" and any(re.fullmatch(r"--force|-[^-]*f.*", word) for word in options)


def _commands(script: str) -> list[list[str]]:
    """The words of each simple command; none when the quotes do not balance."""
    without_heredocs = re.sub(r"(?ms)<<-?\s*(['\"]?)(\w+)\1([^\n]*)\n.*?^\s*\2$", r"\3", script)
    lexer = shlex.shlex(without_heredocs, posix=True, punctuation_chars=_SEPARATORS)
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    commands: list[list[str]] = [[]]
    try:
        for word in lexer:
            if word and not word.strip(_SEPARATORS):
                commands.append([])
            else:
                commands[-1].append(word)
    except ValueError:
        return []
    return list(filter(None, commands))


def join(words: Sequence[str]) -> str:
    """Quoted as by Rust's `shlex`, which cuts a word into runs and picks the lightest quoting for each."""
    return " ".join("".join(map(_quoted, _runs(word))) or "''" for word in words)


def _runs(word: str) -> list[str]:
    runs = []
    while word:
        in_single = re.match(r"\^?[^'^\\]*", word)
        in_double = re.match(r"[^`$!^]*", word)
        assert in_single and in_double
        runs.append(max(in_single[0], in_double[0], key=len))
        word = word[len(runs[-1]) :]
    return runs


def _quoted(run: str) -> str:
    if re.fullmatch(r"[\w+\-./:@\]]+", run, re.ASCII):
        return run
    if "'" not in run and "\\" not in run:
        return f"'{run}'"
    return '"' + run.replace("\\", "\\\\").replace('"', '\\"') + '"'
