"""Shortens what a tool or a hook has printed, before the model is given it."""

from simulators.conversation import CHARACTERS_PER_TOKEN, count_tokens

_DEFAULT_OUTPUT_TOKENS = 10_000


def truncated(output: str, limit: int | None, original: int = 0, omission: str = "") -> str:
    """With its middle cut out, when it has more tokens than `limit`."""
    allowed = min(_DEFAULT_OUTPUT_TOKENS if limit is None else limit, _DEFAULT_OUTPUT_TOKENS)
    tokens = count_tokens(len(output))
    if tokens <= allowed:
        return output
    half = allowed * CHARACTERS_PER_TOKEN // 2
    warning = f"Warning: truncated output (original token count: {original or tokens})\n"
    kept = f"{output[:half]}…{tokens - allowed} tokens truncated…{output[len(output) - half :]}"
    extent = omission or f"Total output lines: {len(output.splitlines())}"
    return f"{warning}{extent}\n\n{kept}"
