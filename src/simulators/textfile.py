"""Text files as people save them: UTF-8, UTF-16 or UTF-32, with or without a byte order mark."""

import json
import re
from collections.abc import Iterator

from simulators.conversation import Json

# Files that were joined keep their own first and last marks between them.
GAP = r"[\s\ufeff\x1a]*"
_COMPRESSED = rb"\x1f\x8b|PK\x03\x04|\x28\xb5\x2f\xfd|\xfd7zXZ\x00|7z\xbc\xaf|BZh\d1AY&SY"


class Unreadable(ValueError):
    """With the reason, which does not name the file."""


def decode(content: bytes, errors: str = "strict") -> str:
    return content.decode(json.detect_encoding(content), errors)


def refuse_compressed(content: bytes) -> None:
    if re.match(_COMPRESSED, content):
        raise Unreadable("it is compressed. Unpack it first.")


def json_items(content: bytes, *, may_be_cut: bool = True) -> Iterator[Json]:
    """JSON documents that follow each other, or the items of lists. A last line that was cut short is left out."""
    refuse_compressed(content)
    text = decode(content, "replace")
    decoder, gap, at, is_first = json.JSONDecoder(), re.compile(GAP), 0, True
    while (found := gap.match(text, at)) and (at := found.end()) < len(text):
        try:
            value, at = decoder.raw_decode(text, at)
        except (ValueError, RecursionError) as error:
            if may_be_cut and not is_first and "\n" not in text[at:]:
                return
            line = getattr(error, "lineno", None) or text.count("\n", 0, at) + 1
            raise Unreadable(f"line {line} is not JSON.") from None
        yield from value if isinstance(value, list) else [value]
        is_first = False
