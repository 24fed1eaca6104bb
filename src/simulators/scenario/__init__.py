"""File -> checked -> compiled. The only package that knows YAML and the schema.

Importing it is cheap: YAML, pydantic and Jinja load only when a scenario is not in the cache.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from simulators.conversation import Json
from simulators.scenario import cache, library
from simulators.scenario.errors import ScenarioError

if TYPE_CHECKING:
    from simulators.engine.script import Script

__all__ = ["ScenarioError", "Source", "load", "load_text"]

Source = str | os.PathLike[str] | Mapping[str, Json] | Callable[[Json], object]
"""A bundled name, a path, the scenario itself, or a function that gives each reply."""


def load(source: Source) -> Script:
    if callable(source):
        source = {"reply": source}
    if isinstance(source, Mapping):
        from simulators.scenario.loader import Loader

        return Loader().from_data(source)
    if not isinstance(source, str | os.PathLike):
        raise ScenarioError(f"a scenario is a bundled name, a path or a dict, and not {type(source).__name__}")
    path = library.locate(os.fspath(source))
    if (script := cache.read(path)) is None:
        from simulators.scenario.loader import Loader

        loader = Loader()
        script = loader.from_file(path)
        # A key does not belong in a cache, and nor does what another HOME would compile differently.
        if not (script["provider"].get("upstream") or loader.depends_on_home):
            cache.write(path, script, loader.sources)
    return script


def load_text(content: bytes, name: str) -> Script:
    """A scenario that came over the network. It may include bundled scenarios, but cannot make us read files."""
    from simulators.scenario.loader import Loader

    return Loader(bundled_only=True).from_bytes(content, name)
