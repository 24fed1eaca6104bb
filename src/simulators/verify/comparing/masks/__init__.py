"""What varies between two runs of each real CLI, and what is its vendor's own. Nothing else may be masked."""

from typing import Protocol

from simulators.conversation import JsonObject
from simulators.verify.comparing.masks import claude, codex, gemini


class Mask(Protocol):
    """The two functions may change what they are given."""

    PLACEHOLDERS: list[tuple[str, str]]
    """Before storing: patterns in the result's JSON text, and what replaces each."""
    TYPE_ONLY_KEYS: set[str]
    """Before comparing: keys that must be there, with the same type, but whose values are free."""

    def trimmed(self, result: JsonObject) -> JsonObject:
        """Before storing: the result without the vendor's prose and catalogues."""

    def in_fixed_order(self, stored: JsonObject, spec: JsonObject) -> JsonObject:
        """Before comparing: one order for what comes in no fixed order."""


MASKS: dict[str, Mask] = {"claude": claude, "codex": codex, "gemini": gemini}
