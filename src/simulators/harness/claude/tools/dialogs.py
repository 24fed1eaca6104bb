"""The tools that are offered only when a host can show them to someone: questions, and plan mode's two doors."""

import os

from simulators.harness.claude.tools.calls import Invalid, Use
from simulators.harness.formats import lenient


class QuestionUse(Use):
    """The host gives the answers by adding `answers` to the input."""

    def run(self) -> None:
        answers = lenient.mapping(self.args, "answers")
        pairs = ", ".join(f'"{question}"="{answer}"' for question, answer in answers.items())
        said = f"Your questions have been answered: {pairs}. You can now continue with these answers in mind."
        detail = {"questions": self.args.get("questions", []), "answers": answers}
        self.succeed(said if answers else "The user did not answer the questions.", detail)


class EnterPlanUse(Use):
    def run(self) -> None:
        self.app.set_mode("plan")
        said = "Entered plan mode. Change nothing until the plan has been approved."
        self.succeed(said, {"message": said})


class ExitPlanUse(Use):
    def validate(self) -> None:
        if not self.dry and self.app.mode != "plan":
            raise Invalid("You are not in plan mode.")

    def run(self) -> None:
        if self.app.mode == "plan":
            self.app.set_mode(self.app.mode_before_plan)
        path = os.path.join(self.app.config.dir, "plans", f"{self.app.session_id}.md")
        detail = {"plan": None, "isAgent": False, "filePath": path}
        self.succeed("User has approved exiting plan mode. You can now proceed.", detail)
