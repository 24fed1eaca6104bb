"""Taking up an earlier session, for `--resume` and `--continue`."""

import os
from glob import escape, glob

from simulators.conversation import JsonObject, Usage
from simulators.harness.claude.conversation.shared import Shared
from simulators.harness.claude.settings import flags, models
from simulators.harness.claude.settings.models import Ledger
from simulators.harness.claude.store import messages, transcript
from simulators.harness.formats import lenient
from simulators.harness.system import files
from simulators.harness.system.errors import Exit

DEFERRED_CALL = "running a deferred call when its session is resumed"
_CONTEXT_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")


def restore(shared: Shared) -> list[JsonObject]:
    """Take up the session that the flags name, if they name one, and return its entries."""
    if not (path := _resumed_path(shared) if "--resume" in shared.config.arguments else _continued_path(shared)):
        return []
    entries = files.read_lines(path)
    earlier_id = lenient.text(transcript.last_of(entries, "user"), "sessionId")
    if not flags.is_uuid(earlier_id) or flags.is_uuid(_stem(path)):
        earlier_id = _stem(path)
    if worktree := lenient.mapping(transcript.last_of(entries, "worktree-state"), "worktreeSession"):
        from simulators.harness.claude.conversation import isolation

        isolation.resume(shared, worktree)
    usage = lenient.mapping(transcript.last_of(entries, "cost-state"), "modelUsage")
    if (last := shared.config.arguments.last("--resume-session-at")) and not (
        entries := transcript.up_to(entries, last)
    ):
        raise _refusal(shared, shared.record.id, f"No message found with message.uuid of: {last}", reason="")
    last_said = next((entry for entry in reversed(entries) if "message" in entry or "attachment" in entry), {})
    if lenient.mapping(last_said, "attachment").get("type") == messages.DEFERRED:
        shared.runtime.not_modelled(DEFERRED_CALL)
    is_fork = "--fork-session" in shared.config.arguments
    shared.record.begin(shared.record.id if is_fork else earlier_id)
    if not is_fork:
        shared.record.transcript.path = os.path.join(os.path.dirname(path), f"{earlier_id}.jsonl")
    shared.record.transcript.restore(entries, copy=is_fork)
    shared.record.ledger = Ledger(usage)
    for result in (lenient.mapping(entry, "toolUseResult") for entry in entries):
        if "newTodos" in result:
            shared.record.todos[""] = lenient.objects(result, "newTodos")
    return entries


def _continued_path(shared: Shared) -> str:
    return next((path for path in _saved(shared) if _last(path, "user")), "")


def _resumed_path(shared: Shared) -> str:
    """By a session's id, its transcript's path or its title."""
    config, wanted = shared.config, shared.config.arguments.last("--resume")
    if flags.is_uuid(wanted):
        anywhere = sorted(glob(os.path.join(escape(config.dir), "projects", "*", f"{wanted}.jsonl")))
        for path in [transcript.path_of(config, wanted), *anywhere]:
            if _last(path, "user"):
                return path
        raise _refusal(shared, wanted, f"No conversation found with session ID: {wanted}")
    if wanted.endswith(".jsonl") and config.may_use(path := config.absolute(wanted)) and _last(path, "user"):
        return path
    for path in _saved(shared):
        if _last(path, "custom-title").get("customTitle") == wanted:
            return path
    raise _refusal(shared, shared.record.id, "Error: --resume requires a valid session ID or session title.")


def _saved(shared: Shared) -> list[str]:
    return [transcript.path_of(shared.config, session_id) for session_id in transcript.saved_ids(shared.config)]


def _stem(path: str) -> str:
    return os.path.basename(path).removesuffix(".jsonl")


def _last(path: str, kind: str) -> JsonObject:
    return transcript.last_of(files.read_lines(path), kind)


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
