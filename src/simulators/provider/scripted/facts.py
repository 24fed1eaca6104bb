"""What a scripted route's conditions and templates can see of a request."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from urllib.parse import parse_qsl, unquote

from simulators.conversation import Json, JsonObject, Refused
from simulators.provider.http.bodies import parse
from simulators.provider.state.files import read_parts
from simulators.provider.state.kinds import base_url
from simulators.provider.visit import Visit

_MOST_FIELDS = 1000
_JSON_WORD = re.compile(r"true|false|-?(0|[1-9][0-9]{0,17})(\.[0-9]{1,17})?")


def _body(visit: Visit) -> Json:
    """JSON, or the fields of a form, or else text."""
    if visit.request.content_type == "multipart/form-data":
        return _gathered(_parts(visit))
    try:
        return parse(visit.raw) if visit.raw else {}
    except Refused:
        # Only now, because curl calls its JSON a form unless it is told otherwise.
        text = visit.raw.decode(errors="replace")
        if visit.request.content_type == "application/x-www-form-urlencoded":
            return _gathered(_typed(parse_qsl("&".join(text.split("&", _MOST_FIELDS)[:_MOST_FIELDS]), True)))
        return text


def _parts(visit: Visit) -> Iterator[tuple[str, Json]]:
    """A file is described."""
    for name, filename, media_type, content in read_parts(visit)[:_MOST_FIELDS]:
        if filename:
            yield name, {"filename": filename, "content_type": media_type, "size": len(content)}
        else:
            yield from _typed([(name, content.decode(errors="replace"))])


def _typed(fields: Iterable[tuple[str, str]]) -> Iterator[tuple[str, Json]]:
    """By JSON's rules, as a scenario's own values are."""
    return ((name, json.loads(text) if _JSON_WORD.fullmatch(text) else text) for name, text in fields)


def _gathered(fields: Iterable[tuple[str, Json]]) -> JsonObject:
    """A name that comes twice, or that ends in `[]`, has a list."""
    lists: dict[str, list[Json]] = {}
    for name, value in fields:
        lists.setdefault(name, []).append(value)
    return {
        name.removesuffix("[]"): values if len(values) > 1 or name.endswith("[]") else values[0]
        for name, values in lists.items()
    }


_FACTS: dict[str, Callable[[Visit], Json]] = {
    "method": lambda visit: visit.request.method,
    "path": lambda visit: unquote(re.sub("/+", "/", visit.path).removesuffix("/")) or "/",
    "query": lambda visit: _gathered(_typed(visit.query.items())),
    "header": lambda visit: visit.headers,
    "body": _body,
    "base_url": base_url,
}


class Facts(dict[str, Json]):
    """Each is worked out when it is first asked for."""

    def __init__(self, visit: Visit) -> None:
        self._visit = visit

    def __missing__(self, name: str) -> Json:
        self[name] = _FACTS[name](self._visit)
        return self[name]
