"""A request for approval, and its answer."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from simulators.conversation import JsonObject
from simulators.harness.codex.store.items import Item


class Question(NamedTuple):
    item: Item
    """The call, as the caller has been shown it."""
    args: JsonObject
    by_rule: str
    """Why a rule wants it asked; empty when none does."""


class Ruling(NamedTuple):
    decision: Literal["accept", "decline", "cancel", "fail"]
    """`cancel` also ends the turn, and `fail` means that no answer came."""
    why: str = ""
    """What the model is told, in place of the tool's usual words."""
    for_session: bool = False
    """The same call needs no approval again."""
    allowed_prefix: Sequence[str] = ()
    """A command that begins so needs no approval, in this session or a later one."""
