"""`set_model`, and the hooks that hear of it and may refuse it."""

from simulators.harness.claude.frontends.control.connection import Request, RequestFailed
from simulators.harness.claude.frontends.control.session import LiveSession
from simulators.harness.claude.settings import models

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
    hooks, cancel = session.shared.hooks, session.worker.runtime.cancel
    current, wanted = session.chosen_model, models.resolve(name or "default", session.shared.config.env)
    if wanted == current:
        _switch(session, request, name)
        return
    fields = {
        "from_model": current,
        "to_model": wanted,
        "requested_model": name,
        "source": "sdk",
        "context_tokens": session.context_tokens,
        "prompt_cache_warm": bool(session.context_tokens),
        "cache_ttl": "5m",
        "estimated_cache_write_usd": 0,
        "pricing": "catalog" if models.family(wanted) else "default",
    }
    if blocks := hooks.fire("PreModelSwitch", fields, wanted, cancel).blocks:
        message = f"Model switch blocked by a PreModelSwitch hook: {blocks[0]}"
        with session.reporter.lock:
            request.refuse(RequestFailed(message, error_code="blocked_by_hook", model=current))
        return
    _switch(session, request, name)
    session.notes += hooks.fire("PostModelSwitch", fields, wanted, cancel).notes
