"""A request beside a turn's own steps, such as for a summary, which is retried as they are."""

from collections.abc import Callable

from simulators.conversation import Reply, Request
from simulators.harness.model.errors import ModelError
from simulators.harness.model.exchange import Event, Exchange
from simulators.harness.model.source import Model
from simulators.harness.system.cancel import Cancel


def ask(
    model: Model,
    request: Request,
    cancel: Cancel,
    on_attempt: Callable[[], None],
    on_failure: Callable[[ModelError, Exchange], float],
) -> tuple[Reply, list[Event]]:
    """The reply, and the events that brought it. `on_failure` gives the seconds to wait, or raises to give up."""
    while True:
        on_attempt()
        exchange = Exchange(model, request)
        try:
            events = list(exchange.events(cancel))
        except ModelError as error:
            model.back_off(on_failure(error, exchange), cancel)
        else:
            return exchange.reply, events
