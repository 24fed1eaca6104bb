"""Replaces a history with what the user said in it and a summary of the rest."""

from typing import Literal

from simulators.clients.codex import COMPACTION_PROMPT, SUMMARY_PREFIX
from simulators.conversation import JsonObject, Reply, Usage, compact_json, count_tokens
from simulators.harness.agent import side_requests
from simulators.harness.agent.endings import TurnOver
from simulators.harness.codex.conversation import prompts
from simulators.harness.codex.conversation.dialogue import Dialogue
from simulators.harness.codex.conversation.endings import CodexEnded
from simulators.harness.codex.hooks.trust import Event
from simulators.harness.codex.settings.config import BUILT_IN_PROVIDER
from simulators.harness.codex.settings.models import ModelInfo
from simulators.harness.codex.store.items import Item
from simulators.harness.codex.store.transcript import is_prompt, text_message
from simulators.harness.system.cancel import Interrupted

Trigger = Literal["auto", "manual"]


def compact(dialogue: Dialogue, model: ModelInfo, trigger: Trigger) -> None:
    """`model` is the one that wrote the history."""
    _fire(dialogue, "PreCompact", trigger)
    item = Item("context_compaction", {})
    dialogue.items.start(item)
    summarise = _by_provider if dialogue.config.provider_name == BUILT_IN_PROVIDER else _by_prompt
    reply, summary = summarise(dialogue, model)
    said = list(filter(is_prompt, dialogue.thread.history))
    opening = [*dialogue.opening(), *prompts.collaboration(dialogue.config)]
    history = [*said[:-1], *opening, *said[-1:], summary]
    # The app server reports the count as it was, then with the summary's cost, and then for the new history.
    dialogue.listener.counted()
    dialogue.thread.count(reply.usage, dialogue.config.window)
    dialogue.listener.counted()
    dialogue.thread.record("compacted", {"message": reply.text, "replacement_history": history})
    dialogue.thread.count(Usage(), dialogue.config.window, context_tokens=count_tokens(len(compact_json(history))))
    dialogue.listener.counted()
    dialogue.items.complete(item)
    _fire(dialogue, "PostCompact", trigger)


def _by_prompt(dialogue: Dialogue, model: ModelInfo) -> tuple[Reply, JsonObject]:
    prompt = text_message("user", f"{COMPACTION_PROMPT} Summarise the work so far for the model that takes over.")
    reply, items = _ask(dialogue, model, prompt)
    dialogue.thread.add(*items)
    return reply, text_message("user", f"{SUMMARY_PREFIX}. Its summary:\n{reply.text}")


def _by_provider(dialogue: Dialogue, model: ModelInfo) -> tuple[Reply, JsonObject]:
    reply, items = _ask(dialogue, model, {"type": "compaction_trigger"})
    summaries = [item for item in items if item.get("type") == "compaction"]
    if len(summaries) != 1:
        raise TurnOver(
            CodexEnded.COMPACTION_FAILED,
            "Error running remote compact task: Fatal error: remote compaction v2 expected exactly one compaction "
            f"output item, got {len(summaries)} from {len(items)} output items",
        )
    return reply, summaries[0]


def _ask(dialogue: Dialogue, model: ModelInfo, last: JsonObject) -> tuple[Reply, list[JsonObject]]:
    attempts = dialogue.attempts("foreground_compaction")
    request = dialogue.requests.build("compaction", [*dialogue.thread.history, last], model)
    reply, events = side_requests.ask(dialogue.model, request, dialogue.runtime.cancel, attempts.begin, attempts.failed)
    attempts.succeeded(reply)
    return reply, [event.data["item"] for event in events if event.data.get("type") == "response.output_item.done"]


def _fire(dialogue: Dialogue, event: Event, trigger: Trigger) -> None:
    if dialogue.hooks.fire(event, {"trigger": trigger}, [trigger]).stops:
        raise Interrupted
