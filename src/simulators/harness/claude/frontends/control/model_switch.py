"""`set_model`, and the hooks that hear of it and may refuse it."""

from simulators.harness.claude.conversation.model_hooks import Switch
from simulators.harness.claude.frontends.control.connection import Request, RequestFailed
from simulators.harness.claude.frontends.control.session import LiveSession

EVENTS = ("PreModelSwitch", "PostModelSwitch")


def handle(session: LiveSession, request: Request) -> None:
    name = request.fields.get("model")
    if not isinstance(name, str | None):
        current = session.chosen_model
        raise RequestFailed("set_model: model must be a string", error_code="invalid_request", model=current)
    if any(map(session.shared.hooks.awaits, EVENTS)):
        # A hook may be the host's own, whose answer the reader has to be free for.
        session.worker.add(lambda: _switch_past_hooks(session, request, name))
    else:
        _switch(session, request, name)


def _switch(session: LiveSession, request: Request, name: str | None) -> None:
    with session.reporter.lock:
        session.switch_model(name or "default", shows_alias=True)
        request.reply({"model": session.chosen_model})


def _switch_past_hooks(session: LiveSession, request: Request, name: str | None) -> None:
    switch, cancel = Switch(session, session.chosen_model, name, "sdk"), session.worker.runtime.cancel
    if objection := switch.objection(cancel):
        message = f"Model switch blocked by a PreModelSwitch hook: {objection}"
        with session.reporter.lock:
            request.refuse(RequestFailed(message, error_code="blocked_by_hook", model=session.chosen_model))
        return
    _switch(session, request, name)
    switch.announce(cancel)
