"""How mistakes in a scenario are reported."""

from collections.abc import Iterable

Path = tuple[str | int, ...]


class ScenarioError(ValueError):
    """A scenario cannot be found or has a mistake. The message says where, and what to do."""


class Mistake(ValueError):
    """Something wrong at `path`, below the value that is being checked."""

    def __init__(self, message: str, *path: str | int) -> None:
        super().__init__(message)
        self.path: Path = path


def suggestion(name: str, valid: Iterable[str], otherwise: str = "") -> str:
    from difflib import get_close_matches

    names = sorted(valid)
    spelled = {known.lower(): known for known in names}
    nearest = get_close_matches(name.lower(), spelled, n=1)
    return f"Did you mean '{spelled[nearest[0]]}'?" if nearest else otherwise or f"Choose from: {', '.join(names)}."
