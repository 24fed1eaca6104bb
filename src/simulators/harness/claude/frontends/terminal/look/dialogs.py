"""The dialogs."""

import os
from collections.abc import Callable, Sequence
from urllib.parse import urlsplit

from simulators.conversation import compact_json
from simulators.harness.claude.frontends.terminal.look.parts import (
    BLUE,
    FAINT,
    GREY,
    POINTER,
    diff,
    listing,
    short_path,
)
from simulators.harness.formats import lenient
from simulators.harness.services.terminal import Dialog, Scene
from simulators.harness.services.terminal.real.lines import (
    BLANK,
    Line,
    Lines,
    editing,
    fitted,
    line,
    rule,
    with_cursor,
    wrapped,
)

_HEADING = f"bold {BLUE}"
_CONFIRM, _PROCEED = "enter to confirm · esc to cancel", "Do you want to proceed?"
_MOST_LISTED = 200
_OPENING = {
    "trust": ("Trust this folder?", "{cwd}\n\nIts settings and hooks will be obeyed."),
    "bypass": ("WARNING: Claude Code running in Bypass Permissions mode", "Nothing will be asked before it runs."),
    "resume": ("Resume session", "{cwd}"),
}


def lines_of(dialog: Dialog, scene: Scene, width: int) -> Lines:
    return [BLANK, *_KINDS.get(dialog.kind, _opening)(dialog, scene, width)]


def _opening(dialog: Dialog, scene: Scene, width: int) -> Lines:
    heading, words = _OPENING[dialog.kind]
    return [
        rule("─", width, BLUE),
        *wrapped(heading, width, " ", _HEADING),
        BLANK,
        *wrapped(words.format(cwd=scene.cwd), width, " "),
        BLANK,
        *_choices(dialog, width, 1),
        *_hint(_CONFIRM, width, 1),
    ]


def _tool(dialog: Dialog, scene: Scene, width: int) -> Lines:
    heading, under, body, question = _about_call(dialog, scene, width)
    dashes = rule("╌", width, FAINT)
    title, about = dialog.data["mcp_title"], dialog.data.get("about")
    hint = "esc to cancel" if dialog.is_amending else "tab to amend · esc to cancel"
    return [
        rule("─", width, BLUE),
        *wrapped(heading, width, " ", _HEADING),
        *(wrapped(under, width, " ", GREY) if under else []),
        BLANK,
        dashes,
        *body,
        dashes,
        *([fitted((row, GREY), width) for row in (f" About the {title} Tool:", f" │ {about}")] if about else []),
        BLANK,
        *wrapped(question, width, " "),
        *_choices(dialog, width, 1),
        *_hint(_CONFIRM if dialog.name == "WebFetch" else hint, width, 1),
    ]


def _about_call(dialog: Dialog, scene: Scene, width: int) -> tuple[str, str, Lines, str]:
    """The heading, the line under it, what stands between the dashes, and the question."""
    args, patch = dialog.data["input"], dialog.data.get("patch")
    path, file = short_path(dialog.subject, scene.cwd), os.path.basename(dialog.subject)
    match dialog.name:
        case "Bash":
            under = lenient.text(args, "description") or "Run shell command"
            return "Bash command", under, wrapped(dialog.subject, width, " "), _PROCEED
        case "Write" if patch is None:
            return (
                "Create file",
                path,
                listing(args["content"], width, 1, _MOST_LISTED),
                f"Do you want to create {file}?",
            )
        case "Write":
            return "Overwrite file", path, diff(patch or [], width, 1), f"Do you want to overwrite {file}?"
        case "Edit":
            return "Edit file", path, diff(patch or [], width, 0), f"Do you want to make this edit to {file}?"
        case "Read":
            return "Read file", "", wrapped(f"Read({path})", width, " "), _PROCEED
        case "WebFetch":
            under = f"Claude wants to fetch content from {urlsplit(dialog.subject).hostname}"
            body = wrapped("\n".join(f"{key}: {value}" for key, value in args.items()), width, " ")
            return "Fetch", under, body, "Do you want to allow Claude to fetch this content?"
    under = f"{dialog.data['mcp_title']} Tool: (MCP)" if dialog.data["mcp_title"] else dialog.name
    body = wrapped("\n".join(f"{key}: {compact_json(value)}" for key, value in args.items()), width, " ")
    return "Tool use", under, body, _PROCEED


