"""Made-up probabilities. Each chunk of a text counts as one token, and is always the likeliest."""

from collections.abc import Iterable

from simulators.conversation import JsonObject
from simulators.seeded import fraction


def likeliest(token: str, count: int) -> list[tuple[str, float]]:
    """The token itself and then its rivals, each with the logarithm of its probability. They add up to less than 1."""
    own = (token, round(-0.01 - fraction("logprob", token) / 10, 6))
    return [own, *((f"{token}{rank}", -5.0 - rank) for rank in range(1, count))][:count]


def for_openai(tokens: Iterable[str], top: int) -> list[JsonObject]:
    def entry(token: str, logprob: float) -> JsonObject:
        return {"token": token, "logprob": logprob, "bytes": list(token.encode(errors="replace"))}

    return [
        {**entry(*likeliest(token, 1)[0]), "top_logprobs": [entry(*rival) for rival in likeliest(token, top)]}
        for token in tokens
    ]


def for_google(tokens: Iterable[str], top: int) -> JsonObject:
    def entries(token: str, count: int) -> list[JsonObject]:
        return [{"token": rival, "logProbability": logprob} for rival, logprob in likeliest(token, count)]

    tokens = list(tokens)
    rivals = {"topCandidates": [{"candidates": entries(token, top)} for token in tokens]} if top else {}
    return {"chosenCandidates": [entries(token, 1)[0] for token in tokens], **rivals}
