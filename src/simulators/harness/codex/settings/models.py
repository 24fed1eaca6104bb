"""What the real CLI's catalogue says of each model, as far as it changes what a caller sees."""

DEFAULT = "gpt-6.3-astra"

# The context window, and the reasoning effort that is sent when none is configured.
_CATALOGUE = {
    "gpt-6.3-astra": (272_000, "low"),
    "gpt-6.2-sol": (500_000, "low"),
    "gpt-6.2-astra": (272_000, "low"),
    "gpt-6.1-terra": (500_000, "low"),
    "gpt-6.1-sol": (500_000, "low"),
    "gpt-6-astra": (272_000, "low"),
    "gpt-6-sol": (272_000, "medium"),
    "gpt-6-luna": (272_000, "medium"),
    "gpt-5.6-sol": (272_000, "low"),
    "gpt-5.6-terra": (272_000, "medium"),
    "gpt-5.6-luna": (272_000, "medium"),
    "gpt-daybreak-blue-latest": (272_000, "low"),
    "gpt-daybreak-red-latest": (372_000, "medium"),
    "gpt-5.5": (272_000, "medium"),
    "codex-auto-review": (272_000, "medium"),
}
NAMES = tuple(_CATALOGUE)
_OLDER_FAMILY = "gpt-5.5"
_EFFORTS = ("low", "medium", "high", "xhigh", "max", "ultra", "persistent")
_HIGHEST_EFFORTS = {
    DEFAULT: "persistent",
    _OLDER_FAMILY: "xhigh",
    **dict.fromkeys(("gpt-6-luna", "gpt-5.6-luna", "codex-auto-review"), "max"),
}


class ModelInfo:
    def __init__(self, name: str) -> None:
        """A listed name also stands for its longer forms, with or without a gateway's prefix."""
        listed = next((slug for slug in _CATALOGUE if name.rpartition("/")[2].startswith(slug)), "")
        self.name = name
        self.is_known = bool(listed)
        self.window, self.effort = _CATALOGUE.get(listed, (272_000, ""))
        self.scripts_tools = self.is_known and listed != _OLDER_FAMILY
        """It is offered one JavaScript tool that calls the others."""
        self.is_hidden = listed.startswith(("gpt-daybreak", "codex-"))
        self.efforts = _EFFORTS[: _EFFORTS.index(_HIGHEST_EFFORTS.get(listed, "ultra")) + 1]

    def can_read_history_of(self, other: "ModelInfo") -> bool:
        return not (self.is_known and other.is_known) or self.scripts_tools == other.scripts_tools
