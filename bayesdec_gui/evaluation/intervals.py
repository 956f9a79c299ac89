"""Computes 95% intervals for rates and mean losses that were counted on data."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bayesdec_gui.evaluation.performance.result import Performance
from bayesdec_gui.evaluation.resampling import Interval
from bayesdec_gui.rules.losses import Losses
from bayesdec_gui.util.arrays import SEED, Bools, Counts, Floats, Ints
from bayesdec_gui.util.wilson import Z_95, wilson_ends

_WIDEST_LOG_RATIO = 60.0
_BISECTIONS = 60
_ROUNDED_SHARE = 0.05  # a prior this close to the share that was counted is taken to be that share, rounded
_FEWEST_TO_SHOW_A_SIGN = 8


def wilson(successes: float, trials: float) -> Interval:
    """Return Wilson's score interval for a proportion."""
    return Interval(*map(float, wilson_ends(np.asarray(successes / trials), trials)))


def effective_size(shares: Floats, sizes: Floats | Counts) -> float:
    """Return how many equal cases a sample is worth if groups of these sizes are weighted to these shares."""
    is_used = shares > 0
    return float(shares.sum() ** 2 / (shares[is_used] ** 2 / sizes[is_used]).sum())


def rate_interval(performance: Performance, counted: Bools, among: Bools | None = None) -> Interval | None:
    """Return Wilson's interval for the share of cases in the cells `counted`, out of those in `among` or else of all.

    The cells are true classes × actions. The result is None if no cases were counted, as under a model.
    """
    among = np.ones_like(counted) if among is None else among
    if (size := effective_trials(performance, counted, among)) is None:
        return None
    return wilson(size * performance.confusion[counted].sum() / performance.confusion[among].sum(), size)


def effective_trials(performance: Performance, counted: Bools, among: Bools) -> float | None:
    """Return how many cases would give a simple sample the variance that this rate has (Korn and Graubard 1998).

    The result is None if no cases were counted.
    """
    shares = (performance.confusion * among).sum(axis=1)
    if performance.counts is None or (cases := performance.sizes_for(counted, among)) is None or not shares.any():
        return None
    within, hits = ((performance.conditional * cells).sum(axis=1)[shares > 0] for cells in (among, counted))
    weights, cases, counts = (
        shares[shares > 0] / shares.sum(),
        cases[shares > 0],
        performance.counts[shares > 0] * within,
    )
    mix_was_counted = np.allclose(weights * counts.sum(), counts, rtol=_ROUNDED_SHARE)
    are_plain_rows = np.allclose(cases, performance.counts[shares > 0])
    if mix_was_counted and (are_plain_rows or len(cases) == 1):
        return float(cases @ within)
    rates = (cases * hits + 0.5) / (cases * within + 1)  # so that a class which shows no such case still has a variance
    rate = weights @ rates
    # If the classes' shares were stated, only the rate within each class varies.
    variances = rates * (1 - rates) + mix_was_counted * (rates - rate) ** 2
    return float(rate * (1 - rate) / (weights**2 @ (variances / (cases * within))))


class Sample(NamedTuple):
    """Holds the losses of some cases that were drawn alike, such as those of one class."""

    values: Floats
    counts: Floats | Counts
    """How many cases have each value."""
    extremes: tuple[float, float]
    """The least and the greatest loss that such a case could have, whether or not one did."""

    @classmethod
    def pooled(cls, samples: Sequence["Sample"]) -> "Sample":
        """Return several samples as one, for cases that were drawn without regard to their class."""
        values, counts, extremes = (np.concatenate(each) for each in zip(*samples, strict=True))
        return cls(values, counts, (extremes.min(), extremes.max()))


