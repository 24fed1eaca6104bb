"""The folders that tools may use, and the files in them."""

import os
import re

from simulators.harness.gemini.settings.config import Config
from simulators.harness.system import files

_BLOCKED_NAME = r"(?i)\.git|node_modules|gha-creds-.*\.json|\.env(?!\.(?:example|sample|template|dist)$)(?:\..*)?"


class LocalFiles:
    """Where the editing tools find files. An ACP client can put its own buffers in the disk's place."""

    def read(self, path: str) -> str | None:
        """None when there is no such file. Raises `OSError`, as does `write`."""
        return files.read_text(path) if os.path.isfile(path) else None

    def write(self, path: str, text: str) -> None:
        files.write_text(path, text)


class Workspace:
    def __init__(self, config: Config, project: str, file_system: LocalFiles) -> None:
        """`project` is the project's folder in the CLI's home, which tools may also use."""
        self.file_system = file_system
        self.outputs_folder = ""
        """Where the session keeps the whole of an output that is too long for the model."""
        self.plans_folder = ""
        self._config = config
        self._project = project
        self._folders = config.workspace_folders()
        self._explored: set[str] = set()

    def begin_session(self, session_id: str) -> None:
        self.outputs_folder = os.path.join(self._project, "tool-outputs", f"session-{session_id}")
        self.plans_folder = os.path.join(self._project, session_id, "plans")
        self._explored = set(files.ancestors(self._config.cwd))

    def plan(self, name: str) -> str:
        return os.path.normpath(os.path.join(self.plans_folder, name.strip()))

    def add_folder(self, folder: str) -> None:
        if folder not in self._folders:
            self._folders.append(folder)

    def why_out_of_reach(self, path: str) -> str:
        """Empty for a path that tools may use."""
        inside = files.is_inside(path, self._project) or any(_is_open_in(folder, path) for folder in self._folders)
        if inside and not self._config.runtime.home.is_off_limits(path):
            return ""
        return (
            f'Path not in workspace: Attempted path "{path}" resolves outside the allowed workspace directories: '
            f"{', '.join(self._folders)} or the project temp directory: {self._project}"
        )

    def newly_explored(self, path: str) -> list[str]:
        """The workspace's folders on the way to a path that no tool has been to before, outermost first."""
        fresh = [place for place in reversed(files.ancestors(path)) if place not in self._explored]
        self._explored.update(fresh)
        return [place for place in fresh if any(files.is_inside(place, folder) for folder in self._folders)]


def _is_open_in(folder: str, path: str) -> bool:
    """Some names count as outside the workspace wherever they are."""
    names = os.path.relpath(os.path.realpath(path), os.path.realpath(folder)).split(os.sep)
    return names[0] != os.pardir and not any(re.fullmatch(_BLOCKED_NAME, name) for name in names)
