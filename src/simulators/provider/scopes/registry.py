"""The scopes of one server."""

from collections.abc import Iterator

from aiohttp import web

from simulators.conversation import Refused
from simulators.engine.script import Script
from simulators.provider.scopes.scope import Listener, Scope
from simulators.provider.scopes.succession import Succession

DEFAULT = "default"
_MOST_SCOPES = 10_000
_PREFIX = "/scopes/"


def address(request: web.Request) -> tuple[str, str]:
    """The name of the scope that a request is sent to, and its raw path there."""
    if not (path := request.rel_url.raw_path).startswith(_PREFIX):
        return DEFAULT, path
    name, _, rest = path.removeprefix(_PREFIX).partition("/")
    return name.replace("%3A", ":"), f"/{rest}"


class Scopes:
    def __init__(self, listener: Listener | None) -> None:
        self._listener = listener
        self._scopes: dict[str, Scope] = {}
        self.succession = Succession()

    def __iter__(self) -> Iterator[Scope]:
        return iter(list(self._scopes.values()))

    def get(self, name: str) -> Scope:
        if name not in self._scopes:
            raise Refused(
                f"sim: there is no scope '{name}'. PUT /_sim/scopes/ID makes one.", status=404, code="unknown_scope"
            )
        return self._scopes[name]

    def addressed(self, request: web.Request) -> Scope:
        """Raises `Refused`."""
        return self.get(self.succession.heir(*address(request), request))

    def put(self, name: str, script: Script) -> Scope:
        if name in self._scopes:
            self.remove(name)
        if len(self._scopes) >= _MOST_SCOPES:
            raise Refused(
                f"the server holds {_MOST_SCOPES} scopes, which is its limit. DELETE those that are done.", status=429
            )
        self._scopes[name] = Scope(name, script, self._listener)
        return self._scopes[name]

    def begin_test(self, name: str, script: Script) -> Scope:
        scope = self.put(name, script)
        scope.join(self.succession, self.get(DEFAULT))
        self.succession.begin(name)
        return scope

    def end_test(self, name: str) -> None:
        self.remove(name)
        self.succession.end(name)

    def remove(self, name: str) -> None:
        if scope := self._scopes.pop(name, None):
            scope.close()


SCOPES = web.AppKey("scopes", Scopes)
