"""Picks a few round values that span a column, such as 1, 10, 100 and 1000 for amounts."""

import math

import numpy as np

from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.checks import LARGEST, Row
from bayesdec_gui.util.numerals import round_significant

_MOST = 5
_TAIL = 0.005  # the share of the values that may lie beyond each end
_SKEW = 5  # values whose top is so many times their median are spanned by equal factors, and not by equal steps


def round_values(values: Floats) -> Row:
    """Return up to five rising round values from below nearly all of `values` to above them."""
    if not len(values := values[np.abs(values) < LARGEST]):
        return ()
    low, middle, high = np.quantile(values, [_TAIL, 0.5, 1 - _TAIL], method="nearest").tolist()
    if low == high:
        return (round_significant(low, 2),)
    if low >= 0 and high > _SKEW * middle:
        return _by_factors(low or float(np.quantile(values[values > 0], _TAIL, method="nearest")), high)
    return _by_steps(low, high, are_whole=bool((values == np.round(values)).all()))


def round_values_about(typical: float) -> Row:
    """Return round values on both sides of a typical one, for a column of which nothing else is known."""
    return _by_factors(typical / 10, typical * 10) if typical > 0 else _by_steps(2 * typical, float(not typical), False)


def _by_factors(low: float, high: float) -> Row:
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    for leading_digits in ((1, 2, 5), (1, 3), (1,)):
        ladder = [float(f"{digit}e{power}") for power in powers for digit in leading_digits]
        first = max((x for x in ladder if x <= low), default=ladder[0])
        last = min((x for x in ladder if x >= high), default=ladder[-1])
        if len(rungs := [x for x in ladder if first <= x <= last]) <= _MOST:
            return tuple(rungs)
    # The largest values matter most to the losses, so they are the ones that are kept.
    return tuple(rungs[:: -math.ceil(len(rungs) / (_MOST + 2))][:_MOST][::-1])


def _by_steps(low: float, high: float, are_whole: bool) -> Row:
    power = 10.0 ** max(math.floor(math.log10((high - low) / _MOST)), 0 if are_whole else -300)
    steps = (power * factor for factor in (1, 2, 5, 10, 20, 50))
    step = next(each for each in steps if math.ceil(high / each) - math.floor(low / each) < _MOST)
    return tuple(round_significant(i * step) for i in range(math.floor(low / step), math.ceil(high / step) + 1))
