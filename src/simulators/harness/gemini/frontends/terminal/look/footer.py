"""The rows around the prompt: the working line, the mode, and the footer."""

import os
import re

from simulators.harness.gemini.frontends.terminal.look import parts
from simulators.harness.gemini.frontends.terminal.look.parts import ACCENT, GREEN, GREY, RED, YELLOW
from simulators.harness.gemini.store.transcript import split_thought
from simulators.harness.services.terminal import Entry, Scene
from simulators.harness.services.terminal.real.lines import BLANK, Line, Lines, fitted, line, spread

_SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
_FRAMES_A_SECOND = 8
_NARROW = 80
_MODES = {
    "autoEdit": ("auto-accept edits ", YELLOW),
    "plan": ("plan ", GREEN),
    "yolo": ("YOLO ", RED),
    "default": ("", ""),
}
_MODELS = {"auto": "Auto", "auto-gemini-3": "Auto (Gemini 3)", "auto-gemini-2.5": "Auto (Gemini 2.5)"}
_RATE_LIMIT = re.compile(r"(?i)429|quota|rate\s*limit|resource_exhausted")
_NETWORK = re.compile(r"ECONN|UND_ERR_")
_LEAST_GAP = 3


def working(scene: Scene, width: int) -> Line:
    """Or, between turns, only the hint at its end."""
    hint = ("" if scene.draft.text or width < _NARROW else "? for shortcuts", GREY)
    if scene.state != "working" or scene.turn.ended_at:
        return spread("", hint, width - 1)
    turn = scene.turn
    entries = [entry for entry in scene.entries if entry.turn is turn]
    # The clock starts again after each approval.
    seconds = int(turn.seconds - max((entry.data.get("answered_at", 0) for entry in entries), default=0))
    timer = f" (esc to cancel, {f'{seconds}s' if seconds < 60 else parts.duration(seconds * 1000)})"
    mark = _SPINNER[int(turn.seconds * _FRAMES_A_SECOND) % len(_SPINNER)]
    phrase = fitted((_phrase(entries[-1], scene) if entries else "", "italic"), width - len(timer) - 4)
    return spread(line(" ", (mark, ACCENT), " ", phrase, (timer, GREY)), hint, width - 1)


def _phrase(last: Entry, scene: Scene) -> str:
    if last.kind == "thought":
        # Each subject takes the place of the one before.
        latest = last.text[max((found.start() for found in re.finditer(r"\*\*.+?\*\*", last.text)), default=0) :]
        return split_thought(latest)["subject"] or "Thinking..."
    if last.name == "retry":
        retry = last.data
        attempt = f"(Attempt {retry['attempt'] + 1}/{retry['limit']})"
        if _RATE_LIMIT.search(retry["cause"]):
            wait = max(round(retry["due"] - scene.turn.seconds), 1)
            return f"Rate limit reached. Cooling down... Retrying in {wait}s {attempt}"
        if _NETWORK.match(retry["cause"]):
            return f"Trying to reach {_model(scene)} {attempt}"
        if retry["attempt"] > 1:
            return "This is taking a bit longer, we're still on it."
    return "Thinking..."


def mode(scene: Scene, width: int) -> Lines:
    now, about = scene.status.mode, scene.status.data
    goal = "accept edits" if now == "default" else "plan" if now == "autoEdit" and about["may_plan"] else "manual"
    left = line(" ", _MODES[now], ("Ctrl+Y" if now == "yolo" else f"Shift+Tab to {goal}", GREY))
    loaded = " · ".join(f"{count} {noun}{'s' * (count > 1)}" for noun, count in about["loaded"].items() if count)
    if loaded and width < _NARROW:
        return [left, BLANK, line((f"  {loaded}", GREY))]
    return [spread(left, (loaded, GREY), width - 1)]


def table(scene: Scene, width: int) -> Lines:
    """Its columns are spread evenly, and the last stands against the right edge."""
    about = scene.status.data
    others = {"branch": about["branch"]} if about["branch"] else {}
    others |= {"sandbox": "no sandbox" if about["is_trusted"] else "untrusted", "/model": _model(scene)}
    room = width - 2 - sum(max(map(len, column)) + _LEAST_GAP for column in others.items())
    columns = [("workspace (/directory)", _shortened(scene.folder, room)), *others.items()]
    widths = [max(line(text).cell_len for text in column) for column in columns]
    gap = max((width - 2 - sum(widths)) / (len(columns) - 1), 1)
    rows = []
    for texts, style in zip(zip(*columns, strict=True), (GREY, ""), strict=True):
        row = line(" ")
        for place, text in enumerate(texts):
            start = 1 + sum(widths[:place]) + round(gap * place)
            start += widths[place] - line(text).cell_len if place == len(texts) - 1 else 0
            row = line(row, " " * (start - row.cell_len), (text, style))
        rows.append(row)
    return rows


def _model(scene: Scene) -> str:
    return _MODELS.get(scene.status.model, scene.status.model)


def _shortened(folder: str, room: int) -> str:
    """Folders go from the middle."""
    first, *rest = folder.removeprefix(os.sep).split(os.sep)
    root = os.sep * folder.startswith(os.sep) + first
    forms = [folder, *(os.path.join(root, "...", *rest[start:]) for start in range(1, len(rest)))]
    return next((form for form in forms if len(form) <= room), fitted(os.path.basename(folder), room).plain)
