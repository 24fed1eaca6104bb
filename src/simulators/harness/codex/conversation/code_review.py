"""A review of code. A reviewer takes a turn in a thread of its own, and its findings become the turn's one message."""

import copy
from collections.abc import Callable

from simulators.clients.codex import CODE_REVIEWER
from simulators.conversation import JsonObject
from simulators.harness.agent.endings import Ending
from simulators.harness.codex.conversation import prompts, warnings
from simulators.harness.codex.conversation.endings import has_completed
from simulators.harness.codex.conversation.listener import Listener
from simulators.harness.codex.conversation.session import Session
from simulators.harness.codex.settings import validation
from simulators.harness.codex.settings.models import ModelInfo
from simulators.harness.codex.store.items import Item
from simulators.harness.codex.store.transcript import text_message

_LOCATION = {"absolute_file_path!": str, "line_range!": {"start!": int, "end!": int}}
_FINDING = {"title!": str, "body!": str, "confidence_score!": float, "priority!": int, "code_location!": _LOCATION}
_VERDICT = {
    "findings!": [_FINDING],
    "overall_correctness!": str,
    "overall_explanation!": str,
    "overall_confidence_score!": float,
}
_WANTED = "Provide prioritized, actionable findings."
_NO_ANSWER = "Reviewer failed to output a response."
_INTERRUPTED = "Review was interrupted. Please re-run /review and wait for it to complete."


class Review:
    def __init__(self, target: JsonObject) -> None:
        """`target` is as the app server's clients write it."""
        self.subject, self._prompt = _described(target)
        """What is reviewed, in a few words."""
        self._findings: str | None = None

    def conduct(self, session: Session, on_start: Callable[[Session], None] = lambda session: None) -> Ending:
        """In a turn that is open and not yet announced. `on_start` follows the announcement."""
        session.record_settings()
        session.items.show(Item("entered_review_mode", {"review": self.subject}))
        config = copy.copy(session.config)
        config.model = ModelInfo(config.settings.get("review_model") or config.model.name)
        config.approval, config.collaboration = "never", {}
        thread = session.thread.start_child(config, CODE_REVIEWER, self._prompt)
        thread.role = CODE_REVIEWER
        relay = _Relay(session)
        reviewer = Session(session.runtime, config, thread, session.toolbox.for_subagent(), relay, session)
        reviewer.begin_turn()
        session.listener.review_started(thread.turn_id)
        on_start(session)
        warnings.tell_of_thread(reviewer)
        ending = reviewer.run_turn(prompts.user_message(self._prompt))
        reviewer.finish_turn(ending)
        self._findings = _rendered(reviewer.last_message or "") if has_completed(ending) else None
        return ending

    def conclude(self, session: Session) -> None:
        session.items.show(Item("exited_review_mode", {"review": self._findings or _NO_ANSWER}))
        session.last_message = text = self._findings or _INTERRUPTED
        answer = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}
        action = f"<user_action>\n  <action>review</action>\n  <results>\n  {text}\n  </results>\n</user_action>"
        session.thread.add(text_message("user", action), answer)
        message = Item("agent_message", {"text": text}, {"phase": None})
        session.items.show(message, f"msg_{session.runtime.ids.uuid()}")


class _Relay(Listener):
    """Shows the reviewer's work as the turn's own, but for its answer and its usage."""

    def __init__(self, session: Session) -> None:
        self._session = session
        listener = session.listener
        vars(self).update(
            item_started=listener.item_started,
            part_added=listener.part_added,
            hook_started=listener.hook_started,
            hook_finished=listener.hook_finished,
            retrying=listener.retrying,
            warning=listener.warning,
            log_error=listener.log_error,
        )

    def item_grew(self, item: Item, text: str, part: int = 0) -> None:
        if item.kind != "agent_message":
            self._session.listener.item_grew(item, text, part)

    def item_completed(self, item: Item) -> None:
        if item.kind != "agent_message":
            self._session.items.complete(item)


def _described(target: JsonObject) -> tuple[str, str]:
    """The subject, and the reviewer's prompt."""
    match target:
        case {"type": "baseBranch", "branch": branch}:
            return (
                f"changes against '{branch}'",
                f"Review the code changes against the base branch '{branch}'. {_WANTED}",
            )
        case {"type": "commit", "sha": sha}:
            title = target.get("title")
            subject, named = (f": {title}", f' ("{title}")') if title else ("", "")
            return f"commit {sha[:7]}{subject}", f"Review the code changes introduced by commit {sha}{named}. {_WANTED}"
        case {"type": "custom", "instructions": instructions}:
            return instructions.strip(), instructions.strip()
    changes = "the current code changes (staged, unstaged, and untracked files)"
    return "current changes", f"Review {changes} and provide prioritized findings."


def _rendered(answer: str) -> str:
    """An answer that holds no verdict is shown as it is."""
    try:
        verdict = validation.parse(answer[answer.find("{") : answer.rfind("}") + 1], _VERDICT)
    except validation.Invalid:
        return answer.strip() or _NO_ANSWER
    comments = list(map(_comment, verdict["findings"]))
    heading = ["Review comment:" if len(comments) == 1 else "Full review comments:"] if comments else []
    return "\n\n".join(filter(None, [verdict["overall_explanation"].strip(), *heading, *comments])) or _NO_ANSWER


def _comment(finding: JsonObject) -> str:
    path, lines = finding["code_location"]["absolute_file_path"], finding["code_location"]["line_range"]
    heading = f"- {finding['title']} — {path}:{lines['start']}-{lines['end']}"
    return "\n  ".join([heading, *finding["body"].splitlines()])
