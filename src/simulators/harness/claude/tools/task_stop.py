"""The TaskStop tool, which ends a command in the background."""

from simulators.conversation import compact_json
from simulators.harness.claude.tools.calls import Invalid, ToolCall
from simulators.harness.claude.tools.tasks import Task


class TaskStopCall(ToolCall):
    def validate(self) -> None:
        if not self._id:
            raise Invalid("Missing required parameter: task_id")
        if not self.dry and not self._task:
            raise Invalid(f"No task found with ID: {self._id}")

    def run(self) -> None:
        if not (task := self._task):
            self.fail(f"No task found with ID: {self._id}")
            return
        command = task.describe().get("command", task.description)
        task.stop()
        message = f"Successfully stopped task: {task.id} ({command})"
        detail = {"message": message, "task_id": task.id, "task_type": task.listing()["task_type"], "command": command}
        self.succeed(compact_json(detail), detail)

    @property
    def _id(self) -> str:
        return str(self.args.get("task_id") or self.args.get("shell_id", ""))

    @property
    def _task(self) -> Task | None:
        return next((task for task in self.context.tasks.running if task.id == self._id), None)
