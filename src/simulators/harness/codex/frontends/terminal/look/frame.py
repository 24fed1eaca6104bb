"""The banner, the working line, the prompt and the footer."""

from collections.abc import Iterator, Sequence

from simulators.conversation import Usage
from simulators.harness.codex.frontends.terminal.look import dialogs, entries
from simulators.harness.codex.frontends.terminal.look.parts import (
    AMBER,
    BULLET,
    FOLDER,
    MODEL,
    POINTER,
    RULE,
    TITLE,
    branch,
    counted,
    duration,
)
from simulators.harness.services.terminal import Dialog, Entry, Scene
from simulators.harness.services.terminal.real.lines import (
    BLANK,
    Line,
    Lines,
    editing,
    fitted,
    line,
    rule,
    spread,
    wrapped,
)
from simulators.harness.services.terminal.real.look import SIMULATED, Look

_SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
_FRAMES_A_SECOND = 8
_BURST_SECONDS = 0.12
_LONGEST_PASTE = 1000
_STEERING = "Messages to be submitted after next tool call (press esc to interrupt and send immediately)"


class CodexLook(Look):
    process_name = "codex"
    shows_cursor = True
    second_press_seconds = 0
    queues_with_tab = True

    def __init__(self, project: str, is_inline: bool, has_daemon: bool, minds_bursts: bool) -> None:
        self._project = project
        self._is_inline = is_inline
        self._has_daemon = has_daemon
        self.burst_seconds = _BURST_SECONDS if minds_bursts else 0

    def pasted(self, text: str, number: int) -> str:
        return text if len(text) <= _LONGEST_PASTE else f"[Pasted Content {len(text)} chars]"

    def is_fullscreen(self, scene: Scene) -> bool:
        return not self._is_inline

    def title(self, scene: Scene) -> str:
        if scene.state == "starting":
            return ""
        names = " | ".join(filter(None, [scene.status.data["title"], self._project]))
        if not _is_working(scene) or (scene.dialog and scene.dialog.kind == "new"):
            return names
        if scene.dialog:
            return f"[ {'!.'[int(scene.turn.seconds) % 2]} ] Action Required | {names}"
        return f"{_SPINNER[int(scene.turn.seconds * _FRAMES_A_SECOND) % len(_SPINNER)]} {names}"

    def transcript(self, scene: Scene, width: int) -> Lines:
        return [*self.banner(scene, width), *entries.transcript(scene, width, self._is_inline)]

    def banner(self, scene: Scene, width: int) -> Lines:
        name = line(("  >_ ", "dim"), ("OpenAI Codex", "bold"), (f" (v{scene.version})", "dim"))
        rows = [fitted((f"     {row}", "dim"), width) for row in (scene.folder, SIMULATED)]
        yolo = line(("  permissions: ", "dim"), ("YOLO mode", "bold magenta"))
        return [BLANK, name, *rows, *[yolo] * scene.status.data["is_yolo"]]

    def entry(self, entry: Entry, scene: Scene, width: int) -> Lines:
        return entries.lines_of(entry, scene, width)

    def prompt(self, scene: Scene, width: int) -> Lines:
        edge = rule("─", width, RULE)
        return [
            *_working(scene, width),
            *_waiting(_STEERING, scene.status.data["unheard"], width),
            *_waiting("Queued follow-up inputs", scene.queued, width),
            BLANK,
            edge,
            *editing(scene.draft, width, (f"{POINTER} ", "bold"), ("Ask Codex to do anything", "dim")),
            edge,
            fitted(_status_line(scene), width),
            spread(f"  {_hint(scene)}", _state(scene), width),
        ]

    def dialog(self, scene: Scene, dialog: Dialog, width: int) -> Lines:
        return dialogs.lines_of(dialog, scene, width)

    def farewell(self, scene: Scene, width: int) -> Lines:
        identifier, title = scene.status.session_id, scene.status.data["title"]
        if not identifier:
            return []
        command, usage = f"  codex resume {identifier}", _usage(scene.status.data["usage"])
        if self._has_daemon:
            rows = ["Disconnected. No turn is running.", "To reconnect, run:", command, *usage]
        elif title:
            rows = [*usage, "To continue this session, run:", command, f"Or run codex resume --all and select {title}."]
        else:
            rows = [f"Session ID: {identifier}"]
        return [line(row) for row in rows]


def _is_working(scene: Scene) -> bool:
    return scene.state == "working" and not scene.turn.ended_at


def _is_streaming(scene: Scene) -> bool:
    return any(entry.kind == "text" and entry.progress == "running" for entry in scene.entries[-1:])


def _working(scene: Scene, width: int) -> Lines:
    """It gives way to an answer. A retry, or else the last line of a thought, takes the place of its word."""
    if not _is_working(scene) or _is_streaming(scene):
        return []
    seconds, last = scene.turn.seconds, scene.entries[-1] if scene.entries else Entry("prompt")
    thoughts = [entry.text for entry in scene.entries if entry.turn is scene.turn and entry.kind == "thought"]
    word, cause = "".join(thoughts[-1:]).strip().rpartition("\n")[2].strip("*") or "Working", ""
    if last.name == "retry":
        word, cause = last.data["notice"], last.data["reason"]
    progress = f" ({duration(seconds)} • esc to interrupt)"
    head = fitted(f"{'•◦'[int(seconds / 0.6) % 2]} {word}", width - len(progress))
    return [BLANK, line(head, (progress, "dim")), *(branch(cause[0].upper() + cause[1:], width) if cause else [])]


def _waiting(heading: str, prompts: Sequence[str], width: int) -> Iterator[Line]:
    if prompts:
        yield from (BLANK, *wrapped(heading, width, BULLET))
        yield from (fitted((f"  ↳ {prompt}", "dim"), width) for prompt in prompts)


def _status_line(scene: Scene) -> Line:
    about, model = scene.status.data, scene.status.model
    name = model.title().replace("Gpt", "GPT") if about["is_known"] else model
    title = line(" · ", (about["title"], TITLE)) if about["title"] else ""
    return line("  ", (f"{name} {about['effort']}", MODEL), " · ", (scene.folder, FOLDER), title)


def _hint(scene: Scene) -> str:
    if scene.draft.text:
        return "tab to queue message" if _is_working(scene) else ""
    return f"← for agents · {'esc to interrupt' if _is_streaming(scene) else '? for shortcuts'}"


def _state(scene: Scene) -> Line:
    mode = "Plan mode" + " (shift+tab to cycle)" * (not _is_working(scene)) if scene.status.mode == "plan" else ""
    warnings = sum(entry.name == "warning" for entry in scene.entries)
    if not warnings:
        return line((mode, "magenta"))
    return line((mode, "magenta"), " · " * bool(mode), "⚠ ", (counted(warnings, "warning"), AMBER), " · f2 to view")


def _usage(usage: Usage) -> list[str]:
    if not usage.total:
        return []
    fresh = usage.total - usage.output - usage.cache_read
    cached = f" (+ {usage.cache_read:,} cached)" if usage.cache_read else ""
    thought = f" (reasoning {usage.reasoning:,})" if usage.reasoning else ""
    return [f"Token usage: total={fresh + usage.output:,} input={fresh:,}{cached} output={usage.output:,}{thought}"]
