"""Finds and masks the secrets in a saved log or transcript, and leaves every other byte as it is."""

import json
import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from simulators import redaction, textfile
from simulators.redaction import MASK, Secret

# A string, with its colon if it is a key; or a bracket.
_TOKEN = re.compile(r'"([^"\\]*(?:\\.[^"\\]*)*)"(\s*:)?|[\[\]{}]')
_ESCAPE = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.")
# Where JSON may begin on a line: at its start, or after a prefix such as a time or `data: `.
_OPENING = re.compile(r'^\ufeff?\s*(?=\[\s*["{\[]|")|(?=\{\s*")')
# In claude's transcripts, this says which kind of credential a request had.
_HARMLESS = '"credential":"key"'
_HOW_FAR_BINARY_SHOWS = 8000


class Scan:
    def __init__(self, content: bytes, known: Sequence[str]) -> None:
        """Raises `textfile.Unreadable`."""
        self._literals = redaction.could_be_real(known)
        self._text, self._encoding = textfile.decode(content)
        self.secrets = list(_secrets(self._text, self._literals))

    def places(self) -> Iterator[tuple[int, int, str]]:
        """Each secret's line, column and kind."""
        line, line_start, before = 1, int(self._text.startswith("\ufeff")), 0
        for secret in self.secrets:
            line += self._text.count("\n", before, secret.start)
            line_start, before = self._text.rfind("\n", before, secret.start) + 1 or line_start, secret.start
            yield line, secret.start - line_start + 1, secret.kind

    def cleaned(self) -> bytes:
        text, secrets = self._text, self.secrets
        # A log that was rotated under its writer begins with zeros, and is text all the same.
        if secrets and "\0" in text.lstrip("\0")[:_HOW_FAR_BINARY_SHOWS]:
            raise textfile.Unreadable("it holds a secret, but it is not text, and masking could break it.")
        # A mask can lay bare the start of a secret that was glued to the one before.
        while secrets:
            text = redaction.masked(text, secrets)
            secrets = list(_secrets(text, self._literals))
        return textfile.encode(text, self._encoding)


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
    if _is_json(text.removeprefix("\ufeff")):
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


@dataclass
class _Level:
    """A bracket that is open."""

    is_named: bool = False
    """Whether the value that comes next stands under a secret's name."""
    key: str = ""
    name: str | None = None
    """The object's `name`, once that has been read."""


def _in_json(text: str, start: int, end: int, literals: Sequence[str]) -> Iterator[Secret]:
    """String by string, so that no mask can reach across a quote."""
    levels = [_Level()]
    for token in _TOKEN.finditer(text, start, end):
        level = levels[-1]
        if token[0] in ("[", "{"):
            levels.append(_Level(is_named=token[0] == "[" and level.is_named))
        elif (raw := token[1]) is None:
            levels.pop()
        else:
            value = json.loads(f'"{raw}"') if "\\" in raw else raw
            if token[2]:
                level.key, level.is_named = value, redaction.holds_secret(value, level.name)
            elif level.key == "name":
                level.name = value
            is_harmless = value in ("", MASK) or text.endswith(_HARMLESS, 0, token.end())
            if level.is_named and not token[2] and not is_harmless:
                yield Secret(*token.span(1), redaction.NAMED)
            elif secrets := redaction.find(value, literals):
                yield from _moved(_as_escaped(secrets, raw), token.start(1))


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
