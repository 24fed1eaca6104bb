"""The transcript's entries, other than calls."""

import time
from collections.abc import Iterator

from simulators.harness.claude.frontends.terminal.look import calls
from simulators.harness.claude.frontends.terminal.look.parts import GREY, POINTER, RED, WHITE, branch
from simulators.harness.claude.policy import tool_names
from simulators.harness.services.terminal import Entry, Scene
from simulators.harness.services.terminal.real.lines import BLANK, Lines, line, wrapped

_REMARK = "∷ "
_VERBS = ("Baked", "Brewed", "Churned", "Cogitated", "Cooked", "Crunched", "Worked")
_ON_GREY = "on color(236)"


def shown(scene: Scene) -> Iterator[Entry]:
    """An error needs no closing line or help, a refused call no word of the interruption, and a dialog no call."""
    before = Entry("prompt")
    for entry in scene.entries:
        is_said = before.kind == "error" and (entry.kind == "closing" or entry.name == "help")
        is_said |= entry.kind == "interrupted" and calls.was_refused(before)
        is_said |= entry.name in tool_names.DIALOGS and entry.progress == "running"
        if not is_said and not (entry.kind == "notice" and entry.name in ("retry", "cleared")):
            yield entry
        before = entry


def lines_of(entry: Entry, scene: Scene, width: int) -> Lines:
    match entry.kind:
        case "prompt":
            lines = wrapped(entry.text, width, (f"{POINTER} ", f"{GREY} {_ON_GREY}"), f"{WHITE} {_ON_GREY}")
        case "text":
            # The real CLI shows a line of an answer only once it is whole.
            text = entry.text.rpartition("\n")[0] if entry.progress == "running" else entry.text
            lines = wrapped(text.strip("\n"), width, line(("●", WHITE), " "), is_markdown=True)
        case "tool":
            lines = calls.alone(entry, scene, width)
        case "interrupted":
            lines = wrapped(calls.INTERRUPTED, width, (_REMARK, GREY), GREY)
        case "closing":
            turn = entry.turn
            clock = time.strftime("%I:%M %p", time.localtime(turn.ended_at / 1000)).lstrip("0")
            lines = wrapped(
                f"{turn.pick(_VERBS)} for {duration(turn.seconds)} · done {clock}", width, ("✻ ", GREY), GREY
            )
        case "notice" if entry.name == "compacted":
            return branch("Compacted", width, GREY)
        case _:
            style = RED if entry.kind == "error" else GREY
            lines = wrapped(entry.text.rstrip(), width, (_REMARK, style), style)
    return [BLANK, *lines]


def duration(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes}m {rest}s" if minutes else f"{rest}s"
