"""What a request must pass before the scenario sees it: the key, the real provider's checks, and the limits."""

from simulators.conversation import Failure, Refused, Request, ScriptedRefusal
from simulators.engine.conditions import glob_matches
from simulators.engine.limits import input_tokens
from simulators.provider.visit import Visit
from simulators.wires import refusals

_WRONG_KEY = {
    "anthropic": Failure(401, "invalid x-api-key"),
    "openai": Failure(401, "Incorrect API key provided."),
    "azure": Failure(401, "Access denied due to invalid subscription key or wrong API endpoint.", code="401"),
    "google": Failure(400, "API key not valid. Please pass a valid API key.", code="API_KEY_INVALID"),
    "vertex": Failure(401, "Request had invalid authentication credentials."),
    "bedrock": Failure(403, "The security token included in the request is invalid.", "UnrecognizedClientException"),
}


def check_key(visit: Visit) -> None:
    if (wanted := visit.scope.settings.get("api_key")) and wanted not in visit.keys:
        raise Refused.because(_WRONG_KEY[visit.wire.host])


def check(visit: Visit, request: Request) -> None:
    """Raises `Refused`."""
    settings = visit.scope.settings
    refusals.check(visit.wire, request, **settings.get("validate", {}))
    for model in settings.get("models", ()):
        if glob_matches(request.model, model["name"]):
            _check_model(visit, request, model["context_window"], model["max_output_tokens"])
            break
    if limiter := visit.scope.limiter:
        failure = limiter.spend(input_tokens(request))
        visit.extra_headers |= limiter.headers(visit.wire.host)
        if failure:
            raise ScriptedRefusal.because(failure)


def _check_model(visit: Visit, request: Request, window: int | None, most_output: int | None) -> None:
    if window and (tokens := input_tokens(request)) > window:
        raise refusals.TABLES["converse" if visit.wire.host == "bedrock" else visit.wire.codec].overflow(tokens, window)
    if most_output and visit.wire.codec == "anthropic" and (request.max_tokens or 0) > most_output:
        limit = f"which is the maximum allowed number of output tokens for {request.model}"
        raise Refused(f"max_tokens: {request.max_tokens} > {most_output}, {limit}")
