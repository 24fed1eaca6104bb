"""The terminal mode: codex's `Chat`, and what it draws on the shared screen."""

from simulators.harness.agent.endings import Ending
from simulators.harness.codex.conversation import prompts, warnings
from simulators.harness.codex.conversation.listener import Listener
from simulators.harness.codex.conversation.session import Session
from simulators.harness.codex.hooks.answers import Answer
from simulators.harness.codex.hooks.sources import Handler
from simulators.harness.codex.policy.approvals import Question, Ruling
from simulators.harness.codex.settings.config import Client, Config
from simulators.harness.codex.settings.flags import Invocation
from simulators.harness.codex.store.items import Item
from simulators.harness.codex.store.transcript import Origin, Thread
from simulators.harness.codex.tools.toolbox import Toolbox
from simulators.harness.runtime import Runtime
from simulators.harness.services import terminal
from simulators.harness.services.terminal import Choice, Dialog, Screen, Status

_CLIENT = Client("codex-tui", "cli")


def run(runtime: Runtime, invocation: Invocation) -> int:
    policy = invocation.last("--ask-for-approval")
    config = Config(runtime, invocation, overrides={"approval_policy": policy} if policy else {}, client=_CLIENT)
    runtime.cwd = config.cwd
    runtime.begin_run(config.home)
    screen = terminal.screen_for(runtime)
    chat = _Chat(runtime, config, _Display(screen), invocation.images)
    return terminal.run(runtime, screen, chat, "".join(invocation.positionals[:1]))


class _Chat(terminal.Chat):
    def __init__(self, runtime: Runtime, config: Config, listener: Listener, images: list[str]) -> None:
        self._runtime = runtime
        self._config = config
        self._listener = listener
        self._images = images
        self._sessions: list[Session] = []
        """The last is the current one. As in the real CLI, those that were cleared end only at the exit."""

    def status(self) -> Status:
        return Status(self._config.model.name)

    def start(self) -> None:
        self._open("startup")
        warnings.tell_of_thread(self._sessions[-1])
        for warning in warnings.about_turn(self._config):
            self._listener.warning(warning)

    def take_turn(self, prompt: str) -> Ending:
        images, self._images = self._images, []
        return self._sessions[-1].take_turn(prompts.user_message(prompt, images))

    def clear(self) -> None:
        self._open("clear")

    def compact(self, instructions: str) -> Ending:
        session = self._sessions[-1]
        session.begin_turn()
        ending = session.compact()
        session.finish_turn(ending)
        return ending

    def end(self) -> None:
        for session in reversed(self._sessions):
            session.close()

    def _open(self, origin: Origin) -> None:
        thread = Thread.start(self._runtime, self._config, keep=True, label="user")
        thread.origin = origin
        self._sessions.append(Session(self._runtime, self._config, thread, Toolbox(), self._listener))


class _Display(Listener):
    def __init__(self, screen: Screen) -> None:
        self._screen = screen
        self._streamed: set[Item] = set()

    def warning(self, message: str) -> None:
        self._screen.notice(message)

    def server_started(self, name: str, problem: str) -> None:
        if problem:
            self._screen.notice(f"MCP server {name} failed to start: {problem}")

    def item_started(self, item: Item) -> None:
        if call := _call(item):
            self._screen.tool(*call)

    def item_grew(self, item: Item, text: str, part: int = 0) -> None:
        if not _call(item):
            self._streamed.add(item)
            (self._screen.thought if item.kind == "reasoning" else self._screen.text)(text)

    def item_completed(self, item: Item) -> None:
        fields = item.fields
        if _call(item):
            output = fields.get("aggregated_output") or (fields.get("error") or {}).get("message") or fields["status"]
            self._screen.result(output, fields["status"] == "failed")
        elif "text" in fields:
            if item not in self._streamed:
                self.item_grew(item, fields["text"])
            self._streamed.discard(item)
            self._screen.end_line()

    def hook_finished(self, handler: Handler, subject: str, answer: Answer) -> None:
        if answer.notice:
            self._screen.notice(answer.notice)
        if answer.status != "Completed":
            self._screen.notice(f"{handler.event} hook {answer.status.lower()}: {answer.reason}")

    def retrying(self, notice: str, reason: str, status: int | None) -> None:
        self._screen.notice(f"{notice} ({reason})")

    def approves(self, question: Question) -> Ruling:
        """The real CLI's only way to say no also ends the turn."""
        call = _call(question.item)
        assert call
        dialog = Dialog("tool", [Choice("yes", "Yes")], name=call[0], subject=call[1])
        return Ruling("accept" if self._screen.ask(dialog).value == "yes" else "cancel")


def _call(item: Item) -> tuple[str, str] | None:
    """The name and the gist of a call to a tool; None for any other item."""
    fields = item.fields
    match item.kind:
        case "command_execution":
            return "exec_command", item.details["argv"][-1]
        case "file_change":
            return "apply_patch", ", ".join(change["path"] for change in fields["changes"])
        case "mcp_tool_call":
            return f"{fields['server']}.{fields['tool']}", ""
        case "collab_tool_call":
            return fields["tool"], fields["prompt"] or ""
    return None
