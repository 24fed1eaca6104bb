"""Files as the fakes read and write them: safe with many processes in one home, and after a crash."""

import json
import os
from collections.abc import Callable

from simulators.conversation import Json, JsonObject, compact_json


def read_text(path: str) -> str:
    """With line endings kept. Bytes that are not UTF-8 come back whole through `write_text`."""
    with open(path, encoding="utf-8", errors="surrogateescape", newline="") as file:
        return file.read()


def write_text(path: str, text: str) -> None:
    """In place, as a tool writes; missing folders are made."""
    os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
    with open(path, "wb") as file:
        file.write(_encoded(text))


def replace_text(path: str, text: str) -> None:
    """So that no reader ever sees half of it."""
    target = os.path.realpath(path) if os.path.islink(path) else path
    draft = f"{target}.{os.urandom(4).hex()}.tmp"
    write_text(draft, text)
    os.replace(draft, target)


def read_bytes(path: str) -> bytes | None:
    """For settings, which each CLI decodes in its own way. None when there is no such file."""
    try:
        with open(path, "rb") as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return None


def read_optional(path: str) -> str | None:
    """Without its byte order mark. None when there is no such file."""
    content = read_bytes(path)
    return None if content is None else content.decode("utf-8-sig", "surrogateescape")


def read_object(path: str) -> JsonObject:
    """In any UTF. Empty when the file is missing or blank. Raises `ValueError` when it is not a JSON object."""
    content = read_bytes(path) or b""
    value = json.loads(content.decode(json.detect_encoding(content), "replace").strip() or "{}")
    if not isinstance(value, dict):
        raise ValueError("expected a JSON object")
    return value


def update_text(path: str, change: Callable[[str], str]) -> None:
    """Read, change and write a file that other processes may be changing too."""
    import fcntl

    folder = os.path.dirname(path) or "."
    os.makedirs(folder, exist_ok=True)
    lock = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        replace_text(path, change(read_optional(path) or ""))
    finally:
        os.close(lock)


def update_object(path: str, change: Callable[[JsonObject], object]) -> None:
    """As `update_text`, for a JSON object that `change` alters in place."""

    def rewrite(text: str) -> str:
        value = json.loads(text.strip() or "{}")
        change(value)
        return json.dumps(value, indent=2, ensure_ascii=False) + "\n"

    update_text(path, rewrite)


def append_lines(path: str, *records: Json) -> None:
    """JSON lines in one write. After a line that a crash left torn, they start on a new one."""
    descriptor = _open_to_append(path)
    try:
        size = os.fstat(descriptor).st_size
        torn = size > 0 and os.pread(descriptor, 1, size - 1) != b"\n"
        text = "\n" * torn + "".join(compact_json(record) + "\n" for record in records)
        os.write(descriptor, text.encode(errors="backslashreplace"))
    finally:
        os.close(descriptor)


def read_lines(path: str) -> list[JsonObject]:
    """The objects in a file of JSON lines; torn lines are passed over."""
    records = []
    for line in (read_optional(path) or "").split("\n"):
        try:
            records.append(json.loads(line))
        except ValueError:
            continue
    return [record for record in records if isinstance(record, dict)]


def take_ticket(path: str) -> int:
    """0 for the first caller, 1 for the next, and so on across processes."""
    descriptor = _open_to_append(path)
    try:
        os.write(descriptor, b".")
        return os.lseek(descriptor, 0, os.SEEK_CUR) - 1
    finally:
        os.close(descriptor)


def ancestors(folder: str) -> list[str]:
    """The folder, then each one above it."""
    parent = os.path.dirname(folder)
    return [folder, *ancestors(parent)] if parent != folder else [folder]


def below(folder: str, follow_links: bool = False) -> list[str]:
    """The files at every depth, in no order. Empty when it is no folder."""
    walk = os.walk(folder, followlinks=follow_links)
    return [os.path.join(parent, name) for parent, _, names in walk for name in names]


def git_root(folder: str) -> str | None:
    return next((above for above in ancestors(folder) if os.path.exists(os.path.join(above, ".git"))), None)


def is_inside(path: str, folder: str) -> bool:
    """After following links."""
    return f"{os.path.realpath(path)}/".startswith(os.path.join(os.path.realpath(folder), ""))


def merged(base: JsonObject, over: JsonObject, add_lists: bool = False) -> JsonObject:
    """Settings laid over weaker ones, at every depth."""
    result = dict(base)
    for key, value in over.items():
        under = result.get(key)
        if isinstance(under, dict) and isinstance(value, dict):
            value = merged(under, value, add_lists)
        elif add_lists and isinstance(under, list) and isinstance(value, list):
            value = under + value
        result[key] = value
    return result


def _open_to_append(path: str) -> int:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    return os.open(path, os.O_RDWR | os.O_APPEND | os.O_CREAT, 0o600)


def _encoded(text: str) -> bytes:
    try:
        return text.encode(errors="surrogateescape")
    except UnicodeEncodeError:
        return text.encode(errors="replace")
