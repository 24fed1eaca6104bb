"""The banner, the working line, the prompt and the footer."""

from collections.abc import Iterator
from itertools import groupby

from simulators.harness.claude.frontends.terminal.look import calls, dialogs, entries
from simulators.harness.claude.frontends.terminal.look.parts import (
    CLAY,
    GREY,
    POINTER,
    PROMPT,
    RED,
    RULE,
    branch,
    counted,
)
from simulators.harness.services.terminal import Dialog, Entry, Scene
from simulators.harness.services.terminal.real.lines import (
    BLANK,
    Line,
    Lines,
    coloured,
    editing,
    fitted,
    line,
    rule,
    spread,
    wrapped,
)
from simulators.harness.services.terminal.real.look import SIMULATED, Look

_MODES = {
    "default": ("⏸ manual mode on", GREY),
    "acceptEdits": ("⏵⏵ accept edits on", "color(147)"),
    "plan": ("⏸ plan mode on", "color(73)"),
    "auto": ("⏵⏵ auto mode on", "color(220)"),
    "bypassPermissions": ("⏵⏵ bypass permissions on", RED),
    "dontAsk": ("⏵⏵ don't ask on", RED),
}
_EFFORTS = {"low": "○", "medium": "◐", "high": "●"}
_SPINNER = "·✢✳✶✻✽✻✶✳✢"
_FRAMES_A_SECOND = 8
_VERBS = ("Brewing", "Cogitating", "Crunching", "Forging", "Mulling", "Pondering", "Simmering", "Tinkering")
_CHARACTERS_A_TOKEN = 4
_LONGEST_PASTE, _MOST_PASTED_BREAKS = 800, 2


class ClaudeLook(Look):
    process_name = "claude"
    second_press_seconds = second_escape_seconds = 0.8
    burst_seconds, shortest_burst = 0.001, 63
    backslash_breaks_line = True
    takes_prompt_back = True

    def pasted(self, text: str, number: int) -> str:
        breaks = text.count("\n")
        if len(text) <= _LONGEST_PASTE and breaks <= _MOST_PASTED_BREAKS:
            return text
        return f"[Pasted text #{number} +{counted(breaks, 'line')}]" if breaks else f"[Pasted text #{number}]"

    def is_fullscreen(self, scene: Scene) -> bool:
        return scene.state != "starting"

    def title(self, scene: Scene) -> str:
        return "" if scene.state == "starting" else f"✳ {scene.status.data['title'] or 'Claude Code'}"

    def transcript(self, scene: Scene, width: int) -> Lines:
        lines = list(self.banner(scene, width))
        for is_folded, group in groupby(entries.shown(scene), calls.is_folded):
            if is_folded:
                lines += [BLANK, *calls.folded(list(group), scene, width)]
            else:
                lines += [row for entry in group for row in self.entry(entry, scene, width)]
        for prompt in scene.queued:
            lines += [BLANK, *wrapped(prompt, width, (f"{POINTER} ", GREY), GREY), *branch("Queued", width, GREY)]
        return lines

    def banner(self, scene: Scene, width: int) -> Lines:
        about = scene.status.data
        rows = (f"{about['model_title']} · {about['plan']}", scene.folder, SIMULATED)
        name = line(("  Claude Code", "bold"), (f" v{scene.version}", GREY))
        return [BLANK, name, *(fitted((f"  {row}", GREY), width) for row in rows)]

    def entry(self, entry: Entry, scene: Scene, width: int) -> Lines:
        return entries.lines_of(entry, scene, width)

    def prompt(self, scene: Scene, width: int) -> Lines:
        about, edge = scene.status.data, rule("─", width, RULE)
        effort = f"{_EFFORTS.get(about['effort'], '◉')} {about['effort']} · /effort"
        aside = effort if about["effort"] and not scene.entries else ""
        hint = spread(
            "", ("esc again to clear" if scene.pressed == "escape" and scene.draft.text else aside, GREY), width - 2
        )
        placeholder = ("Press up to edit queued messages", "dim") if scene.queued else ""
        draft = editing(scene.draft, width, PROMPT, placeholder, "reverse")
        status_line = [fitted(line("  ", coloured(row)), width) for row in about["status_line"].splitlines()]
        return [
            *_working(scene, width),
            hint,
            edge,
            *draft,
            edge,
            *status_line,
            fitted(line("  ", *_footer(scene)), width),
        ]

    def dialog(self, scene: Scene, dialog: Dialog, width: int) -> Lines:
        return dialogs.lines_of(dialog, scene, width)

    def farewell(self, scene: Scene, width: int) -> Lines:
        if not scene.status.session_id:
            return []
        command = " ".join(filter(None, ["claude", scene.status.data["resume_flags"], "--resume"]))
        return [
            BLANK,
            line(("Resume this session with:", "dim")),
            line((f"{command} {scene.status.session_id}", "dim")),
        ]


def _working(scene: Scene, width: int) -> Lines:
    """It gives way to an answer, once a whole line of that has come."""
    last, turn = scene.entries[-1] if scene.entries else Entry("prompt"), scene.turn
    is_streaming = last.kind == "text" and last.progress == "running" and "\n" in last.text
    if scene.state != "working" or turn.ended_at or is_streaming:
        return []
    if last.name == "retry":
        retry = last.data
        cause = " ".join(str(word) for word in (retry["error_status"], retry["error"]) if word)
        when = (
            f"retrying in {round(retry['retry_delay_ms'] / 1000)}s · attempt {retry['attempt']}/{retry['max_retries']}"
        )
        return [BLANK, fitted(line((f"✻ {cause}", RED), (f" · {when}", GREY)), width)]
    mark = _SPINNER[int(turn.seconds * _FRAMES_A_SECOND) % len(_SPINNER)]
    tokens = turn.characters // _CHARACTERS_A_TOKEN
    progress = f" ({entries.duration(turn.seconds)} · ↓ {tokens} tokens)" if tokens else ""
    return [BLANK, line((f"{mark} {turn.pick(_VERBS)}…", CLAY), (progress, GREY))]


def _footer(scene: Scene) -> Iterator[Line]:
    if scene.leaving:
        yield line((f"ctrl+{scene.leaving[-1]} again to exit", GREY))
        return
    yield line(_MODES[scene.status.mode])
    is_manual = scene.status.mode == "default"
    if not is_manual:
        yield line((" (shift+tab to cycle)", GREY))
    if scene.draft.text:
        return
    if scene.state == "working":
        yield line((" · esc to interrupt", GREY))
    elif is_manual and not scene.status.data["status_line"]:
        yield line((" · ? for shortcuts", GREY))
