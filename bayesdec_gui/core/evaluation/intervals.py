"""Computes 95% confidence intervals for the rates of a test with two results, from its table of counts."""

import math

import numpy as np

from bayesdec_gui.core.evaluation.resampling import Interval
from bayesdec_gui.core.util.arrays import Counts

_Z = 1.959963984540054  # the normal distribution's 97.5% quantile
_WIDEST_LOG_RATIO = 60.0
_BISECTIONS = 60


def wilson(successes: float, trials: float) -> Interval:
    """Return Wilson's score interval for a proportion."""
    centre = successes + _Z**2 / 2
    half_width = _Z * math.sqrt(successes * (trials - successes) / trials + _Z**2 / 4)
    low, high = ((centre + side * half_width) / (trials + _Z**2) for side in (-1, 1))
    return Interval(low if successes else 0.0, high if successes < trials else 1.0)


def koopman(x: float, m: float, y: float, n: float) -> Interval:
    """Return Koopman's (1984) score interval for the ratio of the proportions x / m and y / n."""

    def score(ratio: float) -> float:
        """Return the z statistic for this ratio, which falls as the ratio rises."""
        b = ratio * (m + y) + x + n
        # The proportions of greatest likelihood that have this ratio, by the stable form of the quadratic's root.
        p2 = 2 * (x + y) / (b + math.sqrt(max(b * b - 4 * ratio * (m + n) * (x + y), 0.0)))
        p1 = ratio * p2
        variance = p1 * (1 - p1) / m + ratio**2 * p2 * (1 - p2) / n
        return (x / m - ratio * y / n) / math.sqrt(variance) if variance > 0 else 0.0

    def ratio_at(z: float) -> float:
        low, high = -_WIDEST_LOG_RATIO, _WIDEST_LOG_RATIO
        for _ in range(_BISECTIONS):
            middle = (low + high) / 2
            low, high = (middle, high) if score(math.exp(middle)) > z else (low, middle)
        return math.exp(low)

    return Interval(ratio_at(_Z) if x else 0.0, ratio_at(-_Z) if y else math.inf)


def binary_intervals(counts: Counts, prevalence: float) -> list[Interval]:
    """Return intervals for sensitivity, specificity, PPV, NPV, LR+ and LR−, from the counts [[TN, FP], [FN, TP]].

    A predictive value follows from a likelihood ratio and the prevalence, which is taken as known, and so does its
    interval.
    """
    (tn, fp), (fn, tp) = counts.tolist()
    positive_ratio, negative_ratio = koopman(tp, tp + fn, fp, fp + tn), koopman(fn, tp + fn, tn, fp + tn)
    with np.errstate(divide="ignore"):
        ppv = 1 / (1 + (1 - prevalence) / (prevalence * np.array(positive_ratio)))
    npv = 1 / (1 + prevalence / (1 - prevalence) * np.array(negative_ratio[::-1]))
    predictive = Interval(*ppv.tolist()), Interval(*npv.tolist())
    return [wilson(tp, tp + fn), wilson(tn, fp + tn), *predictive, positive_ratio, negative_ratio]
