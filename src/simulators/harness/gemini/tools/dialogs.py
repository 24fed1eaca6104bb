"""The tools whose whole work is a person's answer: questions, and the approval of a plan."""

import os

from simulators.conversation import JsonObject, compact_json
from simulators.harness.gemini.policy.rules import Mode
from simulators.harness.gemini.tools.calls import ToolCall
from simulators.harness.gemini.tools.outcomes import InvalidArguments, Outcome
from simulators.harness.system import files

_FEWEST_OPTIONS, _MOST_OPTIONS = 2, 4
_MODE_NAMES: dict[Mode, str] = {
    "default": "Default mode (edits will require confirmation)",
    "autoEdit": "Auto-Edit mode (edits will be applied automatically)",
    "yolo": "YOLO mode (all tool calls auto-approved)",
}


def switching_to(mode: Mode) -> str:
    """What the model is told when planning is over."""
    return f"Switching to {_MODE_NAMES[mode]}."


class AskCall(ToolCall):
    def validate(self) -> None:
        if not self.args["questions"]:
            raise InvalidArguments("At least one question is required.")
        for number, question in enumerate(self.args["questions"], 1):
            count = len(question.get("options", ()))
            if question["type"] == "choice" and count < _FEWEST_OPTIONS:
                raise InvalidArguments(f"Question {number}: type='choice' requires 'options' array with 2-4 items.")
            if question["type"] == "choice" and count > _MOST_OPTIONS:
                raise InvalidArguments(f"Question {number}: 'options' array must have at most 4 items.")

    def confirmation(self) -> JsonObject:
        return {"type": "ask_user", "title": "Ask User"}

    def perform(self) -> Outcome:
        answers, rows = self.reply.answers, ["**User answered:**"]
        for place, answer in answers.items():
            question = self.args["questions"][place]
            rows += [f"  {question['header']}: {question['question']}", f"    → {answer}"]
        display = "\n".join(rows) if answers else "User submitted without answering questions."
        return Outcome(compact_json({"answers": {str(place): answer for place, answer in answers.items()}}), display)


class ExitPlanCall(ToolCall):
    takes_turns = True
    _problem = ""

    @property
    def description(self) -> str:
        return f"Requesting plan approval for: {self._path}"

    def validate(self) -> None:
        name, folder = self.args["plan_filename"], self.context.workspace.plans_folder
        if not name.strip():
            raise InvalidArguments("plan_filename is required.")
        if "\0" in name or not files.is_inside(self._path, folder):
            where = f"within the designated plans directory ({folder})"
            raise InvalidArguments(f"Access denied: plan path ({name}) must be {where}.")

    def confirmation(self) -> JsonObject:
        """The plan is looked for only when somebody is to be asked about it."""
        self._problem = "" if self.dry else self._why_no_plan()
        return {} if self._problem else {"type": "exit_plan_mode", "title": "Plan Approval"}

    def perform(self) -> Outcome:
        if self._problem:
            return Outcome(self._problem, "Error: Invalid plan")
        if feedback := self.reply.feedback:
            content = f"Plan rejected. User feedback: {feedback}\n\nThe plan is stored at: {self._path}\nRevise it."
            return Outcome(content, f"Feedback: {feedback}")
        mode: Mode = self.reply.mode if self.config.is_attended else "yolo"
        self.context.switch_mode(mode)
        stored = f"The approved implementation plan is stored at: {self._path}\nFollow it."
        return Outcome(f"Plan approved. {switching_to(mode)}\n\n{stored}", f"Plan approved: {self._path}")

    @property
    def _path(self) -> str:
        return self.context.workspace.plan(str(self.args.get("plan_filename", "")))

    def _why_no_plan(self) -> str:
        if not os.path.isfile(self._path):
            return f"Plan file does not exist: {self.args['plan_filename']}. Write it first."
        return "" if files.read_text(self._path).strip() else "Plan file is empty. Write it first."
