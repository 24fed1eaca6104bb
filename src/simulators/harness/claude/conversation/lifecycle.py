"""How a session begins (new, resumed or forked) and how it ends."""

import os
from collections.abc import Callable
from typing import TypeVar

from simulators.conversation import KILLED_BY, JsonObject, Usage
from simulators.harness.claude.conversation.session import Session
from simulators.harness.claude.conversation.shared import App
from simulators.harness.claude.events import Events
from simulators.harness.claude.settings import flags, models
from simulators.harness.claude.settings.config import Config
from simulators.harness.claude.settings.models import Ledger
from simulators.harness.claude.store import transcript
from simulators.harness.formats import lenient
from simulators.harness.formats.argv import Arguments
from simulators.harness.runtime import Runtime
from simulators.harness.system import files
from simulators.harness.system.cancel import Interrupted
from simulators.harness.system.errors import Exit

_CONTEXT_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")

Kind = TypeVar("Kind", bound=Session)


def load(runtime: Runtime, arguments: Arguments, output: Callable[[Runtime, Config], Events] = Events) -> App:
    config = Config(runtime, arguments)
    runtime.begin_run(config.dir)
    app = App(runtime, config, output)
    for feature in config.unmodelled():
        runtime.not_modelled(feature)
    for warning in config.warnings:
        runtime.console.err(f"{warning}\n")
    return app


def see_through(session: Session, converse: Callable[[], None]) -> int:
    """Hold a headless conversation and end its session, whatever happens. Returns the exit status."""
    app, cancel = session.app, session.runtime.cancel
    try:
        converse()
    except Interrupted:
        app.events.is_muted = app.is_terminated
    finally:
        signal, is_terminated = cancel.signal, app.is_terminated
        app.events.finish()
        # The last hooks run even after a signal, and their events are never printed.
        app.events.is_muted = True
        cancel.clear()
        end(app, "other")
    return KILLED_BY + signal if is_terminated else int(session.has_failed and not signal)


def begin(app: App, kind: type[Kind]) -> Kind:
    arguments, first_id = app.config.arguments, app.session_id
    if "--session-id" in arguments and os.path.exists(app.transcript.path):
        raise Exit(1, f"Error: Session ID {first_id} is already in use.")
    entries = _restore(app)
    app.connect()
    session = kind(app)
    session.context_tokens = _context_tokens(entries)
    if name := arguments.last("--name"):
        app.transcript.remark("custom-title", customTitle=name)
    title = name or transcript.last_of(entries, "custom-title").get("customTitle")
    if any(flag in arguments for flag in ("--init", "--init-only", "--maintenance")):
        trigger = "maintenance" if "--maintenance" in arguments else "init"
        session.notes += app.hooks.fire("Setup", {"trigger": trigger}, trigger).notes
    # The real CLI prints these hooks' events before it has taken on the id of a session that it continues.
    app.events.session_id = first_id if "--continue" in arguments else app.session_id
    source = "startup" if not entries else "fork" if "--fork-session" in arguments else "resume"
    model = {"model": session.model_name} if app.config.is_interactive else {}
    start(session, source, model | ({"session_title": title} if title else {}) | _resumed(session))
    app.events.session_id = app.session_id
    if title:
        app.events.system("session_title_changed", title=title)
    for memory in app.memory:
        loaded = {"file_path": memory.path, "memory_type": memory.scope.title(), "load_reason": memory.load_reason}
        app.hooks.fire("InstructionsLoaded", loaded, memory.load_reason)
    return session


def start(session: Session, source: str, fields: JsonObject | None = None) -> None:
    fields = {**session.identity, "source": source, **(fields or {})}
    session.notes += session.app.hooks.fire("SessionStart", fields, source).notes


def end(app: App, reason: str) -> None:
    for run in app.hooks.fire("SessionEnd", {"reason": reason}, reason).runs:
        if run.exit and (said := run.stderr.strip()):
            app.runtime.console.err(f"SessionEnd hook [{run.hook.command}] failed: {said}\n")


def _restore(app: App) -> list[JsonObject]:
    """Take up the session that the flags name, if they name one, and return its entries."""
    if not (earlier_id := _resumed_id(app) if "--resume" in app.config.arguments else _continued_id(app)):
        return []
    entries = files.read_lines(transcript.path_of(app.config, earlier_id))
    usage = lenient.mapping(transcript.last_of(entries, "cost-state"), "modelUsage")
    if (last := app.config.arguments.last("--resume-session-at")) and not (entries := transcript.up_to(entries, last)):
        raise _refusal(app, app.session_id, f"No message found with message.uuid of: {last}", reason="")
    is_fork = "--fork-session" in app.config.arguments
    app.begin_session(app.session_id if is_fork else earlier_id)
    app.transcript.restore(entries, copy=is_fork)
    app.ledger = Ledger(usage)
    return entries


def _continued_id(app: App) -> str:
    saved = transcript.saved_ids(app.config) if "--continue" in app.config.arguments else []
    return next((session_id for session_id in saved if _last(app, session_id, "user")), "")


def _resumed_id(app: App) -> str:
    wanted = app.config.arguments.last("--resume")
    if flags.is_uuid(wanted):
        if not _last(app, wanted, "user"):
            raise _refusal(app, wanted, f"No conversation found with session ID: {wanted}")
        return wanted
    for session_id in transcript.saved_ids(app.config):
        if _last(app, session_id, "custom-title").get("customTitle") == wanted:
            return session_id
    raise _refusal(app, app.session_id, "Error: --resume requires a valid session ID or session title.")


def _last(app: App, session_id: str, kind: str) -> JsonObject:
    return transcript.last_of(files.read_lines(transcript.path_of(app.config, session_id)), kind)


def _refusal(app: App, session_id: str, message: str, reason: str = "resume_target_not_found") -> Exit:
    if app.events.is_streaming:
        app.events.emit(
            {
                "type": "result",
                "subtype": "error_during_execution",
                "is_error": True,
                **dict.fromkeys(("duration_ms", "duration_api_ms", "num_turns", "total_cost_usd", "result_index"), 0),
                "stop_reason": None,
                "session_id": session_id,
                "usage": models.api_usage(Usage()),
                "modelUsage": {},
                "permission_denials": [],
                "errors": [message],
                **({"startup_failure_reason": reason} if reason else {}),
            }
        )
    return Exit(1, message)


def _context_tokens(entries: list[JsonObject]) -> int:
    answered = [entry for entry in entries if not entry.get("isApiErrorMessage")]
    usage = lenient.mapping(transcript.last_of(answered, "assistant"), "message", "usage")
    return sum(int(lenient.number(usage.get(key))) for key in _CONTEXT_COUNTS)


def _resumed(session: Session) -> JsonObject:
    tokens = session.context_tokens
    if not tokens:
        return {}
    return {
        "seconds_since_last_response": 0,
        "context_tokens": tokens,
        "prompt_cache_likely_expired": False,
        "estimated_cache_write_usd": models.cost(session.model_name, Usage(cache_write=tokens)),
    }
