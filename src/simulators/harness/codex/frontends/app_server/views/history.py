"""A thread's turns and usage, told from its rollout."""

from collections.abc import Sequence

from simulators.clients.codex import is_injected
from simulators.conversation import Json, JsonObject
from simulators.harness.codex.frontends.app_server.views import items
from simulators.harness.codex.store import transcript
from simulators.harness.codex.store.items import kept_item
from simulators.harness.codex.store.transcript import Entry, Thread

_COUNTS = ("total", "input", "cached_input", "cache_write_input", "output", "reasoning_output")


def new_turn(identifier: str) -> JsonObject:
    return {
        "id": identifier,
        "clientTurnId": None,
        "rootTurnId": identifier,
        "items": [],
        "itemsView": "notLoaded",
        "status": "inProgress",
        **dict.fromkeys(("error", "startedAt", "completedAt", "durationMs")),
    }


def turns(entries: Sequence[Entry], running: str = "") -> list[JsonObject]:
    """A turn that has no end was interrupted, unless it is the one that is `running`."""
    found: dict[str, JsonObject] = {}
    for event in (payload for kind, payload in list(entries) if kind == "event_msg"):
        identifier = event.get("turn_id") or ""
        if event["type"] == "task_started":
            status = "inProgress" if identifier == running else "interrupted"
            began = {"itemsView": "full", "status": status, "startedAt": event.get("started_at")}
            found[identifier] = new_turn(identifier) | began
        elif turn := found.get(identifier):
            _take(turn, event)
    return list(found.values())


def turn_starts(thread: Thread) -> dict[str, int]:
    """Where in its entries each turn begins, by the turn's id."""
    entries = enumerate(list(thread.entries))
    return {
        payload.get("turn_id", ""): index for index, (_, payload) in entries if payload.get("type") == "task_started"
    }


def last_turn(thread: Thread) -> JsonObject:
    return turns(thread.entries[max(turn_starts(thread).values()) :])[0]


def last_answer(turn: JsonObject) -> list[JsonObject]:
    return [item for item in turn["items"] if item["type"] == "agentMessage" and item["text"].strip()][-1:]


def preview(thread: Thread) -> str:
    """The text of the first prompt."""
    prompts = (payload for kind, payload in thread.entries if kind == "response_item" and transcript.is_prompt(payload))
    texts = (part.get("text") or "" for part in next(prompts, {}).get("content", ()))
    return "".join(text for text in texts if not is_injected(text)).strip()


def goal(thread: Thread) -> JsonObject | None:
    notes = (payload for _, payload in reversed(thread.entries) if payload.get("type") == "sim_goal")
    return next(notes, {}).get("goal")


def usage(thread: Thread) -> JsonObject | None:
    if not (info := thread.usage):
        return None
    counts = {
        which: {
            items.camel_case(f"{name}_tokens"): info[f"{which}_token_usage"].get(f"{name}_tokens") or 0
            for name in _COUNTS
        }
        for which in ("total", "last")
    }
    return counts | {"modelContextWindow": info.get("model_context_window")}


def error(message: str, info: Json, details: str | None = None) -> JsonObject:
    return {"message": message, "codexErrorInfo": info, "additionalDetails": details, "misalignment": None}


def _take(turn: JsonObject, event: JsonObject) -> None:
    if item := kept_item(event):
        turn["items"].append(items.view(item))
    elif event["type"] in ("task_complete", "turn_aborted"):
        turn["status"] = "completed" if event["type"] == "task_complete" else "interrupted"
        turn |= {"completedAt": event.get("completed_at"), "durationMs": event.get("duration_ms")}
        if failure := event.get("error"):
            turn |= {"status": "failed", "error": error(failure["message"], failure.get("codex_error_info"))}
