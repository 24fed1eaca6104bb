"""What the sandbox allows, and how it is described. `confinement.py` holds commands to it."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING

from simulators.conversation import JsonObject
from simulators.harness.codex.settings.config import Config
from simulators.harness.system import files

if TYPE_CHECKING:
    from simulators.harness.codex.settings.records import WorkspaceWrite

_READ_ONLY_IN_ROOTS = (".git", ".codex", ".agents")
_SWITCHES = ("network_access", "exclude_tmpdir_env_var", "exclude_slash_tmp")


class Sandbox:
    def __init__(self, config: Config, env: Mapping[str, str]) -> None:
        self._config = config
        self._env = env

    @property
    def confines(self) -> bool:
        return self._config.sandbox != "danger-full-access"

    @property
    def has_network(self) -> bool:
        if self._config.sandbox == "read-only":
            return bool(self._config.sandbox_policy.get("networkAccess"))
        return bool(self._settings.get("network_access"))

    @property
    def writable_folders(self) -> list[str]:
        """Those that exist, with links resolved, and each before those inside it."""
        roots = self._roots().values() if self._config.sandbox == "workspace-write" else ()
        return sorted({os.path.realpath(root) for root in roots if os.path.isdir(root)})

    @property
    def protected_paths(self) -> list[str]:
        inner = (os.path.join(root, name) for root in self.writable_folders for name in _READ_ONLY_IN_ROOTS)
        return sorted({os.path.realpath(path) for path in inner if os.path.exists(path)} - {*self.writable_folders})

    def is_writable(self, path: str) -> bool:
        """In the mode `workspace-write`."""
        roots = [root for root in self._roots().values() if root and files.is_inside(path, root)]
        inner = (os.path.relpath(os.path.realpath(path), os.path.realpath(root)) for root in roots)
        return bool(roots) and not any(relative.partition("/")[0] in _READ_ONLY_IN_ROOTS for relative in inner)

    def as_recorded(self) -> JsonObject:
        """As a rollout has it."""
        if self._config.sandbox != "workspace-write":
            return {"type": self._config.sandbox}
        roots = self._further_roots()
        switches = {key: bool(self._settings.get(key)) for key in _SWITCHES}
        return {"type": "workspace-write", **({"writable_roots": roots} if roots else {}), **switches}

    def summary(self) -> str:
        if self._config.sandbox != "workspace-write":
            return self._config.sandbox
        network = " (network access enabled)" if self._settings.get("network_access") else ""
        return f"workspace-write [{', '.join(self._roots())}]{network}"

    @property
    def _settings(self) -> WorkspaceWrite:
        return self._config.settings.get("sandbox_workspace_write") or {}

    def _roots(self) -> dict[str, str]:
        """The writable folders, by the names that the banner gives them."""
        roots = {"workdir": self._config.cwd}
        if not self._settings.get("exclude_slash_tmp"):
            roots["/tmp"] = "/tmp"
        if not self._settings.get("exclude_tmpdir_env_var"):
            roots["$TMPDIR"] = self._env.get("TMPDIR", "")
        return roots | {path: path for path in self._further_roots()}

    def _further_roots(self) -> list[str]:
        return [*(self._settings.get("writable_roots") or ()), *self._config.added_dirs]
