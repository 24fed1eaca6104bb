"""Reads, checks and compiles a scenario together with those that it includes."""

import os
from collections.abc import Mapping
from functools import partial

from simulators.conversation import Json, JsonObject
from simulators.engine.script import Route, Rule, Script, ServedTool, Strike
from simulators.scenario import library
from simulators.scenario.checking import checked
from simulators.scenario.compiler import Around, compile_rule, compile_strike
from simulators.scenario.composer import LARGEST
from simulators.scenario.document import Document
from simulators.scenario.errors import Mistake, ScenarioError
from simulators.scenario.schema import VERSION, Scenario
from simulators.scenario.values import kind_of

_MOST_FILES = 1000
_SECTIONS = ("provider", "harness")


class Loader:
    def __init__(self, bundled_only: bool = False) -> None:
        self.sources: dict[str, bytes] = {}
        self.depends_on_home = False
        self._bundled_only = bundled_only
        self._including: list[str] = []
        self._files_read = 0
        self._settings: dict[str, JsonObject] = {section: {} for section in _SECTIONS}
        self._strikes: list[Strike] = []
        self._routes: list[Route] = []
        self._mcp_tools: dict[str, ServedTool] = {}

    def from_file(self, path: str) -> Script:
        self._including.append(os.path.realpath(path))
        return self._script(self._read(path), _stem(path), os.path.dirname(path))

    def from_bytes(self, content: bytes, name: str) -> Script:
        return self._script(Document.parse(name, content), name, "")

    def from_data(self, data: Mapping[str, Json]) -> Script:
        return self._script(Document("<scenario>", dict(data)), "inline", "")

    def _read(self, path: str) -> Document:
        return Document.parse(_shown(path), self._content(path))

    def _beside(self, folder: str, reference: str) -> bytes:
        if self._bundled_only:
            raise ScenarioError("a scenario that comes over the network cannot read files. Use `base64`.")
        return self._content(os.path.abspath(os.path.join(folder, reference)))

    def _content(self, path: str) -> bytes:
        try:
            with open(path, "rb") as file:
                self.sources[path] = content = file.read(LARGEST + 1)
        except OSError as error:
            raise ScenarioError(f"cannot read {path}: {error.strerror}") from None
        self._files_read += 1
        if len(content) > LARGEST:
            raise ScenarioError(f"{path} is larger than the limit of {LARGEST >> 20} MB")
        if self._files_read > _MOST_FILES:
            raise ScenarioError(f"{path}: more than {_MOST_FILES} files are included")
        return content

    def _script(self, document: Document, name: str, folder: str) -> Script:
        scenario = _checked(document)
        if self._bundled_only and scenario.provider.upstream:
            problem = "a scenario that comes over the network cannot name an upstream"
            raise ScenarioError(document.describe(("provider", "upstream"), problem))
        rules = self._rules(document, scenario, "", folder, ())
        return {
            "name": name,
            "description": scenario.description,
            "seed": scenario.seed,
            "clock": scenario.clock,
            "rules": rules,
            "strikes": self._strikes,
            "routes": self._routes,
            "examples": [dict(example) for example in scenario.examples],
            "provider": self._settings["provider"],
            "harness": self._settings["harness"],
            "mcp_tools": self._mcp_tools,
        }

    def _rules(self, document: Document, scenario: Scenario, prefix: str, folder: str, around: Around) -> list[Rule]:
        inside = (scenario, *around)
        try:
            rules = [
                compile_rule(rule, prefix + (rule.name or f"#{index + 1}"), ("rules", index), inside)
                for index, rule in enumerate(scenario.rules)
            ]
            self._strikes += [compile_strike(each, ("strikes", index)) for index, each in enumerate(scenario.strikes)]
            self._routes += [
                route.compiled(f"{prefix}#{index + 1}", ("routes", index), partial(self._beside, folder))
                for index, route in enumerate(scenario.routes)
            ]
            for index, reference in enumerate(scenario.include):
                rules += self._included(index, reference, folder, inside)
            if scenario.has_last_rule():
                rules.append(compile_rule(scenario, f"{prefix}default", (), around))
            self._mcp_tools |= {name: tool.compiled(("mcp_tools", name)) for name, tool in scenario.mcp_tools.items()}
        except Mistake as mistake:
            raise ScenarioError(document.describe(mistake.path, str(mistake))) from None
        for section, settings in self._settings.items():
            settings |= getattr(scenario, section).compiled()
        return rules

    def _included(self, index: int, reference: str, folder: str, around: Around) -> list[Rule]:
        try:
            path = library.locate(reference, folder, self._bundled_only)
        except ScenarioError as error:
            raise Mistake(str(error), "include", index) from None
        self.depends_on_home |= reference.startswith("~")
        if os.path.realpath(path) in self._including:
            raise Mistake(f"'{reference}' includes itself", "include", index)
        self._including.append(os.path.realpath(path))
        document = self._read(path)
        rules = self._rules(document, _checked(document), f"{_stem(path)}/", os.path.dirname(path), around)
        self._including.pop()
        return rules


def _checked(document: Document) -> Scenario:
    version = document.data.get("version", VERSION) if isinstance(document.data, dict) else VERSION
    if str(version) != str(VERSION):
        problem = f"this release reads version {VERSION} of the format, and not {kind_of(version)}"
        raise ScenarioError(document.describe(("version",), problem))
    return checked(Scenario, document)


def _stem(path: str) -> str:
    return os.path.splitext(os.path.basename(path))[0]


def _shown(path: str) -> str:
    relative = os.path.relpath(path)
    return path if relative.startswith("..") else relative
