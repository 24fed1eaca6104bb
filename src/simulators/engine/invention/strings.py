"""Text that meets a schema's format, patterns and lengths, and suits the property's name."""

import random
import re
from base64 import b64encode
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from itertools import chain

from faker import Faker
from rstr.xeger import Xeger

from simulators.conversation import Json
from simulators.engine import budget, patterns
from simulators.engine.invention import ecma
from simulators.engine.invention.demands import Demands, Place, Unfit
from simulators.engine.invention.dialects import Unusable
from simulators.seeded import EPOCH

_USUAL_REPEATS = 8
_MOST_SPARE_REPEATS = 256
_ATTEMPTS = 50
_Maker = Callable[[Faker], str]


def _moment(layout: str) -> _Maker:
    now = datetime.fromtimestamp(EPOCH, UTC)
    return lambda faker: (now - timedelta(seconds=faker.random.randrange(10**8))).strftime(layout)


def _filled(layout: str) -> _Maker:
    return lambda faker: faker.parse(layout)


def _uuid(version: int) -> _Maker:
    return lambda faker: f"{(text := faker.uuid4())[:14]}{version}{text[15:]}"


_DATE, _TIME = r"\d{4}-\d\d-\d\d", r"\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[-+]\d\d:\d\d)?"
# Each with the shape that text must keep when a pattern or a length has a say in it too.
_FORMATS: dict[str, tuple[_Maker, str]] = {
    **dict.fromkeys(("email", "idn-email", "name-email"), (_filled("{{safe_email}}"), r"[^@\s]+@[^@\s.]+\.[^@\s]+")),
    **dict.fromkeys(("uri", "url", "iri"), (_filled("{{url}}"), r"[a-zA-Z][\w+.-]*:/*[^/\s]\S*")),
    **dict.fromkeys(("uri-reference", "iri-reference", "uri-template"), (_filled("{{url}}"), r"\S*")),
    **dict.fromkeys(("hostname", "idn-hostname"), (_filled("{{domain_name}}"), r"\w[\w.-]*")),
    **dict.fromkeys(("ipv4", "ipvanyaddress"), (_filled("{{ipv4}}"), r"\d+(\.\d+){3}")),
    **dict.fromkeys(
        ("ipv4network", "ipv4interface", "ipvanynetwork", "ipvanyinterface"), (_filled("{{ipv4}}/32"), ".+")
    ),
    **dict.fromkeys(("ipv6network", "ipv6interface"), (_filled("{{ipv6}}/128"), ".+")),
    **dict.fromkeys(
        ("byte", "base64", "base64url"), (lambda faker: b64encode(faker.lexify("??????").encode()).decode(), ".*")
    ),
    **{f"uuid{n or ''}": (_uuid(n or 4), r"\w{8}(-\w{4}){3}-\w{12}") for n in range(9)},
    "ipv6": (_filled("{{ipv6}}"), r"[\w.]*:[\w:.]+"),
    "json-pointer": (_filled("/{{word}}"), "(/.*)?"),
    "relative-json-pointer": (_filled("0/{{word}}"), r"\d.*"),
    "json-string": (_filled('"{{word}}"'), ".+"),
    "duration": (_moment("PT%MM%SS"), "P.+"),
    "date": (_moment("%Y-%m-%d"), _DATE),
    "time": (_moment("%H:%M:%SZ"), _TIME),
    "date-time": (_moment("%Y-%m-%dT%H:%M:%SZ"), f"{_DATE}T{_TIME}"),
}
_BY_NAME = {
    **{name: name for name in ("url", "uuid4", "ipv4", "ipv6", "city", "country", "company", "name")},
    "email": "safe_email",
    "uri": "url",
    "uuid": "uuid4",
    "hostname": "domain_name",
    "location": "city",
    "address": "street_address",
    "path": "file_name",
    "file": "file_name",
    "title": "catch_phrase",
    **dict.fromkeys(("text", "description", "summary", "message", "content", "query"), "sentence"),
}


