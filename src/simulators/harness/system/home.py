"""Keeps a fake out of the account's own CLI folders."""

import os
import pwd
from collections.abc import Mapping

from simulators import folders

_ACCOUNT_ENTRIES = (".claude", ".claude.json", ".codex", ".gemini")


class Home:
    def __init__(self, env: Mapping[str, str]) -> None:
        try:
            self._account = os.path.realpath(pwd.getpwuid(os.getuid()).pw_dir)
        except KeyError:
            self._account = ""
        self._given = env.get("HOME", "")

    def path(self, override: str = "") -> str:
        """The folder that holds `.claude` and the like: HOME or its override, unless that is the account's own."""
        given = override or self._given
        if not given or any(self.is_off_limits(os.path.join(given, entry)) for entry in _ACCOUNT_ENTRIES):
            return folders.scratch("home")
        return os.path.abspath(given)

    def config_dir(self, name: str, named: str = "") -> str:
        """The folder that a variable has `named`, or else `name` in the home."""
        return os.path.abspath(named) if named and not self.is_off_limits(named) else os.path.join(self.path(), name)

    def is_off_limits(self, path: str) -> bool:
        """Ask this of a project's files too: the account's home can be the working directory, or above it."""
        if not self._account:
            return False
        # The entries themselves are not resolved, since that would be looking at them.
        forms = (os.path.abspath(path), os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path)))
        own = tuple(os.path.join(self._account, entry, "") for entry in _ACCOUNT_ENTRIES)
        return any(f"{form}/".startswith(own) for form in forms) or f"{os.path.realpath(path)}/".startswith(own)
