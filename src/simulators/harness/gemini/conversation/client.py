"""The model that a session has asked for, and the requests that it makes outside its conversation."""

from collections.abc import Sequence

from simulators.conversation import Message, Reply, Request, Text, Usage
from simulators.harness.formats import lenient
from simulators.harness.gemini.conversation import failures
from simulators.harness.gemini.settings import auth, models
from simulators.harness.gemini.settings.config import Config
from simulators.harness.gemini.store.stats import Role, Stats
from simulators.harness.model.errors import ModelError
from simulators.harness.model.exchange import Exchange
from simulators.harness.model.source import Model
from simulators.wires.google import WIRE

_HARD_FROM = 90
_ROUTER_SCHEMA = {
    "type": "OBJECT",
    "properties": {"complexity_reasoning": {"type": "STRING"}, "complexity_score": {"type": "INTEGER"}},
    "required": ["complexity_reasoning", "complexity_score"],
}


def connect(config: Config) -> Model:
    if config.uses_vertex or "GOOGLE_GENAI_API_VERSION" in config.env:
        from simulators.harness.gemini.conversation import addresses

        return config.runtime.model(addresses.wire_for(config), config.base_url)
    return config.runtime.model(WIRE, config.base_url)


class ModelClient:
    def __init__(self, config: Config, model: Model, stats: Stats) -> None:
        self.model = model
        self.stats = stats
        self.requested = models.requested(config)
        """The name as the user gave it, which may be an alias or ask for routing."""
        self._config = config

    def ask_once(self, request: Request) -> Reply:
        """Without streaming or retries. Raises `ModelError`."""
        request = request._replace(stream=False, headers=auth.headers(self._config, request.model))
        return Exchange(self.model, request).complete(self._config.runtime.cancel)

    def ask_utility(self, role: Role, request: Request) -> Reply | None:
        """As `ask_once`, but it is counted, and the run goes on without an answer if it fails."""
        clock = self._config.runtime.clock
        started = clock.now()
        reply, problem = None, ""
        try:
            reply = self.ask_once(request)
        except ModelError as error:
            problem = failures.type_of(error)
        usage = reply.usage if reply else Usage()
        self.stats.add_request(request.model, role, clock.now() - started, usage, problem)
        return reply

    def route(self, history: Sequence[Message]) -> str:
        """Without a score, the stronger model is used."""
        simple, hard = models.ROUTES[self.requested]
        talk = [message for message in history if all(isinstance(block, Text) for block in message.blocks)]
        system = Message("system", [Text("Score the complexity of the last request from 1 to 100.")])
        reply = self.ask_utility("utility_router", Request(models.LITE, [system, *talk], output_schema=_ROUTER_SCHEMA))
        answer = lenient.json_object(reply.text) if reply else None
        score = lenient.typed(answer, "complexity_score", default=float(_HARD_FROM))
        return simple if score < _HARD_FROM else hard
