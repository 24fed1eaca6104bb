"""The colours and the small pieces that the rest share."""

from simulators.harness.services.terminal.real.lines import Lines, wrapped

RULE, MODEL, FOLDER, TITLE, AMBER = "color(244)", "color(223)", "color(151)", "color(225)", "color(179)"
POINTER = "\N{SINGLE RIGHT-POINTING ANGLE QUOTATION MARK}"
BULLET = ("• ", "dim")


def branch(text: str, width: int, style: str = "dim") -> Lines:
    """What hangs under a line."""
    return wrapped(text, width, ("  └ ", "dim"), style)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def duration(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes}m {rest:02}s" if minutes else f"{rest}s"
