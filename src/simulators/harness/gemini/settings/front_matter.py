"""Markdown files that open with YAML between two lines of dashes."""

import re

from simulators.conversation import Json
from simulators.harness.system import files

_PARTS = r"(?s)\ufeff?---[ \t]*\r?\n(.*?)\r?\n---[ \t]*(?:\r?\n(.*))?"


def split(path: str) -> tuple[str, str]:
    """The front matter and the text below it. Raises `ValueError` or `OSError`."""
    if not (parts := re.fullmatch(_PARTS, files.read_optional(path) or "")):
        raise ValueError("Missing mandatory YAML frontmatter.")
    return parts[1], (parts[2] or "").strip()


def parsed(head: str) -> Json:
    """None for what is not YAML."""
    import yaml

    try:
        return yaml.safe_load(head)
    except (yaml.YAMLError, ValueError, RecursionError):
        return None
