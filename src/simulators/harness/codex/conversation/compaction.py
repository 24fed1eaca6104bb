"""Replaces a history with what the user said in it and a summary of the rest."""

from __future__ import annotations

from typing import TYPE_CHECKING

from simulators.clients.codex import COMPACTION_PROMPT, SUMMARY_PREFIX
from simulators.conversation import JsonObject, Reply, Usage, compact_json, count_tokens
from simulators.harness.agent.endings import TurnOver
from simulators.harness.codex.conversation import prompts
from simulators.harness.codex.conversation.dialogue import Sampling
from simulators.harness.codex.conversation.listener import Item
from simulators.harness.codex.settings.config import BUILT_IN_PROVIDER
from simulators.harness.codex.settings.models import ModelInfo
from simulators.harness.codex.store.transcript import is_prompt
from simulators.harness.model.errors import ModelError
from simulators.harness.model.exchange import Exchange
from simulators.harness.system.cancel import Interrupted

if TYPE_CHECKING:
    from simulators.harness.codex.conversation.dialogue import Dialogue


def compact(dialogue: Dialogue, model: ModelInfo, trigger: str) -> None:
    """`model` is the one that wrote the history. `trigger` is `auto` or `manual`."""
    _fire(dialogue, "PreCompact", trigger)
    item = Item("context_compaction", {})
    dialogue.start_item(item)
    summarise = _by_provider if dialogue.config.provider_name == BUILT_IN_PROVIDER else _by_prompt
    reply, summary = summarise(dialogue, model)
    said = list(filter(is_prompt, dialogue.thread.history))
    history = [*said[:-1], *prompts.opening(dialogue), *said[-1:], summary]
    # The app server reports the count as it was, then with the summary's cost, and then for the new history.
    dialogue.listener.counted()
    dialogue.thread.count(reply.usage, dialogue.window)
    dialogue.listener.counted()
    dialogue.thread.record("compacted", {"message": reply.text, "replacement_history": history})
    dialogue.thread.count(Usage(), dialogue.window, context_tokens=count_tokens(len(compact_json(history))))
    dialogue.listener.counted()
    dialogue.complete_item(item)
    _fire(dialogue, "PostCompact", trigger)


def _by_prompt(dialogue: Dialogue, model: ModelInfo) -> tuple[Reply, JsonObject]:
    prompt = prompts.message("user", f"{COMPACTION_PROMPT} Summarise the work so far for the model that takes over.")
    reply, items = _ask(dialogue, model, prompt)
    dialogue.thread.add(*items)
    return reply, prompts.message("user", f"{SUMMARY_PREFIX}. Its summary:\n{reply.text}")


def _by_provider(dialogue: Dialogue, model: ModelInfo) -> tuple[Reply, JsonObject]:
    reply, items = _ask(dialogue, model, {"type": "compaction_trigger"})
    summaries = [item for item in items if item.get("type") == "compaction"]
    if len(summaries) != 1:
        raise TurnOver(
            "failed",
            "Error running remote compact task: Fatal error: remote compaction v2 expected exactly one compaction "
            f"output item, got {len(summaries)} from {len(items)} output items",
        )
    return reply, summaries[0]


def _ask(dialogue: Dialogue, model: ModelInfo, last: JsonObject) -> tuple[Reply, list[JsonObject]]:
    sampling, cancel = Sampling(dialogue, "foreground_compaction"), dialogue.runtime.cancel
    request = dialogue.requests.build("compaction", [*dialogue.thread.history, last], model)
    while True:
        sampling.attempting()
        exchange = Exchange(dialogue.model, request)
        try:
            events = [event.data for event in exchange.events(cancel)]
        except ModelError as error:
            dialogue.model.back_off(sampling.failed(error, exchange), cancel)
            continue
        sampling.succeeded(exchange.reply)
        return exchange.reply, [event["item"] for event in events if event.get("type") == "response.output_item.done"]


def _fire(dialogue: Dialogue, event: str, trigger: str) -> None:
    if dialogue.hooks.fire(event, {"trigger": trigger}, [trigger]).stops:
        raise Interrupted
