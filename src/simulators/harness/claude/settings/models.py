"""What the CLI knows about models, and its account of what they have used."""

from collections.abc import Mapping
from typing import Literal

from simulators.conversation import Json, JsonObject, Usage
from simulators.harness.claude.settings.config import cloud_of
from simulators.harness.claude.settings.flags import EFFORTS
from simulators.harness.formats import lenient

DEFAULT = "claude-opus-5-6"
LAST_RESORTS = {DEFAULT: "claude-opus-5-5", "claude-opus-5-5": "claude-opus-5"}
ALIASES = {"opus": DEFAULT, "fable": "claude-fable-5-2", "sonnet": "claude-sonnet-5-6", "haiku": "claude-haiku-5-5"}
OPUS_FOR_PLANS = "opusplan"
# Dollars for a million input tokens. Output costs five times as much.
_PRICES = {"opus": 4.0, "fable": 8.0, "sonnet": 2.0, "haiku": 0.1}
_COUNTS = ("inputTokens", "outputTokens", "cacheReadInputTokens", "cacheCreationInputTokens", "thinkingTokens")
SMALL_WINDOW, _LARGE_WINDOW = 200_000, 1_000_000


class Traits:
    """What a model is asked for. The defaults are for one that the CLI does not know."""

    def __init__(
        self,
        max_output: int = 32_000,
        without_thinking: Mapping[str, Json] | None = {},
        effort: str = "high",
        efforts: tuple[str, ...] = EFFORTS,
        thinking: Literal["adaptive", "budget", "never"] = "adaptive",
        generation: float = 5,
    ) -> None:
        self.max_output = max_output
        self.without_thinking = without_thinking
        """A request's fields when thinking is turned off; None when it cannot be."""
        self.effort = effort
        self.efforts = efforts
        self.thinking = thinking
        self.generation = generation
        """Its window, its tools and its compaction go by this."""


UNKNOWN = Traits()
_OFF: JsonObject = {"thinking": {"type": "disabled"}}
_OFF_AND_SAMPLED = _OFF | {"temperature": 1}
_CATALOGUE = {
    name: traits
    for names, traits in (
        ("opus-5-6 opus-5-5 fable-5-2 sonnet-5-6 sonnet-5-5 haiku-5-5", Traits(128_000, None, "medium")),
        ("fable-5", Traits(64_000, None)),
        ("opus-5 opus-4-8 sonnet-5", Traits(64_000, _OFF)),
        ("opus-4-7", Traits(64_000, _OFF, "xhigh", generation=4.7)),
        ("opus-4-6", Traits(64_000, _OFF_AND_SAMPLED, efforts=(*EFFORTS[:3], "max"), generation=4.6)),
        ("sonnet-4-6", Traits(32_000, _OFF_AND_SAMPLED, efforts=(*EFFORTS[:3], "max"), generation=4.6)),
        ("opus-4-5", Traits(32_000, _OFF_AND_SAMPLED, efforts=EFFORTS[:3], thinking="budget", generation=4.5)),
        (
            "sonnet-4-5 sonnet-4 haiku-4-5",
            Traits(32_000, _OFF_AND_SAMPLED, efforts=(), thinking="budget", generation=4.5),
        ),
        ("3-5-haiku", Traits(8192, efforts=(), thinking="never", generation=3.5)),
    )
    for name in names.split()
}


def is_subscriber(env: Mapping[str, str]) -> bool:
    """A subscription's token is used only when there is no other credential."""
    return bool(env.get("CLAUDE_CODE_OAUTH_TOKEN")) and not (
        env.get("ANTHROPIC_API_KEY") or env.get("ANTHROPIC_AUTH_TOKEN")
    )


def resolve(name: str, env: Mapping[str, str]) -> str:
    cloud = cloud_of(env)
    usual = "sonnet" if cloud == "foundry" or (not cloud and is_subscriber(env)) else "opus"
    alias = usual if name in ("", "default") else name.lower().removesuffix("[1m]")
    alias = "sonnet" if alias == OPUS_FOR_PLANS else alias
    if alias not in ALIASES:
        return name
    if (pinned := env.get(f"ANTHROPIC_DEFAULT_{alias.upper()}_MODEL")) or not cloud:
        return pinned or ALIASES[alias]
    from simulators.harness.claude.settings import clouds

    return clouds.model_name(cloud, alias, ALIASES[alias], env)


