"""Puts a hook's `Answer` into words. A test holds these words against what the fake then does."""

import os

from simulators.conversation import JsonObject
from simulators.harness.codex.conversation.listener import Listener
from simulators.harness.codex.conversation.session import Session
from simulators.harness.codex.hooks.answers import Answer
from simulators.harness.codex.settings import flags
from simulators.harness.codex.settings.config import Config
from simulators.harness.codex.store.transcript import Thread
from simulators.harness.codex.tools.toolbox import Toolbox
from simulators.harness.explanation import Explanation
from simulators.harness.runtime import Runtime

_NEW_RESULT = "gives the model the reason in place of the result; the tool has already run"
_BLOCKING = {
    "UserPromptSubmit": "drops the prompt, and does not call the model",
    **dict.fromkeys(("PreToolUse", "PermissionRequest"), "does not run the tool, and gives the model the reason"),
    "PostToolUse": _NEW_RESULT,
    **dict.fromkeys(("Stop", "SubagentStop"), "does not stop, and sends the model back to work with the reason"),
}
_REFUSAL = "it has a key or a value that codex does not take for this event, or it blocks without a reason"


def explain(runtime: Runtime, home: str, cwd: str, payload: JsonObject) -> Explanation:
    runtime.env["CODEX_HOME"] = os.path.join(home, ".codex")
    config = Config(runtime, flags.parse(["exec"], strict=True))
    thread = Thread(runtime, payload["session_id"], None, "startup")
    session = Session(runtime, config, thread, Toolbox(), Listener())
    config.cwd = cwd
    event = payload["hook_event_name"]
    [answer] = session.hooks.fire(event, payload)
    return _decision(event, answer)._replace(
        context=[answer.context] if answer.context else [],
        changes={} if answer.new_input is None else {"updatedInput": answer.new_input},
    )


def _decision(event: str, answer: Answer) -> Explanation:
    match answer.status:
        case "Failed":
            return Explanation("ignore", reason=_REFUSAL)
        case "Blocked":
            return Explanation("block", _BLOCKING[event], answer.reason)
        case "Stopped" if event == "PostToolUse":
            return Explanation("block", _NEW_RESULT, answer.reason)
        case "Stopped":
            return Explanation("stop", "ends the turn, without calling the model", answer.reason)
    return Explanation("approve", "runs the tool without asking") if answer.allows else Explanation()
