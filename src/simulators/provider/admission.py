"""What a request must pass before the scenario sees it: the key, the real provider's checks, and the limits."""

from simulators.conversation import Failure, JsonObject, Refused, Request, ScriptedRefusal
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
    "ollama": Failure(401, "unauthorized"),
    "bedrock": Failure(403, "The security token included in the request is invalid.", "UnrecognizedClientException"),
}
# By host, or else by format.
_NO_SUCH_MODEL = {
    "anthropic": Failure(404, "model: {}"),
    "chat": Failure(404, "The model `{}` does not exist or you do not have access to it."),
    "responses": Failure(400, "The requested model '{}' does not exist.", code="model_not_found", param="model"),
    "azure": Failure(404, "The API deployment for this resource does not exist.", code="DeploymentNotFound"),
    "google": Failure(404, "models/{} is not found for API version v1beta, or is not supported for generateContent."),
    "vertex": Failure(404, "Publisher Model `{}` was not found or your project does not have access to it."),
    "ollama": Failure(404, "model '{}' not found"),
    "bedrock": Failure(400, "The provided model identifier is invalid."),
}


def check_key(visit: Visit) -> None:
    if (wanted := visit.scope.settings.get("api_key")) and wanted not in visit.keys:
        raise Refused.because(_WRONG_KEY[visit.wire.host])


def find_model(visit: Visit, name: str) -> JsonObject | None:
    """Its entry in the scenario's `models`. Raises `Refused` if it has none and the scenario wants that."""
    settings = visit.scope.settings
    model = next((model for model in settings.get("models", ()) if glob_matches(name, model["name"])), None)
    # A managed prompt may name the model in the request's stead.
    if model is None and name and settings.get("unknown_models") == "refuse":
        failure = _NO_SUCH_MODEL.get(visit.wire.host) or _NO_SUCH_MODEL[visit.wire.codec]
        raise Refused.because(failure._replace(message=failure.message.format(name)))
    return model


def check(visit: Visit, request: Request) -> None:
    """Raises `Refused`."""
    settings = visit.scope.settings
    model = find_model(visit, request.model)
    for unknown in dict.fromkeys(request.unknown):
        visit.warn(f"a request holds {unknown}, which is not modelled: rules see it only in `body`")
    refusals.check(visit.wire, request, **settings.get("validate", {}))
    if model:
        _check_model(visit, request, model["context_window"], model["max_output_tokens"])


def spend(visit: Visit, request: Request) -> None:
    """Counts it against the rate limit. Raises `Refused`."""
    if (limiter := visit.scope.limiter) and not visit.is_batched:
        failure = limiter.spend(input_tokens(request))
        visit.extra_headers |= limiter.headers(visit.wire.host)
        if failure:
            raise ScriptedRefusal.because(failure)


def _drops_the_oldest(codec: str, body: JsonObject) -> bool:
    if codec == "ollama":
        return body.get("truncate") is not False
    return codec == "responses" and body.get("truncation") == "auto"


def _check_model(visit: Visit, request: Request, window: int | None, most_output: int | None) -> None:
    if window and not _drops_the_oldest(visit.wire.codec, request.body) and (tokens := input_tokens(request)) > window:
        raise refusals.TABLES["converse" if visit.wire.host == "bedrock" else visit.wire.codec].overflow(tokens, window)
    if most_output and visit.wire.codec == "anthropic" and (request.max_tokens or 0) > most_output:
        limit = f"which is the maximum allowed number of output tokens for {request.model}"
        raise Refused(f"max_tokens: {request.max_tokens} > {most_output}, {limit}")
