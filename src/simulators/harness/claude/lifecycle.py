"""How a session begins (new, resumed or forked) and how it ends."""

import os
from typing import NoReturn

from simulators.conversation import JsonObject, Usage
from simulators.harness import files
from simulators.harness.claude import flags, loose, models, transcript
from simulators.harness.claude.app import App
from simulators.harness.claude.models import Ledger
from simulators.harness.claude.session import Session
from simulators.harness.errors import Exit

_CONTEXT_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")


def begin(app: App) -> Session:
    arguments = app.config.arguments
    if "--session-id" in arguments and os.path.exists(app.transcript.path):
        raise Exit(1, f"Error: Session ID {app.session_id} is already in use.")
    first_id, is_fork = app.session_id, "--fork-session" in arguments
    if earlier_id := _earlier_id(app):
        entries = files.read_lines(transcript.path_of(app.config, earlier_id))
        app.begin_session(first_id if is_fork else earlier_id)
        app.transcript.restore(entries, copy=is_fork)
        app.ledger = Ledger(loose.mapping(transcript.last_of(entries, "cost-state"), "modelUsage"))
    app.connect()
    session = Session(app)
    if name := arguments.last("--name"):
        app.transcript.remark("custom-title", customTitle=name)
    if any(flag in arguments for flag in ("--init", "--init-only", "--maintenance")):
        trigger = "maintenance" if "--maintenance" in arguments else "init"
        session.notes += app.hooks.fire("Setup", {"trigger": trigger}, trigger).notes
    if earlier_id:
        session.context_tokens = _context_tokens(entries)
        # The real CLI prints these hooks' events before it has taken on the id of the session that it continues.
        app.events.session_id = first_id if "--continue" in arguments else app.session_id
        start(session, "fork" if is_fork else "resume", _resumed(session))
        app.events.session_id = app.session_id
    else:
        start(session, "startup")
    for path, scope, _ in app.memory:
        loaded = {"file_path": path, "memory_type": scope.title(), "load_reason": "session_start"}
        app.hooks.fire("InstructionsLoaded", loaded, "session_start")
    return session


def start(session: Session, source: str, fields: JsonObject | None = None) -> None:
    verdict = session.app.hooks.fire("SessionStart", {**session.identity, "source": source, **(fields or {})}, source)
    session.notes += verdict.notes
    session.unannounced.append(verdict)


def end(app: App, reason: str) -> None:
    app.hooks.fire("SessionEnd", {"reason": reason}, reason)


def _earlier_id(app: App) -> str:
    """The session to go on with; empty when there is none."""
    config, arguments = app.config, app.config.arguments
    if "--resume" not in arguments:
        saved = transcript.saved_ids(config) if "--continue" in arguments else []
        return next((session_id for session_id in saved if _last(app, session_id, "user")), "")
    wanted = arguments.last("--resume")
    if flags.is_uuid(wanted):
        if not _last(app, wanted, "user"):
            _refuse(app, wanted, f"No conversation found with session ID: {wanted}")
        return wanted
    for session_id in transcript.saved_ids(config):
        if _last(app, session_id, "custom-title").get("customTitle") == wanted:
            return session_id
    _refuse(app, app.session_id, "Error: --resume requires a valid session ID or session title when used with --print.")


def _last(app: App, session_id: str, kind: str) -> JsonObject:
    return transcript.last_of(files.read_lines(transcript.path_of(app.config, session_id)), kind)


def _refuse(app: App, session_id: str, message: str) -> NoReturn:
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
                "startup_failure_reason": "resume_target_not_found",
            }
        )
    raise Exit(1, message)


def _context_tokens(entries: list[JsonObject]) -> int:
    answered = [entry for entry in entries if not entry.get("isApiErrorMessage")]
    usage = loose.mapping(transcript.last_of(answered, "assistant"), "message", "usage")
    return sum(int(loose.number(usage.get(key))) for key in _CONTEXT_COUNTS)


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
