"""codex's side of the terminal mode."""

from simulators.conversation import Message
from simulators.harness.agent.endings import Ended, Ending
from simulators.harness.codex.conversation import prompts, warnings
from simulators.harness.codex.conversation.steering import SteerableSession
from simulators.harness.codex.frontends.terminal.display import title_of
from simulators.harness.codex.frontends.terminal.person import Person
from simulators.harness.codex.settings.config import Config
from simulators.harness.codex.store.transcript import Origin, Thread
from simulators.harness.codex.tools.toolbox import Toolbox
from simulators.harness.runtime import Runtime
from simulators.harness.services import terminal
from simulators.harness.services.terminal import Choice, Dialog, Entry, Screen, Status

# The real CLI's, besides those of every fake. Only the first two are modelled.
_COMMANDS = """
    new plan
    agents apps copy diff experimental fast feedback fork goal hooks ide init keymap logout mcp memories mention model
    permissions plugins presets ps rename resume review skills status statusline stop theme title vim
"""
# The keys under `[tui]` that the real screen follows, or that change no marker.
_HEEDED = """
    alternate_screen animations disable_paste_burst model_availability_nux screen_reader_detection_done show_tooltips
    theme
"""
_AFTER_A_PLAN = (
    Choice("here", "Yes, implement this plan\tSwitch to Default and start coding"),
    Choice("afresh", "Yes, clear context and implement\tStart a fresh thread"),
    Choice("no", "No, stay in Plan mode\tContinue planning with the model"),
)
_PLACES = (Choice("here", "Use current Git worktree"), Choice("worktree", "Create new Git worktree"))
_IMPLEMENT = "Implement the plan."
_PLANNING_EFFORT = "medium"


class _TerminalSession(SteerableSession):
    screen: Screen
    unheard: list[str]
    """What was sent during the turn, until the model gets it."""

    def accept_steering(self, message: Message) -> None:
        self.announce(self.unheard.pop(0))
        super().accept_steering(message)

    def announce(self, prompt: str) -> None:
        """One that did not begin a turn of the screen's."""
        self.screen.add(Entry("prompt", prompt))
        self.runtime.recorder.write("stdin", {"text": f"{prompt}\n"})


