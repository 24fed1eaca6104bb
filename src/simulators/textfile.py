"""Text files as people save them: UTF-8, UTF-16 or UTF-32, with or without a byte order mark."""

import json
import re
from collections.abc import Iterator

from simulators.conversation import Json

_MARK = "\ufeff"
# UTF-32 comes first, because its little-endian mark begins with UTF-16's.
_WIDE = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")
_COMPRESSED = (b"\x1f\x8b", b"PK\x03\x04", b"\x28\xb5\x2f\xfd", b"\xfd7zXZ\x00", b"7z\xbc\xaf")
_BZIP2 = rb"BZh\d1AY&SY"


class Unreadable(ValueError):
    """With the reason, which does not name the file."""


def decode(content: bytes) -> tuple[str, str]:
    """The text and its encoding. Nothing is dropped, so that `encode` gives the same bytes back."""
    if content.startswith(_COMPRESSED) or re.match(_BZIP2, content):
        raise Unreadable("it is compressed. Unpack it first.")
    encoding = encoding_of(content)
    try:
        return content.decode(encoding, _errors(encoding)), encoding
    except UnicodeDecodeError as error:
        raise Unreadable(f"it begins as {encoding.upper()}, but byte {error.start} does not fit that.") from None


def encoding_of(content: bytes) -> str:
    return next((wide for wide in _WIDE if _begins_as(content, wide)), "utf-8")


def encode(text: str, encoding: str) -> bytes:
    return text.encode(encoding, _errors(encoding))


def json_items(content: bytes) -> Iterator[Json]:
    """JSON documents that follow each other, or the items of lists. A last line that was cut short is left out."""
    text = decode(content)[0].removeprefix(_MARK).removesuffix("\x1a")
    decoder, gap, at, is_first = json.JSONDecoder(), re.compile(rf"[\s{_MARK}]*"), 0, True
    while (found := gap.match(text, at)) and (at := found.end()) < len(text):
        try:
            value, at = decoder.raw_decode(text, at)
        except (ValueError, RecursionError) as error:
            if not is_first and "\n" not in text[at:]:
                return
            line = getattr(error, "lineno", None) or text.count("\n", 0, at) + 1
            raise Unreadable(f"line {line} is not JSON.") from None
        yield from value if isinstance(value, list) else [value]
        is_first = False


def _begins_as(content: bytes, encoding: str) -> bool:
    """Without a mark, ASCII gives a wide encoding away by its zero bytes."""
    start = content[:8].decode(encoding, "replace")
    return start.startswith(_MARK) or (len(content) >= 4 and start.isascii() and "\0" not in start)


def _errors(encoding: str) -> str:
    return "surrogateescape" if encoding == "utf-8" else "surrogatepass"
