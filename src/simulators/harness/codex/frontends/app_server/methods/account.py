"""The handshake, the API key and the models."""

import sys

from simulators.conversation import JsonObject
from simulators.harness.codex.conversation import requests, warnings
from simulators.harness.codex.frontends.app_server.connection import Request
from simulators.harness.codex.frontends.app_server.methods.table import PAGING, method, page
from simulators.harness.codex.frontends.app_server.state import AppServer
from simulators.harness.codex.settings import models
from simulators.harness.codex.settings.config import BUILT_IN_PROVIDER, Client
from simulators.harness.formats.jsonrpc import RequestFailed

_OTHER_LOGINS = ("chatgpt", "chatgptDeviceCode", "chatgptAuthTokens", "amazonBedrock", "amazonBedrockAccessKeys")
_INITIALIZE = {
    "clientInfo!": {"name!": str, "title": str, "version!": str},
    "capabilities": {"experimentalApi": bool, "optOutNotificationMethods": [str]},
}


@method("initialize", _INITIALIZE)
def initialize(server: AppServer, request: Request) -> None:
    connection, info = request.connection, request.params["clientInfo"]
    if connection.client:
        raise RequestFailed("Already initialized")
    if not all(text.isascii() and text.isprintable() for text in (info["name"], info["version"])):
        raise RequestFailed(f"Invalid clientInfo.name: '{info['name']}'. Must be a valid HTTP header value.")
    client = Client(info["name"], "vscode", info["version"])
    server.client = server.client or client
    agent = requests.user_agent(server.runtime, server.config().originator, client)
    connection.client, connection.capabilities = client, request.params.get("capabilities", {})
    system = "macos" if sys.platform == "darwin" else sys.platform
    request.reply({"userAgent": agent, "codexHome": server.home, "platformFamily": "unix", "platformOs": system})
    server.first_warnings = warnings.about_settings(config := server.config())
    for warning in warnings.about_trust(config) + server.first_warnings:
        connection.notify("configWarning", {"summary": warning, "details": None})


@method("account/read", {"refreshToken": bool})
def read(server: AppServer, request: Request) -> None:
    config = server.config()
    is_needed = config.provider_name == BUILT_IN_PROVIDER or bool(config.provider.get("requires_openai_auth"))
    account = {"type": "apiKey"} if is_needed and config.saved_key() else None
    request.reply({"account": account, "userId": None, "requiresOpenaiAuth": is_needed, "workspaceRouting": None})


@method("account/login/start", {"type!": ("apiKey", *_OTHER_LOGINS), "apiKey": str})
def log_in(server: AppServer, request: Request) -> None:
    if request.params["type"] != "apiKey":
        server.runtime.not_modelled("any login but with an API key")
        raise RequestFailed("sim: only a login with an API key is modelled")
    if "apiKey" not in request.params:
        raise RequestFailed("Invalid request: missing field `apiKey`")
    server.config().save_key(request.params["apiKey"])
    request.reply({"type": "apiKey"})
    server.broadcast("account/login/completed", loginId=None, success=True, error=None, onboardingEntrypoint=None)
    server.broadcast("account/updated", authMode="apikey", planType=None, reason=None)


@method("account/login/cancel", {"loginId!": str})
def cancel_login(server: AppServer, request: Request) -> None:
    """A login with a key is over at once, so there is never one to cancel."""
    request.reply({"status": "notFound"})


@method("account/logout")
def log_out(server: AppServer, request: Request) -> None:
    server.config().forget_key()
    request.reply({})
    server.broadcast("account/updated", authMode=None, planType=None, reason=None)


@method("account/rateLimits/read")
def read_limits(server: AppServer, request: Request) -> None:
    lacking = "chatgpt" if server.config().saved_key() else "codex account"
    raise RequestFailed(f"{lacking} authentication required to read rate limits")


@method("model/list", {**PAGING, "includeHidden": bool})
def list_models(server: AppServer, request: Request) -> None:
    known = map(models.ModelInfo, models.NAMES)
    shown, cursor = page([m for m in known if request.params.get("includeHidden") or not m.is_hidden], request.params)
    request.reply({"data": list(map(_describe, shown)), "nextCursor": cursor})


def _describe(model: models.ModelInfo) -> JsonObject:
    title = model.name.title().replace("Gpt", "GPT")
    tiers = [] if model.is_hidden else [{"id": "priority", "name": "Fast", "description": "A faster tier"}]
    return {
        "id": model.name,
        "model": model.name,
        "displayName": title,
        "description": f"A stand-in for {title}",
        "hidden": model.is_hidden,
        "isDefault": model.name == models.DEFAULT,
        "supportedReasoningEfforts": [
            {"reasoningEffort": effort, "description": f"Reasoning effort: {effort}"} for effort in model.efforts
        ],
        "defaultReasoningEffort": model.effort,
        "inputModalities": ["text", "image"],
        "supportsPersonality": False,
        "multiAgentVersion": "v2" if model.scripts_tools else None,
        "additionalSpeedTiers": ["fast"] if tiers else [],
        "serviceTiers": tiers,
        **dict.fromkeys(("upgrade", "upgradeInfo", "availabilityNux", "modelSpecialty")),
        **dict.fromkeys(("defaultServiceTier", "availableAccessPrograms")),
    }
