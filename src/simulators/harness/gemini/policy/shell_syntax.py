"""As much of the shell's grammar as approval needs."""

import os
import re
import shlex

from simulators.harness.system import files

_TOKEN = r"""(?s)'[^']*'|"(?:[^"\\]|\\.)*"|\\.|\$\(\(.*?\)\)|[$<>]\(|\d*[<>]&[\d-]|&?[<>]+|."""
_OPENERS = ("$(", "<(", ">(", "`")
_SEPARATORS = (";", "&", "|", "\n", "(", ")", *_OPENERS)
_KEYWORDS = r"^(?:(?:if|then|elif|else|fi|while|until|do|done|[!{}])(?:\s+|$))+|^for\s.*"
_WRAPPER = r"""(?s)(?:\S*/)?(?:ba|z)?sh\s+-c\s+(['"])(.*)\1"""
_DANGEROUS = r"(?s)(?:sudo\s+)?(?:rm\s+-(?:f|rf|fr)\b|ln\s+-\w*s|find\s.*\s-(?:exec|execdir|ok|okdir|delete)\b)"
_WITHOUT_FILES = r"(?:echo|expr|false|id|pwd|seq|tr|true|uname|which|whoami)(?:\s|$)"
_READERS = (
    r"(?:cat|cd\s+\S+|cut|grep|head|ls|nl|numfmt|paste|rev|stat|tac|tail|uniq|wc|base64(?!.*\s--?o)"
    r"|find(?!.*\s-(?:exec|ok|delete|fls|fprint))|sed\s+-n\s+'?\d+(?:,\d+)?p'?(?=\s*\S*$)"
    r"|git\s+(?:(?:status|log|diff|show)(?!.*\s--(?:output|ext-diff|textconv|exec))"
    r"|branch(?:\s+(?:-[lavr]+|--list|--all|--remotes|--verbose|--show-current))*$))(?:\s|$)"
)
_LITERAL = r"""'[^']*'|"[^"$`]*"|\\."""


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

    def only_reads(self, workspace: str) -> bool:
        """One well-known command, with nothing for the shell to expand and no file outside the workspace."""
        if len(self.commands) != 1 or re.search(r"""[$`*?\[{~'"\\]""", re.sub(_LITERAL, "", self.commands[0])):
            return False
        command = self.commands[0]
        places = (os.path.join(workspace, word.rpartition("=")[2]) for word in shlex.split(command)[1:])
        if re.match(_READERS, command):
            return all(files.is_inside(place, workspace) for place in places)
        return re.match(_WITHOUT_FILES, command) is not None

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
