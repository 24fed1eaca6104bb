"""Makes a value: by the likeliest choices first, and then by trying others wherever the schema objects."""

from collections.abc import Hashable, Iterator
from itertools import count
from random import Random

from faker import Faker

from simulators.conversation import Json, JsonObject
from simulators.engine import budget
from simulators.engine.invention.checking import Checker, identity
from simulators.engine.invention.demands import Demands, Place, Unfit
from simulators.engine.invention.dialects import Unusable
from simulators.engine.invention.numbers import number
from simulators.engine.invention.strings import string

_DEEPEST = 40
_MOST_VALUES = 100_000
_ATTEMPTS = 40
_USUAL_ITEMS = 2
_SIMPLEST: tuple[Json, ...] = (0, "", 1, [], {}, 0.5, -1)


class Inventor:
    def __init__(self, checker: Checker, faker: Faker) -> None:
        self._checker = checker
        self._faker = faker
        self._random: Random = faker.random
        self._made = self._characters = 0
        self._careful = False
        """Each part is checked as it is made."""
        self._hopeless: dict[Hashable, tuple[list[Json], Unfit]] = {}

    def whole(self) -> Json:
        root = [self._checker.root]
        try:
            if not self._checker.flaw(value := self._value(root, Place()), root):
                return value
        except Unfit:
            pass
        self._careful, self._made, self._characters = True, 0, 0
        return self._value(root, Place())

    def _value(self, schemas: list[Json], place: Place, refused: int = 0) -> Json:
        """`refused` counts the values that the container has turned down as repeats."""
        if len(place.path) > _DEEPEST:
            raise Unfit(place, f"it refers to itself without end, or demands more than {_DEEPEST} levels")
        if not self._careful:
            return self._attempt(schemas, place, refused)
        # Without this, each level would multiply the attempts of those below it.
        key = (*map(id, schemas), place.deep)
        if key in self._hopeless:
            raise self._hopeless[key][1]
        failures = []
        for attempt in range(_ATTEMPTS):
            try:
                value = self._attempt(schemas, place, refused + attempt)
                if not (flaw := self._checker.flaw(value, schemas)):
                    return value
                failures.append(Unfit(place, f"no value was found that meets `{flaw}`"))
            except Unfit as failure:
                failures.append(failure)
        # The schemas are kept so that their ids stay theirs.
        self._hopeless[key] = schemas, failures[0]
        raise failures[0]

    def _attempt(self, schemas: list[Json], place: Place, attempt: int) -> Json:
        self._made += 1
        _demand_few(self._made)
        taken: list[Hashable] = [*place.branches]
        demands = Demands([part for schema in schemas for part in self._parts(schema, place, attempt, taken)])
        place = place._replace(branches=tuple(taken))
        if constants := demands.each("const"):
            return self._counted(constants[0])
        if enums := demands.each("enum"):
            return self._counted(self._member(enums[0], schemas, place))
        if attempt > _ATTEMPTS // 2 and not (demands.each("format") or demands.hinted_type()) and self._toss():
            return self._random.choice(_SIMPLEST)
        match self._type(demands, place, attempt):
            case "object":
                return self._object(demands, place, attempt)
            case "array":
                return self._array(demands, place, attempt)
            case "integer" | "number" as kind:
                return number(demands, place, self._random, whole=kind == "integer", reach=1 + attempt**3 // 30)
            case "boolean":
                return self._toss()
            case "null":
                return None
        return self._counted(string(demands, place, self._faker, distinct=attempt > 2))

    def _toss(self) -> bool:
        return self._random.random() < 0.5

    def _counted(self, value: Json) -> Json:
        self._characters += len(str(value))
        if self._characters > budget.LARGEST_OUTPUT:
            raise Unusable(f"it demands more than {budget.LARGEST_OUTPUT} characters")
        return value

    def _parts(self, schema: Json, place: Place, attempt: int, taken: list[Hashable]) -> Iterator[JsonObject]:
        budget.check()
        if schema is False:
            raise Unfit(place, "the schema allows no value")
        if schema is True:
            return
        inner = [*schema.get("allOf", ())]
        inner += [self._checker.target(schema[key]) for key in ("$ref", "$dynamicRef") if key in schema]
        for branches in filter(None, (schema.get("anyOf"), schema.get("oneOf"))):
            inner.append(self._random.choice(branches) if attempt else _likeliest(branches, place, taken))
            taken.append(_label(inner[-1]))
        if attempt and "if" in schema:
            inner += [schema["if"], schema.get("then", True)] if self._toss() else [schema.get("else", True)]
        if attempt:
            inner += [dependent for dependent in schema.get("dependentSchemas", {}).values() if self._toss()]
        for part in inner:
            yield from self._parts(part, place, attempt, taken)
        yield schema

    def _member(self, members: list[Json], schemas: list[Json], place: Place) -> Json:
        if not members:
            raise Unfit(place, "`enum` is empty")
        member = self._random.choice(members)
        if self._careful and self._checker.flaw(member, schemas):
            return next((other for other in members if not self._checker.flaw(other, schemas)), member)
        return member

    def _type(self, demands: Demands, place: Place, attempt: int) -> str:
        if not (kinds := demands.types()):
            raise Unfit(place, "no value has all of the types that it demands")
        # Any number meets `properties`, but nobody who wrote that wants one.
        if not demands.each("type") and (hinted := demands.hinted_type()):
            return hinted
        if attempt > _ATTEMPTS // 4:
            return self._random.choice(kinds)
        if not demands.each("type"):
            return "string" if place.path else "object"
        return min(kinds, key=lambda kind: (kind == "null") != place.deep)

    def _object(self, demands: Demands, place: Place, attempt: int) -> JsonObject:
        required, declared = demands.names("required"), demands.names("properties")
        least, most = demands.least("minProperties"), demands.most("maxProperties")
        _demand_few(least)
        needed = _with_dependents(required, demands)
        optional = [name for name in declared if name not in needed]
        wished = [] if place.deep else [name for name in optional if not attempt or self._toss()]
        names = _with_dependents([*needed, *wished[: int(max(0, min(len(wished), most - len(needed))))]], demands)
        members = {}
        for name in dict.fromkeys([*(name for name in declared if name in names), *names]):
            try:
                members[name] = self._value(demands.of_property(name), place.inside(name))
            except Unfit:
                if name in needed:
                    raise
        spare, refused = iter(optional), 0
        while len(members) < least and refused < _ATTEMPTS:
            name = next(spare, None) or self._new_name(demands, place, refused)
            if name in members or False in (schemas := demands.of_property(name)):
                refused += name not in optional
            else:
                members[name], refused = self._value(schemas, place.inside(name)), 0
        return members

    def _new_name(self, demands: Demands, place: Place, refused: int) -> str:
        schemas = [{"type": ["string"]}, *demands.each("propertyNames")]
        if patterns := demands.names("patternProperties"):
            schemas.append({"pattern": self._random.choice(patterns)})
        return str(self._value(schemas, place.inside("key"), refused))

    def _array(self, demands: Demands, place: Place, attempt: int) -> list[Json]:
        contained = demands.each("contains")
        containing = max(demands.each("minContains"), default=1) if contained else 0
        least = int(max(demands.least("minItems"), containing))
        _demand_few(least)
        usual = max(map(len, demands.each("prefixItems")), default=0) or (0 if place.deep else _USUAL_ITEMS)
        length = int(
            min(max(least, self._random.randint(0, usual + 1) if attempt else usual), demands.most("maxItems"))
        )
        first_containing = self._random.randint(0, max(0, length - int(containing))) if attempt else 0
        seen: set[Hashable] | None = set() if any(demands.each("uniqueItems")) else None
        items: list[Json] = []
        for index in range(length):
            schemas = demands.of_item(index) + (contained if 0 <= index - first_containing < containing else [])
            try:
                items.append(self._item(schemas, place.inside(index), seen, needed=index < least))
            except Unfit:
                if index < least:
                    raise
                break
        return items

    def _item(self, schemas: list[Json], place: Place, seen: set[Hashable] | None, needed: bool) -> Json:
        for refused in count():
            item = self._value(schemas, place, min(refused, _ATTEMPTS // 2))
            if seen is None:
                break
            if identity(item) not in seen:
                seen.add(identity(item))
                break
            if not needed or refused > _ATTEMPTS + 10 * len(seen):
                raise Unfit(place, "too few different values were found for `uniqueItems`")
        return item


def _demand_few(values: int) -> None:
    if values > _MOST_VALUES:
        raise Unusable(f"it demands more than {_MOST_VALUES} values")


def _label(branch: Json) -> Json:
    return branch.get("$ref", id(branch)) if isinstance(branch, dict) else branch


def _likeliest(branches: list[Json], place: Place, taken: list[Hashable]) -> Json:
    """Something rather than null. Once the value has grown deep, whatever is likeliest to end it."""

    def rank(branch: Json) -> tuple[bool, int]:
        is_null = isinstance(branch, dict) and branch.get("type") == ["null"]
        return is_null != place.deep, taken.count(_label(branch)) if place.deep else 0

    return min(branches, key=rank)


def _with_dependents(names: list[str], demands: Demands) -> dict[str, None]:
    """An ordered set."""
    found, waiting = dict.fromkeys(names), list(names)
    for name in waiting:
        new = [
            other for table in demands.each("dependentRequired") for other in table.get(name, ()) if other not in found
        ]
        found.update(dict.fromkeys(new))
        waiting += new
    return found
