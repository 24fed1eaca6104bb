"""The YAML at the top of a command, a skill, an agent or a rule, read as leniently as the real CLI reads it."""

import json
import re

from simulators.conversation import JsonObject

_FIELD = r"(?m)^([\w-]+):[ \t]+(\S.*?)[ \t]*$"
_SYNTAX = r"[][{}*&#!|>%@`]|: "


def split(text: str) -> tuple[JsonObject, str]:
    """The fields and the body. Front matter that is not YAML even after mending has no fields."""
    head, closed, body = text.replace("\r\n", "\n").removeprefix("---").partition("\n---")
    if not text.startswith("---") or not closed:
        return {}, text
    fields = _fields(f"{head}\n") or _fields(re.sub(_FIELD, _mended, head).expandtabs(2))
    return fields, body.partition("\n")[2].lstrip("\n")


def _fields(head: str) -> JsonObject:
    """Scalars stay text, since PyYAML would make `no` a boolean and `2025-01-01` a date. Null ones are left out."""
    import yaml

    try:
        root = yaml.compose(head, yaml.SafeLoader)
        if not isinstance(root, yaml.MappingNode):
            return {}
        root.value = [(key, node) for key, node in root.value if not node.tag.endswith(":null")]
        fields: JsonObject = yaml.BaseLoader("").construct_mapping(root, deep=True)  # type: ignore[assignment]
        # Hooks are settings, whose numbers and switches have their types.
        for node in (node for key, node in root.value if key.value == "hooks"):
            fields["hooks"] = yaml.SafeLoader("").construct_document(node)
    except (yaml.YAMLError, ValueError, RecursionError):
        return {}
    for key, node in root.value:
        # `[file]` is a list to YAML, but it is shown as it was written.
        if key.value == "argument-hint" and getattr(node, "flow_style", False):
            fields[key.value] = head[node.start_mark.index : node.end_mark.index]
    return fields


def _mended(field: re.Match[str]) -> str:
    """Quotes a value such as `Use when: x` or `[a] [b]`."""
    key, value = field.groups()
    is_quoted = value[0] == value[-1] in "'\""
    is_list = value[0] + value[-1] == "[]" and _fields(f"{key}: {value}")
    if re.search(_SYNTAX, value) and not is_quoted and not is_list:
        value = json.dumps(value, ensure_ascii=False)
    return f"{key}: {value}"
