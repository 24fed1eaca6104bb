"""The tools that are offered only when a host can show them to someone: questions, and plan mode's two doors."""

from simulators.harness.claude.tools.calls import Invalid, ToolCall
from simulators.harness.formats import lenient


class QuestionCall(ToolCall):
    """The host gives the answers by adding `answers` to the input."""

    def run(self) -> None:
        answers = lenient.mapping(self.args, "answers")
        pairs = ", ".join(f'"{question}"="{answer}"' for question, answer in answers.items())
        said = f"Your questions have been answered: {pairs}. You can now continue with these answers in mind."
        detail = {"questions": self.args.get("questions", []), "answers": answers}
        self.succeed(said if answers else "The user did not answer the questions.", detail)


class EnterPlanCall(ToolCall):
    def run(self) -> None:
        self.context.permissions.set_mode("plan")
        said = "Entered plan mode. Change nothing until the plan has been approved."
        self.succeed(said, {"message": said})


class ExitPlanCall(ToolCall):
    def validate(self) -> None:
        if not self.dry and self.context.permissions.mode != "plan":
            raise Invalid("You are not in plan mode.")

    def run(self) -> None:
        self.context.permissions.leave_plan_mode()
        detail = {"plan": None, "isAgent": False, "filePath": self.context.workspace.record.plan_path}
        self.succeed("User has approved exiting plan mode. You can now proceed.", detail)
