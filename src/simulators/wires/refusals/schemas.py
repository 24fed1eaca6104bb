"""Whether a tool's schema is valid JSON Schema. A client sends the same tools with every request, so it remembers."""

import marshal
from functools import lru_cache

from simulators.conversation import JsonObject

_LONGEST_REMEMBERED = 50_000


def is_json_schema(schema: JsonObject) -> bool:
    packed = marshal.dumps(schema, 2)
    return (_is_valid if len(packed) > _LONGEST_REMEMBERED else _was_valid)(packed)


def _is_valid(packed: bytes) -> bool:
    from jsonschema import Draft202012Validator

    # Without a format checker, which would hold `pattern` to Python's regexes.
    return Draft202012Validator(Draft202012Validator.META_SCHEMA).is_valid(marshal.loads(packed))


_was_valid = lru_cache(maxsize=1024)(_is_valid)
