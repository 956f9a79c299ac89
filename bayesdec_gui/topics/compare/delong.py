"""Compares two AUCs that were measured on the same cases, by the method of DeLong, DeLong and Clarke-Pearson (1988)."""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from bayesdec_gui.evaluation.resampling import Interval
from bayesdec_gui.util.arrays import Bools, Floats
from bayesdec_gui.util.ranking import Ranking
from bayesdec_gui.util.wilson import Z_95

_NO_VARIANCE = 1e-24  # rounding alone gives less than this


class AucDifference(NamedTuple):
    """Holds one AUC minus another."""

    value: float
    interval: Interval | None
    """None if a class has fewer than two cases."""
    p_value: float | None
    """Two-sided. It is None if there is no interval, or if the AUCs differ and DeLong's variance is 0."""
    is_bound: bool = False
    """Whether the interval is an exact binomial bound, because DeLong's would have no width."""


def placements(scores: Floats, is_positive: Bools, ranking: Ranking) -> Floats:
    """Return, for each case, the share of the other class that it is rightly ranked against. A tie counts as a half."""
    shares = np.empty(len(scores))
    for rows, others in ((is_positive, ranking.negatives), (~is_positive, ranking.positives)):
        shares[rows] = (others.share_below(scores[rows], False) + others.share_below(scores[rows], True)) / 2
    return np.where(is_positive, shares, 1 - shares)


def auc_difference(first: Floats, second: Floats, is_positive: Bools, weights: Floats | None) -> AucDifference:
    """Return the difference between two scores' AUCs, from their `placements` of the same cases."""
    weights = np.ones(len(first)) if weights is None else weights
    by_class = [((first - second)[rows], weights[rows]) for rows in (is_positive, ~is_positive)]
    value, smaller = float(np.average(by_class[0][0], weights=by_class[0][1])), min(w.sum() for _, w in by_class)
    if smaller < 2:
        return AucDifference(value, None, None)
    variance = sum(np.average((x - value) ** 2, weights=w) / (w.sum() - 1) for x, w in by_class)
    if variance < _NO_VARIANCE:
        # Every case differs alike, so the share that would not is bounded as for no events in so many trials.
        alike = 0.025 ** (1 / smaller)
        interval = Interval(value * alike - (1 - alike), value * alike + (1 - alike))
        return AucDifference(value, interval, 1.0 if abs(value) < 1e-12 else None, is_bound=True)
    error = math.sqrt(variance)
    interval = Interval(max(value - Z_95 * error, -1.0), min(value + Z_95 * error, 1.0))
    return AucDifference(value, interval, float(2 * special.ndtr(-abs(value) / error)))
