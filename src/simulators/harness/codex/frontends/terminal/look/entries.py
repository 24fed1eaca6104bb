"""The transcript. On the alternate screen a finished turn folds its work away, behind its closing line."""

import re
import time
from collections.abc import Iterator, Sequence
from itertools import groupby

from simulators.harness.codex.frontends.terminal.look import calls
from simulators.harness.codex.frontends.terminal.look.parts import AMBER, BULLET, POINTER, branch, duration
from simulators.harness.services.terminal import Entry, Scene
from simulators.harness.services.terminal.real.lines import BLANK, Line, Lines, line, wrapped

_COMMAND = r"/[\w:-]+(\s|$)|!"
_UNSHOWN = ("retry", "warning", "cleared")
_MARKS = {
    "approved": ("✔ ", "green"),
    "canceled": ("✗ ", "red"),
    "hook_message": ("↳ Hook · ", "dim"),
    "viewed_warning": ("⚠ ", AMBER),
}
_OF_A_HOOK = {"Blocked": "Blocked by hook", "Failed": "Hook failed", "Stopped": "Hook stopped"}
_INTERRUPTED = "Conversation interrupted - use /feedback if something went wrong"
_UNKNOWN = "Unknown command: "


def transcript(scene: Scene, width: int, is_inline: bool) -> Iterator[Line]:
    before = Entry("prompt")
    shown = (entry for stretch in _stretches(scene) for entry in (stretch if is_inline else _folded(stretch)))
    for is_summed_up, group in groupby(shown, lambda e: e.kind == "tool" and not (is_inline or calls.is_patch(e))):
        entries = list(group)
        if is_summed_up:
            stands_apart = before.kind == "prompt" or (len(entries) == 1 and entries[0].progress == "running")
            yield from [BLANK] * stands_apart + [calls.summary(entries, width)]
        else:
            yield from (row for entry in entries for row in lines_of(entry, scene, width))
        before = entries[-1]
        if calls.is_patch(before) and not is_inline:
            yield line(("    + Show details", "dim"))


def _stretches(scene: Scene) -> Iterator[list[Entry]]:
    """What is shown, cut before each prompt and after each closing. A verdict goes before its command."""
    stretch: list[Entry] = []
    before, is_command = Entry("prompt"), False
    for entry in scene.entries:
        if entry.kind == "prompt":
            yield stretch
            stretch, is_command = [], bool(re.match(_COMMAND, entry.text))
        is_said = before.kind == "error" and (entry.kind == "closing" or entry.name == "help")
        is_said |= is_command and entry.kind in ("prompt", "closing")
        if entry.kind == "text" and before.name == "retry" and stretch and stretch[-1].kind == "text":
            stretch[-1] = entry  # It takes the place of the answer that broke off.
        elif not is_said and entry.kind != "thought" and not (entry.kind == "notice" and entry.name in _UNSHOWN):
            is_verdict = entry.name in ("approved", "canceled") and before.kind == "tool"
            stretch.insert(len(stretch) - is_verdict, entry)
        if entry.kind == "closing":
            yield stretch
            stretch = []
        before = entry
    yield stretch


def _folded(stretch: Sequence[Entry]) -> Sequence[Entry]:
    if not stretch or stretch[0].kind != "prompt" or (closing := stretch[-1]).kind != "closing":
        return stretch
    answers = [entry for entry in stretch if entry.kind == "text" or entry.name == "plan"]
    kept = [entry for entry in stretch[1:-1] if entry.kind not in ("tool", "text") or entry in answers[-1:]]
    if len(kept) == len(stretch) - 2:
        return stretch
    return [stretch[0], Entry("notice", _worked(closing), "fold"), *kept]


def lines_of(entry: Entry, scene: Scene, width: int) -> Lines:
    return [BLANK, *_body(entry, scene, width)]


def _body(entry: Entry, scene: Scene, width: int) -> Lines:
    text, facts = entry.text, entry.data
    match entry.kind, entry.name:
        case "prompt", _:
            return [BLANK, *wrapped(text.strip(), width, (f"{POINTER} ", "bold dim")), BLANK]
        case "text", _:
            return wrapped(_prose(text), width, BULLET, is_markdown=True)
        case "tool", _:
            return calls.in_full(entry, scene.cwd, width)
        case "interrupted", _:
            return wrapped(_INTERRUPTED, width, "■ ", indent="")
        case "error", _ if text.startswith(_UNKNOWN):
            advice = 'Type "/" for a list of supported commands.'
            return wrapped(f"Unrecognized command '{text.removeprefix(_UNKNOWN)}'. {advice}", width, BULLET)
        case "error", _:
            return wrapped(text, width, ("■ ", "red"), "red", indent="")
        case ("closing", _) | (_, "compacted"):
            return wrapped(_worked(entry), width, "  ", "dim")
        case _, "fold":
            return wrapped(text, width, ("▸ ", "dim"), "dim")
        case _, "plan":
            plan = wrapped(_prose(text), width, "  ", is_markdown=True)
            return [line(BULLET, ("Proposed Plan", "bold")), BLANK, *plan]
        case _, "answers":
            pairs = ([*wrapped(q, width, "  • "), *wrapped(a, width, "    answer: ")] for q, a in facts["pairs"])
            return [line(BULLET, (text, "bold")), *(row for pair in pairs for row in pair)]
        case _, "hook":
            return [line(("• ", "bold red"), _OF_A_HOOK[facts["status"]]), *branch(facts["reason"], width, "")]
    return wrapped(text.rstrip(), width, _MARKS.get(entry.name, BULLET), indent="  ")


def _prose(text: str) -> str:
    """A heading keeps its marks, and a list gets bullets. Code between fences stays as it is."""
    pieces = re.split(r"(?ms)(^ *```.*?(?:^ *```|\Z))", text.strip("\n"))
    pieces[::2] = (re.sub(r"(?m)^#+ .*", r"**\g<0>**", re.sub(r"(?m)^( *)[-*] ", r"\1• ", p)) for p in pieces[::2])
    return "".join(pieces)


def _worked(closing: Entry) -> str:
    """That of a resumed turn brings its own times."""
    seconds = closing.data.get("seconds", closing.turn.seconds)
    clock = time.strftime("%H:%M", time.localtime(closing.data.get("ended_at", closing.turn.ended_at) / 1000))
    return f"Worked for {duration(seconds) if seconds >= 1 else '<1s'} • {clock}"
