"""The dialogs."""

from collections.abc import Iterator

from simulators.harness.formats import lenient
from simulators.harness.gemini.frontends.terminal.look import parts
from simulators.harness.gemini.frontends.terminal.look.parts import BORDER, GREEN, GREY, YELLOW
from simulators.harness.services.terminal import Dialog, Scene
from simulators.harness.services.terminal.real.lines import (
    BLANK,
    Line,
    Lines,
    boxed,
    editing,
    fitted,
    line,
    spread,
    wrapped,
)

_FRAME = 4
_MOST_ROWS = 20
_EXPLANATIONS = {
    "auto": "Edits are then made unasked",
    "manual": "Each edit is then asked about",
    "all": "Select all options",
    "done": "Finish selection",
}


def lines_of(dialog: Dialog, scene: Scene, width: int) -> Lines:
    if dialog.kind == "trust":
        box = boxed(_trust(dialog, width - 2 - _FRAME), width - 2, YELLOW)
        return [*parts.heading(scene.version, dialog.data["auth"]), BLANK, *(line(" ", row) for row in box)]
    draw, colour = {
        "exec": (_change, BORDER),
        "edit": (_change, BORDER),
        "mcp": (_action, YELLOW),
        "info": (_action, YELLOW),
        "plan": (_plan, GREEN),
        "question": (_question, GREEN),
        "review": (_review, GREEN),
    }[dialog.kind]
    return boxed(draw(dialog, width - _FRAME), width, colour)


def _trust(dialog: Dialog, width: int) -> Lines:
    question = wrapped("Do you trust the files in this folder?", width, style="bold")
    why = wrapped("Its own settings, hooks, commands and servers are used only if you do.", width)
    return [BLANK, *question, BLANK, *why, BLANK, BLANK, *_choices(dialog, width), BLANK]


def _change(dialog: Dialog, width: int) -> Lines:
    """A command or an edit."""
    if dialog.kind == "exec":
        body, question = wrapped(dialog.data["command"].strip(), width - _FRAME), "Allow execution of [Shell]?"
    else:
        body, question = parts.diff(dialog.data["fileDiff"], width - _FRAME), "Apply this change?"
    header = _header(line((f"? {dialog.name}  ", "bold"), (dialog.subject, GREY)), dialog, width)
    box = boxed(parts.last_rows(body, _MOST_ROWS), width, BORDER)
    return [header, *box, *wrapped(question, width), BLANK, *_choices(dialog, width)]


def _action(dialog: Dialog, width: int) -> Lines:
    if dialog.kind == "mcp":
        server, tool = dialog.data["serverName"], dialog.data["toolName"]
        body = f'MCP Server: {server}\nTool: {tool}\n\nAllow execution of MCP tool "{tool}" from server "{server}"?'
    else:
        body = f"{dialog.data['prompt']}\nDo you want to proceed?"
    header = _header(line(("Action Required", "bold")), dialog, width)
    call = line(("?  ", YELLOW), (dialog.name, "bold"), (f" {dialog.subject}", GREY))
    return [header, BLANK, call, BLANK, *wrapped(body, width), BLANK, *_choices(dialog, width)]


def _header(title: Line, dialog: Dialog, width: int) -> Line:
    place = dialog.data["place"]
    return spread(fitted(title, width - len(place) - 1), (place, GREY), width) if place else title


def _choices(dialog: Dialog, width: int) -> Iterator[Line]:
    for index, choice in enumerate(dialog.choices):
        yield from wrapped(choice.label, width, _number(dialog, index), GREEN if index == dialog.selected else "")


def _number(dialog: Dialog, index: int) -> Line:
    return line((f"● {index + 1}. ", GREEN) if index == dialog.selected else f"  {index + 1}. ")


def _plan(dialog: Dialog, width: int) -> Lines:
    plan = parts.last_rows(wrapped(dialog.data["plan"].strip(), width, is_markdown=True), _MOST_ROWS)
    title = line(("Ready to start implementation?", "bold"))
    return [title, BLANK, *plan, BLANK, *_options(dialog, {}, width), BLANK, _keys(dialog)]


def _question(dialog: Dialog, width: int) -> Lines:
    question = dialog.data["questions"][dialog.data["page"]]
    asked = [*_tabs(dialog), *wrapped(question["question"], width, is_markdown=True)]
    if question["type"] == "text":
        field = editing(dialog.draft, width, "> ", (dialog.choices[0].label, GREY), "reverse")
        return [*asked, BLANK, *field, BLANK, BLANK, _keys(dialog)]
    if dialog.choices[0].is_tick_box:
        asked.append(line(("(Select all that apply)", GREY)))
    listed = enumerate(lenient.objects(question, "options") if question["type"] == "choice" else ())
    explanations = {str(index): option["description"] for index, option in listed}
    return [*asked, BLANK, *_options(dialog, explanations, width), BLANK, _keys(dialog)]


def _review(dialog: Dialog, width: int) -> Lines:
    answers = (
        wrapped(dialog.data["answers"].get(place, "(not answered)"), width, (f"{question['header']} → ", GREY))
        for place, question in enumerate(dialog.data["questions"])
    )
    keys = line(("Enter to submit · Tab/Shift+Tab to edit answers · Esc to cancel", GREY))
    rows = (row for answer in answers for row in answer)
    return [*_tabs(dialog), line(("Review your answers:", "bold")), BLANK, *rows, BLANK, keys]


def _tabs(dialog: Dialog) -> Lines:
    """With the dialog's title above them. A lone question has none."""
    title, data = [line(("Answer Questions", "bold")), BLANK], dialog.data
    if len(data["questions"]) == 1:
        return title
    tabs = [f"{'✓' if n in data['answers'] else '□'} {q['header']}" for n, q in enumerate(data["questions"])]
    styled = [(tab, "bold underline" if n == data["page"] else GREY) for n, tab in enumerate([*tabs, "≡ Review"])]
    return [*title, line("← ", line(" │ ").join(line(tab) for tab in styled), " →"), BLANK]


def _options(dialog: Dialog, explanations: dict[str, str], width: int) -> Iterator[Line]:
    boxes = {index for index, choice in enumerate(dialog.choices) if choice.is_tick_box}
    for index, choice in enumerate(dialog.choices):
        is_selected, is_own = index == dialog.selected, choice.takes_text == "always"
        is_ticked = bool(dialog.draft.text) if is_own else dialog.ticked >= ({index} if choice.is_tick_box else boxes)
        has_box = boxes and choice.value != "done"
        lead = line(_number(dialog, index), f"[{'x' if is_ticked else ' '}] " if has_box else " ")
        if is_own and is_selected:
            yield from editing(dialog.draft, width, lead, (choice.label, GREY), "reverse")
        else:
            label = (is_own and dialog.draft.text) or choice.label
            yield from wrapped(label, width, lead, GREEN if is_selected else GREY if is_own else "")
        if explanation := (_EXPLANATIONS | explanations).get(choice.value):
            yield from wrapped(explanation, width, " " * lead.cell_len, GREY)


def _keys(dialog: Dialog) -> Line:
    if dialog.is_writing:
        keys = "Enter to submit" + (" · Tab/Shift+Tab to switch questions" if dialog.keys else "")
    else:
        keys = "Enter to select · " + ("←/→ to switch questions" if dialog.keys else "↑/↓ to navigate")
    return line((f"{keys} · Esc to cancel", GREY))
