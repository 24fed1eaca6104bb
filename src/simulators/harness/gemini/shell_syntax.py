"""As much of the shell's grammar as approval needs."""

import re

_TOKEN = r"""(?s)'[^']*'|"(?:[^"\\]|\\.)*"|\\.|\$\(\(.*?\)\)|[$<>]\(|\d*[<>]&[\d-]|&?[<>]+|."""
_OPENERS = ("$(", "<(", ">(", "`")
_SEPARATORS = (";", "&", "|", "\n", "(", ")", *_OPENERS)
_KEYWORDS = r"^(?:(?:if|then|elif|else|fi|while|until|do|done|[!{}])(?:\s+|$))+|^for\s.*"
_WRAPPER = r"""(?s)(?:\S*/)?(?:ba|z)?sh\s+-c\s+(['"])(.*)\1"""
_DANGEROUS = r"(?s)(?:sudo\s+)?(?:rm\s+-(?:f|rf|fr)\b|ln\s+-\w*s|find\s.*\s-(?:exec|execdir|ok|okdir|delete)\b)"


class CommandLine:
    def __init__(self, text: str) -> None:
        self.commands: list[str] = []
        """Every simple command, also those inside substitutions and `sh -c`."""
        self.redirects = False
        self.substitutes = False
        self._read(text)

    @property
    def programs(self) -> list[str]:
        return list(dict.fromkeys(command.split()[0].rpartition("/")[2] for command in self.commands))

    @property
    def is_dangerous(self) -> bool:
        """The real CLI looks only at the first command."""
        return any(re.match(_DANGEROUS, command) for command in self.commands[:1])

    def _read(self, text: str) -> None:
        command = ""
        for token in (*re.findall(_TOKEN, text), ";"):
            if token in _SEPARATORS:
                self.substitutes |= token in _OPENERS
                self._add(re.sub(_KEYWORDS, "", command.strip()))
                command = ""
                continue
            command += token
            if token.startswith('"'):
                for nested in re.finditer(r"(?<!\\)(?:\$\((?!\()([^)]*)|`([^`]*)`)", token):
                    self.substitutes = True
                    self._read(nested[1] or nested[2] or "")
            elif token.lstrip("&0123456789").startswith(("<", ">")):
                self.redirects = True

    def _add(self, command: str) -> None:
        if command:
            self.commands.append(command)
        if wrapped := re.fullmatch(_WRAPPER, command):
            self._read(wrapped[2])
