"""Turns what a model really said into a scenario.

`traffic`, with `responses`, `background` and `sorting`, reads journals, and `transcripts` reads the CLIs' own files.
Both give the turns of `session`, which `replies`, `rules` and `passages` put into the scenario language. `live` makes a
journal by passthrough, and `cassettes` makes one of a VCR cassette.
"""

import re
from collections.abc import Sequence

from simulators import textfile
from simulators.conversation import Json
from simulators.provider.inspector import saved
from simulators.recording import cassettes, rules, traffic, transcripts
from simulators.recording.session import Session
from simulators.scenario import load_text, writer

_UNKNOWN = "it is neither a journal nor a transcript of claude, codex or gemini, nor a VCR cassette."


def read(content: bytes, session: Session) -> None:
    """Add a journal, a cassette or a transcript. Raises `textfile.Unreadable` when it is none of them."""
    entries = [entry for entry in _items(content, session) if isinstance(entry, dict)]
    if records := traffic.records_among(entries):
        traffic.read(records, session)
    elif len(entries) == 1 and "interactions" in entries[0]:
        cassettes.read(entries[0]["interactions"], session)
    elif entries and not transcripts.read(entries, session):
        raise textfile.Unreadable(_UNKNOWN)


def _items(content: bytes, session: Session) -> Sequence[Json]:
    """A journal's records stand alone, so a torn line loses only itself."""
    try:
        return list(textfile.json_items(content, may_be_cut=False))
    except textfile.Unreadable:
        textfile.refuse_compressed(content)
    text = textfile.decode(content, "replace").removesuffix("\x1a")
    if re.search(r"(?m)^interactions:", text):
        return [cassettes.parse_yaml(text)]
    records, torn = saved.by_line(text)
    if records:
        session.left_out.update(f"what is no whole record on line {number}" for number in torn)
        return records
    if not text.lstrip().startswith(("{", "[")):
        raise textfile.Unreadable(_UNKNOWN)
    return list(textfile.json_items(content))


def as_yaml(session: Session, secrets: Sequence[str]) -> str:
    """Raises `ScenarioError` if it would not load, as when it is too large."""
    text = writer.as_yaml(rules.scenario_of(session.turns, [*secrets, *session.secrets]))
    load_text(text.encode(), "the recording")
    return text
