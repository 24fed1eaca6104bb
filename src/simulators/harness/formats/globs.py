"""Glob patterns as the CLIs' tools read them: `*`, `**`, `?`, `[a-c]`, `[!a]`, `{a,b}` and `\\` to escape."""

import re

_TOKEN = r"(?s)\*\*/?|\[[!^]?+.[^]]*\]|\\.|."
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


def matches(glob: str, path: str, case_sensitive: bool = True) -> bool:
    """A malformed pattern matches only its own text."""
    try:
        return re.fullmatch(_regex(glob), path, re.DOTALL | (0 if case_sensitive else re.IGNORECASE)) is not None
    except re.error:
        return glob == path


def _regex(glob: str) -> str:
    parts, depth = [], 0
    for token in re.findall(_TOKEN, glob):
        if token == "{" or (depth and token in ",}"):
            depth += (token == "{") - (token == "}")
            parts.append({"{": "(?:", ",": "|", "}": ")"}[token])
        elif token[0] == "[" and token[1:]:
            parts.append(_one_of(token[1:-1]))
        else:
            parts.append(_WILDCARDS.get(token) or re.escape(token[-1]))
    return "".join(parts)


def _one_of(members: str) -> str:
    is_negated = members[0] in "!^"
    listed = "-".join(map(re.escape, members[is_negated:].split("-")))
    return f"(?!/)[{'^' * is_negated}{listed}]"
