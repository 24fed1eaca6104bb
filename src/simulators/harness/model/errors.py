"""How a request fails."""

from typing import Literal

from simulators.conversation import Failure

ErrorKind = Literal[
    "status",  # an HTTP error
    "stream",  # an error event after the 200
    "truncated",  # a clean end, too early
    "connection",  # see `ModelError.socket`
    "garbage",  # something that does not parse
    "unusable",  # it came through, but the CLI will not have it; the dialect's subclass says why
]
SocketFate = Literal["refused", "reset", "closed"]


class ModelError(Exception):
    """A request that gave no whole reply."""

    def __init__(self, kind: ErrorKind, failure: Failure, text: str = "") -> None:
        super().__init__(failure.message)
        self.kind = kind
        self.failure = failure
        """With status 0 when the provider reported nothing; with the response's headers for `status`."""
        self.text = text
        """The body of an HTTP error, or the last document of any other answer, as it came."""
        self.socket: SocketFate | None = None
        """What became of it, when the kind is `connection`."""

    @classmethod
    def of_socket(cls, cause: OSError) -> "ModelError":
        error = cls("connection", Failure(0, cause.strerror or str(cause)))
        if isinstance(cause, ConnectionRefusedError):
            error.socket = "refused"
        else:
            error.socket = "reset" if isinstance(cause, ConnectionResetError) else "closed"
        return error
