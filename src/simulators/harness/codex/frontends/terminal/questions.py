"""The dialog of `request_user_input`: one question after another."""

from simulators.conversation import JsonObject
from simulators.harness.services.terminal import Choice, Dialog, Screen
from simulators.harness.system.cancel import Interrupted

_OTHER = {"label": "None of the above", "description": "Optionally, add details in notes (tab)"}
_STEPS = {"left": -1, "right": 1}


def ask(screen: Screen, questions: list[JsonObject]) -> JsonObject:
    """The answers by id. It ends when every question has one."""
    answers: dict[int, list[str]] = {}
    place = 0
    while len(answers) < len(questions):
        options = [*questions[place]["options"], _OTHER]
        choices = [
            Choice(str(number), f"{option['label']}\t{option.get('description', '')}", takes_text="after_tab")
            for number, option in enumerate(options)
        ]
        facts = {"number": place + 1, "of": len(questions), "open": len(questions) - len(answers)}
        keys = {key: key for key in _STEPS}
        answer = screen.ask(Dialog("question", choices, subject=questions[place]["question"], data=facts, keys=keys))
        if answer.value == "no":
            raise Interrupted
        if answer.value not in _STEPS:
            notes = [f"user_note: {answer.text}"] if answer.text else []
            answers[place] = [options[int(answer.value)]["label"], *notes]
        place = (place + _STEPS.get(answer.value, 1)) % len(questions)
    pairs = [(question["question"], answers[number][0]) for number, question in enumerate(questions)]
    screen.notice(f"Questions {len(pairs)}/{len(pairs)} answered", "answers", {"pairs": pairs})
    return {question["id"]: {"answers": answers[number]} for number, question in enumerate(questions)}