class _PatternRandom(random.Random):
    spare = _MOST_SPARE_REPEATS
    """How much more often than it must a part is repeated."""

    def choice(self, seq: Json) -> Json:
        """rstr chooses characters out of sets, whose order changes from one process to the next."""
        budget.check()
        return super().choice(sorted(seq) if isinstance(seq[0], str) else seq)

    def randint(self, a: int, b: int) -> int:
        budget.check()
        budget.demand_room(a, budget.LONGEST_LIST)
        return super().randint(a, min(b, a + self.spare))


def string(demands: Demands, place: Place, faker: Faker, distinct: bool) -> str:
    """`distinct` is for when the usual words are taken or refused."""
    shortest, longest = demands.least("minLength"), demands.most("maxLength")
    wanted = demands.each("pattern")
    if max([shortest, *(patterns.shortest_match(ecma.for_python(p)) for p in wanted)]) > budget.LONGEST_LIST:
        raise Unusable(f"it demands a text of more than {budget.LONGEST_LIST} characters")
    known = next((name for name in demands.each("format") if name in _FORMATS), "")
    make, shape = _FORMATS.get(known, (None, ""))
    if not (make or wanted):
        text: str = getattr(faker, _BY_NAME.get(place.name.rpartition("_")[2].lower(), "word"))()
        text = faker.lexify("????") + text if distinct else text
        return text.ljust(shortest, "x")[: int(min(longest, budget.LONGEST_LIST))]
    # A format that is not known here, such as zod's `lowercase`, often takes a plain word.
    words = [faker.word()] if demands.each("format") and not (make or distinct) else []
    for text in chain(words, _candidates(make, wanted, shortest, longest, faker, distinct)):
        if (
            shortest <= len(text) <= longest
            and not re.search("[\ud800-\udfff]", text)
            and all(ecma.matches(pattern, text) for pattern in wanted)
            and (not shape or patterns.search(rf"\A(?:{shape})\Z", text))
        ):
            return text
    wishes = [f"the format {known}"] * bool(known) + [f"the pattern /{pattern[:200]}/" for pattern in wanted]
    raise Unfit(place, f"no text of an allowed length was found for {' and '.join(wishes)}")


def _candidates(
    make: _Maker | None, wanted: list[str], shortest: int, longest: float, faker: Faker, distinct: bool
) -> Iterator[str]:
    """The likeliest first."""
    if make:
        for _ in range(_ATTEMPTS // 5):
            yield make(faker)
        yield (usual := make(faker)).ljust(shortest, "x")
        yield from ("a@b.co", "http://a.co", "a.co")
    dice = _PatternRandom(faker.random.random())
    writer = Xeger(dice, star_plus_limit=max(_USUAL_REPEATS, min(2 * shortest, _MOST_SPARE_REPEATS)))
    for attempt in range(3 * _ATTEMPTS if wanted else 0):
        if attempt >= _ATTEMPTS:
            # Chance has not hit the length, so aim at it.
            dice.spare = writer.star_plus_limit = dice.randrange(1 + int(min(longest, 2 * shortest + _USUAL_REPEATS)))
        try:
            texts = [writer.xeger(ecma.for_python(pattern, sampled=True)) for pattern in wanted]
        except (LookupError, ValueError, OverflowError):
            continue  # rstr cannot write every construct, but another branch may do.
        if distinct and not make:
            # `^id_` is written only one way, but leaves room for more.
            yield from (texts[0] + faker.lexify("????"), faker.lexify("????") + texts[0])
        yield from texts
        if make or len(texts) > 1 or attempt >= _ATTEMPTS:
            # A pattern may speak of only one end.
            text = "".join(dice.sample(texts, len(texts)))
            yield from (text.ljust(shortest, "x"), text.rjust(shortest, "x"), text.ljust(shortest, text[-1:] or "x"))
            yield from (f"a{text}", f"{text}a", usual + text, text + usual) if make else ()
