"""Starting, steering and stopping a turn."""

from simulators.conversation import JsonObject
from simulators.harness.codex import validation
from simulators.harness.codex.conversation import prompts
from simulators.harness.codex.frontends.app_server import settings
from simulators.harness.codex.frontends.app_server.connection import Request
from simulators.harness.codex.frontends.app_server.loaded_thread import LoadedThread
from simulators.harness.codex.frontends.app_server.methods.table import THREAD_ID, method
from simulators.harness.codex.frontends.app_server.state import AppServer
from simulators.harness.codex.frontends.app_server.views import history
from simulators.harness.formats.jsonrpc import RequestFailed

_PART = validation.tagged(
    {
        "text": {"text!": str},
        "image": {"url": str},
        "localImage": {"path!": str},
        "audio": {},
        "localAudio": {"path!": str},
        "skill": {"name!": str, "path!": str},
        "mention": {"name!": str, "path!": str},
    }
)
_INPUT = {**THREAD_ID, "input!": [_PART], "clientUserMessageId": str}


@method(
    "turn/start",
    _INPUT | settings.TURN_SHAPE,
    experimental=["permissions"],
    unmodelled=["toolOutput", "additionalContext", "collaborationMode", "environments"],
)
def start(server: AppServer, request: Request) -> None:
    """While a turn runs, the input joins that turn."""
    params = request.params
    live, prompt = server.live(params["threadId"]), _prompt(server, params)
    before = settings.of_turn(live.config)
    settings.apply_to_turn(live.config, params, server.runtime)
    if (after := settings.of_turn(live.config)) != before:
        live.audience.tell("thread/settings/updated", threadSettings=after)
    while live.turn_id:
        if _steer(live, prompt):
            request.reply({"turn": history.new_turn(live.turn_id)})
            return
    turn_id = _new_id(server)
    request.reply({"turn": history.new_turn(turn_id)})
    live.start_turn(turn_id, prompt, params.get("outputSchema"))


@method("turn/steer", {**_INPUT, "expectedTurnId!": str}, unmodelled=["additionalContext"])
def steer(server: AppServer, request: Request) -> None:
    live, expected = server.live(request.params["threadId"]), request.params["expectedTurnId"]
    if not expected:
        raise RequestFailed("expectedTurnId must not be empty")
    if live.turn_id not in ("", expected):
        raise RequestFailed(f"expected active turn id `{expected}` but found `{live.turn_id}`")
    if not live.turn_id or not _steer(live, _prompt(server, request.params)):
        raise RequestFailed("no active turn to steer")
    request.reply({"turnId": expected})


@method("turn/interrupt", {**THREAD_ID, "turnId!": str})
def interrupt(server: AppServer, request: Request) -> None:
    live, expected = server.live(request.params["threadId"]), request.params["turnId"]
    if not live.turn_id:
        raise RequestFailed("no active turn to interrupt")
    if expected not in ("", live.turn_id):
        raise RequestFailed(f"expected active turn id {expected} but found {live.turn_id}")
    live.interrupt(request)


@method("thread/compact/start", THREAD_ID)
def compact(server: AppServer, request: Request) -> None:
    live = server.live(request.params["threadId"])
    live.stop()
    request.reply({})
    live.compact(_new_id(server))


def _steer(live: LoadedThread, prompt: prompts.Prompt) -> bool:
    if live.is_compacting:
        raise RequestFailed("cannot steer a compact turn")
    if not prompt.parts:
        raise RequestFailed("input must not be empty")
    return live.steer(prompt)


def _prompt(server: AppServer, params: JsonObject) -> prompts.Prompt:
    for kind in {part["type"] for part in params["input"]} & {"audio", "localAudio", "skill"}:
        server.runtime.not_modelled(f"input of type {kind}")
    return prompts.prompt(params["input"], params.get("clientUserMessageId"))


def _new_id(server: AppServer) -> str:
    return server.runtime.ids.uuid(server.runtime.clock.now())
