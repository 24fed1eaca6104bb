"""Checks values against a request's schema: within the budget, and without fetching anything."""

import json
import re
from collections.abc import Callable, Hashable, Iterator

from jsonschema import Draft202012Validator, ValidationError, validators
from referencing import Registry
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from simulators.conversation import Json, JsonObject
from simulators.engine import budget
from simulators.engine.invention import ecma
from simulators.engine.invention.dialects import Reader


def identity(value: Json) -> Hashable:
    """Equal for values that JSON Schema holds equal."""
    if isinstance(value, dict):
        return frozenset((name, identity(member)) for name, member in value.items())
    return tuple(map(identity, value)) if isinstance(value, list) else (isinstance(value, bool), value)


def _pattern(_: Json, pattern: str, value: Json, schema: Json) -> Iterator[ValidationError]:
    if isinstance(value, str) and not ecma.matches(pattern, value):
        yield ValidationError("no match")


def _unique_items(_: Json, unique: bool, value: Json, schema: Json) -> Iterator[ValidationError]:
    """jsonschema's own compares every pair of objects."""
    if unique and isinstance(value, list) and len(set(map(identity, value))) < len(value):
        yield ValidationError("not unique")


def _timed(keyword: Callable[..., Json]) -> Callable[..., Json]:
    def timed(*arguments: Json) -> Json:
        budget.check()
        return keyword(*arguments)

    return timed


_KEYWORDS = {**Draft202012Validator.VALIDATORS, "pattern": _pattern, "uniqueItems": _unique_items}
_Validator = validators.extend(  # type: ignore[no-untyped-call]
    Draft202012Validator, {name: _timed(keyword) for name, keyword in _KEYWORDS.items()}
)


class Checker:
    def __init__(self, written: Json) -> None:
        self._reader = Reader()
        # A copy, since parts of it are rewritten.
        self.root = self._reader.read(json.loads(json.dumps(written)))
        resource = DRAFT202012.create_resource(self.root)
        self._resolver = Registry[Json]().resolver_with_root(resource)
        self._validator = _Validator(self.root, registry=Registry())
        self._known = {id(schema) for schema in self._reader.schemas}
        for schema in self._reader.schemas:
            for keyword in schema.keys() & {"$ref", "$dynamicRef"}:
                self._read_target(schema[keyword])
        self._by_pattern = [(s, s["patternProperties"]) for s in self._reader.schemas if "patternProperties" in s]

    def target(self, reference: str) -> Json:
        try:
            return self._resolver.lookup(reference).contents
        except (Unresolvable, ValueError, TypeError, AttributeError):
            raise Unresolvable(reference) from None

    def _read_target(self, reference: str) -> None:
        """It may stand where the reader does not look, as under OpenAPI's `components`."""
        try:
            target = self.target(reference)
        except Unresolvable:
            return  # Only a value that needs it is a miss.
        if id(target) not in self._known:
            before = len(self._reader.schemas)
            if isinstance(read := self._reader.read(target), dict):
                target.clear()
                target.update(read)
                self._reader.schemas.append(target)
            self._known.update(map(id, self._reader.schemas[before:]))

    def flaw(self, value: Json, schemas: list[Json]) -> str:
        """The first keyword that the value breaks, if any."""
        names = set(_names_in(value)) if self._by_pattern else set()
        try:
            # Three keywords run these patterns through `re`. They get the names that match instead.
            for schema, by_pattern in self._by_pattern:
                schema["patternProperties"] = _by_name(by_pattern, names)
            errors = (error for schema in schemas for error in self._validator.evolve(schema=schema).iter_errors(value))
            return next((error.validator or "false" for error in errors), "")
        finally:
            for schema, by_pattern in self._by_pattern:
                schema["patternProperties"] = by_pattern


def _by_name(by_pattern: JsonObject, names: set[str]) -> JsonObject:
    result = {}
    for number, (pattern, schema) in enumerate(by_pattern.items()):
        if matching := [re.escape(name) for name in sorted(names) if ecma.matches(pattern, name)]:
            result[rf"\A(?:{'|'.join(matching)})\Z(?#{number})"] = schema
    return result


def _names_in(value: Json) -> Iterator[str]:
    if isinstance(value, dict):
        yield from value
    for member in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _names_in(member)
