"""The commits and pushes that a shell command has made, which the real CLI too reads from its output."""

import re

from simulators.conversation import JsonObject
from simulators.harness.claude.tools.context import ToolContext

_GIT = r"\bgit(?: -[cC] \S+| --\S+)* "
_COMMITTED = r"(?m)^\[(?:detached HEAD|(\S+))(?: \(root-commit\))? ([0-9a-f]+)\]"
_PUSHED = r"(?m)^ [ *+] (?:\[new branch\]|\w+\.\.\.?\w+) +\S+ -> (\S+)"
_OTHERS = rf"{_GIT}(merge|rebase|cherry-pick)(?![\w-])|\bgh (pr) (?:close|comment|create|edit|merge|ready|reopen)\b"


def report(context: ToolContext, command: str, output: str) -> JsonObject:
    """Tells the caller of each, and returns the result's `gitOperation`."""
    operations: JsonObject = {}
    if re.search(f"{_GIT}commit", command) and (commit := re.search(_COMMITTED, output)):
        kind = "amended" if "--amend" in command else "committed"
        operations["commit"] = {"sha": commit[2], "kind": kind, **({"branch": commit[1]} if commit[1] else {})}
    if re.search(f"{_GIT}push", command) and (push := re.search(_PUSHED, output)):
        operations["push"] = {"branch": push[1]}
    if other := re.search(_OTHERS, command):
        context.runtime.not_modelled(f"the gitOperation of a {other[1] or 'pull request'}")
    for kind, operation in operations.items():
        branch = {"branch": operation["branch"]} if "branch" in operation else {}
        context.events.system("vcs_state_changed", kind=kind, **branch, cwd=context.workspace.cwd)
    return operations
