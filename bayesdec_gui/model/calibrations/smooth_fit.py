"""Fits a smooth, rising log-likelihood ratio to the scores of two classes, as an average of logistic regressions.

Each regression is a line with small bends, along one of three axes: the score, its normal scores by rank, and its
logarithm or logit. The data weigh them by their evidence, so few cases get a nearly straight line on the axis that
suits them, and many get whatever bends they show.
"""

import math

import numpy as np

from bayesdec_gui.model.calibrations.score_scale import ScoreScale
from bayesdec_gui.util import special
from bayesdec_gui.util.arrays import Floats, Ints
from bayesdec_gui.util.ranking import Ranking, SortedValues

_GROUPS = 100  # of each class's scores, which stand for the single cases
_FIRST_KNOTS = 28
_STRAY = 0.5  # over the root of the smaller class's size: how far in log odds a straight piece may leave the fit
_INFINITE = 1e99  # a score beyond this stands for infinity
# The sds of the normal priors, for a standardised axis. benchmarks/calibration.py shows what they lead to.
_INTERCEPT_SD, _SLOPE_SD, _BEND_SDS = 5.0, 1.7, (0.03, 0.3, 0.6, 1.2)
_FEWEST_BENDS, _MOST_BENDS = 8, 24
_LEAST_RISE = 1e-3  # for each unit of the normal scores, to keep the curve rising where the fit is level
_TAILS = np.array([0.25, 1.0])  # how far the curve goes on beyond the data, as shares of their range
_UNSEEN_CASES = 0.025  # of each class, which are taken to look like the other class
_MOST_CASES = 1e9  # more would change nothing but the rounding errors
_MOST_STEPS, _MOST_HALVINGS, _HALF_A_CASE = 100, 30, 0.5


