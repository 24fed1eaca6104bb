"""The model of a terminal session. A `Screen` changes it; a `Look` only reads it."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from simulators.conversation import JsonObject

Kind = Literal["prompt", "text", "thought", "tool", "notice", "error", "interrupted", "closing"]
Progress = Literal["running", "done", "failed"]
State = Literal["starting", "idle", "working", "ended"]


class Entry:
    """One thing in the transcript. A `closing` follows each turn that was not interrupted."""

    def __init__(self, kind: Kind, text: str = "", name: str = "", data: JsonObject | None = None) -> None:
        self.kind = kind
        self._pieces = [text]
        self.name = name
        """A tool's name, whose `text` is the gist of its arguments; or the CLI's own word for a sort of notice."""
        self.data = data or {}
        """Whatever else the CLI's look needs."""
        self.progress: Progress = "done"
        """A tool is `running` until its result, and a text or a thought while more of it may come."""
        self.output = ""
        self.turn = Turn()
        """The turn that it belongs to."""
        self.began = self.ended = 0.0
        """For a text or a thought, in the seconds of that turn."""

    @property
    def text(self) -> str:
        self._pieces = ["".join(self._pieces)]
        return self._pieces[0]

    def grow(self, piece: str) -> None:
        self._pieces.append(piece)


class Turn:
    """What the real screen knows of a turn."""

    def __init__(self, luck: float = 0) -> None:
        self._luck = luck
        self.seconds = 0.0
        """For how long it has run. This is all that moves by itself, so spinners go by it."""
        self.characters = 0
        """How much text and thought has come."""
        self.ended_at = 0
        """On the fake's clock, in milliseconds since 1970."""

    def pick(self, words: Sequence[str]) -> str:
        """The same throughout the turn, and on every run with this seed."""
        return words[int(self._luck * len(words))]


class Choice(NamedTuple):
    value: str
    label: str
    keys: Sequence[str] = ()
    """Those that choose it besides its digit, as prompt_toolkit names them: `y`, `s-tab`."""
    takes_text: Literal["never", "always", "after_tab"] = "never"
    """Keys then write in it while it is selected, and its digit only selects it."""
    is_tick_box: bool = False
    """Choosing it ticks it or takes the tick off, and the dialog stays open."""
    needs_enter: bool = False
    """Its digit only selects it."""


class Answer(NamedTuple):
    value: str
    """That of the choice, or the dialog's `refusal`."""
    text: str = ""
    """What was written in a choice that takes text."""


class Dialog:
    """A question. The plain screen asks `Allow NAME SUBJECT? [y/n]`: yes is the first choice, and no the refusal."""

    def __init__(
        self,
        kind: str,
        choices: Sequence[Choice],
        *,
        name: str = "",
        subject: str = "",
        data: JsonObject | None = None,
        selected: int = 0,
        refusal: str = "no",
        is_numbered: bool = True,
        keys: Mapping[str, str] | None = None,
    ) -> None:
        """`kind` and `data` are for the CLI's look. Escape and Ctrl-C answer with `refusal`, and `keys` with theirs."""
        self.kind = kind
        self.choices = choices
        self.name = name
        self.subject = subject
        self.data = data or {}
        self.selected = selected
        self.refusal = refusal
        self.is_numbered = is_numbered
        self.keys = keys or {}
        self.draft = Draft()
        """What is being written in a choice."""
        self.is_amending = False
        """Tab has opened the selected choice for text."""
        self.ticked: set[int] = set()

    @property
    def is_writing(self) -> bool:
        return self.is_amending or self.choices[self.selected].takes_text == "always"


class Draft(NamedTuple):
    text: str = ""
    cursor: int = 0


class Status(NamedTuple):
    """What a CLI says about itself, for its banner, footer, title and last words."""

    model: str = ""
    mode: str = ""
    session_id: str = ""
    data: JsonObject = {}  # noqa: RUF012
    """Whatever else its look needs."""


class Scene:
    def __init__(self, version: str, cwd: str, home: str) -> None:
        self.version = version
        self.cwd = cwd
        self.home = home
        self.status = Status()
        self.state: State = "starting"
        """It is `starting` until the chat has started, and so during a question about trust."""
        self.entries: list[Entry] = []
        self.turn = Turn()
        """The one that runs, or the last."""
        self.dialog: Dialog | None = None
        self.draft = Draft()
        self.queued: list[str] = []
        """Prompts that were sent during a turn, and wait for its end."""
        self.hint = ""
        """What the CLI has to say about the last key. The next one takes it away."""
        self.pressed = ""
        """`c-c`, `c-d` or `escape`, for as long as a second press would do more."""

    @property
    def leaving(self) -> str:
        """The key that would end the session, if it were pressed again now."""
        return "" if self.pressed == "escape" else self.pressed

    @property
    def folder(self) -> str:
        """The working folder, with `~` for the home."""
        is_at_home = bool(self.home) and f"{self.cwd}/".startswith(f"{self.home}/")
        return f"~{self.cwd.removeprefix(self.home)}" if is_at_home else self.cwd
