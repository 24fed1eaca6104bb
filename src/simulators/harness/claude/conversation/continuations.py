"""A reply that calls no tool need not end its turn: it may be cut off or refused, or a Stop hook may want more."""

from simulators.conversation import Reply
from simulators.harness.agent.endings import TurnOver
from simulators.harness.claude.conversation import failures, prompts
from simulators.harness.claude.conversation.endings import ClaudeEnded
from simulators.harness.claude.conversation.participant import Participant
from simulators.harness.claude.hooks.answers import Verdict
from simulators.harness.claude.settings import models

_CUT_OFFS_CONTINUED = 3
_STOP_BLOCK_CAP = 8


def after_cut_off(agent: Participant, limit: int) -> None:
    agent.turn.cut_offs += 1
    if agent.turn.cut_offs > _CUT_OFFS_CONTINUED:
        agent.fail(failures.cut_off(limit))
    agent.nudge(prompts.CUT_OFF)


def after_refusal(agent: Participant, reply: Reply) -> None:
    if not agent.turn.is_first("refusal"):
        agent.fail(failures.refused(agent.model_name, reply.id))
    title = models.title(agent.model_name)
    agent.shared.events.inform(f"{title}'s safeguards stopped the response above · continuing once with that noted")
    agent.nudge(prompts.REFUSED, refused_message_id=reply.id, refusal_retry=True)


def after_stop_hooks(agent: Participant, verdict: Verdict) -> bool:
    """Pass on what they have said, and say whether they want more."""
    turn, events = agent.turn, agent.shared.events
    for reason in verdict.blocks:
        feedback = prompts.stop_feedback(reason)
        agent.nudge(feedback, hook_feedback={"event": "Stop", "text_at": len(feedback) - len(reason)})
    verdict.announce(events)
    if (verdict.blocks or verdict.has_failed) and agent.is_main and turn.is_first("stop problem"):
        text = "stop hook problem · ctrl+o to see"
        events.system("notification", key="stop-hook-error", text=text, priority="immediate")
    if verdict.halt is not None:
        raise TurnOver(ClaudeEnded.STOP_HOOK_PREVENTED)
    if not verdict.blocks and not verdict.notes:
        return False
    turn.was_sent_back = True
    turn.stop_blocks += 1
    return True


def overrules_stop_hooks(agent: Participant) -> bool:
    blocks, events = agent.turn.stop_blocks, agent.shared.events
    if not 0 < agent.shared.config.number("CLAUDE_CODE_STOP_HOOK_BLOCK_CAP", _STOP_BLOCK_CAP) < blocks:
        return False
    text = (
        f"A hook blocked the turn from ending {blocks} consecutive times, and is overruled. "
        "CLAUDE_CODE_STOP_HOOK_BLOCK_CAP raises the limit."
    )
    if agent.is_main:
        events.inform(text, "warning")
        events.system("notification", key="stop-hook-block-cap", text=text, priority="high", color="warning")
    return True
