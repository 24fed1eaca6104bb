"""The choices that a client is given about a call, and what its answer means."""

import json

from simulators.conversation import JsonObject
from simulators.harness.formats import lenient
from simulators.harness.gemini.frontends.acp import params
from simulators.harness.gemini.frontends.acp.connection import UNREADABLE
from simulators.harness.gemini.policy.rules import EDITS
from simulators.harness.gemini.settings.config import Config
from simulators.harness.gemini.tools.events import Approval, ShownCall
from simulators.harness.gemini.tools.outcomes import Refusal

DECLINED = "cancel"
ONCE = "proceed_once"

_ALWAYS, _SAVED, _SERVER, _TOOL = (f"proceed_always{scope}" for scope in ("", "_and_save", "_server", "_tool"))
_CHOICES = (ONCE, _ALWAYS, _SAVED, _SERVER, _TOOL, "modify_with_editor", DECLINED)


def option(choice: str, name: str) -> JsonObject:
    kind = {ONCE: "allow_once", DECLINED: "reject_once"}.get(choice, "allow_always")
    return {"optionId": choice, "name": name, "kind": kind}


def options(use: ShownCall, config: Config) -> list[JsonObject]:
    tool, lasting = use.tool, {_ALWAYS: "Allow for this session"}
    if tool.server:
        lasting = {
            _SERVER: f'Allow all "{tool.server}" server tools for this session',
            _TOOL: f'Allow tool "{tool.own_name}" for this session',
        }
    if config.settings.disables_always_allow or tool.name == "exit_plan_mode":
        lasting = {}
    return [option(choice, name) for choice, name in {**lasting, ONCE: "Allow", DECLINED: "Reject"}.items()]


def choice_in(response: JsonObject) -> str:
    outcome = lenient.mapping(response, "result", "outcome")
    return DECLINED if outcome.get("outcome") == "cancelled" else lenient.text(outcome, "optionId")


def approval_in(response: JsonObject, use: ShownCall) -> Approval:
    """Raises `Refusal` unless the client has allowed the call."""
    choice = choice_in(response)
    if choice == DECLINED:
        raise Refusal("cancelled", f'Tool "{use.call.name}" was canceled by the user.', "host")
    if choice not in _CHOICES:
        raise Refusal("bad_answer", UNREADABLE if "error" in response else _no_such_choice(choice), "host")
    if choice == _SERVER and use.tool.server:
        return "server"
    if choice == _ALWAYS and use.tool.name in EDITS:
        return "edits"
    return "tool" if choice in (_ALWAYS, _SAVED) or (choice == _TOOL and use.tool.server) else "once"


def _no_such_choice(choice: str) -> str:
    issue = {"received": choice, "code": "invalid_enum_value", "options": _CHOICES, "path": []}
    return json.dumps([{**issue, "message": params.not_among(_CHOICES, choice)}], indent=2, ensure_ascii=False)
