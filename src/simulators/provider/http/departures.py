"""Catches up with clients that have left, so that a journal that is read just afterwards says so."""

import asyncio
import socket
from collections.abc import Collection

# A cancelled handler ends within a few. In a user's own server, handlers may not be cancelled at all.
_MOST_LOOP_TURNS = 100


async def notice(in_flight: Collection[asyncio.Transport | None]) -> None:
    """Returns when the handler of each request whose client has gone has taken it out of `in_flight`."""
    gone = [transport for transport in in_flight if transport and _has_left(transport)]
    for transport in gone:
        transport.close()
    for _ in range(_MOST_LOOP_TURNS):
        if not any(transport in in_flight for transport in gone):
            break
        await asyncio.sleep(0)


def _has_left(transport: asyncio.Transport) -> bool:
    """The kernel knows before the event loop does."""
    try:
        with transport.get_extra_info("socket").dup() as connection:
            return not connection.recv(1, socket.MSG_PEEK)
    except BlockingIOError:
        return False
    except OSError:
        return True
