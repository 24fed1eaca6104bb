"""Turns what a model really said into a scenario.

`traffic`, with `responses` and `sorting`, reads journals, and `transcripts` reads the CLIs' own files. Both give the
turns of `session`, which `replies` and `rules` put into the scenario language. `live` makes a journal by passthrough.
"""

from collections.abc import Sequence

from simulators import textfile
from simulators.recording import rules, traffic, transcripts
from simulators.recording.session import Session
from simulators.scenario import load_text, writer


def read(content: bytes, session: Session) -> None:
    """Add a journal or a transcript. Raises `textfile.Unreadable` when it is neither."""
    entries = [entry for entry in textfile.json_items(content) if isinstance(entry, dict)]
    if records := traffic.records_among(entries):
        traffic.read(records, session)
    elif entries and not transcripts.read(entries, session):
        raise textfile.Unreadable("it is neither a journal nor a transcript of claude, codex or gemini.")


def as_yaml(session: Session, secrets: Sequence[str]) -> str:
    """Raises `ScenarioError` if it would not load, as when it is too large."""
    text = writer.as_yaml(rules.scenario_of(session.turns, secrets))
    load_text(text.encode(), "the recording")
    return text
