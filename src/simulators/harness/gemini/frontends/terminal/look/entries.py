"""The transcript's entries, other than calls."""

import re
from collections.abc import Iterator
from itertools import zip_longest

from simulators.harness.agent.endings import Ended
from simulators.harness.gemini.conversation.endings import EndedBy
from simulators.harness.gemini.frontends.terminal.look import calls, parts
from simulators.harness.gemini.frontends.terminal.look.parts import ACCENT, GREEN, RED, YELLOW
from simulators.harness.services.terminal import Entry, Scene
from simulators.harness.services.terminal.real.lines import BLANK, Lines, wrapped

_INFO = "\N{INFORMATION SOURCE} "
# The real CLI keeps these for its debug console.
_LOGGED = re.compile(r"Attempt \d+ failed|Error when talking to Gemini API")
_LIST_ITEM = re.compile(r"(?m)^(?= *(?:[-*+]|\d+\.) )")


def shown(scene: Scene) -> Iterator[Entry]:
    for entry, following in zip_longest(scene.entries, scene.entries[1:]):
        if entry.kind == "tool":
            is_shown = calls.is_shown(entry)
        elif entry.kind == "text":
            is_shown = bool(entry.text.strip()) and not (following and following.data.get("restarts"))
        elif entry.kind == "notice":
            is_shown = bool(entry.text) and entry.name not in ("retry", "cleared") and not _LOGGED.match(entry.text)
        else:
            is_shown = entry.kind not in ("thought", "closing") and entry.text.strip() not in ("/quit", "/exit")
        if is_shown:
            yield entry


def lines_of(entry: Entry, scene: Scene, width: int) -> Lines:
    if entry.kind == "prompt":
        return parts.sent(entry.text, width, scene.status.data["has_true_colour"])
    if entry.kind == "text":
        text = entry.text.strip()
        return wrapped(text if "```" in text else _LIST_ITEM.sub(" ", text), width, ("✦ ", ACCENT), is_markdown=True)
    if entry.name == "compacted":
        return wrapped("Chat history compressed.", width, ("✦ ", ACCENT), GREEN)
    if entry.kind == "interrupted" or entry.name == EndedBy.DECLINED_CALLS:
        return _info("Request cancelled.", width)
    if entry.kind == "error" or entry.name == "error":
        advice = _info("This request failed.", width) if entry.name == Ended.FAILED else []
        return [*wrapped(entry.text, width, ("✕ ", RED), RED), BLANK, *advice]
    return _info(entry.text, width, "⚠ " if entry.name == "warning" else _INFO)


def _info(text: str, width: int, mark: str = _INFO) -> Lines:
    return [BLANK, *wrapped(text, width, (mark, YELLOW), YELLOW)]