def fit_curve(ranking: Ranking, scale: ScoreScale, unlabelled: SortedValues | None) -> tuple[Floats, Floats]:
    """Return some rising scores of a ranking, and the positive class's log-likelihood ratio at each.

    The regressions are carried on to any `unlabelled` scores, which may lie far beyond those that have labels.
    """
    from scipy.optimize import isotonic_regression  # slow to import

    scores, counts = _grouped(ranking)
    if len(scores) == 1:
        return scores, np.zeros(1)
    # The classes count equally, or a rare one would have no bends or knots among its scores.
    shares = (counts / counts.sum(axis=1, keepdims=True)).mean(axis=0)
    spread, axes = shares, []
    if unlabelled is not None:
        scores, counts, masses = _with_unlabelled(scores, counts, unlabelled, float(ranking.sizes.sum()))
        shares = (counts / counts.sum(axis=1, keepdims=True)).mean(axis=0)
        spread = (shares + masses) / (1 + masses.sum())
        # Giving the classes equal shares would squeeze the ranks of whatever lies beyond the labelled scores.
        axes = [
            _normal_scores(ranking.sizes / ranking.sizes.sum() @ (counts / counts.sum(axis=1, keepdims=True)) + masses)
        ]
    normal_scores = _normal_scores(spread)
    axes += [scores, normal_scores, *_log_axis(scale.sign * scores, scale)]
    levels = bend_levels(float(counts.sum(axis=1).min()))
    designs = np.concatenate([_designs(axis, shares, levels) for axis in axes if np.ptp(axis[shares > 0])])
    log_ratios = isotonic_regression(_averaged_fit(designs, counts), weights=spread).x + _LEAST_RISE * normal_scores
    even = _evenly_by_rank(normal_scores)
    picks = _with_more_at_bends(even, scores, log_ratios, _STRAY / math.sqrt(counts.sum(axis=1).min()))
    knots, quarter = rounded_knots(scores[picks]), max(len(even) // 4, 1)
    inner = np.abs(knots[:, None] - scores[even[[quarter, -1 - quarter]]]).argmin(axis=0)
    knots, log_ratios = _with_tails(knots, np.interp(knots, scores, log_ratios), inner, scale)
    return knots, _never_certain(log_ratios, counts.sum(axis=1))


def _normal_scores(masses: Floats) -> Floats:
    """Return the normal score of the middle of each of some groups, which are in order and have these masses."""
    return special.ndtri(((np.cumsum(masses) - masses / 2) / masses.sum()).clip(1e-15, 1 - 1e-15))


def _grouped(ranking: Ranking) -> tuple[Floats, Floats]:
    """Return the middle of each group of neighbouring scores, and each class's count in it."""
    quantiles = map(_quantiles, ranking.by_class, ranking.independent_sizes.tolist())
    starts, times = np.unique(np.concatenate(list(quantiles)), return_counts=True)
    # A score that many cases share gets a group of its own.
    tally = ranking.tally(np.union1d(starts, np.nextafter(starts[times > 1], np.inf)))
    ends = np.array([tally.lowest, tally.highest])
    finite = ends[np.abs(ends) < _INFINITE]
    low, high = (finite.min(), finite.max()) if len(finite) else (0.0, 0.0)
    margin = max(high - low, 1.0) / 10
    scores, group = np.unique(ends.clip(low - margin, high + margin).mean(axis=0), return_inverse=True)
    counts = np.array([np.bincount(group, row) for row in tally.counts])
    if ranking.discount is not None:
        counts = counts * ranking.discount[:, None]
    return scores, counts * min(1.0, _MOST_CASES / counts.sum())


def _with_unlabelled(
    scores: Floats, counts: Floats, unlabelled: SortedValues, labelled: float
) -> tuple[Floats, Floats, Floats]:
    """Add groups with no counts at the unlabelled scores.

    Returns all scores, the counts, and each group's unlabelled cases for each labelled one.
    """
    added = np.unique(_quantiles(unlabelled, unlabelled.size))
    added = added[np.abs(added) < _INFINITE]
    masses = np.diff(unlabelled.share_below(added, inclusive=True), prepend=0.0) * unlabelled.size / labelled
    merged, group = np.unique(np.append(scores, added), return_inverse=True)
    counts = np.array([np.bincount(group[: len(scores)], row, len(merged)) for row in counts])
    return merged, counts, np.bincount(group[len(scores) :], masses, len(merged)).astype(float)


def _quantiles(of: SortedValues, cases: float) -> Floats:
    """Return quantiles that crowd into the tails, and are the same for a weighted row as for its repeats."""
    reach = -special.ndtri(0.5 / min(max(cases, 2), _MOST_CASES))
    shares, size = special.ndtr(np.linspace(-reach, reach, _GROUPS)), len(of.values)
    positions = shares * size if of.cumulative is None else np.searchsorted(of.cumulative[1:], shares, "right")
    return of.values[positions.astype(np.intp).clip(max=size - 1)]


def _log_axis(scores: Floats, scale: ScoreScale) -> list[Floats]:
    """Return the scores' log odds if they are probabilities, or else their logarithms if none is negative."""
    if scale.name in ("probability", "log-probability"):
        most = min(scale.max_logit, 40.0)
        return [scale.log_odds(scores.clip(*scale.domain)).clip(-most, most)]
    if scores.min() < 0:
        return []
    return [np.log(np.maximum(scores, scores[scores > 0].min() / 2))]


def bend_levels(cases: float) -> Floats:
    """Return the ranks at which the line may bend. With more cases in the smaller class, they reach into the tails."""
    count = min(max(round(_FEWEST_BENDS * (cases / 200) ** 0.25), _FEWEST_BENDS), _MOST_BENDS)
    reach = -special.ndtri(min(20 / cases, 1 / 9))
    return special.ndtr(np.linspace(-reach, reach, count))


def _designs(axis: Floats, shares: Floats, levels: Floats) -> Floats:
    """Return the inputs of the regressions on one axis, as regressions × groups × weights, each times its prior sd."""
    x, bends = line_and_bends(axis, shares, levels)
    return np.array([np.column_stack([np.full(len(x), _INTERCEPT_SD), _SLOPE_SD * x, sd * bends]) for sd in _BEND_SDS])


def line_and_bends(axis: Floats, shares: Floats, levels: Floats) -> tuple[Floats, Floats]:
    """Return a rising axis standardised over these shares of the labelled cases, and a bend at each of some ranks.

    Beyond the labelled cases, a bend goes on at its mean slope over them. The last piece of a curve rests on few cases,
    and its own slope would carry their noise a long way.
    """
    x = (axis - shares @ axis) / np.ptp(axis)
    x /= max(math.sqrt(shares @ x**2), 1e-150)
    within = x.clip(*x[shares > 0][[0, -1]])
    corners = np.interp(levels, np.cumsum(shares) - shares / 2, x)
    bends = np.abs(within[:, None] - corners) * math.sqrt(_FEWEST_BENDS / len(levels))
    bends -= shares @ bends
    return x, bends + np.outer(x - within, (shares * x) @ bends)


def _averaged_fit(designs: Floats, counts: Floats) -> Floats:
    """Fit every regression by Newton's method, and average their log-likelihood ratios by their Laplace evidence."""
    (negatives, positives), totals = counts, counts.sum(axis=0)
    prior_log_odds = math.log(positives.sum() / negatives.sum())

    def fitted(weights: Floats) -> tuple[Floats, Floats]:
        """Return each regression's log odds for each group, and its log posterior density."""
        log_odds = (designs @ weights[..., None])[..., 0] + prior_log_odds
        log_likelihood = (special.log_expit(log_odds) * totals - log_odds * negatives).sum(axis=1)
        return log_odds, log_likelihood - (weights**2).sum(axis=1) / 2

    def solved(variances: Floats, gradient: Floats) -> tuple[Floats, Floats]:
        """Return Newton's step and the curvature, where each group's count of positives has these variances."""
        curvature = (transposed * variances[..., None, :]) @ designs + np.eye(designs.shape[2])
        return np.linalg.solve(curvature, gradient[..., None])[..., 0].astype(np.float64), curvature

    # Least squares on each group's own log odds is so near the answer that it saves most of the steps.
    transposed, observed = np.ascontiguousarray(designs.transpose(0, 2, 1)), np.log(counts + _HALF_A_CASE)
    variances = totals * special.expit(observed[1] - observed[0]) * special.expit(observed[0] - observed[1])
    weights, _ = solved(variances, transposed @ (variances * (observed[1] - observed[0] - prior_log_odds)))
    log_odds, height = fitted(weights)
    for _ in range(_MOST_STEPS):
        p = special.expit(log_odds)
        gradient = (transposed @ (positives - totals * p)[..., None])[..., 0] - weights
        step, curvature = solved(totals * p * (1 - p), gradient)
        tolerance = 1e-12 * (1 + np.abs(height))
        if ((step * gradient).sum(axis=1) < tolerance).all():
            break
        for _ in range(_MOST_HALVINGS):
            log_odds, new_height = fitted(weights + step)
            if not (overshoots := new_height < height - tolerance).any():
                break
            step[overshoots] /= 2
        weights, height = weights + step, new_height
    log_evidence = height - np.linalg.slogdet(curvature)[1] / 2
    return np.average(log_odds, axis=0, weights=np.exp(log_evidence - log_evidence.max())) - prior_log_odds


def _evenly_by_rank(normal_scores: Floats) -> Ints:
    """Return the positions of a few of the groups, whose normal scores are evenly spaced."""
    wanted = np.linspace(normal_scores[0], normal_scores[-1], _FIRST_KNOTS)
    return np.unique(np.searchsorted(normal_scores, wanted).clip(max=len(normal_scores) - 1))


def _with_more_at_bends(picks: Ints, scores: Floats, log_ratios: Floats, tolerance: float) -> Ints:
    """Return the positions of some knots, with more wherever a straight piece between two would leave the curve.

    The pieces all lie to one side of a bend, so with many cases their error would show as a bias.
    """
    while True:
        errors = np.abs(np.interp(scores, scores[picks], log_ratios[picks]) - log_ratios)
        strays = (np.maximum.reduceat(errors, picks[:-1]) > tolerance) & (np.diff(picks) > 1)
        if not strays.any():
            return picks
        picks = np.union1d(picks, (picks[:-1] + picks[1:])[strays] // 2)


def rounded_knots(knots: Floats) -> Floats:
    """Round each of some rising values to within a quarter of its gaps."""
    gaps = np.diff(knots)
    nearest = np.minimum(np.append(gaps, np.inf), np.append(np.inf, gaps))
    digits = -np.floor(np.log10(nearest) - math.log10(4)).astype(int)
    return np.unique([round(knot, each) for knot, each in zip(knots.tolist(), digits.tolist(), strict=True)])


def _with_tails(knots: Floats, log_ratios: Floats, inner: Ints, scale: ScoreScale) -> tuple[Floats, Floats]:
    """Carry the curve straight on beyond each end, at its slope from that end's `inner` knot, as far as scores go."""
    low, high = sorted(scale.sign * end for end in scale.domain)
    # If all the scores have one sign, the tails stop at 0.
    low, high = (max(low, 0.0) if knots[0] >= 0 else low), (min(high, 0.0) if knots[-1] <= 0 else high)
    reach = _TAILS * (knots[-1] - knots[0])
    digits = 2 - math.floor(math.log10(reach[0]))
    parts = []
    for end, other, side in ((0, max(inner[0], 1), -1), (-1, min(inner[1], len(knots) - 2), 1)):
        further = np.unique([min(max(round(float(knots[end] + side * each), digits), low), high) for each in reach])
        further = further[side * (further - knots[end]) > 0]
        slope = (log_ratios[end] - log_ratios[other]) / (knots[end] - knots[other])
        parts.append(np.array([further, log_ratios[end] + slope * (further - knots[end])]))
    all_knots, all_ratios = np.hstack([parts[0], [knots, log_ratios], parts[1]])
    return all_knots, all_ratios


def _never_certain(log_ratios: Floats, sizes: Floats) -> Floats:
    """Temper the ratios that so few cases cannot support, by letting a sliver of each class look like the other."""
    log_slivers = np.log(_UNSEEN_CASES / np.maximum(sizes, 1))
    return np.logaddexp(log_ratios, log_slivers[1]) - np.logaddexp(0.0, log_ratios + log_slivers[0])
