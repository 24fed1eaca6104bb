"""What the real providers refuse, in their own words. Only the provider imports this.

A check has the same name on every wire where it means the same. It sees a request that has already been read.
"""

from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import Any

from simulators.conversation import Refused, Request
from simulators.history import NO_RECALL
from simulators.wires.base import Wire
from simulators.wires.refusals import anthropic, chat, converse, google, interactions, ollama, responses
from simulators.wires.refusals.openai import is_foreign
from simulators.wires.refusals.table import Check, Seen, Table

TABLES: dict[str, Table[Any]] = {
    "anthropic": anthropic.TABLE,
    "chat": chat.TABLE,
    "responses": responses.TABLE,
    "google": google.TABLE,
    "converse": converse.TABLE,
    "interactions": interactions.TABLE,
    "ollama": ollama.TABLE,
}
NAMES = sorted({name for table in TABLES.values() for name in table.checks})


def check(wire: Wire, request: Request, skip: Collection[str] = (), also: Collection[str] = ()) -> None:
    """Raises `Refused`."""
    table = TABLES[wire.codec]
    checks = _checks(table, bool(table.openai_only) and is_foreign(request.model), tuple(skip), tuple(also))
    if table.view_of_news and request.recall is not NO_RECALL:
        try:
            _run(checks, table.view_of_news(request, checks))
            return
        except (Refused, RecursionError):
            request.recall.forget()  # The whole request decides whether, and in which words, it is refused.
    _run(checks, table.view(request))


@lru_cache
def _checks(table: Table[Seen], foreign: bool, skip: tuple[str, ...], also: tuple[str, ...]) -> tuple[Check[Seen], ...]:
    waived = table.openai_only if foreign else ()
    return tuple(
        run
        for name, (run, by_default) in table.checks.items()
        if ((by_default and name not in waived) or name in also) and name not in skip
    )


def _run(checks: Iterable[Check[Seen]], seen: Seen) -> None:
    for run in checks:
        run(seen)
