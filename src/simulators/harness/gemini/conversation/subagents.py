"""Subagents: a conversation of its own inside one call, which ends when it calls `complete_task`."""

import os
import re
from collections.abc import Iterator, Sequence

from simulators.conversation import JsonObject, Message, Reply, Text
from simulators.harness.agent.endings import TurnOver
from simulators.harness.agent.loop import Agent
from simulators.harness.formats import globs, lenient
from simulators.harness.gemini.conversation.dialogue import Dialogue
from simulators.harness.gemini.conversation.project import App
from simulators.harness.gemini.frontends.output import Listener
from simulators.harness.gemini.settings import models
from simulators.harness.gemini.store.transcript import Transcript
from simulators.harness.gemini.tools.calls import Invalid, Use
from simulators.harness.gemini.tools.declarations import Outcome, declare
from simulators.harness.system import files

_LAST_CHANCE = "You have stopped calling tools without finishing. Call `complete_task` now."
_COMPLETE_TASK = declare("complete_task", "Complete Task", "Hand in the result. Nothing else ends the task.", "result")
_DEFAULT_MAX_TURNS = 30
_BUILT_IN: dict[str, JsonObject] = {
    "generalist": {"prompt": "Carry out the task."},
    "codebase_investigator": {
        "prompt": "Study the code.",
        "tools": ["list_directory", "read_file", "glob", "grep_search"],
    },
    "cli_help": {"prompt": "Answer questions about Gemini CLI.", "tools": []},
}


class _OnlyQuestions(Listener):
    """Of a subagent's work, only the calls that need approval reach whoever listens to its parent."""

    def __init__(self, parent: Listener) -> None:
        self._parent = parent

    def approve(self, use: Use, details: JsonObject) -> None:
        self._parent.approve(use, details)

    def result(self, use: Use) -> None:
        if use.was_asked_about:
            self._parent.result(use)


class Subagent(Dialogue):
    role = "subagent"

    def __init__(self, parent: Dialogue, name: str, definition: JsonObject) -> None:
        app, own_id = parent.app, parent.runtime.ids.uuid()
        path = os.path.join(app.project, "chats", app.transcript.session_id, f"{own_id}.jsonl")
        system = Message("system", [Text(definition["prompt"])])
        super().__init__(app, _OnlyQuestions(parent.listener), Transcript(app.config, own_id, path), system)
        self.agent = name
        self.activity: list[JsonObject] = []
        model = lenient.typed(definition, "model", default="inherit")
        self.model_name = parent.model_name if model == "inherit" else models.resolve(model)
        wanted = lenient.entries(definition, "tools") if "tools" in definition else ["*"]
        inherited = parent.tools.keys() - {"invoke_agent", "update_topic"}
        self.tools = {
            n: t for n, t in parent.tools.items() if n in inherited and any(globs.matches(w, n) for w in wanted)
        }
        self.tools[_COMPLETE_TASK.name] = _COMPLETE_TASK
        self._turns_left = lenient.typed(definition, "max_turns", default=_DEFAULT_MAX_TURNS)
        self._warned_of = ""

    def accept(self, prompt: Message) -> None:
        self.transcript.begin("subagent")
        self.remember(prompt)

    def prepare_step(self) -> Reply | None:
        self._turns_left -= 1
        if self._turns_left < 0 and not self._warned_of:
            self._warn("MAX_TURNS")
        return None

    def on_results(self, uses: Sequence[Use]) -> None:
        super().on_results(uses)
        self.activity += map(_activity, uses)
        if done := next((use for use in uses if isinstance(use, CompleteTaskUse) and not use.outcome.error), None):
            raise TurnOver("GOAL", done.args["result"])
        self._give_up_if_warned()

    def on_stop(self, reply: Reply) -> bool:
        self._give_up_if_warned()
        self._warn("ERROR_NO_COMPLETE_TASK_CALL")
        return True

    def _warn(self, reason: str) -> None:
        self._warned_of, self.answers_tools = reason, False
        self.remember(Message("user", [Text(_LAST_CHANCE)]))

    def _give_up_if_warned(self) -> None:
        if self._warned_of:
            raise TurnOver(self._warned_of, "Agent stopped calling tools but did not call 'complete_task'.")


class AgentUse(Use):
    # Subagents that ran together would draw their ids and times in an order that varies.
    takes_turns = True

    def validate(self) -> None:
        if (name := self.args["agent_name"]) not in _definitions(self.app):
            raise Invalid(f"Subagent '{name}' not found.")

    def perform(self) -> Outcome:
        name = self.args["agent_name"]
        subagent = Subagent(self.dialogue, name, _definitions(self.app)[name])
        ending = Agent(subagent).run_turn(Message("user", [Text(self.args["prompt"])]))
        self.runtime.cancel.check()
        reason = ending.reason if ending.reason.isupper() else "ERROR"
        self.output = ending.message
        progress = {"isSubagentProgress": True, "agentName": name, "recentActivity": subagent.activity}
        display = {**progress, "state": "completed", "result": ending.message, "terminateReason": reason}
        content = f"Subagent '{name}' finished.\nTermination Reason: {reason}\nResult:\n{ending.message}"
        return Outcome([{"text": content}], display)


class CompleteTaskUse(Use):
    def perform(self) -> Outcome:
        return Outcome("Result submitted and task completed.", "Result submitted and task completed.")


def _activity(use: Use) -> JsonObject:
    fields = {"id": use.call.id, "type": "tool_call", "content": use.call.name, "displayName": use.tool.title}
    status = "error" if use.outcome.error else "completed"
    return {**fields, "description": use.description, "args": use.call.arguments, "status": status}


def _definitions(app: App) -> dict[str, JsonObject]:
    config = app.config
    folders = [os.path.join(extension.path, "agents") for extension in app.extensions]
    folders += [os.path.join(config.folder, "agents"), config.project_path("agents")]
    return _BUILT_IN | {found["name"]: found for folder in folders for found in _read_folder(folder)}


def _read_folder(folder: str) -> Iterator[JsonObject]:
    """Markdown files, with the agent's settings in their front matter and its prompt below."""
    for name in sorted(os.listdir(folder)) if os.path.isdir(folder) else ():
        text = files.read_optional(os.path.join(folder, name)) if name.endswith(".md") else None
        if parts := re.match(r"(?s)---\r?\n(.*?)\r?\n---(.*)", text or ""):
            import yaml

            try:
                settings = yaml.safe_load(parts[1])
            except (yaml.YAMLError, ValueError, RecursionError):
                continue
            if lenient.text(settings, "name"):
                yield {**settings, "prompt": parts[2].strip()}
