"""One page of a list, in each provider's form."""

import re
from collections.abc import Mapping
from typing import Literal, NamedTuple

from simulators.conversation import JsonObject, Refused

Dialect = Literal["openai", "anthropic", "google"]


class _Parameters(NamedTuple):
    size: str
    after: tuple[str, ...]
    before: str = ""


_PARAMETERS: dict[Dialect, _Parameters] = {
    "openai": _Parameters("limit", ("after",), "before"),
    "anthropic": _Parameters("limit", ("after_id", "page"), "before_id"),
    "google": _Parameters("pageSize", ("pageToken",)),
}


class Paging(NamedTuple):
    dialect: Dialect
    usual: int = 20
    most: int = 100
    key: str = "data"
    """Where the page holds its entries."""
    newest_first: bool = True

    def page(self, query: Mapping[str, str], entries: Mapping[str, JsonObject | None]) -> JsonObject:
        """`entries` are by id, oldest first. One that is None is not listed, but can be a cursor."""
        parameters, size = _PARAMETERS[self.dialect], self._size(query)
        ids = list(reversed(list(entries)) if self._descends(query) else entries)
        after, before = _cursor(query, ids, *parameters.after), _cursor(query, ids, parameters.before)
        ids = [name for name in ids[0 if after is None else after + 1 : before] if entries[name] is not None]
        shown = ids[-size:] if after is None and before is not None else ids[:size]
        data, has_more = [entries[name] for name in shown], len(ids) > size
        first, last = (shown[0], shown[-1]) if shown else (None, None)
        if self.dialect == "google":
            return ({self.key: data} if data else {}) | ({"nextPageToken": last} if has_more else {})
        page = {self.key: data, "first_id": first, "last_id": last, "has_more": has_more}
        return (
            {"object": "list", **page} if self.dialect == "openai" else page | {"next_page": last if has_more else None}
        )

    def _size(self, query: Mapping[str, str]) -> int:
        name = _PARAMETERS[self.dialect].size
        if (size := whole_number(query, name)) is None:
            return self.usual
        if self.dialect == "google":
            return min(size, self.most) or self.usual
        if not 1 <= size <= self.most:
            raise Refused(f"Invalid '{name}': expected a value from 1 to {self.most}, but got {size}.", param=name)
        return size

    def _descends(self, query: Mapping[str, str]) -> bool:
        if (order := query.get("order")) not in (None, "asc", "desc"):
            raise Refused(f"Invalid value: '{order}'. Supported values are: 'asc' and 'desc'.", param="order")
        return order == "desc" if order else self.newest_first


def whole_number(query: Mapping[str, str], name: str) -> int | None:
    if name in query and not re.fullmatch("[0-9]{1,18}", query[name]):
        raise Refused(f"Invalid '{name}': expected a whole number, but got '{query[name]}'.", param=name)
    return int(query[name]) if name in query else None


def _cursor(query: Mapping[str, str], ids: list[str], *names: str) -> int | None:
    for name in names:
        if wanted := query.get(name):
            if wanted not in ids:
                raise Refused(f"Invalid '{name}': this list has no '{wanted}'.", param=name)
            return ids.index(wanted)
    return None
