"""Shortens a history, by having the model summarise its older part."""

from collections.abc import Sequence

from simulators.clients.gemini import SUMMARY_TAG
from simulators.conversation import Message, Request, Result, Text
from simulators.harness.gemini.conversation.client import ModelClient

_SHARE_TO_SUMMARISE = 0.7


def compress(client: ModelClient, history: Sequence[Message], model: str) -> list[Message]:
    """The history with its older part summarised; empty when that cannot be done."""
    split = _split_point(history)
    if not split:
        return []
    older = [Message("system", [Text(f"Summarise the conversation as a {SUMMARY_TAG}.")]), *history[:split]]

    def ask(*more: Message) -> str:
        reply = client.ask_utility("utility_compressor", Request(model, [*older, *more]))
        return reply.text.strip() if reply else ""

    draft = ask(Message("user", [Text(f"Generate a new {SUMMARY_TAG}.")]))
    if not draft:
        return []
    checked = ask(
        Message("assistant", [Text(draft)]), Message("user", [Text(f"Check the {SUMMARY_TAG}, and repeat it.")])
    )
    return [Message("user", [Text(checked or draft)]), Message("assistant", [Text("Got it.")]), *history[split:]]


def _split_point(history: Sequence[Message]) -> int:
    """A history is only ever cut in front of a prompt, or at its end when the last turn is over."""
    sizes = [len(str(message)) for message in history]
    starts = [i for i, m in enumerate(history) if m.role == "user" and not isinstance(m.blocks[0], Result)]
    enough = sum(sizes) * _SHARE_TO_SUMMARISE
    is_over = history[-1].role == "assistant" and all(isinstance(block, Text) for block in history[-1].blocks)
    return next((start for start in starts if sum(sizes[:start]) >= enough), len(history) if is_over else starts[-1])
