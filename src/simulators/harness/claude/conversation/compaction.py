"""Replaces a conversation's history with the model's summary of it."""

from collections.abc import Callable, Sequence
from typing import Literal

from simulators.clients.claude import COMPACTION_PROMPT
from simulators.conversation import JsonObject, Message, Request, Text, count_tokens
from simulators.harness.claude.conversation import failures
from simulators.harness.claude.conversation.dialogue import Dialogue
from simulators.harness.claude.hooks.answers import Verdict
from simulators.harness.claude.store import messages
from simulators.harness.model.errors import ModelError
from simulators.harness.model.exchange import Exchange

Trigger = Literal["auto", "manual"]


class NotCompacted(Exception):
    """With the reason."""


class Blocked(NotCompacted):
    """By a hook."""


def on_request(dialogue: Dialogue, instructions: str, announce: Callable[[], None]) -> list[Verdict]:
    """For `/compact`, whose `init` comes late. Returns the answers of the hooks before and after."""
    if not dialogue.transcript.history:
        raise NotCompacted("No messages to compact")
    dialogue.shared.events.system("status", status="compacting")
    summary, verdicts = _summarise(dialogue, "manual", dialogue.transcript.history, instructions)
    announce()
    dialogue.show(_replace_history(dialogue, "manual", summary, []), isReplay=False, isSynthetic=True)
    return verdicts


def on_overflow(dialogue: Dialogue) -> bool:
    """The API has found the prompt too long. Says whether there is now less of it."""
    return bool(dialogue.transcript.last_exchange()) and make_room(dialogue, is_urgent=True)


def make_room(dialogue: Dialogue, is_urgent: bool = False) -> bool:
    """Sum up all but the last reply and what followed it, and say whether that went well."""
    kept = dialogue.transcript.last_exchange()
    earlier = dialogue.transcript.history[: -len(kept)]
    is_worth_it = is_urgent or any(message.role == "assistant" for message in earlier)
    dialogue.shared.events.system("status", status="compacting", compact_output_chars=0)
    try:
        summary, _ = _summarise(dialogue, "auto", earlier if is_worth_it else [], "")
    except NotCompacted:
        return False
    entry = _replace_history(dialogue, "auto", summary, [entry["uuid"] for entry in kept])
    dialogue.turn.user_messages += 1
    dialogue.show(messages.in_blocks(entry), isSynthetic=True)
    return True


def _summarise(
    dialogue: Dialogue, trigger: Trigger, history: Sequence[Message], instructions: str
) -> tuple[str, list[Verdict]]:
    shared = dialogue.shared
    before = shared.hooks.fire("PreCompact", {"trigger": trigger, "custom_instructions": instructions or None}, trigger)
    try:
        if before.blocks:
            raise Blocked(f"Compaction blocked by PreCompact hook: {before.blocks[0]}")
        if not history:
            raise NotCompacted("too_few_groups")
        answer = _ask(dialogue, history, [instructions, *(run.stdout for run in before.runs if run.exit == 0)])
    except NotCompacted as failure:
        error = f"skipped: {failure}" if isinstance(failure, Blocked) else str(failure)
        shared.events.system("status", status=None, compact_result="failed", compact_error=error)
        raise
    dialogue.fire_start("compact", {"model": dialogue.model_name})
    after = shared.hooks.fire("PostCompact", {"trigger": trigger, "compact_summary": answer}, trigger)
    shared.events.system("status", status=None, compact_result="success")
    return (answer.partition("<summary>")[2].partition("</summary>")[0] or answer).strip(), [before, after]


def _ask(dialogue: Dialogue, history: Sequence[Message], instructions: list[str]) -> str:
    shared = dialogue.shared
    text = "\n\n".join([f"{COMPACTION_PROMPT} Sum up the conversation inside <summary> tags.", *instructions])
    request = dialogue.compose([*history, Message("user", [Text(text.strip())])])
    answer = _complete(dialogue, request)
    if not answer:
        raise NotCompacted("summarization produced empty response")
    if "<summary>" not in answer:
        answer = _complete(dialogue, request)
    # The real CLI has a nameless subagent write the summary.
    agent_id = f"a{dialogue.runtime.ids.hex(16)}"
    path = shared.record.agent_transcript(agent_id).path
    agent = {"agent_id": agent_id, "agent_type": "", "agent_transcript_path": path}
    dialogue.fire("SubagentStop", agent | dialogue.stop_fields(answer))
    return answer


def _complete(dialogue: Dialogue, request: Request) -> str:
    try:
        reply = Exchange(dialogue.model, request).complete(dialogue.runtime.cancel)
    except ModelError as error:
        raise NotCompacted(failures.explain(error, dialogue.model_name).text) from None
    dialogue.shared.record.charge(dialogue.model_name, reply.usage)
    return reply.text


def _replace_history(dialogue: Dialogue, trigger: Trigger, summary: str, kept: list[str]) -> JsonObject:
    """Returns the entry that holds the summary."""
    transcript = dialogue.transcript
    text = f"This session is being continued from a previous conversation.\n\nSummary:\n{summary}"
    entry = transcript.draft("user", message={"role": "user", "content": text}, isCompactSummary=True)
    parent, before, after = transcript.last_uuid, dialogue.context_tokens, count_tokens(len(text))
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
    shown["duration_ms"] = dialogue.runtime.clock.now() - dialogue.turn.started
    if kept:
        shown["preserved_segment"] = {"head_uuid": kept[0], "anchor_uuid": entry["uuid"], "tail_uuid": kept[-1]}
        shown["preserved_messages"] = {"anchor_uuid": entry["uuid"], "uuids": kept, "all_uuids": kept}
    dialogue.shared.events.system(
        "compact_boundary", uuid=boundary["uuid"], compact_metadata=shown, logical_parent_uuid=parent
    )
    dialogue.context_tokens = after
    return transcript.keep(entry)
