"""Permission rules, such as `Bash(git *)` and `Edit(src/**)`, and the calls that they cover."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable

from simulators.conversation import JsonObject
from simulators.harness.claude.policy import shell_syntax, tool_names
from simulators.harness.claude.settings.config import Config
from simulators.harness.formats import globs, lenient

_SUBJECTS = {"Agent": "subagent_type", "Skill": "skill"}


def patterns(rules: Iterable[str], tool: str) -> list[str]:
    """What stands in the brackets of a tool's rules; `*` for a rule that covers all its calls."""
    found = []
    for rule in rules:
        name, _, pattern = rule.partition("(")
        # Only an Edit rule can name the paths that Write may change.
        has_path = tool == "Write" and pattern not in ("", "*)")
        if name == "Edit" if has_path else tool_names.is_named(tool, name):
            found.append(pattern.removesuffix(")") or "*")
    return found


def touches(config: Config, rules: Iterable[str], tool: str, args: JsonObject) -> bool:
    """Whether any rule covers the call, or one part of a compound command."""
    found = patterns(rules, tool)
    if not found or "*" in found:
        return bool(found)
    if tool == "Bash":
        command = lenient.text(args, "command").strip()
        texts = [command, *(text for part in shell_syntax.split(command) for text in (part.text, " ".join(part.words)))]
        return any(covers_command(pattern, text) for pattern in found for text in texts)
    if path := lenient.text(args, "file_path"):
        return any(_covers_path(config, pattern, form) for pattern in found for form in {path, os.path.realpath(path)})
    if tool == "WebFetch":
        return domain(args) in found
    return any(covers_command(pattern, lenient.text(args.get(_SUBJECTS.get(tool, "")))) for pattern in found)


def domain(args: JsonObject) -> str:
    """The pattern that names a WebFetch call's host."""
    return "domain:" + re.sub(r":\d*$", "", "".join(lenient.text(args, "url").split("/")[2:3]))


def covers_command(pattern: str, command: str) -> bool:
    """`x *` and `x:*` both cover `x` with any arguments, or with none."""
    stem, tail = (pattern[:-2], "(?: .*)?") if pattern.endswith((":*", " *")) else (pattern, "")
    return re.fullmatch(".*".join(map(re.escape, stem.split("*"))) + tail, command, re.DOTALL) is not None


def _covers_path(config: Config, pattern: str, path: str) -> bool:
    """As in .gitignore. `//` begins at the root of the disk, and `/` at the root of the project."""
    if "/" not in pattern.rstrip("/"):
        pattern = f"**/{pattern}"
    # The folders that it is relative to are not part of the pattern, whatever their names hold.
    start, glob = re.split(r"(?<![^/])(?=[^/]*[*?[{\\])|\Z", pattern.removeprefix("/"), maxsplit=1)
    folder = os.path.join(config.absolute(start), "")
    below = f"{path}/".removeprefix(folder)
    return f"{path}/".startswith(folder) and (not glob or globs.matches(f"{glob.rstrip('/')}/**", below))
