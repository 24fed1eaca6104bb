"""Replaces a history with what the user said in it and a summary of the rest."""

from __future__ import annotations

from typing import TYPE_CHECKING

from simulators.clients.codex import COMPACTION_PROMPT, SUMMARY_PREFIX
from simulators.conversation import JsonObject, Reply, Usage, compact_json, count_tokens
from simulators.harness.cancel import Interrupted
from simulators.harness.codex import prompts
from simulators.harness.codex.config import BUILT_IN_PROVIDER
from simulators.harness.codex.host import Item
from simulators.harness.codex.models import ModelInfo
from simulators.harness.codex.sampling import Sampling
from simulators.harness.codex.transcript import is_prompt
from simulators.harness.dialect import TurnOver
from simulators.harness.model import Exchange, ModelError

if TYPE_CHECKING:
    from simulators.harness.codex.session import Session


def compact(session: Session, model: ModelInfo, trigger: str) -> None:
    """`model` is the one that wrote the history. `trigger` is `auto` or `manual`."""
    _fire(session, "PreCompact", trigger)
    item = Item("context_compaction", {})
    session.start_item(item)
    summarise = _by_provider if session.config.provider_name == BUILT_IN_PROVIDER else _by_prompt
    reply, summary = summarise(session, model)
    said = list(filter(is_prompt, session.thread.history))
    history = [*said[:-1], *prompts.opening(session), *said[-1:], summary]
    # The app server reports the count as it was, then with the summary's cost, and then for the new history.
    session.host.counted()
    session.thread.count(reply.usage, session.window)
    session.host.counted()
    session.thread.record("compacted", {"message": reply.text, "replacement_history": history})
    session.thread.count(Usage(), session.window, context_tokens=count_tokens(len(compact_json(history))))
    session.host.counted()
    session.complete_item(item)
    _fire(session, "PostCompact", trigger)


def _by_prompt(session: Session, model: ModelInfo) -> tuple[Reply, JsonObject]:
    prompt = prompts.message("user", f"{COMPACTION_PROMPT} Summarise the work so far for the model that takes over.")
    reply, items = _ask(session, model, prompt)
    session.thread.add(*items)
    return reply, prompts.message("user", f"{SUMMARY_PREFIX}. Its summary:\n{reply.text}")


def _by_provider(session: Session, model: ModelInfo) -> tuple[Reply, JsonObject]:
    reply, items = _ask(session, model, {"type": "compaction_trigger"})
    summaries = [item for item in items if item.get("type") == "compaction"]
    if len(summaries) != 1:
        raise TurnOver(
            "failed",
            "Error running remote compact task: Fatal error: remote compaction v2 expected exactly one compaction "
            f"output item, got {len(summaries)} from {len(items)} output items",
        )
    return reply, summaries[0]


def _ask(session: Session, model: ModelInfo, last: JsonObject) -> tuple[Reply, list[JsonObject]]:
    sampling, cancel = Sampling(session, "foreground_compaction"), session.runtime.cancel
    request = session.requests.build("compaction", [*session.thread.history, last], model)
    while True:
        sampling.attempting()
        exchange = Exchange(session.model, request)
        try:
            events = [event.data for event in exchange.events(cancel)]
        except ModelError as error:
            session.model.back_off(sampling.failed(error, exchange), cancel)
            continue
        sampling.succeeded(exchange.reply)
        return exchange.reply, [event["item"] for event in events if event.get("type") == "response.output_item.done"]


def _fire(session: Session, event: str, trigger: str) -> None:
    if session.hooks.fire(event, {"trigger": trigger}, [trigger]).stops:
        raise Interrupted
