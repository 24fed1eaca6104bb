"""A session in a worktree of its own: begun there by `--worktree`, or taken back there by `--resume`."""

import os

from simulators.conversation import JsonObject
from simulators.harness.claude.conversation.shared import Shared
from simulators.harness.claude.hooks.runner import Hooks
from simulators.harness.claude.settings import memory
from simulators.harness.claude.store import transcript
from simulators.harness.claude.tools.worktrees import NoRepository, NoWorktree, Worktrees
from simulators.harness.formats import lenient
from simulators.harness.system import files
from simulators.harness.system.errors import Exit

_OTHER_WAYS = (
    "Configure a WorktreeCreate hook to use --worktree with other VCS systems. "
    "A mod that hooks vcs.isolate can also work, if mods can run here and it loads."
)


def begin(shared: Shared) -> JsonObject:
    """Make the worktree and move there. Returns what the transcript keeps of it."""
    config, ids = shared.config, shared.runtime.ids
    name, origin = config.arguments.last("--worktree") or f"simulated-session-{ids.hex(6)}", config.cwd
    worktrees = Worktrees(shared.runtime, shared.hooks, origin)
    try:
        worktree = worktrees.create(name)
    except NoRepository as error:
        raise Exit(1, f"Error: Can only use --worktree in a git repository, but {error}. {_OTHER_WAYS}") from None
    except NoWorktree as error:
        raise Exit(1, f"Error creating worktree: {error}") from None
    worktrees.lock(worktree, name)
    _move(shared, worktree.path)
    # The project's settings are now the worktree's own. The local ones, which git does not copy, stay.
    config.read_project_settings()
    shared.permissions.rules = config.rules()
    shared.hooks = Hooks(shared.runtime, shared.workspace, shared.events, shared.definitions.plugins)
    made = {"worktreeBranch": worktree.branch, "originalHeadCommit": worktree.commit} if worktree.branch else {}
    return {"originalCwd": origin, "worktreePath": worktree.path, "worktreeName": name, **made}


def resume(shared: Shared, state: JsonObject) -> None:
    """`state` is what `begin` returned in an earlier process."""
    path = lenient.text(state, "worktreePath")
    if path != shared.config.cwd and os.path.isdir(path):
        _move(shared, path)


def _move(shared: Shared, path: str) -> None:
    checkout = transcript.main_checkout(shared.config.start)
    shared.config.cwd = shared.workspace.cwd = shared.workspace.worktree = path
    shared.record.begin(shared.record.id)
    shared.memory = [
        one
        for one in memory.load(shared.config)
        if one.scope != "project" or files.is_inside(one.path, path) or not files.is_inside(one.path, checkout)
    ]
