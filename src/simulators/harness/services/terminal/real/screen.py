"""The real screen. Its own thread reads the keys and paints, while the main one runs the turns."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from itertools import count

from simulators import seeded
from simulators.harness.agent.endings import Ended, Ending
from simulators.harness.runtime import Runtime
from simulators.harness.services.host import HostGone
from simulators.harness.services.terminal.chat import Chat
from simulators.harness.services.terminal.real import device
from simulators.harness.services.terminal.real.dialogs import Chooser
from simulators.harness.services.terminal.real.editor import Editor
from simulators.harness.services.terminal.real.keys import (
    BACKSPACE,
    CTRL_C,
    CTRL_D,
    ENTER,
    ESCAPE,
    PASTE,
    SHIFT_TAB,
    TAB,
    TEXT,
    Decoder,
    Key,
)
from simulators.harness.services.terminal.real.look import Look
from simulators.harness.services.terminal.real.painter import Painter
from simulators.harness.services.terminal.scene import Answer, Dialog, Entry, Turn
from simulators.harness.services.terminal.screen import Screen
from simulators.harness.system.cancel import Bell, Interrupted

# The size is looked at this often too: a handler for SIGWINCH would wake every wait as if to interrupt it.
_TICK_SECONDS = 0.05
_FRAMES_A_SECOND = 8
_IDLE_SECONDS = 0.25


class RealScreen(Screen):
    is_real = True

    def __init__(self, runtime: Runtime, look: Look) -> None:
        super().__init__(runtime)
        self._look = look
        self._painter = Painter(not runtime.env.get("NO_COLOR"), look.shows_cursor)
        self._decoder = Decoder(look.burst_seconds, look.shortest_burst)
        self._editor = Editor()
        self._chat: Chat | None = None
        self._give_back: Callable[[], None] = lambda: None
        self._is_showing = self._is_stale = self._is_leaving = False
        self._painted_for: object = None
        self._turns = count()
        self._turn_began = self._last_key = self._pressed_until = 0.0
        self._line: str | None = None
        self._line_is_in = Bell()
        self._chooser: Chooser | None = None
        self._answer = Answer("")
        self._answer_is_in = Bell()
        device.name_process(look.process_name)

    @contextmanager
    def showing(self, chat: Chat | None = None) -> Iterator[None]:
        console = self._runtime.console
        self._chat, self.scene.state, self.scene.cwd = chat, "starting", self._runtime.cwd
        self._give_back = device.take(console)
        self._is_showing = self._is_stale = True
        attendant = threading.Thread(target=self._attend, daemon=True)
        attendant.start()
        console.on_err, console.before_exit = lambda text: self.notice(text.rstrip("\n"), "stderr"), self._leave
        try:
            yield
        finally:
            console.on_err = None
            self._leave()
            attendant.join()

    def _leave(self) -> None:
        with self._lock:
            if not self._is_showing:
                return
            scene, look, size = self.scene, self._look, device.size()
            self._is_showing, was_fullscreen = False, look.is_fullscreen(scene)
            scene.state, scene.dialog = "ended", None
            try:
                scene.status = self._chat.status() if self._chat else scene.status
                if not was_fullscreen:
                    stays = look.transcript(scene, size[0]) if self._chat else []
                    self._runtime.console.out(self._painter.paint(stays, [], size, is_fullscreen=False))
                self._runtime.console.out(self._painter.leave(look.farewell(scene, size[0]) if self._chat else []))
            finally:
                self._give_back()

    def read_line(self, given: str = "") -> str | None:
        cancel, began = self._runtime.cancel, time.monotonic()
        with self._lock:
            cancel.clear_interrupt()
            self.scene.state, self._is_stale = "idle", True
            self._line, self._line_is_in = None, Bell()
            self.scene.queued[:0] = [given] if given else []
            self._hand_over()
        try:
            while not cancel.wait(_IDLE_SECONDS, read=[self._line_is_in.descriptor]):
                assert self._chat
                self._chat.while_idle(0 if self._last_key > began else time.monotonic() - began)
        except Interrupted:
            # An Escape right behind the Enter is meant for the turn.
            if cancel.signal or not self._line_is_in.has_rung:
                raise
        return self._line

    def _hand_over(self) -> None:
        """The turn begins here and not on the main thread, so that the very next key finds it running."""
        scene = self.scene
        if self._is_leaving:
            self._line_is_in.ring()
        elif scene.state == "idle" and scene.queued:
            if between := self._look.joins_queued_with:
                scene.queued = [between.join(scene.queued)]
            self._line = scene.queued.pop(0)
            scene.state, scene.turn = "working", Turn(seeded.fraction(self._runtime.seed, "turn", next(self._turns)))
            self._turn_began = time.monotonic()
            self.add(Entry("prompt", self._line))
            self._paint()
            self._line_is_in.ring()

    def working(self) -> AbstractContextManager[None]:
        return nullcontext()

    def end_turn(self, ending: Ending) -> None:
        with self._lock:
            scene, turn = self.scene, self.scene.turn
            turn.seconds, turn.ended_at = time.monotonic() - self._turn_began, self._runtime.clock.now()
            is_untouched = [entry.kind for entry in scene.entries if entry.turn is turn] == ["prompt"]
            if self._look.queues_with_tab and ending.reason == Ended.INTERRUPTED and (queued := self.take_queued()):
                self._editor.insert("\n".join(filter(None, [*queued, self._editor.take()])))
                scene.draft = self._editor.draft
            has_moved_on = scene.draft.text or scene.queued
            if (
                self._look.takes_prompt_back
                and ending.reason == Ended.INTERRUPTED
                and is_untouched
                and not has_moved_on
            ):
                self._editor.insert(scene.entries.pop().text)
                scene.draft = self._editor.draft
            else:
                super().end_turn(ending)

    def _ask(self, dialog: Dialog) -> Answer:
        with self._lock:
            if self._is_leaving:
                raise Interrupted
            self.scene.dialog, self._chooser, self._answer_is_in = dialog, Chooser(dialog), Bell()
            self._paint()
        try:
            self._runtime.cancel.wait(None, read=[self._answer_is_in.descriptor])
            return self._answer
        finally:
            with self._lock:
                self.scene.dialog, self._chooser, self._is_stale = None, None, True

    def _attend(self) -> None:
        try:
            while self._is_showing:
                data = device.read(_TICK_SECONDS)
                with self._lock:
                    for key in self._decoder.keys(data, time.monotonic()):
                        self._press(key)
                    self._refresh()
        except HostGone:
            pass
        finally:
            # Without this thread no key could end the session.
            if self._is_showing:
                with self._lock:
                    self._quit()
                    self._runtime.cancel.set()

    def _press(self, key: Key) -> None:
        scene, editor = self.scene, self._editor
        self._last_key, self._is_stale = time.monotonic(), True
        is_second, scene.pressed, scene.hint = key.name == scene.pressed, "", ""
        if key.name == CTRL_C and scene.state == "working" and self._look.interrupt_is_first_press:
            self._runtime.cancel.set()
            self._press_to_leave(key, is_second)
        elif self._chooser:
            if answer := self._chooser.press(key):
                self._answer, self._chooser, scene.dialog = answer, None, None
                self._answer_is_in.ring()
        elif self._chat and self._chat.takes_key(key.text if key.name == TEXT else key.name):
            pass
        elif key.name == PASTE:
            editor.paste(key.text, self._look.pasted)
        elif key.name == ENTER or (key.name == TAB and self._look.queues_with_tab):
            self._submit(may_steer=key.name == ENTER)
        elif key.name in (ESCAPE, CTRL_C) and scene.state == "working":
            self._runtime.cancel.set()
        elif key.name == CTRL_C or (key.name == CTRL_D and not scene.draft.text):
            self._press_to_leave(key, is_second)
        elif key.name == ESCAPE and is_second:
            editor.take()
        elif key.name == ESCAPE:
            self._await_second(key, self._look.second_escape_seconds)
        elif key.name == "up" and scene.queued and not scene.draft.text:
            editor.insert((self._look.joins_queued_with or "\n").join(self.take_queued()))
        elif key.name == SHIFT_TAB and self._chat:
            self._chat.next_mode()
        else:
            editor.press(key)
        scene.draft = editor.draft

    def _press_to_leave(self, key: Key, is_second: bool) -> None:
        had_text, patience = bool(self._editor.take()), self._look.second_press_seconds
        if not had_text and (is_second or not patience):
            self._quit()
        else:
            self._await_second(key, patience)

    def _await_second(self, key: Key, seconds: float) -> None:
        if seconds:
            self.scene.pressed, self._pressed_until = key.name, self._last_key + seconds

    def _submit(self, may_steer: bool) -> None:
        text, cursor = self.scene.draft
        if self._look.backslash_breaks_line and text[:cursor].endswith("\\"):
            self._editor.press(Key(BACKSPACE))
            self._editor.insert("\n")
        elif text.strip():
            self._editor.remember(line := self._editor.take())
            self.scene.draft = self._editor.draft
            if not (may_steer and self.scene.state == "working" and self._chat and self._chat.steer(line)):
                self.scene.queued.append(line)
                self._hand_over()

    def _quit(self) -> None:
        self._is_leaving = True
        if self.scene.state == "working":
            self._runtime.cancel.set()
        self._hand_over()

    def _refresh(self) -> None:
        scene, now = self.scene, time.monotonic()
        if scene.state == "working" and not scene.turn.ended_at:
            scene.turn.seconds = int((now - self._turn_began) * _FRAMES_A_SECOND) / _FRAMES_A_SECOND
        if now > self._pressed_until:
            scene.pressed = ""
        facts = (device.size(), self._chat and self._chat.status(), scene.turn.seconds, scene.pressed)
        if self._is_stale or facts != self._painted_for:
            self._painted_for = facts
            self._paint()

    def _paint(self) -> None:
        scene, look, size = self.scene, self._look, device.size()
        # A prompt that is shown is one that takes keys.
        if not self._is_showing or (scene.state == "starting" and not scene.dialog):
            return
        self._is_stale = False
        scene.status = self._chat.status() if self._chat else scene.status
        upper = look.transcript(scene, size[0]) if self._chat else []
        lower = look.dialog(scene, scene.dialog, size[0]) if scene.dialog else look.prompt(scene, size[0])
        output = self._painter.paint(upper, lower, size, look.is_fullscreen(scene))
        self._runtime.console.out(self._painter.title(look.title(scene)) + output)

    def _on_entry(self, entry: Entry) -> None:
        self._is_stale = True

    def _on_piece(self, entry: Entry, piece: str) -> None:
        self._is_stale = True

    def _on_result(self, entry: Entry) -> None:
        self._is_stale = True

    def _on_line_end(self) -> None:
        self._is_stale = True
