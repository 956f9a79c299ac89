"""Calibrates a score together with other columns, as a sum of a smooth curve or some offsets for each.

A number's curve is like that of the smooth calibration: a line with small bends, along whichever axis suits it. A
covariate may also have no effect at all, which is why one that carries nothing does next to no harm.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bayesdec_gui.data.dataset import Dataset
from bayesdec_gui.data.unlabelled import as_in_the_table
from bayesdec_gui.fitting.additive import Term, fit_terms
from bayesdec_gui.fitting.distinct_rows import DistinctRows
from bayesdec_gui.model.calibrations.smooth_fit import bend_levels, line_and_bends, rounded_knots
from bayesdec_gui.model.likelihoods.covariates import Effect, ScoreAndCovariates
from bayesdec_gui.util import special
from bayesdec_gui.util.arrays import Bools, Floats, Ints
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.numerals import round_significant, rounded_outwards
from bayesdec_gui.util.progress import Progress

MOST_COVARIATES = 30
_MOST_VALUES = 1500  # of all the terms together, which keeps a fit to seconds
_MOST_ROWS = 200_000
_KNOTS = 32
_INFINITE = 1e99  # a value beyond this stands for infinity
_QUANTILES = np.array([0.01, 0.1, 0.5, 0.9, 0.99])
_TAIL_STEPS = np.array([0.05, 0.12, 0.25, 0.5])  # how far the score's curve goes on, as shares of its range
_MOST_LOGIT = 30.0
_LEAST_RISE = 1e-4  # from one knot of the score to the next, so that cases stay ranked where the fit is level
_DECIMALS = 7
# The sds of the normal priors, for a standardised axis. benchmarks/covariates.py shows what they lead to.
_SCORE_SLOPE_SD, _SLOPE_SD = 2.5, 0.7
_BEND_SDS = (0.03, 0.01, 0.1, 0.3, 0.6, 1.2)
_OFFSET_SDS = (0.5, 0.15, 0.3, 1.0, 2.0)
_GAP_SDS = (1.0, 0.3, 2.5)


class _Column(NamedTuple):
    """Holds a column's part of the model before it is fitted."""

    term: Term
    shares: Floats
    """The share of the cases at each of the term's values."""
    knots: Floats
    """Empty for a category."""


def fit_score_and_covariates(dataset: Dataset, progress: Progress) -> ScoreAndCovariates:
    """Fit the labelled rows of two classes, whose first column is the score. Its curve only rises, or only falls.

    The curves are carried on over the values of any unlabelled rows, and the posteriors hold at the mix of all rows.
    """
    _check(dataset)
    labelled, table = dataset.labelled, as_in_the_table(dataset)
    # The same fit first estimates the missing labels, and then serves as the model.
    key = "score and covariates", table.fingerprint
    intercept, effects = labelled.cache.computed(key, lambda: _fit(labelled, table, progress))
    return ScoreAndCovariates(tuple(dataset.columns), tuple(dataset.class_shares.tolist()), intercept, effects)


def _fit(labelled: Dataset, table: Dataset, progress: Progress) -> tuple[float, tuple[Effect, ...]]:
    """Return the intercept and each column's effect. The `table` has the unlabelled rows too."""
    rows = DistinctRows.of(labelled).thinned(_MOST_ROWS)
    # The classes count equally, or a rare one would have no bends or knots among its values.
    shares, cases, total = rows.weights / rows.counts[rows.labels] / 2, rows.counts.min(), rows.counts.sum()
    unlabelled, own_shares = table.take(~table.is_labelled), rows.weights / total
    masses = np.zeros(0) if unlabelled.weights is None else unlabelled.weights / labelled.counts.sum()
    spreads = np.array([np.append(each, masses) for each in (shares, own_shares)])
    columns = [
        _offsets(x, len(table.outcomes[name]), shares)
        if name in table.outcomes
        else _curve(x, shares, cases, _knots(np.append(x, unlabelled.columns[name]), spreads, total), j == 0)
        for j, (name, x) in enumerate(zip(table.columns, rows.values, strict=True))
    ]
    gaps = {j: _offset_of_gaps(np.isnan(x)) for j, x in enumerate(rows.values) if np.isnan(x).any()}
    terms = [*(each.term for each in columns), *gaps.values()]
    intercept, values = fit_terms(terms, rows.labels.astype(float), rows.weights, progress)
    values[0] = _monotone(values[0], columns[0].shares)
    if_missing = {j: float(value[0]) for j, value in zip(gaps, values[len(columns) :], strict=True)}
    parts = [each.basis @ value for each, value in zip(terms, values, strict=True)]
    log_odds, effects = intercept + np.sum(parts, axis=0), []
    for j, (name, column) in enumerate(zip(table.columns, columns, strict=True)):
        is_there = ~np.isnan(rows.values[j])
        level = _level_if_unknown(log_odds[is_there], parts[j][is_there], rows.weights[is_there])
        missing = round(if_missing[j] - level, _DECIMALS) if j in if_missing else None
        effects.append(_effect(table, name, column.knots, values[j] - level, missing))
        intercept += level
    # The fit's weights count independent cases, which may be in another mix than the rows.
    intercept += float(np.diff(np.log(labelled.counts / rows.counts))[0])
    return round(float(intercept), _DECIMALS), tuple(effects)


