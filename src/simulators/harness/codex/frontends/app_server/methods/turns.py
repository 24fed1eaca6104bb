"""Starting, steering and stopping a turn or a review, and asking the model beside them."""

import threading

from simulators.conversation import JsonObject
from simulators.harness.agent.endings import TurnOver
from simulators.harness.codex.conversation import prompts
from simulators.harness.codex.conversation.code_review import Review
from simulators.harness.codex.frontends.app_server import settings
from simulators.harness.codex.frontends.app_server.connection import Request
from simulators.harness.codex.frontends.app_server.loaded_thread import LoadedThread
from simulators.harness.codex.frontends.app_server.methods.table import THREAD_ID, method
from simulators.harness.codex.frontends.app_server.state import AppServer
from simulators.harness.codex.frontends.app_server.views import history, items
from simulators.harness.codex.settings import validation
from simulators.harness.codex.settings.models import ModelInfo
from simulators.harness.codex.store.items import Item
from simulators.harness.codex.store.transcript import text_message
from simulators.harness.formats.jsonrpc import INTERNAL_ERROR, RequestFailed
from simulators.harness.model.errors import ModelError
from simulators.harness.model.exchange import Exchange
from simulators.harness.system.cancel import Cancel
from simulators.harness.system.errors import Fatal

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
_TARGET = validation.tagged(
    {
        "uncommittedChanges": {},
        "baseBranch": {"branch!": str},
        "commit": {"sha!": str, "title": str},
        "custom": {"instructions!": str},
    }
)
_INPUT = {**THREAD_ID, "input!": [_PART], "clientUserMessageId": str}


@method("turn/start", _INPUT | settings.TURN_SHAPE, experimental=["permissions", "collaborationMode"])
def start(server: AppServer, request: Request) -> None:
    """While a turn runs, the input joins that turn."""
    params = request.params
    live, prompt = server.live(params["threadId"]), _prompt(server, params)
    _apply_settings(server, live, params)
    while live.turn_id:
        if _steer(live, prompt):
            request.reply({"turn": history.new_turn(live.turn_id)})
            return
    turn_id = _new_id(server)
    request.reply({"turn": history.new_turn(turn_id)})
    live.start_turn(turn_id, prompt, params.get("outputSchema"))


@method("turn/steer", {**_INPUT, "expectedTurnId!": str})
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
    if expected not in ("", live.turn_id, live.session.reporter.reviewer_turn_id):
        raise RequestFailed(f"expected active turn id {expected} but found {live.turn_id}")
    live.interrupt(request)


@method("thread/compact/start", THREAD_ID)
def compact(server: AppServer, request: Request) -> None:
    live = server.live(request.params["threadId"])
    live.stop()
    request.reply({})
    live.compact(_new_id(server))


@method("thread/settings/update", THREAD_ID | settings.TURN_SHAPE, is_experimental=True)
def update_settings(server: AppServer, request: Request) -> None:
    _apply_settings(server, server.live(request.params["threadId"]), request.params)
    request.reply({})


@method("review/start", {**THREAD_ID, "target!": _TARGET, "delivery": ("inline", "detached")})
def review(server: AppServer, request: Request) -> None:
    live, target = server.live(request.params["threadId"]), request.params["target"]
    for key in ("branch", "sha", "instructions"):
        if isinstance(target.get(key), str) and not target[key].strip():
            raise RequestFailed(f"{key} must not be empty")
    live.stop()
    turn_id, review = _new_id(server), Review(target)
    wish = Item("user_message", {}, {"parts": [{"type": "text", "text": review.subject}], "client_id": None}, turn_id)
    shown = items.view(wish) | {"startedAtMs": None}
    turn = history.new_turn(turn_id) | {"rootTurnId": None, "items": [shown]}
    request.reply({"turn": turn, "reviewThreadId": live.thread.id})
    live.review(turn_id, review)


@method(
    "thread/sample",
    {**THREAD_ID, "expectedTurnId!": str, "prompt!": str, "model": str, "effort": str},
    is_experimental=True,
)
def sample(server: AppServer, request: Request) -> None:
    """One answer to the history and a prompt, of which the thread keeps nothing."""
    params = request.params
    live, expected = server.live(params["threadId"]), params["expectedTurnId"]
    if live.turn_id or expected != next(reversed(history.turn_starts(live.thread)), None):
        raise RequestFailed(f"turn {expected} is not the thread's last completed turn")
    said = [*live.thread.history, text_message("user", params["prompt"])]

    def ask() -> None:
        try:
            asked = live.session.requests.build("turn", said, ModelInfo(params.get("model", live.config.model.name)))
            if effort := params.get("effort"):
                asked.body["reasoning"]["effort"] = effort
            reply = Exchange(live.session.model, asked).complete(Cancel())
        except (ModelError, TurnOver, Fatal) as error:
            request.refuse(RequestFailed(f"sampling failed: {error}", INTERNAL_ERROR))
            return
        usage = reply.usage
        counts = {"inputTokens": usage.prompt, "cachedInputTokens": usage.cache_read, "outputTokens": usage.output}
        request.reply({"sourceTurnId": expected, "responseId": reply.id, "text": reply.text or None, **counts})

    threading.Thread(target=ask, daemon=True).start()


def _apply_settings(server: AppServer, live: LoadedThread, params: JsonObject) -> None:
    before = settings.of_turn(live.config)
    settings.apply_to_turn(live.config, params, server.runtime)
    if (after := settings.of_turn(live.config)) != before:
        live.audience.tell("thread/settings/updated", threadSettings=after)


def _steer(live: LoadedThread, prompt: prompts.Prompt) -> bool:
    if live.kind != "turn":
        raise RequestFailed(f"cannot steer a {live.kind} turn")
    if not prompt.parts:
        raise RequestFailed("input must not be empty")
    return live.steer(prompt)


def _prompt(server: AppServer, params: JsonObject) -> prompts.Prompt:
    for kind in {part["type"] for part in params["input"]} & {"audio", "localAudio", "mention"}:
        server.runtime.not_modelled(f"input of type {kind}")
    return prompts.prompt(params["input"], params.get("clientUserMessageId"))


def _new_id(server: AppServer) -> str:
    return server.runtime.ids.uuid(server.runtime.clock.now())
