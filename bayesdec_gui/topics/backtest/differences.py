"""Tests whether a rate, or the AUC, differs among independent groups of cases."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from bayesdec_gui.util import special
from bayesdec_gui.util.arrays import SEED, Floats, Ints
from bayesdec_gui.util.ranking import Ranking, SortedValues

Test = Literal["Fisher's exact test", "a chi-squared test", "DeLong's test", "a permutation test"]

_FEW_CASES, _FEW_EXPECTED = 200, 5
_MOST_TABLES, _DRAWS = 50_000, 9_999
_FEWEST_FOR_DELONG = 20
_MOST_PERMUTED, _PERMUTATIONS = 2_000, 1_999  # the first is cases × groups
_MOST_IN_AN_URN = 10**9  # NumPy draws from no more without replacement
_TIE = 1e-7


class Difference(NamedTuple):
    """Holds the chance of groups that differ as much as these, if they are really alike."""

    p_value: float
    test: Test


def rate_difference(rates: Floats, sizes: Floats) -> Difference | None:
    """Test the rates of groups of so many independent cases, or return None unless two groups have a case."""
    rates, sizes = rates[sizes > 0.5], sizes[sizes > 0.5]
    if len(sizes) < 2:
        return None
    pooled = float(rates @ sizes / sizes.sum())
    if sizes.sum() > _FEW_CASES and sizes.min() * min(pooled, 1 - pooled) >= _FEW_EXPECTED:
        statistic = sizes @ (rates - pooled) ** 2 / (pooled * (1 - pooled))
        return Difference(float(special.chdtrc(len(sizes) - 1, statistic)), "a chi-squared test")
    whole = np.rint(sizes).astype(np.intp)
    rarer = np.rint((rates if pooled < 0.5 else 1 - rates) * whole).astype(np.intp)
    return Difference(_fisher(rarer, whole), "Fisher's exact test")


def _fisher(hits: Ints, sizes: Ints) -> float:
    """Return the chance of a table with these margins that is no likelier than this one (Freeman and Halton 1951).

    If there are too many such tables to list, the chance is estimated from a seeded sample of them.
    """
    order, total = np.argsort(sizes), int(hits.sum())
    hits, sizes = hits[order], sizes[order]

    def log_ways(tables: Ints) -> Floats:
        return -(special.gammaln(tables + 1) + special.gammaln(sizes - tables + 1)).sum(axis=-1)

    shape, observed = (np.minimum(sizes[:-1], total) + 1).tolist(), log_ways(hits) + _TIE
    if math.prod(shape) > _MOST_TABLES or len(shape) > 30:
        random = np.random.default_rng(SEED)
        if sizes.sum() < _MOST_IN_AN_URN:
            drawn = random.multivariate_hypergeometric(sizes, total, _DRAWS)
        else:
            drawn = random.multinomial(total, sizes / sizes.sum(), _DRAWS)
        return float((np.count_nonzero(log_ways(drawn) <= observed) + 1) / (_DRAWS + 1))
    free = np.indices(shape).reshape(len(shape), -1).T
    rest = total - free.sum(axis=1)
    logs = log_ways(np.column_stack([free, rest])[(rest >= 0) & (rest <= sizes[-1])])
    chances = np.exp(logs - logs.max())
    return min(float(chances[logs <= observed].sum() / chances.sum()), 1.0)


def auc_difference(rankings: Sequence[Ranking]) -> Difference | None:
    """Test the AUCs of some groups, or return None unless two groups have two cases of each class."""
    rankings = [each for each in rankings if each.independent_sizes.min() >= 2]
    if len(rankings) < 2:
        return None
    sizes = np.array([each.independent_sizes for each in rankings], float)
    spreads = np.array([[_spread(*each.by_class), _spread(*each.by_class[::-1])] for each in rankings])
    is_small = (sizes.min(axis=1) < _FEWEST_FOR_DELONG) | ~spreads.any(axis=1)
    if is_small.any() and sizes.sum() * len(sizes) <= _MOST_PERMUTED and all(map(_counts_cases, rankings)):
        return Difference(_permuted(rankings), "a permutation test")
    # A few cases say little of their own variance, so they take that of all the groups.
    pooled = (spreads * sizes).sum(axis=0) / (sizes - 1).sum(axis=0)
    variances = np.where(is_small[:, None], pooled / sizes, spreads / (sizes - 1)).sum(axis=1).clip(1e-18)
    aucs = np.array([each.auc.value for each in rankings])
    statistic = ((aucs - np.average(aucs, weights=1 / variances)) ** 2 / variances).sum()
    return Difference(float(special.chdtrc(len(aucs) - 1, statistic)), "DeLong's test")


def _spread(of: SortedValues, among: SortedValues) -> float:
    """Return the variance, over one class, of the share of the other class that lies below a case."""
    shares = (among.share_below(of.values, False) + among.share_below(of.values, True)) / 2
    variance = float(np.average((shares - np.average(shares, weights=of.weights)) ** 2, weights=of.weights))
    return variance if variance > 1e-24 else 0.0


def _counts_cases(ranking: Ranking) -> bool:
    weights = [each.weights for each in ranking.by_class if each.weights is not None]
    return ranking.discount is None and all((each == np.rint(each)).all() for each in weights)


def _permuted(rankings: Sequence[Ranking]) -> float:
    """Deal each class's cases to the groups at random, and return how often the AUCs then spread as widely."""
    random, dealt = np.random.default_rng(SEED), []
    for own in zip(*(each.by_class for each in rankings), strict=True):
        values = [each.values if each.weights is None else each.values.repeat(each.weights.astype(int)) for each in own]
        scores, groups = np.concatenate(values), np.arange(len(values), dtype=np.int16).repeat(list(map(len, values)))
        order = np.argsort(scores, kind="stable")
        shuffled = random.permuted(np.tile(groups, (_PERMUTATIONS, 1)), axis=1)
        dealt.append((scores[order], np.vstack([groups[order], shuffled])))
    (negatives, their_groups), (positives, own_groups) = dealt
    below, up_to = np.searchsorted(negatives, positives, "left"), np.searchsorted(negatives, positives, "right")
    aucs, precisions = [], []
    for g, (m, n) in enumerate(each.sizes for each in rankings):
        running = np.pad(np.cumsum(their_groups == g, axis=1), ((0, 0), (1, 0)))
        aucs.append(((running[:, below] + running[:, up_to]) * (own_groups == g)).sum(axis=1) / (2 * m * n))
        precisions.append(m * n / (m + n))
    spreads = np.array(precisions) @ (np.array(aucs) - np.average(aucs, axis=0, weights=precisions)) ** 2
    return float(np.mean(spreads >= spreads[0] - _TIE))
