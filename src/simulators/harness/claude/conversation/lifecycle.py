"""How a session begins: new, resumed or forked."""

import os
from typing import TypeVar

from simulators.conversation import JsonObject
from simulators.harness.claude.conversation.session import Session
from simulators.harness.claude.conversation.shared import Shared
from simulators.harness.claude.store import transcript
from simulators.harness.system.errors import Exit

Kind = TypeVar("Kind", bound=Session)


def begin(shared: Shared, kind: type[Kind]) -> Kind:
    arguments, first_id = shared.config.arguments, shared.record.id
    if "--session-id" in arguments and os.path.exists(shared.record.transcript.path):
        raise Exit(1, f"Error: Session ID {first_id} is already in use.")
    entries: list[JsonObject] = []
    worktree: JsonObject = {}
    if "--worktree" in arguments:
        from simulators.harness.claude.conversation import isolation

        worktree = isolation.begin(shared)
    if "--resume" in arguments or "--continue" in arguments:
        from simulators.harness.claude.conversation import resuming

        entries = resuming.restore(shared)
    if worktree:
        shared.record.transcript.remark("worktree-state", worktreeSession=worktree | {"sessionId": shared.record.id})
    shared.servers.connect(shared.runtime, shared.workspace.project_env(), shared.workspace.folders)
    if shared.config.bare:
        shared.events.system("ui_invalidate", event="ui.render")
    session = kind(shared)
    resumed: JsonObject = {}
    if entries:
        session.context_tokens = resuming.context_tokens(entries)
        resumed = resuming.start_fields(session.model_name, session.context_tokens)
    if name := arguments.last("--name"):
        shared.record.transcript.remark("custom-title", customTitle=name)
    title = name or transcript.last_of(entries, "custom-title").get("customTitle")
    if any(flag in arguments for flag in ("--init", "--init-only", "--maintenance")):
        trigger = "maintenance" if "--maintenance" in arguments else "init"
        session.notes += shared.hooks.fire("Setup", {"trigger": trigger}, trigger).notes
    # The real CLI prints these hooks' events before it has taken on the id of a session that it continues.
    shared.events.session_id = first_id if "--continue" in arguments else shared.record.id
    source = "startup" if not entries else "fork" if "--fork-session" in arguments else "resume"
    model = {"model": session.model_name} if shared.config.is_interactive else {}
    session.fire_start(source, model | ({"session_title": title} if title else {}) | resumed)
    shared.events.session_id = shared.record.id
    if title:
        shared.events.system("session_title_changed", title=title)
    for memory in shared.memory:
        shared.workspace.instructions.add(memory.path)
        shared.hooks.fire("InstructionsLoaded", memory.describe(), memory.load_reason)
    return session
