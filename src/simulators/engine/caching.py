"""Prompt caching: a prompt that begins as an earlier one did is billed less. Entries never expire."""

import marshal

from simulators.conversation import Image, Message, Request, Result, Tool, Usage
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
        from bisect import bisect_left, bisect_right

        tools = request.tools
        tool_keys = request.recall.extend(_key, tools, lambda cursor: map(_key, tools[cursor:]), by_identity=True)
        opening = hash((request.model, *tool_keys))
        marked = request.messages[: max(marks)[0] + 1] if marks else request.messages
        prefixes = request.recall.fold(_Prefixes, marked, tool_tokens(request), opening)
        tokens, keys = prefixes.tokens, prefixes.keys
        first = bisect_left(tokens, SHORTEST)
        # Each mark keeps the longest prefix that it covers; without marks, every prefix is kept.
        covered = [len(keys) - 1] if marks is None else [bisect_right(prefixes.places, mark) - 1 for mark in marks]
        if (last := max(covered)) < first:
            return usage
        reach = tokens[last]
        read = next((tokens[n] for n in range(last, -1, -1) if keys[n] in self._prefixes), 0)
        self._prefixes.touch(keys[first:] if marks is None else [keys[n] for n in covered if n >= first], None)
        read, written = (read - read % _AUTOMATIC_STEP, 0) if marks is None else (read, reach - read)
        self.stats["hits" if read else "misses"] += 1
        self.stats["read_tokens"] += read
        self.stats["written_tokens"] += written
        return usage._replace(input=usage.input - read - written, cache_read=read, cache_write=written)


def _key(tool: Tool) -> int:
    # Version 2 gives equal bytes for equal values, and is much quicker than JSON.
    return hash(marshal.dumps(tuple(tool), 2))


class _Prefixes:
    """After the tools and after each block: the place, the tokens so far, and a key for all so far."""

    def __init__(self, tokens: int, key: int) -> None:
        self.places, self.tokens, self.keys = [(0, 0)], [tokens], [key]
        self._number = 0

    def take(self, message: Message) -> None:
        for count, block in enumerate(message.blocks, 1):
            pictures: tuple[Image, ...] = tuple(block.images) if isinstance(block, Result) else ()
            self.places.append((self._number, count))
            self.tokens.append(self.tokens[-1] + block_tokens(block))
            self.keys.append(hash((self.keys[-1], message.role, block[:3], pictures)))
        self._number += 1
