"""The variables that point each client at a provider."""

import re
from collections.abc import Iterable, Mapping

from simulators.redaction import is_secret_name
from simulators.wires import NAMES

DUMMY_KEY = "sim-dummy-key"

_OPENAI = {
    **dict.fromkeys(("OPENAI_BASE_URL", "OPENAI_API_BASE"), "{url}/v1"),
    **dict.fromkeys(("OPENAI_API_KEY", "CODEX_API_KEY"), "{key}"),
}
_GEMINI = {"GOOGLE_GEMINI_BASE_URL": "{url}", "GEMINI_API_BASE": "{url}/v1beta", "GEMINI_API_KEY": "{key}"}
# They get no key that they did not have: an app may choose its provider by the keys that it finds.
_COMPATIBLE = {
    **dict.fromkeys(("GROQ_BASE_URL", "GROQ_API_BASE", "CEREBRAS_BASE_URL"), "{url}"),
    **dict.fromkeys(("TOGETHER_BASE_URL", "TOGETHER_API_BASE", "MISTRAL_BASE_URL", "OPENROUTER_BASE_URL"), "{url}/v1"),
    **{
        f"{service}_API_BASE": "{url}/v1"
        for service in ("CEREBRAS", "DEEPSEEK", "FIREWORKS", "MISTRAL", "OPENROUTER", "TOGETHER_AI", "XAI")
    },
}
_BY_WIRE = {
    "anthropic": {
        **dict.fromkeys(("ANTHROPIC_BASE_URL", "ANTHROPIC_API_BASE", "ANTHROPIC_API_URL"), "{url}"),
        "ANTHROPIC_API_KEY": "{key}",
    },
    "openai-chat": _OPENAI | _COMPATIBLE,
    "openai-responses": _OPENAI,
    "google": _GEMINI,
    "google-interactions": _GEMINI,
    "ollama": dict.fromkeys(("OLLAMA_HOST", "OLLAMA_API_BASE", "OLLAMA_BASE_URL"), "{url}"),
    "bedrock-converse": {
        "AWS_ENDPOINT_URL_BEDROCK_RUNTIME": "{url}",
        "AWS_ENDPOINT_URL_BEDROCK_AGENT_RUNTIME": "{url}",
        "AWS_ENDPOINT_URL_BEDROCK": "{url}",
        "ANTHROPIC_BEDROCK_BASE_URL": "{url}",
        "ANTHROPIC_BEDROCK_MANTLE_BASE_URL": "{url}/anthropic",
        "AWS_ACCESS_KEY_ID": "{key}",
        "AWS_SECRET_ACCESS_KEY": "{key}",
        "AWS_EC2_METADATA_DISABLED": "true",
    },
    "azure-foundry": {
        "AZURE_OPENAI_ENDPOINT": "{url}",
        "AZURE_API_BASE": "{url}",
        "AZURE_OPENAI_API_KEY": "{key}",
        "ANTHROPIC_FOUNDRY_BASE_URL": "{url}/anthropic",
        "ANTHROPIC_FOUNDRY_API_KEY": "{key}",
    },
    "vertex-native": {
        "GOOGLE_VERTEX_BASE_URL": "{url}",
        "ANTHROPIC_VERTEX_BASE_URL": "{url}/v1",
        "NO_GCE_CHECK": "true",
    },
}
# Clients need these, and any value will do, so one that is already set stays.
_FALLBACKS = {
    "bedrock-converse": {"AWS_REGION": "us-east-1", "AWS_DEFAULT_REGION": "us-east-1"},
    "azure-foundry": {"OPENAI_API_VERSION": "2024-10-21"},
}
_VENDORS = {
    "anthropic": "ANTHROPIC_(?!FOUNDRY|VERTEX|BEDROCK)|CLAUDE_",
    "openai-chat": "OPENAI_|CODEX_",
    "openai-responses": "OPENAI_|CODEX_",
    **dict.fromkeys(("google", "google-interactions"), "GEMINI_|GOOGLE_(?!VERTEX)"),
    "ollama": "OLLAMA_",
    "bedrock-converse": "AWS_|ANTHROPIC_BEDROCK",
    "azure-foundry": "AZURE_OPENAI_|ANTHROPIC_FOUNDRY",
    "vertex-native": "GOOGLE_(?!GEMINI)|ANTHROPIC_VERTEX",
}
# These would win over ours, and take a client somewhere else or bring a real key along.
_DETOURS = (
    r"AWS_BEARER_TOKEN_BEDROCK|AWS_(DEFAULT_)?PROFILE|ANTHROPIC_(CUSTOM_HEADERS|PROFILE|FOUNDRY_RESOURCE)"
    r"|CLAUDE_CODE_USE_(BEDROCK|VERTEX|FOUNDRY|MANTLE)|GOOGLE_GENAI_USE_GCA"
)
# Not all of their clients can be pointed here, so a real key would let a test spend money.
_OTHER_PROVIDERS = (
    r"(AI21|AIML|AI_GATEWAY|ALEPH_?ALPHA|ANYSCALE|ARK|AZURE_(AI|API|INFERENCE)|BASETEN|CEREBRAS|CO|CODESTRAL|COHERE"
    r"|DASHSCOPE|DEEPGRAM|DEEPINFRA|DEEPSEEK|ELEVEN(LABS)?|FAL|FEATHERLESS|FIREWORKS|FRIENDLI|GROK|GROQ|HUGGINGFACE(HUB)?"
    r"|HYPERBOLIC|INCEPTION|JINA|KIMI|LITELLM|LLAMA|MINIMAX|MISTRAL|MOONSHOT|NEBIUS|NOVITA|NSCALE|NVIDIA|OLLAMA"
    r"|OPEN_?ROUTER|PALM|PERPLEXITY|PORTKEY|PPLX|QWEN|REPLICATE|SAMBANOVA|SILICONFLOW|STABILITY|TOGETHER|UPSTAGE"
    r"|VERCEL_AI_GATEWAY|VOLCENGINE|VOYAGE|WATSONX|XAI|ZAI|ZHIPU)(AI)?_"
)
_LOOPBACK = ("127.0.0.1", "localhost")


