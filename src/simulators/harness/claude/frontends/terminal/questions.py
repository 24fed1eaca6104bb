"""`AskUserQuestion` on the real screen: a page for each question, and one to submit them."""

from simulators.conversation import JsonObject
from simulators.harness.claude.tools.approvals import Ruling
from simulators.harness.formats import lenient
from simulators.harness.services.terminal import Answer, Choice, Dialog, Screen

_TURNING = {"left": "back", "s-tab": "back", "right": "next", "c-i": "next"}
_OTHER = Choice("other", "Type something else", takes_text="always")
_DECLINED = Ruling(is_allowed=False, interrupts=True)


def ask(screen: Screen, args: JsonObject) -> Ruling:
    questions = lenient.objects(args, "questions")
    has_review = len(questions) != 1 or bool(questions[0].get("multiSelect"))
    answers: dict[str, str] = {}
    data = {"questions": questions, "answers": answers, "has_review": has_review}
    keys = _TURNING if has_review else {}
    pages = [Dialog("question", _choices(q), data=data | {"page": n}, keys=keys) for n, q in enumerate(questions)]
    if has_review:
        choices = [Choice("submit", "Submit answers"), Choice("no", "Cancel")]
        pages.append(Dialog("question", choices, data=data | {"page": len(questions)}, keys=keys))
    page = 0
    while page < len(pages):
        answer = screen.ask(pages[page])
        if answer.value == "no":
            return _DECLINED
        if page < len(questions) and (given := _given(pages[page], answer)):
            answers[lenient.text(questions[page], "question")] = given
        if answer.value == "back":
            page = max(page - 1, 0)
        elif answer.value == "next":
            page = min(page + 1, len(pages) - 1)
        elif answer != Answer("other"):
            page += 1
    return Ruling(is_allowed=True, updated_input=args | {"answers": answers})


def _choices(question: JsonObject) -> list[Choice]:
    is_multiple = bool(question.get("multiSelect"))
    labels = [lenient.text(option, "label") for option in lenient.objects(question, "options")]
    choices = [Choice(str(index), label, is_tick_box=is_multiple) for index, label in enumerate(labels)]
    return [*choices, _OTHER, *([Choice("next", "Next")] if is_multiple else [])]


def _given(dialog: Dialog, answer: Answer) -> str:
    if dialog.choices[0].is_tick_box:
        ticked = [dialog.choices[index].label for index in sorted(dialog.ticked)]
        return ", ".join(filter(None, [*ticked, dialog.draft.text.strip()]))
    return dialog.choices[int(answer.value)].label if answer.value.isdecimal() else answer.text
