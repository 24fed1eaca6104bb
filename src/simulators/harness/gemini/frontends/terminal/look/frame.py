"""The title, the banner, the transcript and the prompt."""

import os
from itertools import groupby

from simulators.harness.gemini.frontends.terminal.look import calls, dialogs, entries, footer, parts, summary
from simulators.harness.gemini.frontends.terminal.look.parts import ACCENT, BORDER, GREEN, GREY, RED, YELLOW
from simulators.harness.services.terminal import Dialog, Entry, Scene
from simulators.harness.services.terminal.real.lines import BLANK, Lines, editing, fitted, line, rule
from simulators.harness.services.terminal.real.look import Look

_TITLE_LENGTH = 80
_LONGEST_PASTE, _MOST_PASTED_LINES = 500, 5
_MOST_QUEUED = 3
_LEADS = {"default": (" > ", ACCENT), "autoEdit": (" > ", YELLOW), "plan": (" > ", GREEN), "yolo": (" * ", RED)}
_SHORTCUTS = (" Shortcuts", " Shift+Tab cycle mode", " Ctrl+Y YOLO mode", " Double Esc clear")


class GeminiLook(Look):
    process_name = "node"
    second_press_seconds = 3.0
    interrupt_is_first_press = True
    second_escape_seconds = 0.5
    burst_seconds = 0.03
    shortest_burst = 1
    joins_queued_with = "\n\n"
    backslash_breaks_line = True

    def pasted(self, text: str, number: int) -> str:
        if (count := text.count("\n") + 1) > _MOST_PASTED_LINES:
            return f"[Pasted Text: {count} lines]"
        return f"[Pasted Text: {len(text)} chars]" if len(text) > _LONGEST_PASTE else text

    def is_fullscreen(self, scene: Scene) -> bool:
        return False

    def title(self, scene: Scene) -> str:
        state = "◇  Ready"
        if scene.state == "working":
            state = "✋  Action Required" if scene.dialog else "✦  Working…"
        name = scene.status.data.get("title") or os.path.basename(scene.cwd)
        return f"{state} ({fitted(name, _TITLE_LENGTH - len(state) - 3).plain})".ljust(_TITLE_LENGTH)

    def transcript(self, scene: Scene, width: int) -> Lines:
        lines = list(self.banner(scene, width))
        follows_calls = False
        for are_calls, grouped in groupby(entries.shown(scene), lambda entry: entry.kind == "tool"):
            group = list(grouped)
            if are_calls:
                lines += [BLANK, *calls.lines_of(group, width)]
            else:
                lines += [BLANK] if follows_calls and lines[-1] is not BLANK else []
                lines += [row for entry in group for row in self.entry(entry, scene, width)]
            follows_calls = are_calls
        return lines

    def banner(self, scene: Scene, width: int) -> Lines:
        return parts.heading(scene.version, scene.status.data["auth"])

    def entry(self, entry: Entry, scene: Scene, width: int) -> Lines:
        return entries.lines_of(entry, scene, width)

    def prompt(self, scene: Scene, width: int) -> Lines:
        edge = rule("─", width, BORDER)
        shortcuts = [edge, *map(line, _SHORTCUTS)] if scene.status.data["shows_shortcuts"] else []
        hint = f"Press Ctrl+{scene.leaving[-1].upper()} again to exit." if scene.leaving else scene.hint
        placeholder = ("  Type your message or @path/to/file", GREY)
        draft = editing(scene.draft, width - 1, _LEADS[scene.status.mode], placeholder, "reverse")
        return [
            BLANK,
            *_queued(scene, width),
            *shortcuts,
            line((f" {hint}", YELLOW)) if hint else BLANK,
            footer.working(scene, width),
            edge,
            *footer.mode(scene, width),
            *parts.band(draft, width, scene.status.data["has_true_colour"]),
            *footer.table(scene, width),
        ]

    def dialog(self, scene: Scene, dialog: Dialog, width: int) -> Lines:
        has_gap = any(entry.kind != "tool" for entry in list(entries.shown(scene))[-1:])
        return [*[BLANK] * has_gap, *dialogs.lines_of(dialog, scene, width)]

    def farewell(self, scene: Scene, width: int) -> Lines:
        """However the person has left, it reads as `/quit`. After a signal there is none."""
        if not (stats := scene.status.data["summary"]):
            return []
        command = parts.sent("/quit", width, scene.status.data["has_true_colour"])
        return [*command, *summary.lines_of(stats, scene.status.session_id, width), BLANK]


def _queued(scene: Scene, width: int) -> Lines:
    if not scene.queued:
        return []
    rows = [" ".join(prompt.split()) for prompt in scene.queued[:_MOST_QUEUED]]
    rows += [f"... (+{more} more)"] if (more := len(scene.queued) - len(rows)) else []
    return [
        BLANK,
        line(("  Queued (press ↑ to edit):", "dim")),
        *(fitted((f"    {row}", "dim"), width) for row in rows),
    ]
