"""Puts a hook's `Answer` into words. A test holds these words against what the fake then does."""

from simulators.conversation import JsonObject
from simulators.harness.explanation import Explanation, unheeded
from simulators.harness.formats import lenient
from simulators.harness.gemini.hooks.answers import Answer
from simulators.harness.gemini.hooks.runner import Hooks
from simulators.harness.gemini.settings import flags
from simulators.harness.gemini.settings.config import Config
from simulators.harness.gemini.store.transcript import project_folder
from simulators.harness.runtime import Runtime

# The same events can stop the agent.
_BLOCKING = {
    "BeforeAgent": "drops the prompt, and does not call the model",
    "BeforeModel": "does not send the request to the model",
    "AfterModel": "lets this chunk through, and drops the rest of the reply",
    "BeforeTool": "does not run the tool, and gives the model the reason",
    "AfterTool": "gives the model the reason in place of the result; the tool has already run",
    "AfterAgent": "does not stop, and sends the model back to work with the reason",
}
_TAKING_CONTEXT = ("SessionStart", "BeforeAgent", "AfterTool")
_CHANGING = {
    "BeforeModel": "llm_request",
    "BeforeToolSelection": "toolConfig",
    "AfterModel": "llm_response",
    "BeforeTool": "tool_input",
    "AfterTool": "tailToolCallRequest",
}


def explain(runtime: Runtime, home: str, cwd: str, payload: JsonObject) -> Explanation:
    runtime.env["GEMINI_CLI_HOME"] = home
    config = Config(runtime, flags.parse_main(runtime))
    config.cwd = cwd
    hooks = Hooks(config, [config.settings.hooks], project_folder(config), {"session_id": payload["session_id"]})
    event = payload["hook_event_name"]
    answer = hooks.fire(event, payload)
    explanation = _decision(event, answer)
    if explanation.decision in ("block", "stop"):
        return explanation
    change = lenient.mapping(answer.specific, key := _CHANGING.get(event, ""))
    return explanation._replace(
        context=[answer.context] if answer.context and event in _TAKING_CONTEXT else [],
        changes={key: change} if change else {},
    )


def _decision(event: str, answer: Answer) -> Explanation:
    if (answer.stops or answer.blocks) and event not in _BLOCKING:
        return unheeded(event, "end the turn" if answer.stops else "block")
    if answer.stops:
        return Explanation("stop", "ends the turn, without calling the model", answer.reason)
    if answer.blocks:
        return Explanation("block", _BLOCKING[event], answer.reason)
    if answer.asks and event == "BeforeTool":
        return Explanation("ask", "asks for permission; a headless run ends there, with no result", answer.reason)
    if answer.asks or (answer.context and event not in _TAKING_CONTEXT):
        return unheeded(event, "ask for permission" if answer.asks else "add context")
    return Explanation()
