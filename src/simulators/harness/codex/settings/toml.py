"""Reads `config.toml`, and edits it without disturbing it. Both libraries take a while to import."""

from collections.abc import Callable

from simulators.conversation import JsonObject
from simulators.harness.system import files


def loads(text: str) -> JsonObject:
    """Raises `ValueError`."""
    import tomllib

    return tomllib.loads(text)


def update(path: str, change: Callable[[JsonObject], object]) -> None:
    """Let `change` alter the file's settings in place. Raises `ValueError`, and then the file stays as it was."""
    from simulators.harness.codex.settings import toml_edits

    def rewrite(text: str) -> str:
        settings = loads(text)
        change(settings)
        return toml_edits.rewritten(text, settings)

    files.update_text(path, rewrite)
