"""Which class carries out each tool. A run without calls loads none of them."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from simulators.conversation import Call
from simulators.harness.claude.policy import tool_names
from simulators.harness.claude.tools.declarations import Declarations

if TYPE_CHECKING:
    from simulators.harness.claude.tools.approvals import Approver
    from simulators.harness.claude.tools.calls import ToolCall
    from simulators.harness.claude.tools.context import ToolContext


class Toolbox:
    def __init__(self, declarations: Declarations) -> None:
        self.declarations = declarations
        self.approver: Approver | None = None
        """A host or a person who can be asked about a call."""

    def use(self, context: ToolContext, call: Call) -> ToolCall:
        from simulators.harness.claude.tools import approvals

        return _class_of(call.name)(context, call, partial(approvals.settle, self.approver))


def _class_of(name: str) -> type[ToolCall]:
    from simulators.harness.claude.tools import (
        agents,
        calls,
        dialogs,
        edit,
        mcp,
        read,
        shell,
        skills,
        structured_output,
        task_stop,
        todos,
        tool_search,
    )
    from simulators.harness.claude.tools.search import calls as search

    classes: dict[str, type[ToolCall]] = {
        "Agent": agents.AgentCall,
        "AskUserQuestion": dialogs.QuestionCall,
        "Bash": shell.BashCall,
        "Edit": edit.EditCall,
        "EnterPlanMode": dialogs.EnterPlanCall,
        "ExitPlanMode": dialogs.ExitPlanCall,
        "Glob": search.GlobCall,
        "Grep": search.GrepCall,
        "Read": read.ReadCall,
        "Skill": skills.SkillCall,
        "TaskCreate": todos.CreateCall,
        "TaskGet": todos.GetCall,
        "TaskList": todos.ListCall,
        "TaskStop": task_stop.TaskStopCall,
        "TaskUpdate": todos.UpdateCall,
        "TodoWrite": todos.TodoWriteCall,
        "ToolSearch": tool_search.ToolSearchCall,
        "Write": edit.WriteCall,
        tool_names.OUTPUT_TOOL: structured_output.OutputCall,
    }
    return mcp.McpCall if name.startswith("mcp__") else classes.get(tool_names.canonical(name), calls.ToolCall)
