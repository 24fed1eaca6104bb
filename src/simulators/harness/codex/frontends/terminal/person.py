"""Asks the person at the terminal whether a call may run, and puts the model's questions."""

from simulators.conversation import JsonObject
from simulators.harness.codex.frontends.terminal import questions
from simulators.harness.codex.frontends.terminal.display import Display, call_of
from simulators.harness.codex.policy import shell_syntax
from simulators.harness.codex.policy.approvals import Question, Ruling
from simulators.harness.codex.settings.config import Config
from simulators.harness.services.terminal import Choice, Dialog, Screen
from simulators.harness.system import files

_YES = Choice("yes", "Yes, proceed (y)", ["y"])
_NO = Choice("no", "No, and tell Codex what to do differently (esc)", ["n"])
_FOR_MCP = (
    Choice("yes", "Allow\tRun the tool and continue"),
    Choice("session", "Allow for this session\tAsk no more in this session"),
    Choice("always", "Always allow\tAsk no more, in later sessions either"),
    Choice("no", "Cancel\tCancel this tool call"),
)


class Person(Display):
    def __init__(self, screen: Screen, config: Config) -> None:
        super().__init__(screen)
        self._config = config

    def approves(self, question: Question) -> Ruling:
        """The only way to say no to a command or a patch also ends the turn."""
        if not self._screen.is_real:
            return Ruling("accept" if self._ask(question, [_YES]) == "yes" else "cancel")
        if question.item.kind == "command_execution":
            return self._about_command(question)
        if question.item.kind == "mcp_tool_call":
            return self._about_mcp_call(question)
        session = Choice("session", "Yes, and don't ask again for these files (a)", ["a"])
        answer = self._ask(question, [_YES, session, _NO])
        return Ruling("cancel" if answer == "no" else "accept", for_session=answer == "session")

    def asks(self, call_id: str, asked: list[JsonObject]) -> JsonObject:
        return questions.ask(self._screen, asked) if self._screen.is_real else {}

    def _about_command(self, question: Question) -> Ruling:
        """A command that a rule asks about is offered no rule of its own."""
        script, prefix = question.item.details["argv"][-1], question.proposed_prefix
        start = script if prefix == question.item.details["argv"] else shell_syntax.join(prefix)
        always = Choice("always", f"Yes, and don't ask again for commands that start with `{start}` (p)", ["p"])
        answer = self._ask(question, [_YES, _NO] if question.by_rule or "\n" in start else [_YES, always, _NO])
        verdicts = {
            "yes": f"You approved codex to run {script} this time",
            "always": f"You approved codex to always run commands that start with {start}",
            "no": f"You canceled the request to run {script}",
        }
        self._screen.notice(verdicts[answer], "canceled" if answer == "no" else "approved")
        return Ruling("cancel" if answer == "no" else "accept", allowed_prefix=prefix if answer == "always" else ())

    def _about_mcp_call(self, question: Question) -> Ruling:
        if (answer := self._ask(question, list(_FOR_MCP))) == "no":
            return Ruling("decline", "user cancelled MCP tool call")
        server, tool = question.item.fields["server"], question.item.fields["tool"]
        saved = self._config.layers[0][1].get("mcp_servers", {})
        if answer == "always" and server in saved:
            saved[server] = files.merged(saved[server], {"tools": {tool: {"approval_mode": "approve"}}})
            self._config.save("mcp_servers", server, saved[server])
        return Ruling("accept", for_session=answer != "yes")

    def _ask(self, question: Question, choices: list[Choice]) -> str:
        item, args, by_rule = question
        call = call_of(item)
        assert call
        facts = item.fields | {"reason": by_rule or args.get("justification")}
        return self._screen.ask(Dialog(item.kind, choices, name=call[0], subject=call[1], data=facts)).value
