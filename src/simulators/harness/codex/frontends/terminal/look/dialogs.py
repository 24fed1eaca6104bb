"""The dialogs. In a choice's label, a tab comes before the words that stand in a second column."""

from collections.abc import Iterator

from simulators.conversation import compact_json
from simulators.harness.codex.frontends.terminal.look.parts import POINTER, counted
from simulators.harness.services.terminal import Dialog, Scene
from simulators.harness.services.terminal.real.lines import BLANK, Line, Lines, editing, line, wrapped

_CONFIRM, _SELECT = "Press enter to confirm or esc to cancel", "enter select · esc back"
_TRUST = "Trust this folder? Its settings can run code without asking. Your answer is saved."
# These are forms, whose choices are set in and have no empty row below them.
_FORMS = ("mcp_tool_call", "question")


def lines_of(dialog: Dialog, scene: Scene, width: int) -> Lines:
    heading, body, hint = _words(dialog, scene)
    is_form = dialog.kind in _FORMS
    return [
        BLANK,
        *wrapped(heading, width, "  ", "dim" if is_form else "bold"),
        *(wrapped(body, width, "  ") if body else []),
        BLANK,
        *_choices(dialog, width, "  " * is_form),
        *([BLANK, *editing(dialog.draft, width, f"  {POINTER} ", ("Add notes", "dim"))] if dialog.is_writing else []),
        *[BLANK] * (dialog.kind != "mcp_tool_call"),
        *wrapped(hint, width, "  ", "dim"),
        *[BLANK] * (is_form or scene.state == "starting"),
    ]


def _words(dialog: Dialog, scene: Scene) -> tuple[str, str, str]:
    """The heading, what stands right under it, and the hint at the foot."""
    facts = dialog.data
    match dialog.kind:
        case "command_execution":
            reason = f"Reason: {facts['reason']}\n\n" if facts["reason"] else ""
            body = f"\nEnvironment: local\n\n{reason}$ {dialog.subject}"
            return "Would you like to run the following command?", body, _CONFIRM
        case "file_change":
            places = "".join(f"\nDestination: {change['path']}" for change in facts["changes"])
            body = f"\nDescription: Apply proposed file edits{places}"
            return "Would you like to make the following edits?", body, _CONFIRM
        case "mcp_tool_call":
            given = sorted(facts["arguments"].items())
            rows = "".join(f"\n{key}: {v if isinstance(v, str) else compact_json(v)}" for key, v in given)
            question = f'Allow the {facts["server"]} MCP server to run tool "{facts["tool"]}"?'
            return "Field 1/1", f"{question}\n{rows}".rstrip(), "enter to submit | esc to cancel"
        case "question":
            sent = "all" if facts["of"] > 1 and facts["open"] == 1 else "answer"
            moving = " | ←/→ to navigate questions" * (facts["of"] > 1)
            heading = f"Question {facts['number']}/{facts['of']} ({facts['open']} unanswered)"
            return heading, dialog.subject, f"tab to add notes | enter to submit {sent}{moving} | esc to interrupt"
        case "plan":
            return "Implement this plan?", "", _SELECT
        case "new":
            return "Where should the new conversation run?", "", _SELECT
        case "trust":
            return "Folder access", f"{scene.cwd}\n\n{_TRUST}", "enter continue · esc back · ^c quit"
        case "hooks":
            body = f"{counted(facts['count'], 'hook')} {'is' if facts['count'] == 1 else 'are'} new or changed."
            return "Hooks need review", body, "enter confirm · esc skip"
    return f"{dialog.name.title()} a previous session", "", f"enter {dialog.name}   esc start new   ↑/↓ browse"


def _choices(dialog: Dialog, width: int, margin: str) -> Iterator[Line]:
    labels = [choice.label.partition("\t") for choice in dialog.choices]
    column = max(line(label).cell_len for label, _, _ in labels) + 2
    for index, (label, _, about) in enumerate(labels):
        is_selected = index == dialog.selected
        style = "bold reverse" if is_selected else ""
        lead = f"{POINTER if is_selected else ' '} " + f"{index + 1}. " * dialog.is_numbered
        text = label + " " * (column - line(label).cell_len) + about if about else label
        yield from wrapped(text, width, line(margin, (lead, style)), style)
