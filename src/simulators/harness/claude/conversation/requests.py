"""The fields of a request that are no part of the conversation: its limit, effort, thinking and metadata."""

from simulators.conversation import JsonObject, compact_json
from simulators.harness.claude.settings import flags, models
from simulators.harness.claude.settings.config import Config
from simulators.harness.formats import lenient

_MOST_TOKENS, _MOST_TOKENS_WITHOUT_STREAMING = 128_000, 64_000
_SMALLEST_BUDGET = 1024
_KEEP_ALL_THINKING = {"edits": [{"type": "clear_thinking_20251015", "keep": "all"}]}


def max_tokens(config: Config, model: str, stream: bool = True, hit_limit: bool = False) -> int:
    """An unknown model whose last reply hit its limit is given more room, in case it can use it."""
    traits = models.traits(model)
    usual = _MOST_TOKENS if hit_limit and traits is models.UNKNOWN else traits.max_output
    limit = config.number("CLAUDE_CODE_MAX_OUTPUT_TOKENS", 0) or usual
    return limit if stream else min(limit, _MOST_TOKENS_WITHOUT_STREAMING)


def effort(config: Config, model: str, own: str = "") -> str:
    """`own` is a skill's or an agent's. A level that the model lacks becomes `high`."""
    given = (
        config.env.get("CLAUDE_CODE_EFFORT_LEVEL"),
        own,
        config.arguments.last("--effort"),
        config.settings.effort,
    )
    traits = models.traits(model)
    level = next((str(level) for level in given if level in flags.EFFORTS), traits.effort)
    return level if level in traits.efforts else "high"


def display(config: Config, is_main: bool) -> str:
    """How much of the thinking is asked for. None is, unless the output shows this agent's messages."""
    output = config.arguments.last("--output-format", "text")
    shows_messages = output == "stream-json" or (output == "json" and "--verbose" in config.arguments)
    is_shown = (shows_messages or config.is_interactive) and (is_main or "--forward-subagent-text" in config.arguments)
    return config.arguments.last("--thinking-display") or ("updates" if is_shown else "omitted")


def metadata(config: Config, session_id: str) -> JsonObject:
    user = {"device_id": "0" * 64, "account_uuid": "", "session_id": session_id, "cc_entrypoint": config.entrypoint}
    return {"user_id": compact_json(user)}


def fields(config: Config, model: str, session_id: str, limit: int, shown: str, own_effort: str) -> JsonObject:
    """`shown` is the `display` of the thinking, or empty to ask for thinking with none of its options."""
    output: JsonObject = {"effort": effort(config, model, own_effort)} if models.traits(model).efforts else {}
    if budget := int(lenient.number(config.arguments.last("--task-budget"))):
        output["task_budget"] = {"type": "tokens", "total": budget}
    return {
        "metadata": metadata(config, session_id),
        **_thinking(config, models.traits(model), limit, shown),
        **({"output_config": output} if output else {}),
    }


def _thinking(config: Config, traits: models.Traits, limit: int, shown: str) -> JsonObject:
    given = config.env.get("MAX_THINKING_TOKENS") or config.arguments.last("--max-thinking-tokens")
    budget = int(lenient.number(given, limit))
    mode = config.arguments.last("--thinking")
    is_unwanted = not budget or (not given and not config.settings.thinks)
    is_off = mode == "disabled" if mode else is_unwanted
    if traits.thinking == "never":
        return {}
    if is_off and traits.without_thinking is not None:
        return dict(traits.without_thinking)
    thinking: JsonObject = {"type": "adaptive"}
    if traits.thinking == "budget":
        thinking = {"type": "enabled", "budget_tokens": max(_SMALLEST_BUDGET, min(budget or limit, limit - 1))}
    if not shown:
        return {"thinking": thinking}
    return {"thinking": thinking | {"display": shown}, "context_management": _KEEP_ALL_THINKING}
