"""Reads YAML or JSON into plain data, and remembers where each value stood."""

import json
import re

import yaml

from simulators import textfile
from simulators.conversation import Json
from simulators.scenario.composer import DEEPEST, TOO_DEEP, UNTAGGED, PastLimit, compose
from simulators.scenario.errors import Path, ScenarioError


class Bare(str):
    """An unquoted scalar. It stays text until the key that it stands under says what it is."""


class Document:
    def __init__(self, name: str, data: Json = None) -> None:
        self.name = name
        self.data = data
        self._places: dict[Path, yaml.Mark] = {}

    @classmethod
    def parse(cls, name: str, content: bytes) -> "Document":
        document = cls(name)
        text = _as_yaml(_decode(name, content))
        try:
            root = compose(text)
        except yaml.MarkedYAMLError as error:
            raise document._error(error.problem_mark, _syntax_problem(error, text)) from None
        except yaml.reader.ReaderError as error:
            line = text.count("\n", 0, error.position) + 1
            raise ScenarioError(
                f"{name}:{line}: the control character U+{error.character:04X} must be escaped"
            ) from None
        except PastLimit as error:
            raise document._error(error.mark, str(error)) from None
        if root is None:
            raise ScenarioError(f"{name}:1:1: it is empty. The smallest scenario is `say: OK`.")
        document._places[()] = root.start_mark
        document.data = document._build(root, ())
        return document

    def describe(self, path: Path, problem: str) -> str:
        """`file:line:column: path: problem`. Parts of `path` that a shorthand left unwritten are passed over."""
        written: Path = ()
        value = self.data
        for part in path:
            in_list = isinstance(value, list | tuple) and isinstance(part, int) and part < len(value)
            if in_list or (isinstance(value, dict) and part in value):
                written, value = (*written, part), value[part]
        place = f"{self.name}:{mark.line + 1}:{mark.column + 1}" if (mark := self._places.get(written)) else self.name
        trail = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in written).lstrip(".")
        return f"{place}: {trail}: {problem}" if trail else f"{place}: {problem}"

    def _error(self, mark: Json, problem: str) -> ScenarioError:
        return ScenarioError(f"{self.name}:{mark.line + 1}:{mark.column + 1}: {problem}")

    def _build(self, node: yaml.Node, path: Path, depth: int = 0) -> Json:
        if depth > DEEPEST:
            raise self._error(node.start_mark, TOO_DEEP)
        if node.tag not in (UNTAGGED, "tag:yaml.org,2002:str"):
            raise self._error(
                node.start_mark, f"YAML tags such as {node.tag} are not supported. Quote text that starts with '!'."
            )
        if isinstance(node, yaml.ScalarNode):
            if node.style or node.tag != UNTAGGED:
                # JSON writes an emoji as two escapes, which YAML leaves apart.
                return node.value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            return Bare(node.value) if node.value else None
        if isinstance(node, yaml.SequenceNode):
            self._places.update({(*path, index): item.start_mark for index, item in enumerate(node.value)})
            return [self._build(item, (*path, index), depth + 1) for index, item in enumerate(node.value)]
        return self._mapping(node, path, depth + 1)

    def _mapping(self, node: yaml.Node, path: Path, depth: int) -> dict[str, Json]:
        merged: dict[str, Json] = {}
        own: dict[str, Json] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise self._error(node.start_mark, 'a value that starts with "{{" must be in quotes')
            if key.value == "<<" and not key.style:
                for other in reversed(value.value) if isinstance(value, yaml.SequenceNode) else [value]:
                    if not isinstance(other, yaml.MappingNode):
                        raise self._error(key.start_mark, "`<<` can merge only mappings")
                    merged |= self._build(other, path, depth)
                continue
            name = str(self._build(key, path, depth) or "")
            if name in own:
                raise self._error(key.start_mark, f"duplicate key '{name}'")
            self._places[(*path, name)] = key.start_mark
            own[name] = self._build(value, (*path, name), depth)
        return merged | own


def _decode(name: str, content: bytes) -> str:
    try:
        # A final Ctrl-Z is how some Windows tools end a file.
        return textfile.decode(content).removesuffix("\x1a")
    except UnicodeDecodeError as error:
        line = error.object[: error.start].decode(error.encoding).count("\n") + 1
        raise ScenarioError(
            f"{name}:{line}: this is not {error.encoding.upper()} text. Save the file as UTF-8."
        ) from None


def _as_yaml(text: str) -> str:
    """JSON is YAML, except for tabs between values and a few characters inside strings."""
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return text
    return re.sub("[\x7f-\x9f\u2028\u2029\ufffe\uffff]", lambda odd: f"\\u{ord(odd[0]):04x}", text.replace("\t", " "))


def _syntax_problem(error: yaml.MarkedYAMLError, text: str) -> str:
    problem = " ".join(filter(None, (error.context, error.problem)))
    line = "".join(text.splitlines()[error.problem_mark.line :][:1]) if error.problem_mark else ""
    if "'\\t'" in problem:
        return "YAML does not allow a tab here. Use spaces."
    if line.startswith("```"):
        return "this is a Markdown fence. Keep only what is between the fences."
    if re.search("(?m)^ *\xa0|[:-]\xa0", text):
        return f"{problem}. The file has a no-break space where YAML needs a plain one."
    if re.search(r"(?m)^\s*//", text):
        return f"{problem}. A comment starts with #, and not with //."
    if re.search(r"[:-] +\{[{%]", line):
        return f"{problem}. A value that starts with a template must be in quotes."
    if "mapping values are not allowed" in problem:
        return f"{problem}. Text that holds ': ' must be in quotes."
    if "but got '?'" in problem:
        return f"{problem}. Between brackets, text that holds '?' must be in quotes."
    if "unknown escape" in problem:
        return f"{problem}. Put a regex in single quotes."
    return problem
