"""Made-up data: the seeded Faker, and values that fit a JSON Schema."""

import json
import math
import random
import re
import threading
from datetime import UTC, datetime, timedelta

from faker import Faker, Generator
from faker.providers.date_time.en_US import Provider as DateProvider
from rstr.xeger import Xeger

from simulators.conversation import Json, JsonObject
from simulators.engine.answer import Miss
from simulators.seeded import EPOCH

# Past this depth only what a schema requires is made, so that a recursive one ends.
_GENEROUS_DEPTH = 3
_DEEPEST = 40
_MOST_VALUES = 100_000
_USUAL_REPEATS = 8
_PATTERN_ATTEMPTS = 50
_BY_FORMAT = {
    "email": "safe_email",
    "uri": "url",
    "url": "url",
    "uuid": "uuid4",
    "uuid4": "uuid4",
    "hostname": "domain_name",
    "ipv4": "ipv4",
    "ipv6": "ipv6",
}
_BY_NAME = {
    **_BY_FORMAT,
    "city": "city",
    "location": "city",
    "country": "country",
    "address": "street_address",
    "company": "company",
    "name": "name",
    "path": "file_name",
    "file": "file_name",
    "title": "catch_phrase",
    **dict.fromkeys(("text", "description", "summary", "message", "content", "query"), "sentence"),
}
_MOVED_KEYWORDS = (
    "(?:exclusiveM|m)(?:in|ax)imum|m(?:in|ax)(?:Length|Items)|multipleOf|pattern|format|default|uniqueItems"
)
_TIME_FORMATS = {"duration": "PT%MM%SS", "date": "%Y-%m-%d", "time": "%H:%M:%SZ", "date-time": "%Y-%m-%dT%H:%M:%SZ"}

_per_thread = threading.local()


class _ScriptedDates(DateProvider):
    """Faker's dates run up to the present, and so would differ from one run to the next."""

    def unix_time(self, end_datetime: Json = None, start_datetime: Json = None) -> float:
        return super().unix_time(end_datetime or datetime.fromtimestamp(EPOCH, UTC), start_datetime)


class _OrderedRandom(random.Random):
    """rstr chooses characters out of sets, whose order changes from one process to the next."""

    def choice(self, seq: Json) -> Json:
        return super().choice(sorted(seq) if isinstance(seq[0], str) else seq)


def _is_maker(generator: Generator | Faker, name: str) -> bool:
    return not name.startswith("_") and any(callable(getattr(kind, name, None)) for kind in generator.providers)


class _ClosedGenerator(Generator):
    """Some makers call others by name, and Faker would take the name of any attribute at all."""

    def get_formatter(self, formatter: str) -> Json:
        if not _is_maker(self, formatter):
            raise AttributeError(f"Faker cannot make {formatter!r}")
        return super().get_formatter(formatter)


class Makers:
    """What a template has as `fake`. The rest of Faker leads out of the sandbox."""

    def __init__(self, faker: Faker, source: object = None) -> None:
        self._faker = faker
        self._source = faker if source is None else source

    def __getattr__(self, name: str) -> Json:
        if name in ("unique", "optional"):
            return Makers(self._faker, getattr(self._faker, name))
        if not _is_maker(self._faker, name):
            raise AttributeError(name)
        return getattr(self._source, name)


def seeded_faker(seed: str) -> Faker:
    if not hasattr(_per_thread, "faker"):
        _per_thread.faker = Faker("en_US", generator=_ClosedGenerator())
        _per_thread.faker.add_provider(_ScriptedDates)
    faker: Faker = _per_thread.faker
    faker.seed_instance(seed)
    faker.unique.clear()
    return faker


def invent(schema: JsonObject, faker: Faker) -> Json:
    try:
        return _Inventor(schema, faker).value(schema, "", 0)
    except (TypeError, ValueError, LookupError, AttributeError, ArithmeticError, re.error) as error:
        raise Miss(f"`auto` cannot make a value from the request's schema: {error}") from error


