"""What more than one mask does."""

import json
import re
from collections.abc import Callable, Iterable
from itertools import groupby

from simulators.conversation import Json, JsonObject
from simulators.verify.comparing.values import get

LONGEST_LINE = 200


def replaced(text: str, rules: Iterable[tuple[str, str]]) -> str:
    for pattern, replacement in rules:
        text = re.sub(pattern, replacement, text)
    return text


def numbered(text: str, pattern: str, template: str) -> str:
    """Numbers ids in the order they appear, which keeps only which of them are equal. The template has a {number}."""
    numbers: dict[str, int] = {}

    def placeholder(found: re.Match[str]) -> str:
        return found.expand(template.format(number=numbers.setdefault(found[0], len(numbers) + 1)))

    return re.sub(pattern, placeholder, text)


def plain_text(line: Json) -> str:
    """A line of stderr as text again, without colours."""
    return re.sub(r"\x1b\[[\d;]*m", "", line) if isinstance(line, str) else json.dumps(line)


def shortened(line: str, mark: str = "") -> str:
    return line if len(line) <= LONGEST_LINE else line[:LONGEST_LINE].rpartition(" ")[0] + mark


def hooks_by_input(calls: list[JsonObject], race: Callable[[str], str]) -> list[JsonObject]:
    """Parallel calls reach their hooks in any order. Neighbours race when `race` gives their events one name."""
    stretches = groupby(calls, key=lambda call: race(get(call, "payload", "hook_event_name")))
    return [call for _, together in stretches for call in sorted(together, key=_tool_input)]


def _tool_input(call: JsonObject) -> str:
    return json.dumps(get(call, "payload", "tool_input"), sort_keys=True)


def hooks_by_label(calls: list[JsonObject], occasion: Callable[[Json], Json]) -> list[JsonObject]:
    """The hooks of one event run at the same time. `occasion` tells one event's payload from the next."""
    events = groupby(calls, key=lambda call: occasion(call["payload"]))
    return [call for _, together in events for call in sorted(together, key=lambda call: call.get("label", ""))]
