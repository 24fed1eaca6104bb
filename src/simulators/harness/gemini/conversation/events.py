"""What a conversation tells its front end."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

from simulators.conversation import Call, JsonObject
from simulators.harness.agent.endings import TurnOver
from simulators.harness.gemini.conversation.endings import EndedBy
from simulators.harness.gemini.policy.rules import Mode

if TYPE_CHECKING:
    from simulators.harness.gemini.conversation.retries import Retry
    from simulators.harness.gemini.tools.events import Approval, ShownCall
    from simulators.harness.gemini.tools.outcomes import Refusal


Severity = Literal["warning", "error"]


class Listener:
    """Hears a conversation. This one says nothing."""

    def prompt(self, text: str) -> None:
        """A prompt has been typed."""

    def text(self, piece: str) -> None:
        """The model has said some more."""

    def thought(self, piece: str) -> None:
        """Or thought some more."""

    def call(self, call: Call) -> None:
        """The model has asked for a tool."""

    def counted(self, counts: JsonObject) -> None:
        """A stream's last chunk has come, with this `usageMetadata`."""

    def retry(self, retry: Retry) -> None:
        """A request has failed, and is going to be sent again."""

    def tools_begin(self) -> None:
        """The reply is whole, and its calls are going to run."""

    def approve(self, use: ShownCall, details: JsonObject) -> Approval:
        """Returns if a person allows the call, and raises `Refusal` if not.

        Without a person the real CLI waits for an answer, and exits when it has nothing else to wait for.
        """
        raise TurnOver(EndedBy.NOBODY_TO_ASK)

    def wording(self, use: ShownCall, refusal: Refusal) -> str:
        """What the model is told of a call that may not run."""
        return str(refusal)

    def running(self, use: ShownCall) -> None:
        """A call has been allowed."""

    def result(self, use: ShownCall) -> None:
        """A call has its outcome."""

    def results(self, uses: Sequence[ShownCall]) -> None:
        """They all have."""

    def mode(self, mode: Mode) -> None:
        """The approval mode has changed."""

    def warning(self, message: str, severity: Severity = "warning") -> None:
        """Something has cut a step short."""