class CodexChat(terminal.Chat):
    def __init__(
        self, runtime: Runtime, config: Config, screen: Screen, images: list[str], saved: Thread | None
    ) -> None:
        self._runtime = runtime
        self._config = config
        self._screen = screen
        self._person = Person(screen, config)
        self._images = images
        self._saved = saved
        self._usual_effort = config.settings.get("model_reasoning_effort")
        self._sessions: list[_TerminalSession] = []
        """The last is the current one. As in the real CLI, those that were cleared end only at the exit."""

    def status(self) -> Status:
        config, session = self._config, self._sessions[-1] if self._sessions else None
        data = {
            "effort": config.settings.get("model_reasoning_effort") or "default",
            "is_known": config.model.is_known,
            "is_yolo": (config.approval, config.sandbox) == ("never", "danger-full-access"),
            "title": title_of(session.thread) if session else "",
            "usage": session.thread.total if session else None,
            "unheard": list(session.unheard) if session else [],
        }
        mode = "plan" if config.is_planning else "default"
        return Status(config.model.name, mode, session.thread.id if session else "", data)

    def has_command(self, name: str) -> bool:
        return self._screen.is_real and name in _COMMANDS.split()

    def start(self) -> None:
        session = self._open("startup", self._saved)
        if self._screen.is_real:
            self._person.replay(session.thread)
            for name in sorted(self._config.table("tui").keys() - _HEEDED.split()):
                self._runtime.not_modelled(f"the setting tui.{name}")
            if session.thread.settings.get("sim_collaboration", {}).get("mode") == "plan":
                self._set_mode("plan")
        warnings.tell_of_thread(session)
        for warning in warnings.about_resuming(session) + warnings.about_turn(self._config):
            self._person.warning(warning)

    def take_turn(self, prompt: str) -> Ending:
        self._person.has_plan = False
        word, _, rest = prompt.partition(" ")
        if self._screen.is_real and prompt.startswith("!"):
            self._runtime.not_modelled("running a command with !")
        elif not (word.startswith("/") and self.has_command(word[1:])):
            return self._converse(prompt)
        elif word == "/plan":
            self._switch_to("plan")
            if rest:
                self._screen.add(Entry("prompt", rest))
                return self._converse(rest)
        elif word == "/new":
            self._begin_anew()
        else:
            self._runtime.not_modelled(f"the command {word}")
        return Ending(Ended.COMPLETED)

    def steer(self, line: str) -> bool:
        if line.lstrip().startswith(("/", "!")):
            return False
        session = self._sessions[-1]
        session.unheard.append(line)
        if not (is_taken := session.steer(prompts.user_message(line))):
            session.unheard.pop()
        return is_taken

    def after_turn(self) -> None:
        if not (self._person.has_plan and self._config.is_planning) or self._screen.scene.queued:
            return
        if (answer := self._screen.ask(Dialog("plan", _AFTER_A_PLAN)).value) == "no":
            return
        prompt = _IMPLEMENT
        if answer == "afresh":
            plan = next(entry.text for entry in reversed(self._screen.scene.entries) if entry.name == "plan")
            prompt += f"\n\n{plan}"
            self._screen.forget()
            self.clear()
        self._switch_to("default")
        self._screen.queue(prompt)

    def clear(self) -> None:
        self._open("clear")

    def compact(self, instructions: str) -> Ending:
        session = self._sessions[-1]
        session.begin_turn()
        ending = session.compact()
        session.finish_turn(ending)
        return ending

    def next_mode(self) -> None:
        if self._screen.scene.state == "idle":
            self._switch_to("default" if self._config.is_planning else "plan")

    def takes_key(self, key: str) -> bool:
        """F2 shows the warnings that the footer counts."""
        if key == "f2":
            for entry in [entry for entry in self._screen.scene.entries if entry.name == "warning"]:
                self._screen.notice(entry.text, "viewed_warning")
        return key == "f2"

    def end(self) -> None:
        for session in reversed(self._sessions):
            session.close()

    def _converse(self, prompt: str) -> Ending:
        """An interrupt sends at once what the model has not yet heard. After a failure that waits for its turn."""
        session, cancel = self._sessions[-1], self._runtime.cancel
        images, self._images = self._images, []
        ending = session.take_turn(prompts.user_message(prompt, images))
        unheard, session.unheard = "\n".join(session.unheard), []
        if unheard and ending.reason is Ended.INTERRUPTED and not cancel.signal:
            cancel.clear_interrupt()
            self._screen.notice("Model interrupted to submit steer instructions.")
            session.announce(unheard)
            return self._converse(unheard)
        if unheard:
            self._screen.queue(unheard)
        return ending

    def _begin_anew(self) -> None:
        place = self._screen.ask(Dialog("new", _PLACES)).value if self._config.git_root else "here"
        if place == "worktree":
            self._runtime.not_modelled("a conversation in a new git worktree")
        elif place == "here":
            self._screen.forget()
            self._open("startup")

    def _switch_to(self, mode: str) -> None:
        before = self.status().data["effort"]
        self._set_mode(mode)
        if (effort := self.status().data["effort"]) != before:
            self._screen.notice(f"Model changed to {self._config.model.name} {effort} for {mode.title()} mode.")

    def _set_mode(self, mode: str) -> None:
        self._config.collaboration = {"mode": mode, "instructions": prompts.MODE_INSTRUCTIONS[mode]}
        self._config.override({"model_reasoning_effort": _PLANNING_EFFORT if mode == "plan" else self._usual_effort})

    def _open(self, origin: Origin, thread: Thread | None = None) -> _TerminalSession:
        if thread is None:
            thread = Thread.start(self._runtime, self._config, keep=True, label="user")
            thread.origin = origin
        session = _TerminalSession(self._runtime, self._config, thread, Toolbox(), self._person)
        session.screen, session.unheard = self._screen, []
        self._sessions.append(session)
        return session
