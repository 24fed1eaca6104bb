"""The request's own limits on a reply, and the usage that a reply is billed for."""

from collections.abc import Sequence

from simulators.conversation import (
    CHARACTERS_PER_TOKEN,
    Attachment,
    Block,
    Call,
    Image,
    Message,
    ReplyBlock,
    Request,
    Result,
    Stop,
    Text,
    Thought,
    Usage,
    count_tokens,
)

_TOKENS_PER_REQUEST = 3
_TOKENS_PER_BLOCK = 3
_TOKENS_PER_TOOL = 40
_TOKENS_PER_IMAGE = 256
_BASE64_PER_TOKEN = 20
_BASE64_PER_TOKEN_OF_RECORDING = 1000


def within_limits(
    blocks: Sequence[ReplyBlock], request: Request, scripted: dict[str, int]
) -> tuple[Sequence[ReplyBlock], Stop | None, str | None]:
    """The blocks up to the first stop sequence or the token limit; the stop that this makes; and the sequence."""
    room = None
    # A scenario that says how many tokens the reply has knows better than the estimate.
    if (most := request.max_tokens) is not None and not (
        "output" in scripted and scripted["output"] <= most * request.choices
    ):
        room = most * CHARACTERS_PER_TOKEN
    for index, block in enumerate(blocks):
        text = block.text if isinstance(block, Text) else ""
        found = [
            (text.index(sequence), sequence) for sequence in request.stop_sequences if sequence and sequence in text
        ]
        if found and (room is None or min(found)[0] <= room):
            at, sequence = min(found)
            return _cut(blocks, index, at), "sequence", sequence
        if room is not None:
            if _length(block) > room:
                return _cut(blocks, index, room), "length", None
            room -= _length(block)
    return blocks, None, None


def _cut(blocks: Sequence[ReplyBlock], index: int, length: int) -> list[ReplyBlock]:
    block = blocks[index]
    if length == 0:
        return list(blocks[:index])
    if isinstance(block, Call):
        return [*blocks[:index], block._replace(arguments=block.arguments[:length])]
    chunks, left = [], length
    for chunk in block.chunks:
        if left > 0:
            chunks.append(chunk[:left])
        left -= len(chunk)
    return [*blocks[:index], block._replace(text=block.text[:length], chunks=chunks)]


def _length(block: Block) -> int:
    if isinstance(block, Image):
        return _TOKENS_PER_IMAGE * CHARACTERS_PER_TOKEN
    if isinstance(block, Attachment) and not block.text:
        is_recording = block.media_type.startswith(("audio/", "video/"))
        tokens = len(block.source) // (_BASE64_PER_TOKEN_OF_RECORDING if is_recording else _BASE64_PER_TOKEN)
        return max(tokens, _TOKENS_PER_IMAGE) * CHARACTERS_PER_TOKEN
    if isinstance(block, Result) and block.attachments:
        return len(block.text) + sum([_length(file) for file in block.attachments if not file.text])
    return len(block.arguments if isinstance(block, Call) else block.text)


def tool_tokens(request: Request) -> int:
    return sum([count_tokens(len(tool.description)) + _TOKENS_PER_TOOL for tool in request.tools])


def block_tokens(block: Block) -> int:
    return count_tokens(_length(block)) + _TOKENS_PER_BLOCK


def _message_tokens(message: Message) -> int:
    return sum(map(block_tokens, message.blocks))


def input_tokens(request: Request) -> int:
    blocks = sum(request.recall.each(_message_tokens, request.messages))
    return tool_tokens(request) + blocks + _TOKENS_PER_REQUEST


def usage_of(blocks: Sequence[ReplyBlock], request: Request, scripted: dict[str, int]) -> Usage:
    """The scenario's figures, and estimates for those that it leaves out."""
    thinking = count_tokens(sum([len(block.text) for block in blocks if isinstance(block, Thought)]))
    output = count_tokens(sum(map(_length, blocks))) or int(request.max_tokens != 0)
    thinking, output = thinking * request.choices, output * request.choices
    if "output" in scripted:
        thinking = min(thinking, scripted["output"])
    elif "reasoning" in scripted:
        output += scripted["reasoning"] - thinking
    return Usage(**{"input": input_tokens(request), "output": output, "reasoning": thinking, **scripted})
