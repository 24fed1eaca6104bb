"""Finds and masks the secrets in a saved log or transcript, and leaves every other byte as it is."""

import json
import os
import re
import shutil
import tempfile
from array import array
from collections.abc import Iterator, Sequence

from simulators import redaction, textfile
from simulators.conversation import Json
from simulators.redaction import MASK, Place, Secret

_STRING = re.compile(r'"([^"\\]*(?:\\.[^"\\]*)*)"')
_ESCAPE = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.")
# Where JSON may begin on a line: at its start, or after a prefix such as a time or `data: `.
_OPENING = re.compile(r'^\s*(?=\[\s*["{\[]|")|(?=\{\s*")')
# In claude's transcripts, this says which kind of credential a request had.
_HARMLESS = '"credential":"key"'
_HOW_FAR_BINARY_SHOWS = 8000
_NOT_TEXT = "it holds a secret, but it is not text, and masking could break it."


class Scan:
    def __init__(self, content: bytes, known: Sequence[str]) -> None:
        """Raises `textfile.Unreadable`."""
        textfile.refuse_compressed(content)
        # A log that was rotated under its writer begins with a hole of zeros.
        self._body = content.lstrip(b"\0") if content.startswith(bytes(4)) else content
        self._hole = content[: len(content) - len(self._body)]
        self._literals = redaction.spellings(known)
        self._encoding = json.detect_encoding(self._body)
        self._is_wide = not self._encoding.startswith("utf-8")
        self._text = self._body.decode(self._encoding, "replace" if self._is_wide else "surrogateescape")
        self.secrets = list(_secrets(self._text, self._literals))
        # Binary files can begin as wide text does, and tools append plain lines to wide logs.
        if self._is_wide and redaction.find(content.decode("ascii", "replace"), self._literals):
            raise textfile.Unreadable(_NOT_TEXT)

    def places(self) -> Iterator[tuple[int, int, str]]:
        """Each secret's line, column and kind."""
        line, line_start, before = 1, -len(self._hole), 0
        for secret in self.secrets:
            line += self._text.count("\n", before, secret.start)
            line_start, before = self._text.rfind("\n", before, secret.start) + 1 or line_start, secret.start
            yield line, secret.start - line_start + 1, secret.kind

    def cleaned(self) -> bytes:
        if not (secrets := self.secrets):
            return self._hole + self._body
        if "\0" in self._text[:_HOW_FAR_BINARY_SHOWS]:
            raise textfile.Unreadable(_NOT_TEXT)
        lossless = "surrogatepass" if self._is_wide else "surrogateescape"
        try:
            text = self._body.decode(self._encoding, lossless)
        except UnicodeDecodeError as error:
            problem = f"it begins as {error.encoding.upper()}, but byte {error.start} does not fit that."
            raise textfile.Unreadable(problem) from None
        # A mask can lay bare the start of a secret that was glued to the one before.
        while secrets:
            text = redaction.masked(text, secrets)
            secrets = list(_secrets(text, self._literals))
        return self._hole + self._in_its_byte_order(text.encode(self._encoding, lossless))

    def _in_its_byte_order(self, encoded: bytes) -> bytes:
        """The codecs that write a mark write this machine's order, whichever they have read."""
        if self._body.startswith("".encode(self._encoding)):
            return encoded
        units = array("H" if self._encoding == "utf-16" else "I", encoded)
        units.byteswap()
        return units.tobytes()


def replace(path: str, old: bytes, new: bytes) -> None:
    """All at once or not at all. Raises `OSError`, also when somebody has written to the file meanwhile."""
    target = os.path.realpath(path)
    descriptor, draft = tempfile.mkstemp(prefix=".redacting-", dir=os.path.dirname(target))
    try:
        with open(descriptor, "wb") as file:
            file.write(new)
            file.flush()
            os.fsync(descriptor)
        shutil.copymode(target, draft)
        with open(target, "rb") as file:
            if file.read() != old:
                raise OSError(0, "it changed while it was being cleaned. Stop whatever writes to it.")
        os.replace(draft, target)
    except BaseException:
        os.unlink(draft)
        raise


def _secrets(text: str, literals: Sequence[str]) -> Iterator[Secret]:
    plain_from = 0
    for start, end in _json_parts(text):
        yield from _moved(redaction.find(text[plain_from:start], literals), plain_from)
        yield from _in_json(text, start, end, literals)
        plain_from = end
    yield from _moved(redaction.find(text[plain_from:], literals), plain_from)


def _moved(secrets: list[Secret], by: int) -> list[Secret]:
    return [Secret(start + by, end + by, kind) for start, end, kind in secrets]


def _json_parts(text: str) -> Iterator[tuple[int, int]]:
    """The whole text if it is one document, or else the end of each line that ends in one."""
    if _is_json(text):
        yield 0, len(text)
        return
    for line in re.finditer(r"[^\r\n]+", text):
        if (opening := _OPENING.search(line[0])) and _is_json(line[0][opening.end() :]):
            yield line.start() + opening.end(), line.end()


def _is_json(text: str) -> bool:
    try:
        return isinstance(json.loads(text, parse_int=len), dict | list | str)
    except (ValueError, RecursionError):
        return False


def _in_json(text: str, start: int, end: int, literals: Sequence[str]) -> Iterator[Secret]:
    """String by string, so that no mask can reach across a quote."""
    document = json.loads(text[start:end], parse_int=len, object_pairs_hook=tuple)
    for token, (value, is_secret) in zip(_STRING.finditer(text, start, end), _strings(document), strict=True):
        if is_secret and value not in ("", MASK) and not text.endswith(_HARMLESS, 0, token.end()):
            yield Secret(*token.span(1), redaction.NAMED)
        elif secrets := redaction.find(value, literals):
            yield from _moved(_as_escaped(secrets, token[1]), token.start(1))


def _strings(document: Json) -> Iterator[tuple[str, bool]]:
    """Keys and values as they are written, and whether their place makes them secret. An object is a tuple of pairs."""
    waiting = [(document, Place())]
    while waiting:
        item, place = waiting.pop()
        if isinstance(item, str):
            yield item, place.is_secret
        elif isinstance(item, list):
            befores = (None, *item)
            waiting += reversed([(member, place.of_item(befores[index])) for index, member in enumerate(item)])
        elif isinstance(item, tuple):
            holder = dict(item)
            for key, member in reversed(item):
                waiting += [(member, place.of_member(key, holder)), (key, Place())]


def _as_escaped(secrets: list[Secret], raw: str) -> list[Secret]:
    """From places in a string's value to places in its JSON spelling."""
    escapes, extra = _ESCAPE.finditer(raw), 0
    escape = next(escapes, None)

    def spelled(place: int) -> int:
        nonlocal escape, extra
        while escape and escape.start() - extra < place:
            extra, escape = extra + len(escape[0]) - 1, next(escapes, None)
        return place + extra

    return [Secret(spelled(start), spelled(end), kind) for start, end, kind in secrets]
