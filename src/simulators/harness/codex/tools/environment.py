"""The variables that a command or an MCP server starts with."""

from __future__ import annotations

from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from simulators.harness.codex.settings.records import ShellEnvironment

CORE_VARIABLES = ("HOME", "LOGNAME", "PATH", "SHELL", "USER", "LANG", "LC_ALL", "TERM", "TMPDIR", "TZ")
_PLAIN_TERMINAL = {
    **dict.fromkeys(("PAGER", "GIT_PAGER", "GH_PAGER"), "cat"),
    **dict.fromkeys(("LANG", "LC_CTYPE", "LC_ALL"), "C.UTF-8"),
    "NO_COLOR": "1",
    "TERM": "dumb",
    "COLORTERM": "",
    "CODEX_CI": "1",
}


def for_command(env: dict[str, str], policy: ShellEnvironment) -> dict[str, str]:
    return inherited(env, policy) | _PLAIN_TERMINAL


def inherited(env: dict[str, str], policy: ShellEnvironment) -> dict[str, str]:
    def matches(name: str, globs: Sequence[str]) -> bool:
        return any(fnmatchcase(name.upper(), glob.upper()) for glob in globs)

    wanted = {"all": list(env), "core": CORE_VARIABLES, "none": ()}[policy.get("inherit", "all")]
    secrets = ("*KEY*", "*SECRET*", "*TOKEN*") if policy.get("ignore_default_excludes") is False else ()
    unwanted = (*secrets, *policy.get("exclude", ()))
    kept = {name: env[name] for name in wanted if name in env and not matches(name, unwanted)} | policy.get("set", {})
    only = policy.get("include_only")
    return {name: value for name, value in kept.items() if not only or matches(name, only)}
