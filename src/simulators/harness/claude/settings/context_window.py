"""How many tokens a conversation may hold, and at how many it is compacted."""

from simulators.harness.claude.settings import flags, models
from simulators.harness.claude.settings.config import Config
from simulators.harness.formats import lenient

_ROOM_FOR_A_SUMMARY, _MARGIN = 20_000, 13_000
# Left to itself, the real CLI uses no more of a window than this, whatever it reports.
_LARGEST_USED = 400_000


class Window:
    def __init__(self, config: Config, model: str) -> None:
        traits, given = models.traits(model), _configured(config)
        whole = models.SMALL_WINDOW if config.is_on("CLAUDE_CODE_DISABLE_1M_CONTEXT") else models.window(model)
        self.size = min(max(given, flags.SMALLEST_WINDOW), whole) if given else whole
        reply = config.number("CLAUDE_CODE_MAX_OUTPUT_TOKENS", 0) or traits.max_output
        room = min(reply, _ROOM_FOR_A_SUMMARY)
        self.threshold = self.size - room - _MARGIN
        """As it is reported."""
        self.compacts = config.settings.compacts and not any(
            map(config.is_on, ("DISABLE_AUTO_COMPACT", "DISABLE_COMPACT"))
        )
        self.counts = self.compacts and bool(given or (traits.generation >= 4.6 and not model.endswith("[1m]")))
        """Otherwise it compacts only when the API finds a prompt too long."""
        percent = lenient.number(config.env.get("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE"))
        usable = (self.size if given or traits is models.UNKNOWN else min(self.size, _LARGEST_USED)) - room
        self._limit = min(usable - _MARGIN, usable * (percent or 100) // 100)

    def is_filled_by(self, tokens: int) -> bool:
        return self.counts and tokens >= self._limit


def _configured(config: Config) -> int:
    """0 leaves it to the model."""
    flag = config.arguments.last("--autocompact")
    chosen = flags.window_size(flag) if flag else config.settings.compaction_window
    return config.number("CLAUDE_CODE_AUTO_COMPACT_WINDOW", 0) or chosen
