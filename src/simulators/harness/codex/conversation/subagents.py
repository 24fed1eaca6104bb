"""What a subagent and its parent say to each other.

One takes its whole turn as soon as it is spawned, so that nothing depends on which thread is faster. Agents that know
each other `by_path` write letters, and the others use the user's messages.
"""

from simulators.conversation import JsonObject, compact_json
from simulators.harness.agent.endings import Ending
from simulators.harness.codex.conversation.endings import has_completed
from simulators.harness.codex.conversation.prompts import Letter, Prompt, user_message
from simulators.harness.codex.store.transcript import Thread, text_message


def assignment(parent: Thread, child: Thread, task: str, by_path: bool) -> Prompt:
    if not by_path:
        return user_message(task)
    letter = Letter("user", [])
    letter.item = _letter("NEW_TASK", parent.agent_path, child.agent_path, task)
    return letter


def status(ending: Ending, last_message: str | None) -> JsonObject:
    return {"completed": last_message} if has_completed(ending) else {"errored": ending.message or str(ending.reason)}


def report(parent: Thread, child: Thread, ending: Ending, last_message: str | None, by_path: bool) -> JsonObject:
    """The item that tells the parent how it went."""
    if by_path:
        return _letter("FINAL_ANSWER", child.agent_path, parent.agent_path, ending.message or last_message or "")
    news = compact_json({"agent_path": child.id, "status": status(ending, last_message)})
    return text_message("user", f"<subagent_notification>\n{news}\n</subagent_notification>")


def _letter(kind: str, author: str, recipient: str, text: str) -> JsonObject:
    heading = f"Message Type: {kind}\nTask name: {recipient}\nSender: {author}\nPayload:\n"
    content = [{"type": "input_text", "text": heading + text}]
    return {"type": "agent_message", "author": author, "recipient": recipient, "content": content}
