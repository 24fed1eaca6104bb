"""Finds scenarios: the bundled ones by name, and any other by path."""

import os

from simulators import folders
from simulators.scenario.errors import ScenarioError, suggestion

_EXTENSIONS = (".yaml", ".yml", ".json")


def names() -> list[str]:
    files = os.listdir(folders.bundled("scenarios"))
    return sorted(file.removesuffix(".yaml") for file in files if file.endswith(".yaml"))


def has_extension(reference: str) -> bool:
    return reference.lower().endswith(_EXTENSIONS)


def locate(reference: str, base: str = "", bundled_only: bool = False) -> str:
    """The absolute path of a scenario. A bare name means the bundled one, whatever files lie around."""
    looks_like_path = "/" in reference or has_extension(reference)
    if not looks_like_path:
        bundled = os.path.join(folders.bundled("scenarios"), f"{reference}.yaml")
        if os.path.isfile(bundled):
            return bundled
    if bundled_only:
        raise ScenarioError(
            f"only bundled scenarios can be named here, and '{reference}' is none. {_advice(reference)}"
        )
    path = os.path.abspath(os.path.join(base, os.path.expanduser(reference)))
    if os.path.exists(path) and not os.path.isdir(path):
        return path
    if nearby := [reference + extension for extension in _EXTENSIONS if os.path.isfile(path + extension)]:
        raise ScenarioError(f"there is no scenario '{reference}'. Did you mean '{nearby[0]}'?")
    if os.path.isdir(path):
        raise ScenarioError(f"{path} is a folder, not a scenario file")
    if ": " in reference or reference.startswith("{"):
        raise ScenarioError(
            f"there is no scenario file {reference!r}. A scenario's own text must be in a file or a dict."
        )
    if looks_like_path:
        raise ScenarioError(f"there is no scenario file {path}")
    raise ScenarioError(f"there is no bundled scenario '{reference}'. {_advice(reference)}")


def _advice(reference: str) -> str:
    return suggestion(reference, names(), otherwise="`sim list` shows them.")
