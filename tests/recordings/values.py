"""Small operations on the JSON values that cases are made of."""

import re

_VARIABLE = re.compile(r"\$\{(\w+)\}")


def pick(value, path):
    """What is at a path such as `0.session_id`. Raises LookupError when nothing is."""
    try:
        for key in path.split("."):
            value = value[int(key) if isinstance(value, list) else key]
    except (TypeError, ValueError) as error:
        raise LookupError(path) from error
    return value


def matches(value, pattern):
    """An object matches when it has at least the pattern's keys; anything else must be equal."""
    if not isinstance(pattern, dict):
        return value == pattern
    return isinstance(value, dict) and all(key in value and matches(value[key], pattern[key]) for key in pattern)


def merged(base, overrides):
    if not (isinstance(base, dict) and isinstance(overrides, dict)):
        return overrides
    return base | {key: merged(base.get(key), value) for key, value in overrides.items()}


def expanded(value, variables):
    """Fills in every known ${NAME}. One that stands alone keeps its type, as a JSON-RPC id must."""
    if isinstance(value, dict):
        return {expanded(key, variables): expanded(item, variables) for key, item in value.items()}
    if isinstance(value, list):
        return [expanded(item, variables) for item in value]
    if not isinstance(value, str):
        return value
    if alone := _VARIABLE.fullmatch(value):
        return variables.get(alone[1], value)
    return _VARIABLE.sub(lambda found: str(variables.get(found[1], found[0])), value)
