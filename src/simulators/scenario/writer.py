"""Plain data as YAML that is pleasant to read, and that `document` reads back the same."""

import re

import yaml

from simulators.conversation import Json

_TEXT = "tag:yaml.org,2002:str"
_LONGEST_INLINE = 100
_ON_LINES_OF_THEIR_OWN = {"rules", "strikes", "when", "say", "think", "call", "returns", "fail"}


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Json) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        """Lists too are indented below their key."""
        super().increase_indent(flow, False)

    def represent_str(self, data: str) -> yaml.ScalarNode:
        if not data.replace("\n", "").isprintable() or re.fullmatch(r"-?[0-9][0-9.eE+-]*", data):
            # Only these quotes keep every character, and JSON has numbers, such as 1e5, that YAML has not.
            return self.represent_scalar(_TEXT, data, '"')
        return self.represent_scalar(_TEXT, data, "|" if "\n" in data.strip("\n") else '"' if "\n" in data else None)

    def represent_dict(self, data: Json) -> yaml.MappingNode:
        spelled = repr(data)
        is_small = len(spelled) <= _LONGEST_INLINE and "\\n" not in spelled and not data.keys() & _ON_LINES_OF_THEIR_OWN
        return self.represent_mapping("tag:yaml.org,2002:map", data, flow_style=is_small)


_Dumper.add_representer(str, _Dumper.represent_str)
_Dumper.add_representer(dict, _Dumper.represent_dict)


def as_yaml(data: Json) -> str:
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=2**30)
