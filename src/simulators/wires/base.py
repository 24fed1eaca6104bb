"""What a wire consists of."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from simulators.conversation import (
    Aside,
    Call,
    Failure,
    Json,
    JsonObject,
    Native,
    Reply,
    ReplyBlock,
    Request,
    Stop,
    Text,
    Thought,
    Usage,
)
from simulators.history import Recall

GARBAGE = b'{"type": "garbage", <not JSON'
Feature = Literal["search", "code", "cite", "pause"]
"""What a reply can have that only some formats can say."""


class Frame(NamedTuple):
    """One event of a stream. Text in `data` is sent as it is, and anything else as JSON."""

    data: Json
    event: str = ""
    content: bool = False
    """Carries a piece of the reply. These are the frames that `pace`, `hold` and `fail` count."""


class Series(NamedTuple):
    """A content frame for each piece, alike in all else. One is serialised, and the rest are copied from it."""

    frame_for: Callable[[str], Frame]
    pieces: Sequence[str]


def frames_of(stream: Iterable[Frame | Series]) -> Iterator[Frame]:
    for part in stream:
        yield from map(part.frame_for, part.pieces) if isinstance(part, Series) else (part,)


def pieces(block: ReplyBlock) -> Sequence[str]:
    """A block as it is streamed. Arguments come in two halves, so that clients have to join them."""
    if isinstance(block, Call):
        middle = len(block.arguments) // 2
        return [block.arguments[:middle], block.arguments[middle:]] if middle else [block.arguments]
    return block.chunks or ([block.text] if block.text or isinstance(block, Text) else [])


class StreamFailed(Exception):
    """An error event inside a stream."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure.message)
        self.failure = failure


class Progress(NamedTuple):
    block: ReplyBlock
    done: bool
    """True: the block is whole. False: it holds only the piece that has just arrived."""


def _demand_text(*values: Json) -> None:
    if not all(isinstance(value, str) for value in values):
        raise TypeError("an event has another kind of value where text belongs")


class Reader:
    """Puts a reply together from the events of a stream, or from a whole response."""

    codec = ""

    def __init__(self) -> None:
        self.id = ""
        self.model = ""
        self.usage = Usage()
        self.stop: Stop | None = None
        self.finished = False
        self.blocks: list[ReplyBlock] = []
        self._asides: list[tuple[int, Aside]] = []
        self._open: ReplyBlock | None = None
        self._pieces: list[str] = []

    def feed(self, event: JsonObject) -> Iterator[Progress]:
        """Take one event; raises `StreamFailed` on an error."""
        raise NotImplementedError

    def reply(self) -> Reply:
        """The reply so far, with the block that is still arriving."""
        blocks = [*self.blocks, self._joined(self._open)] if self._open else self.blocks
        # A reply is usable without these, so one of the wrong type counts as missing.
        reply_id, model = (name if isinstance(name, str) else "" for name in (self.id, self.model))
        usage = Usage(*(count if isinstance(count, int) else 0 for count in self.usage))
        return Reply(reply_id, model, tuple(blocks), self.stop or "end", usage, asides=tuple(self._asides))

    def _begin(self, block: ReplyBlock) -> Iterator[Progress]:
        yield from self._end()
        _demand_text(*block[:3] if isinstance(block, Call) else block[:1])
        self._open, self._pieces = block, []

    def _extend(self, piece: str) -> Iterator[Progress]:
        if self._open and piece:
            _demand_text(piece)
            self._pieces.append(piece)
            block = self._open._replace(arguments=piece) if isinstance(self._open, Call) else type(self._open)(piece)
            yield Progress(block, done=False)

    def _continue(self, kind: type[Text] | type[Thought], piece: str) -> Iterator[Progress]:
        """For wires that do not announce blocks: a piece of another kind begins one."""
        if piece and not isinstance(self._open, kind):
            yield from self._begin(kind(""))
        yield from self._extend(piece)

    def _end(self, whole: ReplyBlock | None = None) -> Iterator[Progress]:
        block = whole or (self._open and self._joined(self._open))
        self._open = None
        if block:
            self.blocks.append(block)
            yield Progress(block, done=True)

    def _set_aside(self, data: JsonObject) -> None:
        """Keep, after the block that is arriving, a part that the vocabulary has no word for."""
        self._asides.append((len(self.blocks) + bool(self._open), Native(self.codec, data)))

    def _cited(self, text: Text, citations: Iterable[JsonObject]) -> Text:
        return text._replace(citations=(*text.citations, *(Native(self.codec, cited) for cited in citations)))

    def _joined(self, block: ReplyBlock) -> ReplyBlock:
        text = "".join(self._pieces)
        return (
            block._replace(arguments=text or block.arguments) if isinstance(block, Call) else block._replace(text=text)
        )


class Framing(NamedTuple):
    content_type: str
    encode: Callable[[str, bytes], bytes]
    """Takes a frame's event and its data."""
    decode: Callable[[Iterable[bytes]], Iterator[tuple[str, str]]]
    garbage: Callable[[str], bytes]
    """A frame of this event that does not parse."""
    is_plain: bool = False
    """It only puts bytes around the data, whatever that is, so one frame can be the template for others."""


class Wire(NamedTuple):
    name: str
    codec: str
    """The format of its bodies, which the cloud hosts borrow: anthropic, chat, responses, google, converse,
    interactions or ollama."""
    host: str
    """Who checks the key and limits the rate: anthropic, openai, azure, google, vertex, bedrock or ollama."""
    framing: Framing
    # The provider's side.
    read_request: Callable[[JsonObject, Recall], Request]
    write_whole: Callable[[Request, Reply], JsonObject]
    write_stream: Callable[[Request, Reply], Iterable[Frame | Series]]
    write_error: Callable[[Failure, str], JsonObject]
    """Takes the request's id."""
    write_stream_error: Callable[[Failure, Sequence[Frame]], Frame]
    """Takes the frames that went before."""
    opening_frames: int
    """How many frames come before any block."""
    request_id_header: str
    error_headers: Callable[[Failure], dict[str, str]]
    # The caller's side.
    reader: Callable[[], Reader]
    write_request: Callable[[Request], tuple[str, JsonObject]] | None = None
    """Gives the path below the base URL, and the body. Only the wires that a fake CLI speaks have one."""
    carries: Sequence[Feature] = ()
    """`playback.fit` takes the others out of a reply, and the native parts of other formats, before it is written."""
