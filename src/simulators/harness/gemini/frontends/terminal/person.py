"""The person at the terminal, who is asked about calls."""

from simulators.conversation import JsonObject
from simulators.harness.formats import lenient
from simulators.harness.gemini.conversation.project import Project
from simulators.harness.gemini.frontends.terminal import questions
from simulators.harness.gemini.policy.permissions import is_build_file
from simulators.harness.gemini.tools.events import Approval, Reply, ShownCall
from simulators.harness.gemini.tools.outcomes import Refusal
from simulators.harness.services.terminal import Choice, Dialog, Screen
from simulators.harness.system import files

_DECLINED = "[Operation Cancelled] Reason: User denied execution."
_FOR_THE_SESSION = "Allow for this session"
_LASTING = {
    "exec": [Choice("tool", _FOR_THE_SESSION)],
    "info": [Choice("tool", _FOR_THE_SESSION)],
    "edit": [Choice("edits", _FOR_THE_SESSION, ["s-tab"])],
    "mcp": [Choice("tool", "Allow tool for this session"), Choice("server", "Allow all server tools for this session")],
}
_APPROVALS: dict[str, Approval] = {"once": "once", "tool": "tool", "edits": "edits", "server": "server"}
_ABOUT_A_PLAN = [
    Choice("auto", "Yes, automatically accept edits"),
    Choice("manual", "Yes, manually accept edits"),
    Choice("feedback", "Type your feedback...", takes_text="always"),
]


class Person:
    def __init__(self, screen: Screen, project: Project) -> None:
        self.refusals = 0
        self._screen = screen
        self._project = project

    @property
    def is_planning(self) -> bool:
        return self._project.permissions.mode == "plan"

    def decide(self, use: ShownCall, details: JsonObject, place: str) -> Approval:
        """`place` is the call's among those of its reply. Raises `Refusal`."""
        approval: Approval | None
        if not self._screen.is_real or details["type"] in _LASTING:
            approval = self._ask(use, details, place)
        elif reply := (questions.ask(self._screen, use.args) if details["type"] == "ask_user" else self._judge(use)):
            use.reply, approval = reply, "once"
        else:
            approval = None
        if not approval:
            self.refusals += 1
            raise Refusal("cancelled", _DECLINED, "host")
        return approval

    def _ask(self, use: ShownCall, details: JsonObject, place: str) -> Approval | None:
        config, kind = self._project.config, details["type"]
        is_always_asked = kind == "edit" and is_build_file(details["fileName"])
        may_last = config.trusted and not config.settings.disables_always_allow and not is_always_asked
        choices = [
            Choice("once", "Allow once"),
            *(_LASTING.get(kind, ()) if may_last else ()),
            *([Choice("editor", "Modify with external editor")] if kind == "edit" else ()),
            Choice("no", "No, suggest changes (esc)"),
        ]
        dialog = Dialog(kind, choices, name=use.tool.title, subject=use.description, data=details | {"place": place})
        while (answer := self._screen.ask(dialog).value) == "editor":
            config.runtime.not_modelled("an external editor")
        return _APPROVALS.get(answer)

    def _judge(self, use: ShownCall) -> Reply | None:
        plan = files.read_optional(self._project.workspace.plan(lenient.text(use.args, "plan_filename")))
        dialog = Dialog("plan", _ABOUT_A_PLAN, data={"plan": plan or ""})
        while (answer := self._screen.ask(dialog)).value == "feedback" and not answer.text:
            pass
        if answer.value == dialog.refusal:
            return None
        return Reply(mode="autoEdit" if answer.value == "auto" else "default", feedback=answer.text)
