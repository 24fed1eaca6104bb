"""The slash commands that the CLI carries out itself: `/clear` and `/compact`."""

from typing import NoReturn

from simulators.clients.claude import COMPACTION_PROMPT
from simulators.conversation import JsonObject, Message, Text, count_tokens
from simulators.harness.claude import failures, lifecycle
from simulators.harness.claude.session import Session
from simulators.harness.claude.transcript import Transcript
from simulators.harness.claude.verdict import Verdict
from simulators.harness.dialect import TurnOver
from simulators.harness.model import Exchange, ModelError


class _NotCompacted(Exception):
    """With the reason."""


def run(session: Session, name: str, arguments: str) -> NoReturn:
    session.turn.extra["local_command"] = name
    if name == "clear":
        _clear(session)
    else:
        _compact(session, arguments)
    raise TurnOver("local")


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
    app, transcript = session.app, session.transcript
    started = session.runtime.clock.now()
    try:
        if not transcript.history:
            raise _NotCompacted("No messages to compact")
        app.events.system("status", status="compacting")
        before = app.hooks.fire(
            "PreCompact", {"trigger": "manual", "custom_instructions": instructions or None}, "manual"
        )
        if before.blocks:
            raise _NotCompacted(f"Compaction blocked by PreCompact hook: {before.blocks[0]}")
        answer = _ask_for_summary(session, "\n\n".join([instructions, *(run.stdout for run in before.runs)]).strip())
    except _NotCompacted as failure:
        if transcript.history:
            app.events.system("status", status=None, compact_result="failed", compact_error=str(failure))
        session.announce()
        _report(session, f"<local-command-stderr>Error: {failure}</local-command-stderr>")
        return
    lifecycle.start(session, "compact", {"model": session.model_name})
    after = app.hooks.fire("PostCompact", {"trigger": "manual", "compact_summary": answer}, "manual")
    app.events.system("status", status=None, compact_result="success")
    session.announce()
    _replace_history(session, answer, started)
    transcript.add_user(f"<command-name>/compact</command-name>\n<command-args>{instructions}</command-args>")
    outcomes = "\n".join(_outcomes(before) + _outcomes(after))
    _report(session, f"<local-command-stdout>Compacted {outcomes}</local-command-stdout>")


def _ask_for_summary(session: Session, instructions: str) -> str:
    app = session.app
    text = f"{COMPACTION_PROMPT} Sum up the conversation so far inside <summary> tags.\n\n{instructions}".strip()
    request = session.compose([*session.transcript.history, Message("user", [Text(text)])])
    try:
        reply = Exchange(session.model, request).complete(session.runtime.cancel)
    except ModelError as error:
        raise _NotCompacted(failures.explain(error, session.model_name).text) from None
    app.charge(session.model_name, reply.usage)
    # The real CLI has a nameless subagent write the summary.
    agent_id = f"a{session.runtime.ids.hex(16)}"
    fields: JsonObject = {
        "agent_id": agent_id,
        "agent_type": "",
        "stop_hook_active": False,
        "agent_transcript_path": Transcript(session.runtime, app.config, app.session_id, agent_id).path,
        "last_assistant_message": reply.text,
    }
    session.fire("SubagentStop", fields | {"background_tasks": [], "session_crons": []})
    return reply.text


def _replace_history(session: Session, answer: str, started: int) -> None:
    transcript = session.transcript
    summary = (answer.partition("<summary>")[2].partition("</summary>")[0] or answer).strip()
    text = f"This session is being continued from a previous conversation.\n\nSummary:\n{summary}"
    parent, before, after = transcript.last_uuid, session.context_tokens, count_tokens(len(text))
    boundary = transcript.add(
        "system",
        subtype="compact_boundary",
        content="Conversation compacted",
        parentUuid=None,
        logicalParentUuid=parent,
        compactMetadata={"trigger": "manual", "preTokens": before, "postTokens": after},
    )
    sizes = {"pre_tokens": before, "post_tokens": after, "cumulative_dropped_tokens": 0}
    metadata = {"trigger": "manual", **sizes, "duration_ms": session.runtime.clock.now() - started}
    session.app.events.system(
        "compact_boundary", uuid=boundary["uuid"], compact_metadata=metadata, logical_parent_uuid=parent
    )
    session.show(transcript.add_user(text, isCompactSummary=True), isReplay=False, isSynthetic=True)
    session.context_tokens = after


def _outcomes(verdict: Verdict) -> list[str]:
    return [
        f"{verdict.event} [{run.hook.command}] {'completed successfully' if run.exit == 0 else 'failed'}"
        + (f": {said}" if (said := (run.stdout if run.exit == 0 else run.stderr).strip()) else "")
        for run in verdict.runs
    ]


def _report(session: Session, text: str) -> None:
    session.show(session.transcript.add_user(text), isReplay=True, local_command_run={"command": "compact", "args": ""})
