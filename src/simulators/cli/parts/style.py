"""Colour, for a person at a terminal. click takes it out again when the output is a pipe."""

import os
from typing import Any

import click


def styled(text: str, **style: Any) -> str:
    return text if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb" else click.style(text, **style)
