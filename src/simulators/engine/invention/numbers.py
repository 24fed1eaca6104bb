"""Numbers that meet a schema's bounds, and are small where those let them be."""

import math
from fractions import Fraction
from random import Random

from simulators.engine.invention.demands import Demands, Place, Unfit

_USUAL_SPAN = 99
# Bounds further apart than this are those of a type, such as zod's safe integers, and say nothing of what is likely.
_WIDEST_MEANT = 10_000


def number(demands: Demands, place: Place, random: Random, whole: bool, reach: int) -> float:
    """`reach` widens the choice, for when the usual ones are taken or refused."""
    above, below = demands.each("exclusiveMinimum"), demands.each("exclusiveMaximum")
    lowest = max(map(_exact, demands.each("minimum") + above), default=None)
    highest = min(map(_exact, demands.each("maximum") + below), default=None)
    step = _common_multiple([*map(_exact, demands.each("multipleOf")), *[Fraction(1)] * whole])
    low, high = _likely(lowest, highest, max(Fraction(_USUAL_SPAN), 2 * step) * reach)
    if not step:
        value = float(low) + float(high - low) * random.uniform(0.1, 0.9)
        return round(value, 2) if low < round(value, 2) < high else value
    first, last = math.ceil(low / step), math.floor(high / step)
    first += first * step in map(_exact, above)
    last -= last * step in map(_exact, below)
    if first > last:
        raise Unfit(place, "no number lies within the bounds")
    multiple = random.randint(first, last) * step
    return int(multiple) if step.denominator == 1 else float(multiple)


def _exact(written: float) -> Fraction:
    return Fraction(str(written))


def _common_multiple(steps: list[Fraction]) -> Fraction:
    if not steps:
        return Fraction(0)
    return Fraction(math.lcm(*(step.numerator for step in steps)), math.gcd(*(step.denominator for step in steps)))


def _likely(low: Fraction | None, high: Fraction | None, span: Fraction) -> tuple[Fraction, Fraction]:
    if low is not None and high is not None and high - low <= max(Fraction(_WIDEST_MEANT), span):
        return low, high
    if high is not None and high <= 1:
        return high - span, high
    start = Fraction(1) if low is None or low < -_USUAL_SPAN else low
    return start, start + span if high is None else min(high, start + span)