def for_the_api(model: str) -> str:
    """`[1m]` asks the CLI for the large window, and is no part of the name."""
    return model.removesuffix("[1m]")


def family(model: str) -> str:
    """Empty for a model that the CLI does not recognise."""
    return next((name for name in ALIASES if f".claude-{name}-" in f".{model}"), "")


def title(model: str) -> str:
    """`Opus 5.6` for `claude-opus-5-6`."""
    return f"{family(model).title()} {'.'.join(model.split('-')[2:4])}" if family(model) else model


def traits(model: str) -> Traits:
    """A name may end in a date, or in `[1m]`."""
    return _CATALOGUE.get(
        model.partition("claude-")[2].removesuffix("[1m]").replace("@", "-").partition("-20")[0], UNKNOWN
    )


def window(model: str) -> int:
    return _LARGE_WINDOW if traits(model).generation >= 4.7 or model.endswith("[1m]") else SMALL_WINDOW


def cost(model: str, usage: Usage) -> float:
    weighted = usage.input + 5 * usage.output + usage.cache_read / 10 + 1.25 * usage.cache_write
    return round(weighted * _PRICES[family(model) or "opus"] / 1e6, 10)


def _cache_writes(usage: Usage, terms: JsonObject) -> dict[str, int]:
    """By their lifetime, if the provider tells them apart."""
    told = lenient.mapping(terms, "cache_creation")
    lifetime = "1h" if told.get("ephemeral_1h_input_tokens") else "5m"
    return {"5m": 0, "1h": 0, lifetime: usage.cache_write if told else 0}


def api_usage(usage: Usage, terms: JsonObject | None = None) -> JsonObject:
    """`terms` is the usage with which the provider began its latest reply."""
    writes = _cache_writes(usage, terms or {})
    return {
        "input_tokens": usage.input,
        "cache_creation_input_tokens": usage.cache_write,
        "cache_read_input_tokens": usage.cache_read,
        "output_tokens": usage.output,
        "output_tokens_details": {"thinking_tokens": usage.reasoning},
        "server_tool_use": {"web_search_requests": 0, "web_fetch_requests": 0},
        "service_tier": "standard",
        "cache_creation": {"ephemeral_1h_input_tokens": writes["1h"], "ephemeral_5m_input_tokens": writes["5m"]},
        "inference_geo": lenient.text(terms or {}, "inference_geo"),
        "iterations": [],
        "speed": "standard",
        "fallback_credit": None,
    }


def _pricing(model: str, provider: str) -> JsonObject:
    """Known only of a model that this process has called."""
    return {"canonicalModel": model, "provider": provider, "costBasis": "list" if family(model) else "unknown"}


class Ledger:
    """Usage by model."""

    def __init__(self, report: JsonObject | None = None) -> None:
        """Starts from an earlier `report`, if there is one."""
        self._used = {
            model: Usage(*(int(lenient.number(lenient.mapping(counts).get(key))) for key in _COUNTS))
            for model, counts in (report or {}).items()
        }
        self._called: dict[str, str] = {}
        self.terms: JsonObject = {}

    def add(self, model: str, usage: Usage, provider: str) -> None:
        self._called[model] = provider
        self._used[model] = self._used.get(model, Usage()).plus(usage)

    @property
    def cost(self) -> float:
        return round(sum(cost(model, usage) for model, usage in self._used.items()), 10)

    def report(self) -> JsonObject:
        return {
            model: {
                **dict(zip(_COUNTS, usage, strict=True)),
                "webSearchRequests": 0,
                "costUSD": cost(model, usage),
                "contextWindow": window(model),
                "maxOutputTokens": traits(model).max_output,
                **{
                    f"cacheCreationEphemeral{lifetime}InputTokens": count
                    for lifetime, count in _cache_writes(usage, self.terms).items()
                },
                **(_pricing(model, self._called[model]) if model in self._called else {}),
            }
            for model, usage in self._used.items()
        }
