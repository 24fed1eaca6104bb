"""The models' names and settings."""

from simulators.conversation import JsonObject
from simulators.harness.gemini.settings.config import Config

PRO = "gemini-3.1-pro-preview-customtools"
FLASH = "gemini-3.8-flash"
LITE = "gemini-3.5-flash-lite"
CONTEXT_WINDOW = 1_048_576

# For each name that asks for routing: the model for simple prompts, and the one for hard prompts.
ROUTES = {"auto": (FLASH, PRO), "auto-gemini-3": (FLASH, PRO), "auto-gemini-2.5": (FLASH, "gemini-2.5-pro")}
_ALIASES = {"pro": PRO, "flash": FLASH, "flash-lite": LITE}
_THINKING: dict[str, JsonObject] = {"gemini-2": {"thinkingBudget": 8192}, "gemini-3": {"thinkingLevel": "HIGH"}}


def requested(config: Config) -> str:
    name = config.arguments.last("--model") or config.env.get("GEMINI_MODEL") or config.settings.model
    return name.strip() or "auto"


def resolve(name: str) -> str:
    return ROUTES[name][1] if name in ROUTES else _ALIASES.get(name, name)


def generation_config(model: str) -> JsonObject:
    thinking = _THINKING.get(model[: len("gemini-3")], {})
    return {"temperature": 1, "topP": 0.95, "topK": 64, "thinkingConfig": {"includeThoughts": True, **thinking}}
