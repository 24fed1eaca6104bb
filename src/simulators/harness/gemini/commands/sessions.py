"""`--list-sessions` and `--delete-session`."""

import os
import shutil
from collections.abc import Sequence
from datetime import datetime

from simulators.clients.gemini import TITLE_PROMPT
from simulators.conversation import Message, Request, Text
from simulators.harness.formats import lenient
from simulators.harness.gemini.conversation.client import ModelClient, connect
from simulators.harness.gemini.settings import auth, models
from simulators.harness.gemini.settings.config import Config
from simulators.harness.gemini.store import saved_sessions
from simulators.harness.gemini.store.stats import Stats
from simulators.harness.gemini.store.transcript import Transcript, project_folder
from simulators.harness.model.errors import ModelError

_LONGEST_TITLE = 100
_AGES = (("day", 86_400), ("hour", 3_600), ("minute", 60))


def list_all(config: Config) -> None:
    config.runtime.begin_run(config.folder)
    sessions = saved_sessions.all_in(project_folder(config))
    if not sessions:
        config.runtime.console.out(saved_sessions.NONE_FOUND)
        return
    _give_title(config, saved_sessions.latest(sessions))
    lines = [f"\nAvailable sessions for this project ({len(sessions)}):\n"]
    for number, session in enumerate(sessions, 1):
        title = lenient.text(session.header, "summary") or session.first_prompt
        title = title if len(title) <= _LONGEST_TITLE else f"{title[: _LONGEST_TITLE - 3]}..."
        lines.append(f"  {number}. {title} ({_age(config, session)}) [{session.id}]\n")
    config.runtime.console.out("".join(lines))


def _give_title(config: Config, session: saved_sessions.SavedSession) -> None:
    if "summary" in session.header or auth.problem(config):
        return
    try:
        reply = ModelClient(config, connect(config), Stats()).ask_once(_title_request(session.history()))
    except ModelError:
        return
    session.header["summary"] = " ".join(reply.text.split())
    Transcript(config, session.id, session.path).set({"summary": session.header["summary"]})


def delete(config: Config, reference: str) -> None:
    console = config.runtime.console
    config.runtime.begin_run(config.folder)
    sessions = saved_sessions.all_in(project_folder(config))
    if not sessions:
        console.err("No sessions found for this project.")
    elif (session := saved_sessions.find(sessions, reference)) is None:
        console.err(f'Invalid session identifier "{reference}". Use --list-sessions to see available sessions.')
    else:
        os.remove(session.path)
        if session.id in os.listdir(chats := os.path.dirname(session.path)):
            shutil.rmtree(os.path.join(chats, session.id), ignore_errors=True)
        console.out(f"Deleted session {sessions.index(session) + 1}: {session.first_prompt} ({_age(config, session)})")


def _age(config: Config, session: saved_sessions.SavedSession) -> str:
    try:
        seconds = config.runtime.clock.now() / 1000 - datetime.fromisoformat(session.last_updated).timestamp()
    except ValueError:
        seconds = 0
    for unit, length in _AGES:
        if (count := int(seconds // length)) > 0:
            return f"{count} {unit}{'s' * (count > 1)} ago"
    return "Just now"


def _title_request(history: Sequence[Message]) -> Request:
    talk = "\n".join(f"{message.role.capitalize()}: {message.text}" for message in history if message.text)
    return Request(models.LITE, [Message("user", [Text(f"{TITLE_PROMPT} in one sentence.\n\n{talk}")])])