def mean_interval(samples: Sequence[Sample], shares: Floats, draws: int, shares_vary: bool = False) -> Interval | None:
    """Return an interval for the mean over some samples, which are weighted by `shares`, by the Bayesian bootstrap.

    Each sample gains half a case at each extreme, as in Jeffreys' interval for a proportion. That allows for a costly
    error which these cases happen not to show. If `shares_vary`, they were counted from these cases too.
    The result is None if every loss is the same.
    """
    random, means, estimate = np.random.default_rng(SEED), np.zeros(draws), 0.0
    totals = np.zeros(draws)
    for (values, counts, extremes), share in zip(samples, shares, strict=True):
        if share > 0:
            # Equal losses are merged and sorted, so that the same cases get the same draws however they were counted.
            occurs = counts > 1e-12 * counts.sum()
            distinct, positions = np.unique(values[occurs], return_inverse=True)
            sizes = np.bincount(positions, counts[occurs]).round(9)
            weights = random.standard_gamma(np.append(sizes, [0.5, 0.5]), (draws, len(sizes) + 2))
            drawn_share = share * weights.sum(axis=1) / (sizes.sum() + 1) if shares_vary else share
            means += drawn_share * (weights * np.append(distinct, extremes)).sum(axis=1) / weights.sum(axis=1)
            totals += drawn_share
            estimate += float(share * (counts @ values) / counts.sum())
    low, high = Interval.of(means / totals if shares_vary else means)
    return None if math.isclose(low, high, rel_tol=1e-12) else Interval(min(low, estimate), max(high, estimate))


def mean_interval_of(
    performance: Performance, samples: Sequence[Sample], draws: int, mix_is_sampled: bool
) -> Interval | None:
    """Return the interval of a mean over the classes of a performance, given a sample of each.

    The classes' shares are taken as known, unless `mix_is_sampled` says that they were counted from the same cases.
    """
    if mix_is_sampled and performance.discount is None:
        return mean_interval([Sample.pooled(samples)], np.ones(1), draws)
    has_cases = np.array([each.counts.sum() > 0 for each in samples])
    return mean_interval(samples, performance.priors * has_cases, draws, mix_is_sampled)


def possible_actions(taken: Floats | Counts, losses: Losses) -> Ints:
    """Return the actions that a new case might get: those in a table of classes × actions, and each class's own."""
    return np.union1d(np.flatnonzero(taken.any(axis=0)), losses.action_for_class)


def risk_interval(performance: Performance, draws: int, mix_is_sampled: bool = False) -> Interval | None:
    """Return the interval of a risk that was counted on data, or None under a model or if none can cost otherwise."""
    if (sizes := performance.independent_sizes) is None:
        return None
    losses, samples = performance.losses, []
    if losses.per_case and performance.loss_distributions is None:
        # An interval from the typical losses would be that of another risk.
        return performance.saved_interval and Interval(*performance.saved_interval)
    possible = possible_actions(performance.conditional, losses)
    low, high = losses.matrix[:, possible].min(), losses.matrix[:, possible].max()
    if not losses.per_case and low < high and np.isin(losses.matrix[:, possible], (low, high)).all():
        # With two losses, as under zero-one loss, the risk is a rate in other units, and has that rate's interval.
        rate = rate_interval(performance, losses.matrix == high)
        return rate and Interval(*(float(low + (high - low) * end) for end in rate))
    for k, row in enumerate(losses.average):
        own = performance.loss_distributions
        values, shares = (row, performance.conditional[k].clip(0)) if own is None else own[k]
        samples.append(Sample(values, shares * sizes[k], (row[possible].min(), row[possible].max())))
    return mean_interval_of(performance, samples, draws, mix_is_sampled)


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

    return Interval(ratio_at(Z_95) if x else 0.0, ratio_at(-Z_95) if y else math.inf)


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


def not_below_zero(intervals: Sequence[Interval], cuts: Sequence[float], values: Floats) -> list[Interval]:
    """Return the intervals of some cuts, ended at 0 if the values show that the quantity is never negative.

    A model may put a cut below 0 in some draws, but on such a quantity that is the same rule as a cut at 0.
    """
    if len(values) < _FEWEST_TO_SHOW_A_SIGN or (values < 0).any():
        return list(intervals)
    pairs = zip(intervals, cuts, strict=True)
    return [Interval(max(each.low, 0.0), max(each.high, 0.0)) if cut >= 0 else each for each, cut in pairs]
