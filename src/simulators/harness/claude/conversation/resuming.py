"""Taking up an earlier session, for `--resume` and `--continue`."""

from simulators.conversation import JsonObject, Usage
from simulators.harness.claude.conversation.shared import Shared
from simulators.harness.claude.settings import flags, models
from simulators.harness.claude.settings.models import Ledger
from simulators.harness.claude.store import transcript
from simulators.harness.formats import lenient
from simulators.harness.system import files
from simulators.harness.system.errors import Exit

_CONTEXT_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")


def restore(shared: Shared) -> list[JsonObject]:
    """Take up the session that the flags name, if they name one, and return its entries."""
    if not (earlier_id := _resumed_id(shared) if "--resume" in shared.config.arguments else _continued_id(shared)):
        return []
    entries = files.read_lines(transcript.path_of(shared.config, earlier_id))
    usage = lenient.mapping(transcript.last_of(entries, "cost-state"), "modelUsage")
    if (last := shared.config.arguments.last("--resume-session-at")) and not (
        entries := transcript.up_to(entries, last)
    ):
        raise _refusal(shared, shared.record.id, f"No message found with message.uuid of: {last}", reason="")
    is_fork = "--fork-session" in shared.config.arguments
    shared.record.begin(shared.record.id if is_fork else earlier_id)
    shared.record.transcript.restore(entries, copy=is_fork)
    shared.record.ledger = Ledger(usage)
    return entries


def _continued_id(shared: Shared) -> str:
    saved = transcript.saved_ids(shared.config) if "--continue" in shared.config.arguments else []
    return next((session_id for session_id in saved if _last(shared, session_id, "user")), "")


def _resumed_id(shared: Shared) -> str:
    wanted = shared.config.arguments.last("--resume")
    if flags.is_uuid(wanted):
        if not _last(shared, wanted, "user"):
            raise _refusal(shared, wanted, f"No conversation found with session ID: {wanted}")
        return wanted
    for session_id in transcript.saved_ids(shared.config):
        if _last(shared, session_id, "custom-title").get("customTitle") == wanted:
            return session_id
    raise _refusal(shared, shared.record.id, "Error: --resume requires a valid session ID or session title.")


def _last(shared: Shared, session_id: str, kind: str) -> JsonObject:
    return transcript.last_of(files.read_lines(transcript.path_of(shared.config, session_id)), kind)


def _refusal(shared: Shared, session_id: str, message: str, reason: str = "resume_target_not_found") -> Exit:
    if shared.events.is_streaming:
        shared.events.emit(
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


def context_tokens(entries: list[JsonObject]) -> int:
    answered = [entry for entry in entries if not entry.get("isApiErrorMessage")]
    usage = lenient.mapping(transcript.last_of(answered, "assistant"), "message", "usage")
    return sum(int(lenient.number(usage.get(key))) for key in _CONTEXT_COUNTS)


def start_fields(model: str, tokens: int) -> JsonObject:
    """What SessionStart hooks are told of the conversation so far."""
    if not tokens:
        return {}
    return {
        "seconds_since_last_response": 0,
        "context_tokens": tokens,
        "prompt_cache_likely_expired": False,
        "estimated_cache_write_usd": models.cost(model, Usage(cache_write=tokens)),
    }
