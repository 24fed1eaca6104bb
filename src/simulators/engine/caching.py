"""Prompt caching: a prompt that begins as an earlier one did is billed less. Entries never expire."""

import marshal
from collections.abc import Iterator
from itertools import takewhile

from simulators.conversation import Image, Request, Result, Usage
from simulators.engine.limits import block_tokens, tool_tokens
from simulators.engine.recent import Recent

SHORTEST = 1024
_AUTOMATIC_STEP = 128


class PromptCache:
    def __init__(self) -> None:
        self._prefixes = Recent[int, None]()
        self.stats = dict.fromkeys(("hits", "misses", "read_tokens", "written_tokens"), 0)

    def __len__(self) -> int:
        return len(self._prefixes)

    def charge(self, request: Request, usage: Usage) -> Usage:
        """The usage, with what was cached moved out of `input`."""
        marks = request.cache_marks
        if usage.input < SHORTEST or (marks is not None and not marks):
            return usage
        last = max(marks) if marks else (len(request.messages), 0)
        prefixes = list(takewhile(lambda prefix: prefix[0] <= last, _prefixes(request)))
        # Each mark keeps the longest prefix that it covers; without marks, every prefix is kept.
        kept = prefixes if marks is None else [max(p for p in prefixes if p[0] <= mark) for mark in marks]
        if not (kept := [prefix for prefix in kept if prefix[1] >= SHORTEST]):
            return usage
        reach = max(kept)[1]
        read = max((tokens for _, tokens, key in prefixes if tokens <= reach and key in self._prefixes), default=0)
        for _, _, key in kept:
            self._prefixes.put(key, None)
        read, written = (read - read % _AUTOMATIC_STEP, 0) if marks is None else (read, reach - read)
        self.stats["hits" if read else "misses"] += 1
        self.stats["read_tokens"] += read
        self.stats["written_tokens"] += written
        return usage._replace(input=usage.input - read - written, cache_read=read, cache_write=written)


def _prefixes(request: Request) -> Iterator[tuple[tuple[int, int], int, int]]:
    """After the tools and after each block: the place, the tokens so far, and a key for all so far."""
    # Version 2 gives equal bytes for equal values, and is much quicker than JSON.
    tokens, key = tool_tokens(request), hash((request.model, marshal.dumps(list(map(tuple, request.tools)), 2)))
    yield (0, 0), tokens, key
    for number, message in enumerate(request.messages):
        for count, block in enumerate(message.blocks, 1):
            pictures: tuple[Image, ...] = tuple(block.images) if isinstance(block, Result) else ()
            tokens, key = tokens + block_tokens(block), hash((key, message.role, block[:3], pictures))
            yield (number, count), tokens, key