class _Inventor:
    def __init__(self, root: JsonObject, faker: Faker) -> None:
        self._root = root
        self._faker = faker
        self._random = faker.random
        self._made = 0

    def value(self, schema: Json, name: str, depth: int) -> Json:
        self._spend(1, depth)
        schema = self._flattened(schema, depth)
        if "const" in schema:
            return schema["const"]
        if schema.get("enum"):
            return self._random.choice(schema["enum"])
        match self._type(schema, depth):
            case "object":
                return self._object(schema, depth)
            case "array":
                return self._array(schema, name, depth)
            case "integer" | "number" as kind:
                return self._number(schema, whole=kind == "integer")
            case "boolean":
                return self._random.random() < 0.5
            case "null":
                return None
        return self._string(schema, name)

    def _spend(self, amount: int, depth: int = 0) -> None:
        self._made += amount
        if depth > _DEEPEST or self._made > _MOST_VALUES:
            raise ValueError("it demands too much, or refers to itself without end")

    def _flattened(self, schema: Json, depth: int) -> JsonObject:
        """One plain schema: with references followed, a branch chosen, and google-genai's spelling undone."""
        self._spend(1, depth)
        if not isinstance(schema, dict):
            return {}
        flat = _constraints_in(schema.get("description")) | {_camel_case(key): value for key, value in schema.items()}
        parts = list(flat.pop("allOf", ()))
        if reference := flat.pop("$ref", None):
            target = self._root
            for key in reference.split("/")[1:]:
                target = target[key.replace("~1", "/").replace("~0", "~")]
            parts.append(target)
        if branches := flat.pop("anyOf", None) or flat.pop("oneOf", None):
            parts.append(_preferred(branches, lambda branch: str(branch.get("type")).lower() == "null", depth))
        for part in (self._flattened(part, depth + 1) for part in parts):
            properties = {**part.get("properties", {}), **flat.get("properties", {})}
            required = [*part.get("required", ()), *flat.get("required", ())]
            flat = part | flat | ({"properties": properties, "required": required} if properties else {})
        return flat

    def _type(self, schema: JsonObject, depth: int) -> str:
        kind = schema.get("type") or (
            "array" if "items" in schema else "object" if "properties" in schema or not depth else ""
        )
        return str(_preferred(kind, lambda name: name == "null", depth) if isinstance(kind, list) else kind).lower()

    def _object(self, schema: JsonObject, depth: int) -> JsonObject:
        properties, required = schema.get("properties", {}), schema.get("required", ())
        names = [name for name in properties if name in required or depth < _GENEROUS_DEPTH]
        names += [name for name in required if name not in properties]
        return {name: self.value(properties.get(name), name, depth + 1) for name in names}

    def _array(self, schema: JsonObject, name: str, depth: int) -> list[Json]:
        items = [self.value(item, name, depth + 1) for item in schema.get("prefixItems", ())]
        usual = 2 if depth < _GENEROUS_DEPTH and not items else 0
        least = int(schema.get("minItems", 0))
        length = min(max(least, usual), int(schema.get("maxItems", _MOST_VALUES)))
        while len(items) < length:
            item = self.value(schema.get("items"), name, depth + 1)
            if not (schema.get("uniqueItems") and item in items):
                items.append(item)
            elif len(items) >= least:
                break
        return items

    def _number(self, schema: JsonObject, whole: bool) -> float:
        low = schema.get("minimum", schema.get("exclusiveMinimum"))
        high = schema.get("maximum", schema.get("exclusiveMaximum"))
        low = (1 if high is None or high > 1 else high - 99) if low is None else low
        high = low + 99 if high is None else high
        step = schema.get("multipleOf", 1 if whole else None)
        if step is None:
            value = low + (high - low) * self._random.uniform(0.1, 0.9)
            return float(round(value, 2) if low < round(value, 2) < high else value)
        first, last = math.ceil(low / step), math.floor(high / step)
        first += first * step == schema.get("exclusiveMinimum")
        last -= last * step == schema.get("exclusiveMaximum")
        multiple: float = self._random.randint(first, last) * step
        return int(multiple) if whole else multiple

    def _string(self, schema: JsonObject, name: str) -> str:
        if "pattern" in schema and "format" not in schema:
            return self._matching(
                schema["pattern"], int(schema.get("minLength", 0)), int(schema.get("maxLength", _MOST_VALUES))
            )
        if layout := _TIME_FORMATS.get(schema.get("format", "")):
            return (datetime.fromtimestamp(EPOCH, UTC) - timedelta(seconds=self._random.randrange(10**8))).strftime(
                layout
            )
        method = _BY_FORMAT.get(schema.get("format", "")) or _BY_NAME.get(name.rpartition("_")[2].lower(), "word")
        text: str = getattr(self._faker, method)()
        shortest = int(schema.get("minLength", 0))
        self._spend(shortest // 10)
        return text.ljust(shortest, "x")[: int(schema.get("maxLength", max(len(text), shortest)))]

    def _matching(self, pattern: str, shortest: int, longest: int) -> str:
        self._spend(math.prod(max(int(count), 1) for count in re.findall(r"\{(\d+)", pattern)))
        writer = Xeger(
            _OrderedRandom(self._random.random()), star_plus_limit=max(_USUAL_REPEATS, min(2 * shortest, 256))
        )
        for _ in range(_PATTERN_ATTEMPTS):
            if shortest <= len(text := writer.xeger(pattern)) <= longest and re.search(pattern, text):
                return text
        raise ValueError(f"no text was found that matches {pattern}")


def _constraints_in(description: Json) -> JsonObject:
    """Anthropic's SDK moves the keywords that its API lacks to the description's end: `{maximum: 5, minimum: 1}`."""
    listing = re.search(r"(?:\A|\n\n)\{(.*)\}\Z", description) if isinstance(description, str) else None
    words = re.split(rf"(?:\A|, )({_MOVED_KEYWORDS}): ", listing[1] if listing else "")
    numeric = r"-?\d+(\.\d+)?"
    pairs = zip(words[1::2], words[2::2], strict=True)
    return {key: json.loads(text) if key != "pattern" and re.fullmatch(numeric, text) else text for key, text in pairs}


def _preferred(options: list[Json], is_null: Json, depth: int) -> Json:
    """Something rather than null, until the value has grown deep."""
    return min(options, key=lambda option: is_null(option) == (depth < _GENEROUS_DEPTH))


def _camel_case(key: str) -> str:
    first, *rest = key.split("_")
    return first + "".join(word.title() for word in rest)
