"""All that a CLI supplies to the real screen."""

from abc import ABC, abstractmethod

from simulators.harness.services.terminal.real.lines import Lines
from simulators.harness.services.terminal.scene import Dialog, Entry, Scene

SIMULATED = "Simulated by agent-simulators"
"""Every banner has this line. No driver takes a word of it for a state."""


class Look(ABC):
    """A few traits, and pure functions of the scene and the terminal's width. A line that is too wide is cut."""

    process_name: str
    """As tmux shows it."""
    shows_cursor = False
    """Otherwise the terminal's own cursor is hidden, though it stands in the same place."""
    second_press_seconds = 1.0
    """How soon a second Ctrl-C or Ctrl-D must follow, to end the session. With 0, the first ends it."""
    interrupt_is_first_press = False
    """A Ctrl-C that ends a turn, even at a dialog, counts as the first of those two."""
    second_escape_seconds = 0.0
    """How soon a second Escape must follow, to clear the draft."""
    burst_seconds = 0.0
    """An Enter that follows a burst of characters this closely is taken for a line break in a paste."""
    shortest_burst = 3
    """In characters. With 1, a bracketed paste is a burst too."""
    joins_queued_with = ""
    """With this between them, the prompts that were queued during a turn are sent as one."""
    backslash_breaks_line = False
    """Enter after a backslash is a line break."""
    queues_with_tab = False
    """Tab sends the text too, but never into a running turn. An interrupt puts what is queued back into the draft."""
    takes_prompt_back = False
    """A prompt that is interrupted before anything has come of it goes back into the draft."""

    def pasted(self, text: str, number: int) -> str:
        """What stands for a paste in the draft. `number` counts those that have had a stand-in, from 1."""
        return text

    @abstractmethod
    def is_fullscreen(self, scene: Scene) -> bool:
        """On the alternate screen, with the prompt or the dialog at its foot. Otherwise inline, with scrollback."""

    @abstractmethod
    def title(self, scene: Scene) -> str: ...

    def transcript(self, scene: Scene, width: int) -> Lines:
        """The upper part. Override it where the look of an entry depends on its neighbours."""
        entries = (line for entry in scene.entries for line in self.entry(entry, scene, width))
        return [*self.banner(scene, width), *entries]

    @abstractmethod
    def banner(self, scene: Scene, width: int) -> Lines: ...

    @abstractmethod
    def entry(self, entry: Entry, scene: Scene, width: int) -> Lines: ...

    @abstractmethod
    def prompt(self, scene: Scene, width: int) -> Lines:
        """The lower part: the queued prompts, the draft and the footer."""

    @abstractmethod
    def dialog(self, scene: Scene, dialog: Dialog, width: int) -> Lines:
        """It takes the prompt's place. Before the chat there is no transcript above it."""

    @abstractmethod
    def farewell(self, scene: Scene, width: int) -> Lines:
        """What stays on the terminal after the exit; inline, below the transcript. These lines are not cut."""
