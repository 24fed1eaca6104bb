"""Takes a command line apart, just far enough to judge it."""

import re
import shlex

_WORD = r"""(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|\$\(\([^()]*\)\)|[^\s'"\\;&|<>()])+"""
_TOKEN = (
    rf"(?s)#[^\n]*|(?P<redirect>\d*(?:&>>?|>>|>[&|]?|<<<|<<-?|<&?))|(?P<end>[;&|\n()]+)|(?P<word>{_WORD})|(?P<stray>\S)"
)
_HEREDOC = r"""(?s)(<<-?\s*(['"]?)(\w+)\2[^\n]*)\n(.*?\n)??\t*\3(?=\n|$)"""
# How a message of several lines is usually given. With its marker in quotes, it is plain text.
_QUOTED_TEXT = r"""(?s)\$\(cat <<-? *(['"])(\w+)\1\n(?:(?!\t*\2\n)[^\n]*\n)*\t*\2\n\s*\)"""
_KEYWORDS = ("!", "{", "}", "if", "then", "elif", "else", "fi", "while", "until", "do", "done", "time", "nohup")

_WRAPPER = r"timeout [\d.]+[smhd]?|nice"
_HARMLESS_VARIABLES = ("LANG", "LC_ALL", "NO_COLOR", "NODE_ENV", "PYTHONUNBUFFERED", "RUST_BACKTRACE", "RUST_LOG", "TZ")


class Part:
    """One simple command."""

    def __init__(self) -> None:
        self.words: list[str] = []
        """Unquoted, without redirections, and from the program's name on."""
        self.text = ""
        """The same words as they were written."""
        self.writes: list[str] = []
        """The files that its output is sent to."""
        self.is_opaque = False
        """It holds another command, or does not parse."""
        self.is_wrapped = False
        """It runs under `timeout` or `nice`."""
        self.sets_variables = False
        self.variables: list[str] = []
        """The names of those that it reads."""

    @property
    def spellings(self) -> tuple[str, str]:
        """As a rule may name it: quotes count, except around the program."""
        return self.text, re.sub(rf"^{_WORD}", lambda _: "".join(self.words[:1]), self.text)

    def add(self, word: str) -> None:
        if not self.words and re.match(r"\w+=", word):
            self.sets_variables |= word.partition("=")[0] not in _HARMLESS_VARIABLES
        elif re.fullmatch(_WRAPPER, f"{self.text} {word}".lstrip()):
            self.words, self.text, self.is_wrapped = [], "", True
        elif self.words or word not in _KEYWORDS:
            self.words.append(_unquoted(word))
            self.text = f"{self.text} {word}".lstrip()


def split(command: str) -> list[Part]:
    parts, redirect = [Part()], ""
    command = re.sub(_QUOTED_TEXT, "TEXT", command) if "$(cat <<" in command else command
    for token in re.finditer(_TOKEN, re.sub(_HEREDOC, _without_body, command).replace("\\\n", "")):
        part, word = parts[-1], token["word"]
        if token["end"]:
            part.is_opaque |= "(" in token["end"]
            parts.append(Part())
        elif token["stray"]:
            part.is_opaque = True
        elif word:
            expanded = re.sub(r"""("(?:\\.|[^"\\])*")|'[^']*'|\\.""", r"\1", word)
            part.is_opaque |= _nests(expanded)
            part.variables += re.findall(r"\$\{?([A-Za-z_]\w*|\?)", expanded)
            if not redirect:
                part.add(word)
            elif (
                ">" in redirect and word != "/dev/null" and not (redirect.endswith("&") and word.strip("-").isdecimal())
            ):
                part.writes.append(_unquoted(word))
        redirect = token["redirect"] or ""
    return [part for part in parts if part.words or part.writes or part.is_opaque]


def _nests(text: str) -> bool:
    return re.search(r"`|\$\((?!\()", text) is not None


def _without_body(heredoc: re.Match[str]) -> str:
    """The body is data, unless the shell will run commands in it."""
    return heredoc[0] if not heredoc[2] and _nests(heredoc[4] or "") else heredoc[1]


def _unquoted(word: str) -> str:
    try:
        return "".join(shlex.split(word))
    except ValueError:
        return word