def changes(url: str, key: str, current: Mapping[str, str], wires: Iterable[str] = NAMES) -> dict[str, str | None]:
    """What to set in an environment, and (as None) what to take out of it."""
    wires = tuple(wires)
    names, vendors = list(current), re.compile("|".join(_VENDORS[wire] for wire in wires))
    result: dict[str, str | None] = {
        name: None for name in filter(vendors.match, names) if is_secret_name(name) or re.fullmatch(_DETOURS, name)
    }
    for wire in wires:
        result |= {name: value.format(url=url.rstrip("/"), key=key) for name, value in _BY_WIRE[wire].items()}
        result |= {name: current.get(name) or value for name, value in _FALLBACKS.get(wire, {}).items()}
    if "GOOGLE_API_KEY" in result:
        result["GOOGLE_API_KEY"] = key
    if "openai-chat" in wires:
        others = filter(re.compile(_OTHER_PROVIDERS).match, names)
        result |= {name: key for name in others if is_secret_name(name) and current[name]}
    if {"http_proxy", "all_proxy"} & set(map(str.lower, names)):
        result |= _past_the_proxy(current)
    return result


def _past_the_proxy(current: Mapping[str, str]) -> dict[str, str]:
    """Most clients take `*` for every host only when it stands alone."""
    lower, upper = current.get("no_proxy", ""), current.get("NO_PROXY", "")
    return {
        name: hosts if hosts.strip() == "*" else ",".join(dict.fromkeys(filter(None, (*hosts.split(","), *_LOOPBACK))))
        for name, hosts in {"NO_PROXY": upper or lower, "no_proxy": lower or upper}.items()
    }


def applied(current: Mapping[str, str], changed: Mapping[str, str | None]) -> dict[str, str]:
    return {name: value for name, value in {**current, **changed}.items() if value is not None}
