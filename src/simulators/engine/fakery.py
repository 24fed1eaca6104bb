"""The seeded Faker, and what a template may use of it."""

import inspect
import random
import re
import threading
from collections.abc import Callable
from datetime import UTC, datetime

from faker import Faker, Generator
from faker.providers.date_time.en_US import Provider as DateProvider

from simulators.conversation import Json
from simulators.engine import budget
from simulators.seeded import EPOCH

_SIZE_PARAMETER = re.compile(r"digits|length|size|chars|count|quantity|^nb|^num_")
# On average: looking at what was drawn is quicker than counting.
_DRAWS_PER_CHECK = 256

_per_thread = threading.local()


class _TimedRandom(random.Random):
    """Whatever Faker goes on making, it draws numbers for."""

    def random(self) -> float:
        if (drawn := super().random()) < 1 / _DRAWS_PER_CHECK:
            budget.check()
        return drawn

    def getrandbits(self, k: int, /) -> int:
        if (drawn := super().getrandbits(k)) % _DRAWS_PER_CHECK == 0:
            budget.check()
        return drawn


def _within_sizes(make: Callable[..., Json], name: str) -> Callable[..., Json]:
    """Some makers set aside all the room, or work out ten to the power of it, before they draw."""

    def checked(*args: Json, **named: Json) -> Json:
        if any(isinstance(value, int) and value > budget.LONGEST_LIST for value in (*args, *named.values())):
            for key, value in (dict(zip(inspect.signature(make).parameters, args, strict=False)) | named).items():
                if isinstance(value, int) and _SIZE_PARAMETER.search(key):
                    budget.demand_room(value, budget.LONGEST_LIST if "digits" in key else budget.LARGEST_OUTPUT)
        return make(*args, **named)

    checked.__name__ = name
    return checked


class _ScriptedDates(DateProvider):
    """Faker's dates run up to the present, and so would differ from one run to the next."""

    def unix_time(self, end_datetime: Json = None, start_datetime: Json = None) -> float:
        return super().unix_time(end_datetime or datetime.fromtimestamp(EPOCH, UTC), start_datetime)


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
        return _within_sizes(getattr(self._source, name), name)


def seeded_faker(seed: str) -> Faker:
    if not hasattr(_per_thread, "faker"):
        _per_thread.faker = Faker("en_US", generator=_ClosedGenerator())
        _per_thread.faker.add_provider(_ScriptedDates)
        # The first seeding puts in a generator of its own.
        _per_thread.faker.seed_instance(seed)
        _per_thread.faker.random = _TimedRandom()
    faker: Faker = _per_thread.faker
    faker.seed_instance(seed)
    faker.unique.clear()
    return faker
