"""`authenticate`: credentials from the client, for the sessions that it opens afterwards."""

from simulators.conversation import JsonObject
from simulators.harness.formats import lenient
from simulators.harness.formats.jsonrpc import INVALID_PARAMS, RequestFailed
from simulators.harness.gemini.frontends.acp import params
from simulators.harness.gemini.frontends.acp.connection import AUTH_REQUIRED
from simulators.harness.gemini.settings.config import Config, Login, read_settings, rewrite_settings
from simulators.harness.system import files

_METHODS = ("oauth-personal", "gemini-api-key", "vertex-ai", "cloud-shell", "compute-default-credentials", "gateway")
_MODELLED = ("gemini-api-key", "vertex-ai", "gateway")


def authenticate(config: Config, request: JsonObject) -> None:
    method, gateway = request["methodId"], lenient.mapping(request, "_meta", "gateway")
    if method not in _METHODS:
        raise RequestFailed("Invalid params", INVALID_PARAMS, {"_errors": [params.not_among(_METHODS, method)]})
    if method not in _MODELLED:
        config.runtime.not_modelled(f"the auth type {method}")
    url, headers = gateway.get("baseUrl", ""), gateway.get("headers", {})
    if not isinstance(headers, dict) or not all(isinstance(value, str) for value in (url, *headers.values())):
        raise RequestFailed(
            "Malformed gateway payload: baseUrl and each of the headers must be a string", AUTH_REQUIRED
        )
    config.login = Login(lenient.text(request, "_meta", "api-key") or config.login.api_key, url, headers)
    if method != lenient.text(read_settings(config.user_file), "security", "auth", "selectedType"):
        chosen = {"security": {"auth": {"selectedType": method}}}
        rewrite_settings(config.user_file, lambda settings: files.merged(settings, chosen))
