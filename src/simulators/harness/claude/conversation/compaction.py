"""Replaces a conversation's history with the model's summary of it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from simulators.clients.claude import COMPACTION_PROMPT
from simulators.conversation import JsonObject, Message, Request, Text, count_tokens
from simulators.harness.claude.conversation import failures, lifecycle, prompts
from simulators.harness.claude.store.transcript import Transcript
from simulators.harness.model.errors import ModelError
from simulators.harness.model.exchange import Exchange

if TYPE_CHECKING:
    from simulators.harness.claude.conversation.session import Session
    from simulators.harness.claude.hooks.answers import Verdict


class NotCompacted(Exception):
    """With the reason."""


class Blocked(NotCompacted):
    """By a hook."""


def on_request(session: Session, instructions: str) -> list[Verdict]:
    """For `/compact`. Returns the answers of the hooks before and after."""
    if not session.transcript.history:
        raise NotCompacted("No messages to compact")
    session.app.events.system("status", status="compacting")
    summary, verdicts = _summarise(session, "manual", session.transcript.history, instructions)
    session.announce()
    session.show(_replace_history(session, "manual", summary, []), isReplay=False, isSynthetic=True)
    return verdicts


def on_overflow(session: Session) -> bool:
    """The API has found the prompt too long. The last reply and what followed it are kept; False if that is all."""
    kept = session.transcript.last_exchange()
    if not kept:
        return False
    session.app.events.system("status", status="compacting", compact_output_chars=0)
    try:
        summary, _ = _summarise(session, "auto", session.transcript.history[: -len(kept)], "")
    except NotCompacted:
        return False
    entry = _replace_history(session, "auto", summary, [entry["uuid"] for entry in kept])
    session.turn.user_messages += 1
    session.show(prompts.in_blocks(entry), isSynthetic=True)
    return True


def _summarise(
    session: Session, trigger: str, history: Sequence[Message], instructions: str
) -> tuple[str, list[Verdict]]:
    app = session.app
    before = app.hooks.fire("PreCompact", {"trigger": trigger, "custom_instructions": instructions or None}, trigger)
    try:
        if before.blocks:
            raise Blocked(f"Compaction blocked by PreCompact hook: {before.blocks[0]}")
        answer = _ask(session, history, [instructions, *(run.stdout for run in before.runs if run.exit == 0)])
    except NotCompacted as failure:
        error = f"skipped: {failure}" if isinstance(failure, Blocked) else str(failure)
        app.events.system("status", status=None, compact_result="failed", compact_error=error)
        raise
    lifecycle.start(session, "compact", {"model": session.model_name})
    after = app.hooks.fire("PostCompact", {"trigger": trigger, "compact_summary": answer}, trigger)
    app.events.system("status", status=None, compact_result="success")
    return (answer.partition("<summary>")[2].partition("</summary>")[0] or answer).strip(), [before, after]


def _ask(session: Session, history: Sequence[Message], instructions: list[str]) -> str:
    app = session.app
    text = "\n\n".join([f"{COMPACTION_PROMPT} Sum up the conversation inside <summary> tags.", *instructions])
    request = session.compose([*history, Message("user", [Text(text.strip())])])
    answer = _complete(session, request)
    if "<summary>" not in answer:
        answer = _complete(session, request)
    # The real CLI has a nameless subagent write the summary.
    agent_id = f"a{session.runtime.ids.hex(16)}"
    path = Transcript(session.runtime, app.config, app.session_id, agent_id).path
    agent = {"agent_id": agent_id, "agent_type": "", "agent_transcript_path": path}
    session.fire("SubagentStop", agent | session.stop_fields(answer))
    return answer


def _complete(session: Session, request: Request) -> str:
    try:
        reply = Exchange(session.model, request).complete(session.runtime.cancel)
    except ModelError as error:
        raise NotCompacted(failures.explain(error, session.model_name).text) from None
    session.app.charge(session.model_name, reply.usage)
    return reply.text


def _replace_history(session: Session, trigger: str, summary: str, kept: list[str]) -> JsonObject:
    """Returns the entry that holds the summary."""
    transcript = session.transcript
    text = f"This session is being continued from a previous conversation.\n\nSummary:\n{summary}"
    entry = transcript.draft("user", message={"role": "user", "content": text}, isCompactSummary=True)
    parent, before, after = transcript.last_uuid, session.context_tokens, count_tokens(len(text))
    stored = {"trigger": trigger, "preTokens": before, "postTokens": after, "preservedMessages": {"uuids": kept}}
    boundary = transcript.add(
        "system",
        subtype="compact_boundary",
        content="Conversation compacted",
        parentUuid=None,
        logicalParentUuid=parent,
        compactMetadata=stored,
    )
    shown: JsonObject = {"trigger": trigger, "pre_tokens": before, "post_tokens": after, "cumulative_dropped_tokens": 0}
    shown["duration_ms"] = session.runtime.clock.now() - session.turn.started
    if kept:
        shown["preserved_segment"] = {"head_uuid": kept[0], "anchor_uuid": entry["uuid"], "tail_uuid": kept[-1]}
        shown["preserved_messages"] = {"anchor_uuid": entry["uuid"], "uuids": kept, "all_uuids": kept}
    session.app.events.system(
        "compact_boundary", uuid=boundary["uuid"], compact_metadata=shown, logical_parent_uuid=parent
    )
    session.context_tokens = after
    return transcript.keep(entry)
