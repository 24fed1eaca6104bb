"""Asks the person at the terminal whether a call may run."""

from __future__ import annotations

import os
from collections.abc import Sequence
from threading import Timer
from typing import TYPE_CHECKING, NamedTuple

from simulators.conversation import JsonObject
from simulators.harness.claude.frontends.terminal import questions
from simulators.harness.claude.frontends.terminal.display import subject
from simulators.harness.claude.policy.decisions import Decision
from simulators.harness.claude.settings.flags import Mode
from simulators.harness.claude.tools import approvals, declarations
from simulators.harness.claude.tools.approvals import Approver, Ruling
from simulators.harness.claude.tools.files import ChangeCall
from simulators.harness.formats import lenient
from simulators.harness.services.terminal import Choice, Dialog, Screen
from simulators.harness.system import files

if TYPE_CHECKING:
    from simulators.harness.claude.tools.calls import ToolCall

_YES, _NO = Choice("yes", "Yes", takes_text="after_tab"), Choice("no", "No", takes_text="after_tab")
_ACCEPT_EDITS = "accept edits (auto-approve file edits and common file commands) for this session (shift+tab)"
_AUTO = "auto mode · auto mode handles these prompts for you"
_REFUSED_WITH = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n"


class _Offer(NamedTuple):
    """A choice, and what it allows for the future."""

    choice: Choice
    updates: Sequence[JsonObject] = ()


class Person(Approver):
    def __init__(self, screen: Screen) -> None:
        self._screen = screen
        self.remarks: list[str] = []
        """What the model is still to be told, after the results."""

    def decide(self, use: ToolCall, decision: Decision) -> Ruling:
        if ruling := approvals.ask_hooks(use, decision):
            return ruling
        reminder = Timer(approvals.REMINDER_SECONDS, approvals.remind, [use, "Claude needs your permission"])
        reminder.start()
        try:
            if not self._screen.is_real:
                return self._ask(use, "tool", [_Offer(_YES), _Offer(_NO)], {})
            if use.name == "AskUserQuestion":
                return questions.ask(self._screen, use.args)
            if use.name == "ExitPlanMode":
                return self._ask_about_plan(use)
            return self._ask(use, "tool", _offers(use, decision), _facts(use))
        finally:
            reminder.cancel()

    def _ask_about_plan(self, use: ToolCall) -> Ruling:
        path = use.context.workspace.record.plan_path
        if plan := files.read_optional(path) or lenient.text(use.args, "plan"):
            offers = [
                _switch("auto", "Yes, and use auto mode"),
                _switch("default", "Yes, manually approve edits"),
                _Offer(Choice("no", "Tell Claude what to change", takes_text="always")),
            ]
        else:
            yes = "Yes, and switch to default (ask each time) for this session"
            offers = [_switch("default", yes), _Offer(Choice("no", "No"))]
        return self._ask(use, "plan", offers, {"plan": plan})

    def _ask(self, use: ToolCall, kind: str, offers: Sequence[_Offer], facts: JsonObject) -> Ruling:
        """A no without words also ends the turn, so that the person can say what to do instead."""
        choices = [offer.choice for offer in offers]
        answer = self._screen.ask(Dialog(kind, choices, name=use.name, subject=subject(use.args), data=facts))
        if answer.value == "no" and not answer.text:
            return Ruling(False, interrupts=True)
        if answer.value == "no":
            self.remarks += [f"[Tool call refused by user] {answer.text}"] if kind == "tool" else []
            return Ruling(False, _REFUSED_WITH + answer.text)
        if answer.text:
            self._screen.queue(answer.text)
        return Ruling(True, updated_permissions=next(o.updates for o in offers if o.choice.value == answer.value))


def _offers(use: ToolCall, decision: Decision) -> list[_Offer]:
    offers, mode = [_Offer(_YES)], use.context.permissions.mode
    if isinstance(use, ChangeCall):
        if decision.suggestions:
            offers.append(
                _Offer(Choice("always", f"Yes, and switch to {_ACCEPT_EDITS}", ["s-tab"]), decision.suggestions)
            )
    elif lasting := [update for update in decision.suggestions if update["type"] != "setMode"]:
        offers.append(_Offer(Choice("always", _always(use, lasting[0])), lasting))
    if use.name == "Bash" and mode != "auto" and decision.kind not in ("hook", "rule"):
        offers.append(_switch("auto", f"Yes, and switch to {_AUTO}"))
    no = Choice("no", "No, and tell Claude what to do differently") if use.name == "WebFetch" else _NO
    return [*offers, _Offer(no)]


def _switch(mode: Mode, label: str) -> _Offer:
    return _Offer(Choice(mode, label), [{"type": "setMode", "mode": mode, "destination": "session"}])


def _always(use: ToolCall, update: JsonObject) -> str:
    if folders := lenient.strings(update, "directories"):
        return f"Yes, and always allow access to {folders[0]} from this project"
    rules = lenient.objects(update, "rules")
    contents = [lenient.text(rule, "ruleContent") for rule in rules]
    if rules[0]["toolName"] == "Read":
        return f"Yes, allow reading from {os.path.dirname(contents[0][1:])} during this session"
    if use.name == "WebFetch":
        return f"Yes, and don't ask again for {contents[0].removeprefix('domain:')}"
    if use.name == "Bash" and len(contents) == 1:
        return f"Yes, and don\N{RIGHT SINGLE QUOTATION MARK}t ask again for: {contents[0]}"
    what = " and ".join(content.removesuffix(" *") for content in contents) or _mcp_title(use) or use.name
    return f"Yes, and don't ask again for {what} commands in {use.context.config.cwd}"


def _facts(use: ToolCall) -> JsonObject:
    facts: JsonObject = {"input": use.args, "mcp_title": _mcp_title(use)}
    if facts["mcp_title"]:
        facts["about"] = lenient.text(use.context.declarations.servers.tools[use.name][1], "description")
    return facts | ({"patch": use.preview()} if isinstance(use, ChangeCall) else {})


def _mcp_title(use: ToolCall) -> str:
    found = use.context.declarations.servers.tools.get(use.name)
    return f"{found[0].name} — {declarations.title(found[1])}" if found else ""
