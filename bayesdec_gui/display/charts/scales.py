"""Linear, log and log-odds axes: where a value lies on each, and which values get a tick."""

import math
from collections.abc import Iterator
from enum import Enum
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.numerals import round_significant

ScaleChoice = Literal["auto", "linear", "log"]
"""What the user asks for. "log" means log odds for a probability, and applies only where the values allow it."""

_SMALLEST = 1e-300  # stands in for 0, so that every position is finite
_NEAREST_TO_ONE = 1e-16


class Scale(Enum):
    """Maps values to positions along an axis. On a log axis, one unit of position is a factor of ten."""

    LINEAR = "linear"
    LOG = "log"
    LOG_ODDS = "log-odds"

    def positions(self, values: ArrayLike) -> Floats:
        """Return where values lie on the axis. Those that it cannot show lie far beyond its ends."""
        x = np.asarray(values, float)
        if self is Scale.LINEAR:
            return x
        if self is Scale.LOG:
            return np.log10(x.clip(_SMALLEST, 1 / _SMALLEST))
        return np.log10(x.clip(_SMALLEST, 1) / (1 - x).clip(_NEAREST_TO_ONE, 1))

    def values(self, positions: ArrayLike) -> Floats:
        """Return the values at some positions on the axis."""
        u = np.asarray(positions, float)
        if self is Scale.LINEAR:
            return u
        power = 10 ** u.clip(-300, 300)
        return power if self is Scale.LOG else power / (1 + power)

    def range_of_positions(self, ends: tuple[float, float]) -> tuple[float, float]:
        """Convert a range of values to one of positions."""
        return ends if self is Scale.LINEAR else tuple(self.positions(ends).tolist())

    def range_of_values(self, ends: tuple[float, float]) -> tuple[float, float]:
        """Convert a range of positions to one of values."""
        return ends if self is Scale.LINEAR else tuple(self.values(ends).tolist())

    def step(self, value: float, distance: float) -> float:
        """Return how much a value changes over a short distance along the axis."""
        if self is Scale.LINEAR:
            return distance
        return math.log(10) * distance * (value if self is Scale.LOG else value * (1 - value))

    def can_show(self, ends: tuple[float, float]) -> bool:
        """Return whether both ends of a range of values have a place on the axis."""
        return self is Scale.LINEAR or (ends[0] > 0 and (self is Scale.LOG or ends[1] < 1))

    def spaced(self, ends: tuple[float, float], count: int) -> Floats:
        """Return values that are evenly spaced along the axis, over a range of values."""
        return self.values(np.linspace(*self.range_of_positions(ends), count))

    def titled(self, label: str) -> str:
        """Return an axis's title, with the scale named unless it is linear."""
        return label if self is Scale.LINEAR or not label else f"{label} ({self.value} scale)"

    def ticks(self, low: float, high: float, least_gap: float) -> list[float]:
        """Return the roundest values between two positions on a log axis that lie at least `least_gap` apart."""
        chosen: dict[float, float] = {}
        for value in self._roundest_first(low, high):
            at = float(self.positions(value))
            if low - 1e-9 <= at <= high + 1e-9 and all(abs(at - other) >= least_gap for other in chosen.values()):
                chosen[value] = at
        return sorted(chosen)

    def _roundest_first(self, low: float, high: float) -> Iterator[float]:
        if self is Scale.LOG:
            powers = sorted(range(max(math.floor(low), -300), min(math.ceil(high), 300) + 1), key=abs)
        else:
            yield 0.5
            powers = list(range(-1, -min(math.ceil(max(-low, high)), 15) - 2, -1))
        for multiple in (1, 3) if high - low > 1.5 else (1, 2, 5, 3, 7):
            for power in powers:
                yield (value := float(f"{multiple}e{power}"))
                if self is Scale.LOG_ODDS:
                    yield round_significant(1 - value)
        if high - low < 1:  # so close in that the axis is nearly linear
            first, last = self.range_of_values((low, high))
            step = 10.0 ** math.floor(math.log10(max(last - first, _SMALLEST) / 3))
            multiples = range(math.ceil(first / step), math.floor(last / step) + 1)
            yield from (round_significant(i * step) for i in sorted(multiples, key=lambda i: (i % 10, i % 5) != (0, 0)))


def chosen_scale(choice: ScaleChoice, possible: Scale, is_needed: bool) -> Scale:
    """Return the `possible` scale if the user asks for it, or if it is needed and they leave the choice open."""
    return possible if choice == "log" or (choice == "auto" and is_needed) else Scale.LINEAR
