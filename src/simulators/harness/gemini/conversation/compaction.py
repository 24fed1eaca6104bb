"""Requests outside the conversation: to pick a model, to shorten the history, and to name a session."""

from collections.abc import Sequence

from simulators.clients.gemini import SUMMARY_TAG, TITLE_PROMPT
from simulators.conversation import Message, Request, Result, Text
from simulators.harness.formats import lenient
from simulators.harness.gemini.conversation.project import App
from simulators.harness.gemini.settings import models
from simulators.harness.services.hooks import json_object

_HARD_FROM = 90
_SHARE_TO_SUMMARISE = 0.7
_ROUTER_SCHEMA = {
    "type": "OBJECT",
    "properties": {"complexity_reasoning": {"type": "STRING"}, "complexity_score": {"type": "INTEGER"}},
    "required": ["complexity_reasoning", "complexity_score"],
}


def route(app: App, history: Sequence[Message]) -> str:
    """Without a score, the stronger model is used."""
    simple, hard = models.ROUTES[app.requested_model]
    talk = [message for message in history if all(isinstance(block, Text) for block in message.blocks)]
    system = Message("system", [Text("Score the complexity of the last request from 1 to 100.")])
    reply = app.ask_aside("utility_router", Request(models.LITE, [system, *talk], output_schema=_ROUTER_SCHEMA))
    score = lenient.typed(json_object(reply.text) if reply else None, "complexity_score", default=float(_HARD_FROM))
    return simple if score < _HARD_FROM else hard


def compress(app: App, history: Sequence[Message], model: str) -> list[Message]:
    """The history with its older part summarised; empty when that cannot be done."""
    split = _split_point(history)
    if not split:
        return []
    older = [Message("system", [Text(f"Summarise the conversation as a {SUMMARY_TAG}.")]), *history[:split]]

    def ask(*more: Message) -> str:
        reply = app.ask_aside("utility_compressor", Request(model, [*older, *more]))
        return reply.text.strip() if reply else ""

    draft = ask(Message("user", [Text(f"Generate a new {SUMMARY_TAG}.")]))
    if not draft:
        return []
    checked = ask(
        Message("assistant", [Text(draft)]), Message("user", [Text(f"Check the {SUMMARY_TAG}, and repeat it.")])
    )
    return [Message("user", [Text(checked or draft)]), Message("assistant", [Text("Got it.")]), *history[split:]]


def title_request(history: Sequence[Message]) -> Request:
    talk = "\n".join(f"{message.role.capitalize()}: {message.text}" for message in history if message.text)
    return Request(models.LITE, [Message("user", [Text(f"{TITLE_PROMPT} in one sentence.\n\n{talk}")])])


def _split_point(history: Sequence[Message]) -> int:
    """A history is only ever cut in front of a prompt, or at its end when the last turn is over."""
    sizes = [len(str(message)) for message in history]
    starts = [i for i, m in enumerate(history) if m.role == "user" and not isinstance(m.blocks[0], Result)]
    enough = sum(sizes) * _SHARE_TO_SUMMARISE
    is_over = history[-1].role == "assistant" and all(isinstance(block, Text) for block in history[-1].blocks)
    return next((start for start in starts if sum(sizes[:start]) >= enough), len(history) if is_over else starts[-1])
