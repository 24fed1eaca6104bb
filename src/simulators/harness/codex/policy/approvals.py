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

    @property
    def proposed_prefix(self) -> list[str]:
        """What a rule that allows this command from now on would begin with."""
        from simulators.harness.codex.policy import shell_syntax

        argv: list[str] = self.item.details["argv"]
        return self.args.get("prefix_rule") or next(iter(shell_syntax.plain_commands(argv[-1])), argv)


class Ruling(NamedTuple):
    decision: Literal["accept", "decline", "cancel", "fail"]
    """`cancel` also ends the turn, and `fail` means that no answer came."""
    why: str = ""
    """What the model is told, in place of the tool's usual words."""
    for_session: bool = False
    """The same call needs no approval again."""
    allowed_prefix: Sequence[str] = ()
    """A command that begins so needs no approval, in this session or a later one."""
