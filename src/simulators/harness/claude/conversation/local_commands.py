"""Slash commands that end without a turn of the model's: `/clear`, `/compact`, and any that fails."""

from __future__ import annotations

from typing import TYPE_CHECKING, NoReturn

from simulators.harness.agent.endings import TurnOver
from simulators.harness.claude.conversation import compaction, failures, lifecycle

if TYPE_CHECKING:
    from simulators.harness.claude.conversation.session import Session
    from simulators.harness.claude.hooks.answers import Verdict


def run(session: Session, name: str, arguments: str) -> NoReturn:
    session.turn.extra["local_command"] = name
    if name == "clear":
        _clear(session)
    else:
        _compact(session, arguments)
    session.on_local_command(invocation(name, arguments))
    raise TurnOver("local")


def invocation(name: str, arguments: str) -> str:
    """As the conversation records a command of the CLI's own."""
    tags = {"name": f"/{name}", "message": name, "args": arguments}
    return ("\n" + " " * 12).join(f"<command-{tag}>{text}</command-{tag}>" for tag, text in tags.items())


def fail(session: Session, name: str, problem: str, arguments: str = "", **outcome: str) -> NoReturn:
    session.turn.extra.setdefault("local_command", "custom")
    message = failures.synthetic_message(session.runtime.ids.uuid(), problem, "end_turn", None)
    session.show(
        session.transcript.draft("assistant", message=message),
        local_command_source=f"<local-command-stderr>{problem}</local-command-stderr>",
        local_command_run={"command": name, "args": arguments},
        local_command_outcome={"kind": "failed", **outcome},
    )
    raise TurnOver("local", problem)


def refuse_skill(session: Session, name: str) -> NoReturn:
    """For a skill that is not `user-invocable`."""
    session.turn.extra["local_command"] = "custom"
    text = "This skill can only be invoked by Claude, not directly by users. "
    text += f'Ask Claude to use the "{name}" skill for you.'
    message = failures.synthetic_message(session.runtime.ids.uuid(), text, "end_turn", None)
    source = f"<local-command-stdout>{text}</local-command-stdout>"
    session.show(session.transcript.draft("assistant", message=message), local_command_source=source)
    raise TurnOver("local", text)


def _clear(session: Session) -> None:
    app, runtime = session.app, session.runtime
    lifecycle.end(app, "clear")
    reset_id = runtime.ids.uuid()
    app.events.emit(
        {
            "type": "conversation_reset",
            "new_conversation_id": reset_id,
            "uuid": reset_id,
            "trigger": "clear",
            "user_message_uuid": runtime.ids.uuid(),
            "timestamp": runtime.clock.iso(),
        }
    )
    app.events.system("background_tasks_changed", tasks=[])
    app.begin_session(runtime.ids.uuid())
    session.transcript, session.notes, session.context_tokens = app.transcript, [], 0
    lifecycle.start(session, "clear")
    session.announce()


def _compact(session: Session, instructions: str) -> None:
    try:
        verdicts = compaction.on_request(session, instructions)
    except compaction.NotCompacted as failure:
        session.announce()
        lead = "" if isinstance(failure, compaction.Blocked) else "Error: "
        fail(session, "compact", f"{lead}{failure}", instructions)
    session.transcript.add_user(invocation("compact", instructions))
    outcomes = "\n".join(line for verdict in verdicts for line in _outcomes(verdict))
    entry = session.transcript.add_user(f"<local-command-stdout>Compacted {outcomes}</local-command-stdout>")
    session.show(entry, isReplay=True, local_command_run={"command": "compact", "args": ""})


def _outcomes(verdict: Verdict) -> list[str]:
    return [
        f"{verdict.event} [{run.hook.command}] {'completed successfully' if run.exit == 0 else 'failed'}"
        + (f": {said}" if (said := (run.stdout if run.exit == 0 else run.stderr).strip()) else "")
        for run in verdict.runs
    ]