def _check(dataset: Dataset) -> None:
    if len(dataset.classes) != 2:
        raise ScenarioError("covariates are for a score of two classes; for more, fit a model to all the columns")
    if not (counts := dataset.labelled.counts).all():
        raise ScenarioError(f"there is no case of “{dataset.classes[counts.argmin()]}” to calibrate on")
    if (score := next(iter(dataset.columns))) in dataset.outcomes:
        raise ScenarioError(f"“{score}” is the score, and cannot be read as categories")
    if len(dataset.columns) > MOST_COVARIATES + 1:
        raise ScenarioError(f"there can be at most {MOST_COVARIATES} covariates (covariates=); for more, fit a model")
    if (outcomes := sum(map(len, dataset.outcomes.values()))) + _KNOTS * len(dataset.columns) > _MOST_VALUES:
        raise ScenarioError(f"the covariates have {outcomes:,} categories in all, which is too many (covariates=)")


def _term(
    rows: Bools, places: Ints, parts: Floats, size: int, priors: Sequence[Floats], may_be_nothing: bool = True
) -> Term:
    """Return a term in which `rows` take these `parts` of the values at `places`. No effect is as likely as some."""
    from scipy.sparse import csr_array  # slow to import

    basis = csr_array(
        (parts, (np.tile(np.flatnonzero(rows), len(parts) // max(rows.sum(), 1)), places)), (len(rows), size)
    )
    if not priors:
        return Term(basis, [np.zeros((size, 0))], np.zeros(1))
    if not may_be_nothing:
        return Term(basis, priors, np.zeros(len(priors)))
    return Term(basis, [*priors, np.zeros((size, 0))], np.append(np.zeros(len(priors)), math.log(len(priors))))


def _offset_of_gaps(is_missing: Bools) -> Term:
    count, priors = np.count_nonzero(is_missing), [np.array([[sd]]) for sd in _GAP_SDS]
    return _term(is_missing, np.zeros(count, np.intp), np.ones(count), 1, priors)


def _offsets(x: Floats, count: int, shares: Floats) -> _Column:
    """Return the term of a category, whose offsets are drawn towards each other as far as the data suggest."""
    codes = x[is_there := x < count].astype(np.intp)
    own = np.bincount(codes, shares[is_there], count) / max(shares[is_there].sum(), 1e-300)
    priors = [sd * (np.eye(count) - own) for sd in _OFFSET_SDS]
    return _Column(_term(is_there, codes, np.ones(len(codes)), count, priors), own, np.zeros(0))


def _curve(x: Floats, shares: Floats, cases: float, ranked_knots: tuple[Floats, Floats], is_score: bool) -> _Column:
    """Return the term of a number, whose values are the heights at its knots. The smaller class has `cases`."""
    knots, ranks = ranked_knots
    axes = _axes(knots, ranks)
    if is_score and len(knots) > 2:
        knots, axes = _with_tails(knots, axes)
    is_there = ~np.isnan(x)
    position = np.interp(x[is_there], knots, np.arange(len(knots)))
    below = position.astype(np.intp)
    places = np.append(below, np.minimum(below + 1, len(knots) - 1))
    parts = np.append(1 - (position - below), position - below)
    own = np.bincount(places, parts * np.tile(shares[is_there], 2), len(knots)) / max(shares[is_there].sum(), 1e-300)
    priors = [
        each
        for axis in (axes if np.count_nonzero(own) > 1 else ())
        for each in _line_priors(axis, own, bend_levels(cases), _SCORE_SLOPE_SD if is_score else _SLOPE_SD)
    ]
    return _Column(_term(is_there, places, parts, len(knots), priors, not is_score), own, knots)


def _knots(x: Floats, weights: Floats, cases: float) -> tuple[Floats, Floats]:
    """Return every value if there are few, or else quantiles that crowd into the tails, and the rank of each.

    The quantiles are under the first row of `weights`, and the ranks under the second.
    """
    values, group = np.unique(x[is_finite := np.abs(x) < _INFINITE], return_inverse=True)
    if len(values) < 2:
        return values if len(values) else np.zeros(1), np.full(1, 0.5)
    masses, own = (np.bincount(group, each[is_finite]) / each[is_finite].sum() for each in weights)
    knots, ends = values, np.cumsum(masses)
    if len(values) > _KNOTS:
        reach = -special.ndtri(0.5 / min(max(cases, 2), 1e6))
        picks = np.searchsorted(ends, special.ndtr(np.linspace(-reach, reach, _KNOTS)[1:-1]) + 1e-12)
        # A value that many cases share, such as an amount of 0, may differ sharply from its neighbours.
        crowded = np.flatnonzero(masses > 0.05)
        picks = np.unique(np.concatenate([[0, len(values)], picks, crowded - 1, crowded + 1]).clip(0, len(values) - 1))
        knots = rounded_knots(values[picks])
    return knots, np.interp(knots, values, np.cumsum(own) - own / 2)


def _axes(knots: Floats, ranks: Floats) -> list[Floats]:
    """Return the knots on each axis along which the log odds may be straight, with the likeliest first."""
    axes = [special.ndtri(ranks.clip(1e-12, 1 - 1e-12)), knots]
    if len(knots) < 3 or knots[0] < 0 < knots[-1]:
        return axes
    if knots[-1] <= 0:  # as log-probabilities are
        return [knots - np.log(-np.expm1(np.minimum(knots, knots[knots < 0][-1] / 2))), *axes]
    above_0 = np.maximum(knots, knots[knots > 0][0] / 2)
    if knots[-1] > 1:
        return [np.log(above_0), *axes]
    return [np.log(above_0) - np.log(np.maximum(1 - knots, (1 - knots[knots < 1][-1]) / 2)), *axes]


def _with_tails(knots: Floats, axes: list[Floats]) -> tuple[Floats, list[Floats]]:
    """Add knots beyond a score's ends, over which its curve goes straight on, as far as such scores can go."""
    is_probability = knots[0] >= 0 and knots[-1] <= 1
    line = axes[0] if is_probability else knots
    steps = _TAIL_STEPS * np.ptp(line)
    below, above = line[0] - steps[::-1], line[-1] + steps
    if is_probability:
        below, above = (special.expit(each[np.abs(each) < _MOST_LOGIT]) for each in (below, above))
    below = below[(below < knots[0]) & ((below > 0) | (knots[0] < 0))]
    above = above[(above > knots[-1]) & ((above < 0) | (knots[-1] > 0))]
    inner = max(len(knots) // 4, 1)
    normal_scores = axes[-2]
    ranks = special.ndtr(normal_scores)
    every = np.concatenate([below, knots, above])
    extended = _axes(every, np.interp(every, knots, ranks))
    line, inside = extended[0] if is_probability else every, slice(len(below), len(below) + len(knots))
    for end, other, part in ((0, inner, slice(inside.start)), (-1, -1 - inner, slice(inside.stop, None))):
        slope = (normal_scores[end] - normal_scores[other]) / (line[inside][end] - line[inside][other])
        extended[-2][part] += slope * (line[part] - line[inside][end])
    return every, extended


def _line_priors(axis: Floats, shares: Floats, levels: Floats, slope_sd: float) -> list[Floats]:
    """Return priors on the heights at the knots: a line along this axis, with bends of each size at some ranks."""
    x, bends = line_and_bends(axis, shares, levels)
    # Bends that all turn one way make a U, which is a far commoner shape than a wiggle.
    bowl = bends.sum(axis=1) / math.sqrt(len(levels))
    return [np.column_stack([slope_sd * x, sd * bowl, sd * bends]) for sd in _BEND_SDS]


def _monotone(heights: Floats, shares: Floats) -> Floats:
    """Return the nearest heights that only rise or only fall, whichever is nearer."""
    from scipy.optimize import isotonic_regression  # slow to import

    weights, rise = shares + 1e-9, _LEAST_RISE * np.arange(len(heights))
    both = (sign * (isotonic_regression(sign * heights, weights=weights).x + rise) for sign in (1, -1))
    return min(both, key=lambda each: float(weights @ (each - heights) ** 2))


def _level_if_unknown(log_odds: Floats, part: Floats, weights: Floats) -> float:
    """Return the constant that, in place of one column's `part` of the log odds, expects as many of each class."""
    from scipy.optimize import brentq  # slow to import

    if not len(part) or np.ptp(part) < 1e-9:
        return float(part[0]) if len(part) else 0.0
    expected, rest = (weights * special.expit(log_odds)).sum(), log_odds - part
    low, high = part.min() - 1, part.max() + 1
    return float(brentq(lambda level: (weights * special.expit(rest + level)).sum() - expected, low, high, xtol=1e-8))


def _effect(table: Dataset, name: str, knots: Floats, heights: Floats, missing: float | None) -> Effect:
    """Return a column's fitted effect, with the range in which the table's cases lie."""
    log_odds = tuple((heights.clip(-300, 300).round(_DECIMALS) + 0.0).tolist())
    if name in table.outcomes:
        return Effect(log_odds, outcomes=table.outcomes[name], missing=missing)
    kept = np.flatnonzero(np.abs(table.columns[name]) < _INFINITE)
    kept = kept[:: len(kept) // _MOST_ROWS + 1]
    if not len(kept):
        return Effect(log_odds, tuple(knots.tolist()), missing=missing)
    levels, x = [0, *_QUANTILES, 1], table.columns[name][kept]
    least, *quantiles, most = np.quantile(x, levels, weights=table.weights_of(kept), method="inverted_cdf").tolist()
    # A tail may be at most as long as the range of the middle 98%, or it would dwarf the rest.
    width = quantiles[-1] - quantiles[0] or most - least
    low, high = max(least, quantiles[0] - width), min(most, quantiles[-1] + width)
    span = rounded_outwards(low, high) if low < high else None
    shown = tuple(round_significant(each, 3) if round_significant(each, 3) != 1 else each for each in quantiles)
    return Effect(log_odds, tuple(knots.tolist()), missing=missing, quantiles=shown, span=span)
