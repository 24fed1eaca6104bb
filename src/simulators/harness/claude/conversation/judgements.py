"""Side requests for a model's judgement: hooks of type `prompt`, and the check of the auto mode."""

from collections.abc import Sequence

from simulators.clients.claude import REVIEW_PROMPT
from simulators.conversation import JsonObject, Message, Reply, Request, Text, compact_json
from simulators.harness.claude.conversation import prompts, requests
from simulators.harness.claude.conversation.participant import Participant
from simulators.harness.claude.settings import models
from simulators.harness.claude.store import messages
from simulators.harness.formats import lenient
from simulators.harness.model.errors import ModelError
from simulators.harness.model.exchange import Exchange
from simulators.history import Recall

_HOOK_PROMPT = 'Check what the user names. Answer {"ok": true or false, "reason": "..."}.'
_HOOK_FIELDS = {"ok": {"type": "boolean"}, "reason": {"type": "string"}, "impossible": {"type": "boolean"}}
_REVIEW_FIELDS = {"outcome": {"type": "string", "enum": ["allow", "deny"]}, "rationale": {"type": "string"}}


def of_hook(asker: Participant, hook: JsonObject, payload: JsonObject) -> JsonObject:
    """Empty when the model gives no usable answer. Only a hook on a turn's end is shown the conversation."""
    prompt, event = hook["prompt"], compact_json(payload)
    question = prompt.replace("$ARGUMENTS", event) if "$ARGUMENTS" in prompt else f"{prompt}\n\nARGUMENTS: {event}"
    is_stop = payload["hook_event_name"] in ("Stop", "SubagentStop")
    history = Recall().fold(messages.WithoutRepeats, asker.transcript.history).messages if is_stop else []
    model = lenient.text(hook, "model") or asker.model_name
    schema = _schema(_HOOK_FIELDS, "ok", "reason")
    if not (reply := _ask(asker, model, _HOOK_PROMPT, [*history, Message("user", [Text(question)])], schema)):
        return {}
    asker.shared.record.charge(model, reply.usage)
    return lenient.json_object(reply.text) or {}


def of_call(asker: Participant, call: JsonObject) -> JsonObject:
    """The real check runs on the vendor's server, so only a scenario can stand in for it."""
    if not asker.shared.model.is_ours:
        return {}
    question = Message("user", [Text(compact_json(call))])
    reply = _ask(asker, asker.model_name, REVIEW_PROMPT, [question], _schema(_REVIEW_FIELDS, "outcome"))
    return (lenient.json_object(reply.text) if reply else None) or {}


def _schema(properties: JsonObject, *required: str) -> JsonObject:
    return {"type": "object", "properties": properties, "required": list(required), "additionalProperties": False}


def _ask(asker: Participant, model: str, system: str, history: Sequence[Message], schema: JsonObject) -> Reply | None:
    config, version, session_id = asker.shared.config, asker.runtime.version, asker.shared.record.id
    output: JsonObject = {"format": {"type": "json_schema", "schema": schema}}
    output |= {"effort": requests.effort(config, model)} if models.traits(model).efforts else {}
    request = Request(
        models.for_the_api(model),
        [prompts.system(config, version, system, [], {}, is_subagent=False), *history],
        [],
        True,
        max_tokens=requests.max_tokens(config, model),
        body={"tools": [], "metadata": requests.metadata(config, session_id), "output_config": output},
        headers=prompts.headers(config, version, session_id),
    )
    try:
        return Exchange(asker.shared.model, request).complete(asker.runtime.cancel)
    except ModelError:
        return None
