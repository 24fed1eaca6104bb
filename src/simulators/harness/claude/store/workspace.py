"""Where work is done: the session that records it, and the folders and files that it touches."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from simulators.conversation import JsonObject, Usage
from simulators.harness.claude.settings.config import Config
from simulators.harness.claude.settings.models import Ledger
from simulators.harness.claude.store import transcript
from simulators.harness.claude.store.events import Events
from simulators.harness.claude.store.transcript import Transcript
from simulators.harness.runtime import Runtime
from simulators.harness.system import files

if TYPE_CHECKING:
    from simulators.harness.claude.store.checkpoints import Checkpoints


class SessionRecord:
    """The session that is open: its id, its transcript and what it has cost."""

    def __init__(self, runtime: Runtime, config: Config, events: Events) -> None:
        self._runtime = runtime
        self._config = config
        self._events = events
        self.begin(config.arguments.last("--session-id") or runtime.ids.uuid())

    def begin(self, session_id: str) -> None:
        self.id = self._events.session_id = session_id
        self.transcript = Transcript(self._runtime, self._config, session_id)
        self.prompt_id = ""
        self.ledger = Ledger()
        self.recent = Ledger()
        """Since the last result."""
        self.todos: dict[str, list[JsonObject]] = {}
        """What each agent has last given to TodoWrite."""
        self.api_ms = self.elapsed_ms = self.lines_added = self.lines_removed = 0

    def rename(self, title: str, **fields: bool) -> None:
        self.transcript.remark("custom-title", customTitle=title)
        self._events.system("session_title_changed", title=title, **fields)

    def charge(self, model: str, usage: Usage) -> None:
        self.ledger.add(model, usage, self._config.provider)
        self.recent.add(model, usage, self._config.provider)

    @property
    def plan_path(self) -> str:
        return os.path.join(self._config.dir, "plans", f"{self.id}.md")

    def agent_transcript(self, agent_id: str) -> Transcript:
        return Transcript(self._runtime, self._config, self.id, agent_id)

    def task_output_path(self, task_id: str) -> str:
        """Not in /tmp unless asked, where runs in different homes would share ids."""
        config = self._config
        root = config.env.get("CLAUDE_CODE_TMPDIR") or os.path.join(config.dir, "tmp")
        project = transcript.slug(config.cwd)
        return os.path.join(root, f"claude-{os.getuid()}", project, self.id, "tasks", f"{task_id}.output")


class Workspace:
    def __init__(self, config: Config, record: SessionRecord) -> None:
        self.config = config
        self.record = record
        self.cwd = config.cwd
        """Where the shell stands."""
        self.worktree = ""
        """The one that work is confined to, if any."""
        self.seen_files: dict[str, str | None] = {}
        """What the model takes each file to hold; None when a host has only said that it knows."""
        self.instructions: set[str] = set()
        """The files of instructions that the model has been given."""
        self.checkpoints: Checkpoints | None = None

    @property
    def root(self) -> str:
        return self.worktree or self.config.cwd

    @property
    def folders(self) -> list[str]:
        return [self.root, *self.config.added_folders]

    @property
    def existing_cwd(self) -> str:
        """A command may have removed the folder that the shell stood in."""
        return self.cwd if os.path.isdir(self.cwd) else self.root

    def is_shared_checkout(self, path: str) -> bool:
        """Whether the path is in the repository that the worktree was made to keep work away from."""
        checkout = self.worktree and transcript.main_checkout(self.config.start)
        return bool(checkout) and files.is_inside(path, checkout) and not files.is_inside(path, self.worktree)

    def contains(self, path: str) -> bool:
        return any(files.is_inside(path, folder) for folder in self.folders)

    def absolute(self, path: str) -> str:
        return self.config.absolute(path, self.cwd)

    def move_to(self, folder: str) -> None:
        self.cwd = self.record.transcript.cwd = folder

    def child_env(self) -> dict[str, str]:
        return self.config.env | {
            "CLAUDECODE": "1",
            "CLAUDE_CODE_ENTRYPOINT": self.config.entrypoint,
            "CLAUDE_CODE_SESSION_ID": self.record.id,
        }

    def project_env(self) -> dict[str, str]:
        """For hooks and MCP servers."""
        return self.child_env() | {"CLAUDE_PROJECT_DIR": self.config.cwd}
