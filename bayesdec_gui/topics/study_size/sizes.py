"""Works out the numbers of cases that estimate a rate closely enough, or show it to be within a limit."""

import math
from typing import NamedTuple

import numpy as np

from bayesdec_gui.util import special
from bayesdec_gui.util.arrays import Floats, Ints
from bayesdec_gui.util.wilson import Z_95

_MOST_COUNTED = 2**13  # beyond this a rate is too near its limit for any real study to tell them apart


def whole(cases: float) -> int:
    """Round a number of cases up, unless only rounding error puts it above a whole number."""
    return math.ceil(cases * (1 - 1e-12))


def wilson_size(rate: float, width: float) -> int:
    """Return the fewest cases at which Wilson's 95% interval for this rate is no wider than `width`.

    Its width is 2z √(n p (1 − p) + z² / 4) / (n + z²), which gives a quadratic in n.
    """
    half_slope = 2 * rate * (1 - rate) - width**2
    return whole(Z_95**2 * (half_slope + math.sqrt(half_slope**2 + width**2 * (1 - width**2))) / width**2)


def buderer_size(rate: float, width: float, share: float) -> int:
    """Return Buderer's (1996) number of cases in all, z² p (1 − p) / (W² × share), where W is half the width.

    `share` is that of the class in which the rate is counted. The formula rests on Wald's interval.
    """
    return whole(Z_95**2 * rate * (1 - rate) / (width / 2) ** 2 / share)


class Design(NamedTuple):
    """Describes a study that shows a limit if at most `most_counted` of its `cases` count against it."""

    cases: int
    most_counted: int


def design_to_show(rate: float, limit: float, failure: float, power: float) -> Design | None:
    """Return the smallest study that has this power to show a rate to be under its limit, or None if none has.

    The test is the exact binomial one, which a rate at the limit passes with a probability of at most `failure`.
    """

    def sizes_and_powers(counted: Ints) -> tuple[Floats, Floats]:
        sizes = np.maximum(np.ceil(special.bdtrin(counted, failure, limit) - 1e-9), counted + 1)
        return sizes, special.betainc(sizes - counted, counted + 1, 1 - rate)

    if not rate < limit or not sizes_and_powers(np.array([_MOST_COUNTED]))[1][0] >= power:
        return None
    # Each count has a least size, where its power is greatest. Power is not monotone in the count, so all are tried.
    start = 0
    while True:
        counted = np.arange(start, start := 2 * start + 16)
        sizes, powers = sizes_and_powers(counted)
        if len(enough := np.flatnonzero(powers >= power)):
            return Design(int(sizes[enough[0]]), int(counted[enough[0]]))
