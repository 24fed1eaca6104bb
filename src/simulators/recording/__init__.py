"""Turns what a model really said into a scenario.

`traffic`, with `responses` and `sorting`, reads journals, and `transcripts` reads the CLIs' own files. Both give the
turns of `session`, which `replies` and `rules` put into the scenario language. `live` makes a journal by passthrough.
"""

from collections.abc import Sequence

from simulators import textfile
from simulators.conversation import Json
from simulators.provider.inspector import saved
from simulators.recording import rules, traffic, transcripts
from simulators.recording.session import Session
from simulators.scenario import load_text, writer


def read(content: bytes, session: Session) -> None:
    """Add a journal or a transcript. Raises `textfile.Unreadable` when it is neither."""
    entries = [entry for entry in _items(content, session) if isinstance(entry, dict)]
    if records := traffic.records_among(entries):
        traffic.read(records, session)
    elif entries and not transcripts.read(entries, session):
        raise textfile.Unreadable("it is neither a journal nor a transcript of claude, codex or gemini.")


def _items(content: bytes, session: Session) -> Sequence[Json]:
    """A journal's records stand alone, so a torn line loses only itself."""
    try:
        return list(textfile.json_items(content, may_be_cut=False))
    except textfile.Unreadable:
        records, torn = saved.by_line(textfile.decode(content, "replace"))
    if not records:
        return list(textfile.json_items(content))
    session.left_out.update(f"what is no whole record on line {number}" for number in torn)
    return records


def as_yaml(session: Session, secrets: Sequence[str]) -> str:
    """Raises `ScenarioError` if it would not load, as when it is too large."""
    text = writer.as_yaml(rules.scenario_of(session.turns, secrets))
    load_text(text.encode(), "the recording")
    return text
