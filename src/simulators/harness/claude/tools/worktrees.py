"""Worktrees, which a session or a subagent has to itself: git makes them, unless a hook does."""

import os
import re
from typing import NamedTuple

from simulators.harness.claude.hooks.answers import Verdict
from simulators.harness.claude.hooks.runner import Hooks
from simulators.harness.claude.store import transcript
from simulators.harness.formats import lenient
from simulators.harness.runtime import Runtime
from simulators.harness.system import files, process

_NO_COMMIT = 'Failed to resolve base branch "HEAD": git rev-parse returned no commit for HEAD'
_NAME_RULE = (
    'each "/"-separated segment must be non-empty and contain only letters, digits, dots, underscores, and dashes'
)
_NO_PATH = (
    "hook succeeded but returned no worktree path "
    "(command: echo the path to stdout; http/callback: return hookSpecificOutput.worktreePath)"
)


class NoWorktree(Exception):
    """With the reason."""


class NoRepository(NoWorktree):
    pass


class Worktree(NamedTuple):
    path: str
    branch: str = ""
    """Empty for one that a hook has made."""
    commit: str = ""
    """Where it began."""


def named_by(verdict: Verdict) -> str:
    """The folder that the WorktreeCreate hooks say they have made."""
    printed = [run.stdout.strip() for run in verdict.runs if run.exit == 0 and not run.http_status]
    return lenient.text(verdict.specific, "worktreePath") or next(filter(None, printed), "").rpartition("\n")[2]


class Worktrees:
    """Those of the repository that holds `folder`."""

    def __init__(self, runtime: Runtime, hooks: Hooks, folder: str) -> None:
        self._runtime = runtime
        self._hooks = hooks
        self._folder = folder
        self._checkout = transcript.main_checkout(folder)

    def create(self, name: str) -> Worktree:
        """One that has this name already is used again. Raises `NoWorktree`."""
        if not all(re.fullmatch(r"[A-Za-z0-9._-]+", part) and part not in (".", "..") for part in name.split("/")):
            raise NoWorktree(f'Invalid worktree name "{name}": {_NAME_RULE}')
        if path := self._ask_hooks(name):
            return Worktree(path)
        if not files.git_root(self._folder):
            raise NoRepository(f"{self._folder} is not a git repository")
        flat = name.replace("/", "+")
        path, branch = os.path.join(self._checkout, ".claude", "worktrees", flat), f"worktree-{flat}"
        if not os.path.exists(os.path.join(path, ".git")):
            self._git("worktree", "add", "--no-track", "-B", branch, path, self._base())
            self._copy_included(path)
        return Worktree(path, branch, self._git("-C", path, "rev-parse", "HEAD").strip())

    def lock(self, worktree: Worktree, name: str) -> None:
        """As the real CLI leaves it, so that `git worktree remove` refuses."""
        if worktree.branch:
            self._try("worktree", "lock", "--reason", f"claude session {name} (pid {os.getpid()})", worktree.path)

    def remove_if_unchanged(self, worktree: Worktree) -> bool:
        """Whether it is gone. One that a hook has made stays."""
        if not worktree.branch or self._try("-C", worktree.path, "rev-parse", "HEAD") != worktree.commit:
            return False
        # Git refuses when there are changes.
        if self._try("worktree", "remove", worktree.path) is None:
            return False
        self._try("branch", "-D", worktree.branch)
        return True

    def _ask_hooks(self, name: str) -> str:
        """Empty when there are none."""
        verdict = self._hooks.fire("WorktreeCreate", {"name": name})
        given = named_by(verdict)
        if verdict.runs and not given:
            failures = [f"{run.hook.command}: {run.stderr.strip()}" for run in verdict.runs if run.exit != 0]
            raise NoWorktree(f"WorktreeCreate hook failed: {'; '.join(failures) or _NO_PATH}")
        path = given and os.path.normpath(os.path.join(self._folder, given))
        if path and not os.path.isdir(path):
            raise NoWorktree(f"WorktreeCreate hook failed: {path} is not a directory")
        return path

    def _base(self) -> str:
        """The remote's default branch as it was last fetched, or else what is checked out."""
        for base in ("origin/HEAD", "origin/main", "origin/master", "HEAD"):
            if commit := self._try("rev-parse", "--verify", "--quiet", base):
                return commit
        raise NoWorktree(_NO_COMMIT)

    def _copy_included(self, path: str) -> None:
        """The files that git ignores and `.worktreeinclude` names."""
        if not os.path.isfile(os.path.join(self._checkout, ".worktreeinclude")):
            return
        listing = ("-C", self._checkout, "ls-files", "-z", "--others", "--ignored")
        ignored = self._git(*listing, "--exclude-standard").split("\0")
        for name in set(ignored) & set(self._git(*listing, "--exclude-from=.worktreeinclude").split("\0")):
            if os.path.isfile(source := os.path.join(self._checkout, name)):
                os.makedirs(os.path.dirname(copy := os.path.join(path, name)), exist_ok=True)
                import shutil

                shutil.copy(source, copy)

    def _try(self, *words: str) -> str | None:
        try:
            return self._git(*words).strip()
        except NoWorktree:
            return None

    def _git(self, *words: str) -> str:
        try:
            done = process.run(["git", *words], self._folder, self._runtime.env, self._runtime.cancel)
        except OSError as error:
            raise NoWorktree(f"Failed to run git: {error.strerror}") from None
        if done.exit:
            raise NoWorktree(f"Failed to create worktree: {done.stderr.strip()}")
        return done.stdout
