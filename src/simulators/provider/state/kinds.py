"""A kind of resource, and the routes that every kind has: to list, fetch, edit and delete."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

from simulators.conversation import Failure, Json, JsonObject, Refused
from simulators.provider.http.bodies import dump
from simulators.provider.state.paging import Dialect, Paging
from simulators.provider.visit import Visit
from simulators.seeded import EPOCH, iso_time
from simulators.wires.fields import Fields

Act = Callable[[Visit], Json]
"""Gives the document to answer with, or an awaitable of that or of a response that it has delivered itself."""


class Endpoint(NamedTuple):
    method: str
    pattern: str
    act: Act


class Row:
    """One resource."""

    def __init__(self, id: str, document: JsonObject, content: bytes = b"") -> None:
        self.id = id
        self.document = document
        self.content = content
        self.hidden: JsonObject = {}
        """What no route shows."""
        self.members = defaultdict[str, dict[str, Row | None]](dict)
        """By the path of their kind. They go when it goes, so that none is ever missing in silence."""
        self.size = 0
        """With its members."""

    def show(self, visit: Visit) -> JsonObject:
        return self.document

    def living(self, path: str) -> list["Row"]:
        return list(filter(None, self.members[path].values()))

    def weigh(self) -> int:
        members = sum(row.size if row else len(name) for rows in self.members.values() for name, row in rows.items())
        self.size = len(dump([self.document, self.hidden])) + len(self.content) + members
        return self.size


R = TypeVar("R", bound=Row)


@dataclass(frozen=True)
class Kind(Generic[R]):
    dialect: Dialect
    path: str
    missing: Failure
    """Its message takes the id."""
    parent: "Kind[Row] | None" = None
    paging: Paging | None = None
    filters: Mapping[str, str] = field(default_factory=dict)
    """A list's parameters, and the field that each must equal."""
    editable: Mapping[str, type] = field(default_factory=dict)
    create: Act | None = None
    delete: Callable[[Visit, R], JsonObject] | None = None
    """Gives the answer, or refuses."""
    blank: Callable[[Visit, str], R] | None = None
    """Stands in for one that was made before the test."""
    actions: Mapping[tuple[str, str], Act] = field(default_factory=dict)
    """Further routes of one resource, by their method and the end of their path."""

    def endpoints(self) -> Iterator[Endpoint]:
        every = f"/{self.parent.path}/(?P<id>[^/:]+)/{self.path}" if self.parent else f"/{self.path}"
        one = f"{every}/(?P<{'member' if self.parent else 'id'}>[^/:]+)"
        routes: dict[tuple[str, str], Act | None] = {
            ("POST", every): self.create,
            ("GET", every): self.page if self.paging else None,
            ("GET", one): lambda visit: self.addressed(visit).show(visit),
            ("POST", one): self._edit if self.editable else None,
            ("DELETE", one): self._delete if self.delete else None,
            **{(method, one + end): act for (method, end), act in self.actions.items()},
        }
        return (Endpoint(method, pattern, act) for (method, pattern), act in routes.items() if act)

    def rows(self, visit: Visit) -> Mapping[str, R | None]:
        """Of a kind with a parent, those in the one that the path names."""
        rows: Json = self.parent.get(visit, visit.params["id"]).members if self.parent else visit.scope.state.resources
        found: Mapping[str, R | None] = rows[self.path if self.parent else self._collection]
        return found

    def get(self, visit: Visit, name: str) -> R:
        if (row := self.rows(visit).get(name)) is None:
            raise Refused.because(self.missing._replace(message=self.missing.message.format(name)))
        return row

    def addressed(self, visit: Visit) -> R:
        return self.get(visit, visit.params["member" if self.parent else "id"])

    def use(self, visit: Visit, name: str) -> R:
        """Applications are often set up with the id of something that exists already. That is no reason to refuse."""
        if self.blank and name not in self.rows(visit) and not visit.scope.only_relays:
            visit.warn(f"a request uses {self.path}/{name}, which was not made here: it is taken to be empty")
            self.put(visit, self.blank(visit, name))
        return self.get(visit, name)

    def refuse_deleted(self, visit: Visit, names: Iterable[str]) -> None:
        """Any other name may be that of one made before the test."""
        rows = self.rows(visit)
        for name in names if rows else ():
            if name in rows:
                self.get(visit, name)

    def put(self, visit: Visit, row: R) -> R:
        """Also after a change to it or its members, so that it is weighed again."""
        self._write(visit, row.id, row)
        return row

    def remove(self, visit: Visit, row: R) -> None:
        self._write(visit, row.id, None)

    def page(self, visit: Visit, among: Sequence[str] | None = None) -> JsonObject:
        assert self.paging
        query = visit.request.query
        wanted = {key: query.getall(name) for name, key in self.filters.items() if name in query}
        wanted |= {} if among is None else {"id": [*among]}
        entries = {
            name: row.show(visit) if row and all(row.document.get(key) in wanted[key] for key in wanted) else None
            for name, row in dict(self.rows(visit)).items()
        }
        return self.paging.page(query, entries)

    @property
    def _collection(self) -> str:
        return f"{self.dialect}/{self.path}"

    def _write(self, visit: Visit, name: str, row: R | None) -> None:
        size = row.weigh() if row else 0
        if self.parent:
            parent = self.parent.addressed(visit)
            parent.members[self.path][name] = row
            self.parent.put(visit, parent)
        else:
            visit.scope.state.resources.put(self._collection, name, row, size)

    def _edit(self, visit: Visit) -> JsonObject:
        row, body = self.addressed(visit), Fields(visit.body())
        row.document |= {key: body.optional(key, kind) for key, kind in self.editable.items() if key in body.data}
        return self.put(visit, row).show(visit)

    def _delete(self, visit: Visit) -> JsonObject:
        assert self.delete
        row = self.addressed(visit)
        answer = self.delete(visit, row)
        self.remove(visit, row)
        return answer


def now(visit: Visit) -> int:
    return int(time.time()) if visit.scope.script["clock"] == "real" else EPOCH


def timestamp(visit: Visit, later: float = 0) -> str:
    return iso_time(int(1000 * (now(visit) + later)))


def base_url(visit: Visit) -> str:
    """As the client reached this scope."""
    request = visit.request
    return f"{request.scheme}://{request.host}{request.rel_url.raw_path.removesuffix(visit.path)}"
