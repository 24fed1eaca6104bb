"""The table of methods, and what several of them share."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from simulators.conversation import JsonObject
from simulators.harness.codex.frontends.app_server.connection import Request
from simulators.harness.codex.frontends.app_server.state import AppServer
from simulators.harness.formats.jsonrpc import RequestFailed

Handler = Callable[[AppServer, Request], None]
"""It replies, now or later, or raises `RequestFailed`."""
Row = TypeVar("Row")

THREAD_ID = {"threadId!": str}
PAGING = {"cursor": str, "limit": int}


class Method(NamedTuple):
    handle: Handler
    shape: JsonObject | None
    """None: it takes no parameters."""
    experimental: Sequence[str]
    """The parameters that only a client with `experimentalApi` may give."""
    is_experimental: bool
    """Only such a client may call it at all."""


METHODS: dict[str, Method] = {}


def method(
    name: str, shape: JsonObject | None = None, experimental: Sequence[str] = (), is_experimental: bool = False
) -> Callable[[Handler], Handler]:
    def register(handle: Handler) -> Handler:
        METHODS[name] = Method(handle, shape, experimental, is_experimental)
        return handle

    return register


def page(rows: Sequence[Row], params: JsonObject, usual_limit: int | None = None) -> tuple[Sequence[Row], str | None]:
    """The rows that are asked for, and the cursor to the rest."""
    cursor = params.get("cursor", "0")
    if not cursor.isdecimal() or len(cursor) > 9:
        raise RequestFailed(f"invalid cursor: {cursor}")
    end = int(cursor) + max(params.get("limit", usual_limit or len(rows)), 1)
    return rows[int(cursor) : end], str(end) if end < len(rows) else None


def deprecate_full_history(request: Request) -> None:
    summary = "Reading a whole history at once is deprecated. Page through it with `thread/turns/list`."
    request.connection.notify("deprecationNotice", {"summary": summary, "details": None})
