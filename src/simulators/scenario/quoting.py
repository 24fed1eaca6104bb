"""Follows a shell command's quoting, to tell whether a quoted word can safely be put at its end."""

import re
from collections.abc import Collection

_TOKEN = re.compile(
    r"""(?s)\\.?|\$\(\(|\$\(|\$\{|\$\[|\$'|\(\(|\)\)|<<<|<<-?[ \t]*(?P<end>(?:[^\s;&|<>()'"]|'[^']*'|"[^"]*")*)|."""
)
# What each opener is called, and what closes it.
_CONTEXTS = {
    "'": ("single quotes", "'"),
    "$'": ("single quotes", "'"),
    '"': ("double quotes", '"'),
    "`": ("backticks", "`"),
    "#": ("a comment", "\n"),
    "$((": ("arithmetic", "))"),
    "((": ("arithmetic", "))"),
    "$[": ("arithmetic", "]"),
    "${": ("a ${...} expansion", "}"),
    "$(": ("", ")"),
    "(": ("", ")"),
}
_OPENS_IN_DOUBLE_QUOTES = ("`", "$(", "$((", "$[", "${")


def danger(command: str) -> str:
    """Where the command's end is, if quoting a word does not protect it there; otherwise nothing."""
    stack: list[str] = []
    heredocs: list[str] = []
    position, token = 0, ""
    while found := _TOKEN.match(command, position):
        inside, token = stack[-1] if stack else "", found[0]
        bare = inside in ("", "$(", "(")
        if inside in ("'", "#") or (not bare and token.startswith("<<")) or (bare and token == "))"):
            token = token[0]
        starts_word = position == 0 or command[position - 1] in " \t\n;&|("
        if stack and bare and starts_word and re.match(r"case\s", command[position:]):
            # Its patterns end in ")", so from here on the nesting cannot be followed.
            return "or after a `case` in parentheses"
        position += len(token)
        if inside and token == _CONTEXTS[inside][1]:
            stack.pop()
        elif bare and found["end"] is not None:
            if position == len(command):
                return "a heredoc"
            heredocs.append(re.sub(r"""['"\\]""", "", found["end"]))
        elif token in _openers(stack) and (token != "#" or starts_word):
            stack.append(token)
        while heredocs and token == "\n" and (bare or inside == "#"):
            if not (end := re.compile(rf"(?m)^\t*{re.escape(heredocs.pop(0))}\n").search(command, position)):
                return "a heredoc"
            position = end.end()
    if stack and (name := _CONTEXTS[stack[-1]][0]):
        return name
    return f"a word that starts with {token}" if token in ("\\", "$") else ""


def _openers(stack: list[str]) -> Collection[str]:
    match stack[-1:]:
        case [] | ["$("] | ["("]:
            return _CONTEXTS
        case ["${"]:
            # Single quotes are plain text there only when the expansion is inside double ones.
            return (*_OPENS_IN_DOUBLE_QUOTES, '"', *([] if '"' in stack else ["'"]))
        case ['"']:
            return _OPENS_IN_DOUBLE_QUOTES
    return ()
