"""Draws round numbers near given ones, keeping the pattern that makes a scenario what it is."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from bayesdec_gui.util.checks import Row
from bayesdec_gui.util.numerals import round_significant

_LEADING_DIGITS = (1, 2, 3, 4, 5, 6, 8)
_RARE = 0.045  # a probability below this is varied by its leading digit, and not in steps of 0.05


class BadDraw(Exception):
    """Signals that a draw lost the scenario's pattern, or makes a poor exercise, so that another is needed."""


def round_step(most: float) -> float:
    """Return the largest of 1, 2 or 5 times a power of ten that does not exceed a positive number."""
    power = math.floor(math.log10(most) + 1e-9)
    return max(step for digit in (1, 2, 5) if (step := float(f"{digit}e{power}")) <= most * (1 + 1e-8))


@dataclass(frozen=True)
class RoundNumbers:
    """Draws round numbers at random. `reach` is how many steps one may lie from the number that it varies."""

    random: np.random.Generator
    reach: int

    def whole(self, low: int, high: int) -> int:
        """Return a whole number from `low` to `high`."""
        return int(self.random.integers(low, high + 1))

    def magnitude(self, value: float) -> float:
        """Return a number of one significant digit with the sign and about the size of `value`. Zero stays zero."""
        if not value:
            return 0.0
        power = math.floor(math.log10(abs(value)))
        ladder = [float(f"{digit}e{each}") for each in range(power - 3, power + 4) for digit in _LEADING_DIGITS]
        nearest = min(range(len(ladder)), key=lambda i: abs(math.log(ladder[i] / abs(value))))
        lowest = max(nearest - self.reach, ladder.index(1.0) if 1 <= abs(value) < 100 else 0)  # whole stays whole
        return math.copysign(ladder[self.whole(lowest, min(nearest + self.reach, len(ladder) - 1))], value)

    def location(self, value: float, step: float) -> float:
        """Return a multiple of `step` near `value`."""
        return round_significant((round(value / step) + self.whole(-self.reach, self.reach)) * step)

    def probabilities(self, row: Sequence[float]) -> Row:
        """Return round probabilities that sum to 1, with the zeros and the rare entries of `row` kept so."""
        step = 0.05 if self.reach < 5 else 0.01
        drawn = [self.magnitude(p) if p < _RARE else round_significant(max(self.location(p, step), step)) for p in row]
        largest = int(np.argmax(row))
        drawn[largest] = round_significant(1 - (sum(drawn) - drawn[largest]), 12)
        if drawn[largest] < _RARE:
            raise BadDraw
        return tuple(drawn)


def in_the_same_order(values: Iterable[float], draw: Callable[[float], float]) -> dict[float, float]:
    """Return a drawn number for each distinct value. Equal values stay equal, and their order is kept if it can be."""
    distinct = sorted(set(values))
    return dict(zip(distinct, sorted(map(draw, distinct)), strict=True))
