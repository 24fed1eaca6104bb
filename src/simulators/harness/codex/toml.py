"""Reads and writes `config.toml`. The standard library only reads TOML, and takes a while to import."""

from collections.abc import Callable, Iterator

from simulators.conversation import Json, JsonObject, compact_json
from simulators.harness import files


def loads(text: str) -> JsonObject:
    """Raises `ValueError`."""
    import tomllib

    return tomllib.loads(text)


def dumps(document: JsonObject) -> str:
    return "\n".join(_tables(document))


def update(path: str, change: Callable[[JsonObject], object]) -> None:
    """Let `change` alter the file's document in place. Comments and layout survive when it only adds tables."""

    def rewrite(text: str) -> str:
        document = loads(text)
        before = set(_tables(document))
        change(document)
        extended = "\n".join(filter(None, [text, *(table for table in _tables(document) if table not in before)]))
        try:
            return extended if loads(extended) == document else dumps(document)
        except ValueError:
            return dumps(document)

    files.update_text(path, rewrite)


def _tables(table: JsonObject, path: tuple[str, ...] = ()) -> Iterator[str]:
    lines = [f"{_key(key)} = {_value(value)}\n" for key, value in table.items() if not isinstance(value, dict)]
    if lines or (path and not table):
        yield (f"[{'.'.join(map(_key, path))}]\n" if path else "") + "".join(lines)
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _tables(value, (*path, key))


def _key(key: str) -> str:
    is_bare = key.isascii() and key.replace("_", "a").replace("-", "a").isalnum()
    return key if is_bare else _value(key)


def _value(value: Json) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{_key(key)} = {_value(inner)}" for key, inner in value.items()) + " }"
    if isinstance(value, list):
        return f"[{', '.join(map(_value, value))}]"
    if isinstance(value, str | bool):
        return compact_json(value).replace("\x7f", "\\u007f")
    return str(value)
