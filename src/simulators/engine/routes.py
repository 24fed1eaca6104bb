"""Plays a scenario's `routes`. No fake CLI imports this."""

from base64 import b64decode
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from simulators.conversation import Json, as_text, compact_json
from simulators.engine import conditions
from simulators.engine.answer import Fault, Miss
from simulators.engine.budget import Budget
from simulators.engine.player import fault_of
from simulators.engine.script import Route
from simulators.engine.templates import Renderer
from simulators.seeded import digest

VARIABLES = ("method", "path", "query", "body", "base_url")


class Routed(NamedTuple):
    """A route's answer."""

    name: str
    status: int
    headers: Mapping[str, str]
    body: bytes
    fault: Fault | None


class Router:
    def __init__(self, routes: Sequence[Route], seed: int) -> None:
        self.routes = routes
        self._seed = seed
        self._answers = Counter[int]()
        self._failures = Counter[int]()
        self.played: set[int] = set()

    def unused(self) -> list[str]:
        return [f"route {route['name']}" for number, route in enumerate(self.routes) if number not in self.played]

    def answer(self, facts: Mapping[str, Json]) -> Routed | None:
        """From the first route that applies. The facts are `header` and the template variables. Raises `Miss`."""
        with Budget():
            for number, route in enumerate(self.routes):
                if self._is_spent(number, route) or (route["methods"] and facts["method"] not in route["methods"]):
                    continue
                try:
                    if (groups := conditions.match(route["when"], facts)) is not None:
                        return self._play(number, route, facts, groups)
                except Miss as miss:
                    raise Miss(f"Route {route['name']} cannot answer: {miss}") from None
        return None

    def _is_spent(self, number: int, route: Route) -> bool:
        """One that only fails leaves the path to the next route, once it has failed as often as it was to."""
        if not route["answers"] and route["fail"] and self._failures[number] == route["fail"]["times"]:
            return True
        return self._answers[number] == route["times"]

    def _play(self, number: int, route: Route, facts: Mapping[str, Json], groups: Mapping[str, Json]) -> Routed:
        variables = defaultdict(lambda: None, {**groups, **{name: facts[name] for name in VARIABLES}})
        renderer = Renderer(variables, variables, digest(self._seed, route["name"], self._answers[number]))
        fail = route["fail"]
        if fail and self._failures[number] == fail["times"]:
            fail = None
        fault = fault_of(fail, renderer, has_content=route["form"] != "none") if fail else None
        body = _encoded(route, renderer.render(route["body"])) if fault is None or fault.committed else b""
        headers = {name: as_text(value) for name, value in renderer.render(route["headers"]).items()}
        (self._failures if fail and fail["times"] else self._answers)[number] += 1
        if self._answers[number] or not route["answers"]:
            self.played.add(number)
        return Routed(route["name"], route["status"], headers, body, fault)


def _encoded(route: Route, value: Json) -> bytes:
    if route["form"] == "base64":
        return b64decode(value)
    return (compact_json(value) if route["form"] == "json" else as_text(value)).encode(errors="backslashreplace")
