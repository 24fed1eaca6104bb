"""Brings a TOML text to new settings, and leaves alone every line that they do not concern.

It takes a while to import. To tomlkit, the comments above a header are the end of the table before it. So
they are kept when that table goes, and nothing new is put below them.
"""

import json
import tomllib
from collections.abc import Callable, Iterator
from typing import Any

import tomlkit
from tomlkit.container import Container
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import AoT, InlineTable, Item, Table, Whitespace

from simulators.conversation import Json, JsonObject
from simulators.harness.system import files

Path = tuple[str, ...]


def update(path: str, change: Callable[[JsonObject], object]) -> None:
    """Let `change` alter the file's settings in place. Raises `ValueError`, and then the file stays as it was."""

    def rewrite(text: str) -> str:
        settings = tomllib.loads(text)
        change(settings)
        return _rewritten(text, settings)

    files.update_text(path, rewrite)


def set_entry(path: str, section: str, name: str, value: Json) -> None:
    """None removes it, and its section too when nothing else is there."""

    def change(document: JsonObject) -> None:
        table = document.setdefault(section, {})
        table[name] = value
        if value is None:
            del table[name]
        if not table:
            del document[section]

    update(path, change)


def _rewritten(original: str, settings: JsonObject) -> str:
    """Raises `ValueError` for settings that TOML cannot hold."""
    newline = "\r\n" if original.count("\r\n") * 2 > original.count("\n") else "\n"
    text = original.replace(newline, "\n")
    if text and not text.endswith("\n"):
        text += "\n"
    try:
        for path in _removed(tomllib.loads(text), settings):
            document = tomlkit.parse(text)
            _cut(document, path)
            text = document.as_string()
        for path, value in _assigned(tomllib.loads(text), settings):
            text = _with_new_table(text, path, value) or _with_value(text, path, value)
    except TOMLKitError as error:
        raise ValueError(error) from None
    if not _same(tomllib.loads(text), settings):
        raise ValueError("the change cannot be made in this file's layout; make it by hand")
    return text.replace("\n", newline)


def _same(one: Json, other: Json) -> bool:
    """Unlike `==`, tells 1 from true and takes nan for nan."""
    return json.dumps(one, sort_keys=True, default=str) == json.dumps(other, sort_keys=True, default=str)


def _removed(old: JsonObject, new: JsonObject, above: Path = ()) -> Iterator[Path]:
    """With the values that turn into tables, and the tables that turn into something else."""
    for key, value in old.items():
        if isinstance(value, dict) and isinstance(new.get(key), dict):
            yield from _removed(value, new[key], (*above, key))
        elif key not in new or ((_has_tables(value) or _has_tables(new[key])) and not _same(value, new[key])):
            yield (*above, key)


def _assigned(old: JsonObject, new: JsonObject, above: Path = ()) -> Iterator[tuple[Path, Json]]:
    for key, value in new.items():
        if isinstance(value, dict) and key in old:
            yield from _assigned(old[key], value, (*above, key))
        elif key not in old or not _same(value, old[key]):
            yield (*above, key), value


def _has_tables(value: Json) -> bool:
    """Whether it is written under headers: a table, or an array of them."""
    items = value if isinstance(value, list) and value else [value]
    return all(isinstance(item, dict) for item in items)


def _cut(container: Container, path: Path) -> None:
    """A table may stand in several places, so each is looked for."""
    for index, (key, item) in enumerate(container.body):
        if key is None or key.key != path[0]:
            continue
        if len(path) == 1:
            container.body[index] = None, Whitespace("".join(_closing_comments(item)))
        elif isinstance(item, Table):
            _cut(item.value, path[1:])
        elif isinstance(item, InlineTable):
            del _table_at(item, path[1:-1])[path[-1]]


def _closing_comments(item: Item) -> Iterator[str]:
    """What follows the last value under each of its headers, unless that is only blank lines."""
    if isinstance(item, AoT):
        for table in item.body:
            yield from _closing_comments(table)
    elif isinstance(item, Table):
        rest = item.value.body[_end_of_values(item.value) :]
        yield "".join(inner.as_string() for key, inner in rest if key is None).lstrip("\n")
        for _, inner in rest:
            yield from _closing_comments(inner)


def _end_of_values(container: Container) -> int:
    """The place after its last `key = value` line."""
    lines = enumerate(container.body, 1)
    return max(
        (n for n, (key, item) in lines if key and (key.is_dotted() or type(item) not in (Table, AoT))), default=0
    )


def _with_new_table(text: str, path: Path, value: Json) -> str | None:
    """At the end of the file. None for any other value, and inside an inline table."""
    if not _has_tables(value):
        return None
    for key in reversed(path):
        value = {key: value}
    extended = text + "\n" * (text[-2:] not in ("", "\n\n")) + tomlkit.dumps(value)
    try:
        tomllib.loads(extended)
    except tomllib.TOMLDecodeError:
        return None
    return extended


def _with_value(text: str, path: Path, value: Json) -> str:
    document = tomlkit.parse(text)
    table, key = _table_at(document, path[:-1]), path[-1]
    if key not in table and (home := _under_header(document, path[:-1])) is not None:
        home.body.insert(_end_of_values(home), (None, Whitespace(tomlkit.dumps({key: value}))))
    else:
        line = tomlkit.inline_table()
        line[key] = value
        table[key] = line[key]
    return document.as_string()


def _under_header(container: Container, path: Path) -> Container | None:
    """The lines of a table that has a header of its own."""
    if not path:
        return container
    for key, item in container.body:
        if key is None or key.key != path[0] or key.is_dotted() or not isinstance(item, Table):
            continue
        if (path[1:] or not item.is_super_table()) and (found := _under_header(item.value, path[1:])) is not None:
            return found
    return None


def _table_at(table: Any, path: Path) -> Any:
    for key in path:
        table = table[key]
    return table
