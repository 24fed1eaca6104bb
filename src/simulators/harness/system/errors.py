"""The ways in which a fake gives up before or outside a turn."""


class Fatal(Exception):
    """The simulator itself cannot go on. It is reported in our own words, with status 1."""


class Exit(Exception):
    """The real CLI would stop here, with this status and this text on stderr."""

    def __init__(self, status: int, message: str = "") -> None:
        super().__init__(message)
        self.status = status
