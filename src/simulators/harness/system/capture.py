"""What is kept of output that may never end."""

MB = 2**20
# Where the real CLI has no limit. Two such streams fit into one record of the journal, however they are escaped.
MOST_KEPT = 4 * MB


class Capture:
    """The first and the last so many bytes of a stream."""

    def __init__(self, first: int = MOST_KEPT, last: int = 0) -> None:
        self._first, self._last = first, last
        self.head, self._tail = bytearray(), bytearray()
        self.size = 0
        """Of all that has come, kept or not."""

    @property
    def omitted(self) -> int:
        return self.size - len(self.head) - len(self._tail)

    def add(self, data: bytes) -> None:
        self.size += len(data)
        room = self._first - len(self.head)
        self.head += data[:room]
        if self._last:
            self._tail += data[room:]
            del self._tail[: -self._last]

    def text(self, gap: str = "") -> str:
        """`gap` stands for what was omitted, if anything was."""
        return (self.head + (gap.encode() if self.omitted else b"") + self._tail).decode(errors="replace")

    def clear(self) -> None:
        self.head, self._tail, self.size = bytearray(), bytearray(), 0