def _plan(dialog: Dialog, scene: Scene, width: int) -> Lines:
    margin, dashes = "   ", line("  ", rule("╌", width - 4, FAINT))
    if plan := dialog.data["plan"]:
        about = [
            line(margin, ("Ready to code?", _HEADING)),
            line(margin, "Here is Claude's plan:"),
            BLANK,
            dashes,
            *wrapped(plan.strip(), width, margin, is_markdown=True),
            dashes,
            BLANK,
            line("  ", rule("─", width - 4, BLUE)),
            *wrapped("Would you like to proceed?", width, margin),
        ]
    else:
        about = [line(margin, ("Exit plan mode?", _HEADING)), BLANK, line(margin, "Claude wants to exit plan mode")]
    hint = _hint("esc to cancel" if plan else _CONFIRM, width, 3)
    return [rule("▔", width, BLUE), *about, BLANK, *_choices(dialog, width, 3), *hint]


def _question(dialog: Dialog, scene: Scene, width: int) -> Lines:
    questions, answers, page = (dialog.data[key] for key in ("questions", "answers", "page"))
    given = [(lenient.text(one, "header"), answers.get(one.get("question"))) for one in questions]
    tabs = [*(f"{header} ✔" if answer else header for header, answer in given), "Submit"]
    if dialog.data["has_review"]:
        top = line(*(line(" ", (f" {tab} ", "reverse" if n == page else "")) for n, tab in enumerate(tabs)))
    else:
        top = line(f" · {given[0][0]}")
    if page < len(questions):
        notes = [lenient.text(option, "description") for option in lenient.objects(questions[page], "options")]
        body = [*wrapped(lenient.text(questions[page], "question"), width, "  ", "bold")]
    else:
        notes, body = [], [*(fitted(f"  {header}:  {answer or ''}", width) for header, answer in given), BLANK]
    switch = "←/→ to switch · " if dialog.data["has_review"] else ""
    choose = "space to toggle" if dialog.choices[0].is_tick_box else "enter to select"
    hint = _hint(f"↑/↓ to navigate · {switch}{choose} · esc to cancel", width, 2)
    return [
        rule("─", width, BLUE),
        line(("  Ask", _HEADING), top),
        BLANK,
        *body,
        *_choices(dialog, width, 2, notes),
        *hint,
    ]


def _choices(dialog: Dialog, width: int, margin: int, notes: Sequence[str] = ()) -> Lines:
    lines: list[Line] = []
    for index, choice in enumerate(dialog.choices):
        is_selected = index == dialog.selected
        pointer = line((POINTER, BLUE)) if is_selected else line(" ")
        number = "   " if choice.value == "next" else f"{index + 1}. " if dialog.is_numbered else ""
        is_ticked = index in dialog.ticked or (choice.takes_text == "always" and dialog.draft.text)
        box = f"[{'✔' if is_ticked else ' '}] " if dialog.choices[0].is_tick_box and choice.value != "next" else ""
        if is_selected and dialog.is_writing:
            start = f"{choice.label}, " if dialog.is_amending else ""
            lead = line(" " * margin, pointer, (f" {number}", GREY), box, start)
            placeholder = "and tell Claude what to do next" if dialog.is_amending else choice.label
            lines += editing(dialog.draft, width, lead, (placeholder, "dim"), "reverse")
            continue
        lead = line(" " * margin, with_cursor(pointer) if is_selected else pointer, (f" {number}", GREY), box)
        label = dialog.draft.text if choice.takes_text == "always" and dialog.draft.text else choice.label
        lines += wrapped(label, width, lead, BLUE if is_selected else "")
        if note := "".join(notes[index : index + 1]):
            lines += wrapped(note, width, " " * lead.cell_len, GREY)
    return lines


def _hint(text: str, width: int, margin: int) -> Lines:
    return [BLANK, *wrapped(text, width, " " * margin, GREY)]


_KINDS: dict[str, Callable[[Dialog, Scene, int], Lines]] = {"tool": _tool, "plan": _plan, "question": _question}
