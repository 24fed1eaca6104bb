"""What the agent says of itself: its capabilities, ways to log in, modes and models."""

from simulators.conversation import JsonObject
from simulators.harness.gemini.conversation.session import Session
from simulators.harness.gemini.settings import models
from simulators.harness.gemini.settings.config import Config

_AUTH_METHODS = (
    {"id": "oauth-personal", "name": "Log in with Google", "description": "Not modelled"},
    {
        "id": "gemini-api-key",
        "name": "Gemini API key",
        "description": "A key from the environment, or from the client",
        "_meta": {"api-key": {"provider": "google"}},
    },
    {"id": "vertex-ai", "name": "Vertex AI", "description": "Use Vertex AI"},
    {
        "id": "gateway",
        "name": "AI API Gateway",
        "description": "A base URL and headers from the client",
        "_meta": {"gateway": {"protocol": "google", "restartRequired": "false"}},
    },
)
_MODES = (
    {"id": "default", "name": "Default", "description": "Asks before edits and commands"},
    {"id": "autoEdit", "name": "Auto Edit", "description": "Asks before commands"},
    {"id": "yolo", "name": "YOLO", "description": "Does not ask"},
    {"id": "plan", "name": "Plan", "description": "Only reads"},
)
_MODELS = ("auto", models.PRO, "gemini-2.5-pro", models.FLASH, models.LITE)


def agent(version: str) -> JsonObject:
    return {
        "protocolVersion": 1,
        "authMethods": _AUTH_METHODS,
        "agentInfo": {"name": "gemini-cli", "title": "Gemini CLI", "version": version},
        "agentCapabilities": {
            "loadSession": True,
            "promptCapabilities": {"image": True, "audio": True, "embeddedContext": True},
            "mcpCapabilities": {"http": True, "sse": True},
        },
    }


def modes(config: Config) -> list[dict[str, str]]:
    return [mode for mode in _MODES if mode["id"] != "plan" or config.settings.offers_plan_mode]


def choices(session: Session) -> JsonObject:
    available = [{"modelId": name, "name": "Auto" if name == "auto" else name} for name in _MODELS]
    return {
        "modes": {"availableModes": modes(session.config), "currentModeId": session.project.permissions.mode},
        "models": {"availableModels": available, "currentModelId": session.client.requested},
    }
