"""What becomes of a prompt that a hook will not have."""

from typing import NamedTuple

from simulators.conversation import JsonObject
from simulators.harness.claude.conversation.dialogue import Dialogue
from simulators.harness.claude.hooks.answers import Verdict


class BlockedPrompt(NamedTuple):
    text: str
    result_fields: JsonObject


def announce(dialogue: Dialogue, verdict: Verdict, prompt: str) -> BlockedPrompt:
    """For a verdict that `stops_prompt`."""
    blocked = f"{verdict.event} operation blocked by hook:\n"
    lapse = verdict.lapse if verdict.lapse and verdict.lapse.kind != "host_gone" else None
    if lapse:
        kind, reason = "blocked", lapse.message
        text = blocked + reason
    elif verdict.blocks:
        kind, reason = "blocked", verdict.blocks[0]
        text = f"{blocked}{reason}\n\nOriginal prompt: {prompt}"
    else:
        kind, reason = "stopped", verdict.halt or ""
        text = f"Operation stopped by hook: {reason}".removesuffix(": ")
        dialogue.transcript.add_user(prompt)
    ending, why = {"kind": f"{kind}_by_hook"}, {"reason": _bare(verdict, reason)}
    if lapse:
        ending = {"kind": "no_verdict", "no_verdict_kind": lapse.kind}
        why = {"reason": reason.partition("\n")[0]} if lapse.kind == "hook_failed" else {}
    is_submit = verdict.event == "UserPromptSubmit"
    dialogue.shared.events.inform(
        text,
        "warning",
        prevent_continuation=True,
        **({"prompt_submit_outcome": {**ending, "prompt_kept": kind == "stopped", **why}} if is_submit else {}),
        prompt_hook_notice={"kind": kind, "reason_at": text.find(reason), "content_length": len(text)},
    )
    return BlockedPrompt(text, {"prompt_ending": ending} if is_submit else {"local_command": "custom"})


def _bare(verdict: Verdict, reason: str) -> str:
    """Without the command that a blocking exit puts before it."""
    leads = (f"[{run.hook.command}]: " for run in verdict.runs)
    return next((reason.removeprefix(lead).strip() for lead in leads if reason.startswith(lead)), reason)
