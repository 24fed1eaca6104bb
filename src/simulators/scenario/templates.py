"""Checks templates, and compiles them to the form that `engine.templates` renders."""

import re
from collections.abc import Iterable

from jinja2 import TemplateSyntaxError, meta, nodes

from simulators.conversation import Json
from simulators.engine import sandbox
from simulators.engine.facts import VARIABLES
from simulators.engine.script import Template
from simulators.scenario import quoting
from simulators.scenario.errors import Mistake, Path, suggestion
from simulators.scenario.values import Verbatim

_LITERAL_HINT = "`{literal: TEXT}` is never a template."


class TemplateCompiler:
    def __init__(self, groups: Iterable[str], variables: Iterable[str] = VARIABLES) -> None:
        self._names = {*variables, "fake", *groups}

    def text(self, source: str, path: Path) -> Template:
        return self._compile(source, path, "text")

    def shell(self, source: str, path: Path) -> Template:
        return self._compile(source, path, "shell")

    def value(self, value: Json, path: Path) -> Template:
        """JSON data, in which a string that is one whole expression keeps that expression's type."""
        if isinstance(value, str):
            return self._compile(value, path, "expression")
        if isinstance(value, dict):
            return ["object", {key: self.value(member, (*path, key)) for key, member in value.items()}]
        if isinstance(value, list):
            return ["array", [self.value(item, (*path, index)) for index, item in enumerate(value)]]
        return ["constant", value]

    def _compile(self, source: str, path: Path, mode: str) -> Template:
        if isinstance(source, Verbatim) or not ("{{" in source or "{%" in source):
            return ["constant", "".join(source)]
        source = _keeping_carriage_returns(source)
        try:
            tree = sandbox.TEXT.parse(source)
            self._check_calls(tree)
            names = self._variables(tree)
            if mode == "shell":
                _check_quoting(tree.body, "")
            return _simplest(source, tree, mode, names)
        except TemplateSyntaxError as error:
            raise Mistake(f"bad template: {str(error.message).rstrip('.')}. {_LITERAL_HINT}", *path) from None
        except (ValueError, RecursionError) as error:
            raise Mistake(f"bad template: {error}", *path) from None

    def _variables(self, tree: nodes.Template) -> list[str]:
        used = meta.find_undeclared_variables(tree) - sandbox.TEXT.globals.keys()
        for name in sorted(used - self._names):
            raise Mistake(f"unknown variable '{name}'. {suggestion(name, self._names)}")
        return sorted({node.name for node in tree.find_all(nodes.Name)} & self._names)

    def _check_calls(self, tree: nodes.Template) -> None:
        if list(meta.find_referenced_templates(tree)):
            raise Mistake("a template cannot load other templates")
        for used in tree.find_all(nodes.Filter):
            if used.name not in sandbox.TEXT.filters:
                raise Mistake(f"unknown filter '{used.name}'. {suggestion(used.name, sandbox.TEXT.filters)}")
            if used.name in ("find", "findall") and used.args and isinstance(used.args[0], nodes.Const):
                try:
                    re.compile(str(used.args[0].value))
                except re.error as error:
                    raise Mistake(f"bad regex in {used.name}(): {error}") from None
        for access in tree.find_all(nodes.Getattr):
            if isinstance(access.node, nodes.Name) and access.node.name == "fake":
                from simulators.engine.fakery import seeded_faker

                if access.attr not in (methods := dir(seeded_faker(""))):
                    raise Mistake(f"Faker has no '{access.attr}'. {suggestion(access.attr, methods)}")


class NoTemplates(TemplateCompiler):
    """For what a function returns, which may well hold text from the request."""

    def _compile(self, source: str, path: Path, mode: str) -> Template:
        return ["constant", "".join(source)]


def _keeping_carriage_returns(source: str) -> str:
    """Jinja turns every line ending outside its tags into a newline."""
    parts = re.split(r"(?s)(\{%[-+]?\s*raw\b.*?endraw\s*[-+]?%\}|\{\{.*?\}\}|\{%.*?%\})", source)
    parts[::2] = [text.replace("\r", '{{ "\\r" | raw }}') for text in parts[::2]]
    return "".join(parts)


def _simplest(source: str, tree: nodes.Template, mode: str, names: list[str]) -> Template:
    """A template of plain variables is taken apart here, so that playing it does not import Jinja."""
    only_output = len(tree.body) == 1 and isinstance(tree.body[0], nodes.Output)
    parts = list(tree.body[0].iter_child_nodes()) if only_output else []
    variables = set(names) - {"fake"}
    if parts and all(
        isinstance(p, nodes.TemplateData) or (isinstance(p, nodes.Name) and p.name in variables) for p in parts
    ):
        plain = [_plain_part(part, quoted=mode == "shell") for part in parts]
        return plain[0] if mode == "expression" and len(plain) == 1 else ["join", plain]
    if mode == "expression":
        whole = re.fullmatch(r"(?s)\{\{[-+]?(.*?)-?\}\}", source) if len(parts) == 1 else None
        return ["expression", whole[1], names] if whole else ["text", source, names]
    return [mode, source, names]


def _plain_part(part: nodes.Node, quoted: bool) -> Template:
    if isinstance(part, nodes.Name):
        return ["word", ["variable", part.name]] if quoted else ["variable", part.name]
    assert isinstance(part, nodes.TemplateData)
    return ["constant", part.data]


def _check_quoting(body: Iterable[nodes.Node], command: str) -> str:
    """Goes through a shell template in order; `command` stands for what it has produced so far."""
    for node in body:
        if isinstance(node, nodes.Output):
            for part in node.nodes:
                command += part.data if isinstance(part, nodes.TemplateData) else _expression(part, command)
            continue
        for field in ("body", "elif_", "else_"):
            branch = _check_quoting(getattr(node, field, ()), command)
            if quoting.danger(branch) != quoting.danger(command):
                raise Mistake("a {% block %} in a command must close the shell quotes that it opens")
    return command


def _expression(part: nodes.Node, command: str) -> str:
    is_raw = isinstance(part, nodes.Filter) and part.name == "raw"
    if not is_raw and (place := quoting.danger(command)):
        raise Mistake(
            f"an expression inside {place} cannot be quoted safely. "
            "Move it outside, where it is quoted as one word, or end it in `| raw` to put it in as it is."
        )
    return "word"
