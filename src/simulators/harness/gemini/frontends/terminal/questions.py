"""`ask_user` on the real screen: a page for each question and, when there are several, one to review the answers."""

from simulators.conversation import JsonObject
from simulators.harness.gemini.tools.events import Reply
from simulators.harness.services.terminal import Answer, Choice, Dialog, Screen

_TURNING = {"left": "back", "s-tab": "back", "right": "next", "c-i": "next"}
_STEPS = {"back": -1, "next": 1}


def ask(screen: Screen, args: JsonObject) -> Reply | None:
    """None when the person has dismissed it."""
    questions = args["questions"]
    answers: dict[int, str] = {}
    data = {"questions": questions, "answers": answers}
    keys = _TURNING if len(questions) > 1 else {}
    pages = [Dialog("question", _choices(q), data=data | {"page": n}, keys=keys) for n, q in enumerate(questions)]
    if keys:
        last = data | {"page": len(questions)}
        pages.append(Dialog("review", [Choice("submit", "")], data=last, is_numbered=False, keys=keys))
    page = 0
    while page < len(pages):
        dialog = pages[page]
        answer = screen.ask(dialog)
        if answer.value == dialog.refusal:
            return None
        if answer.value == "all":
            boxes = {index for index, choice in enumerate(dialog.choices) if choice.is_tick_box}
            dialog.ticked = set() if dialog.ticked == boxes else boxes
        elif given := _given(dialog, answer):
            answers[page] = given
        if answer.value in _STEPS:
            page = min(max(page + _STEPS[answer.value], 0), len(pages) - 1)
        elif answer.value != "all" and answer != Answer("own"):
            page += 1
    return Reply(answers=dict(sorted(answers.items())))


def _choices(question: JsonObject) -> list[Choice]:
    is_text, is_multiple = question["type"] == "text", bool(question.get("multiSelect"))
    placeholder = question.get("placeholder") or ("Enter your response" if is_text else "Enter a custom value")
    own = Choice("own", placeholder, takes_text="always")
    if is_text:
        return [own]
    if question["type"] == "yesno":
        return [Choice("0", "Yes"), Choice("1", "No"), own]
    options = enumerate(question.get("options", ()))
    listed = [Choice(str(index), option["label"], is_tick_box=is_multiple) for index, option in options]
    return [*listed, Choice("all", "All of the above"), own, Choice("done", "Done")] if is_multiple else [*listed, own]


def _given(dialog: Dialog, answer: Answer) -> str:
    if dialog.choices[0].is_tick_box:
        ticked = [dialog.choices[index].label for index in sorted(dialog.ticked)]
        return ", ".join(filter(None, [*ticked, dialog.draft.text.strip()]))
    return dialog.choices[int(answer.value)].label if answer.value.isdecimal() else answer.text
