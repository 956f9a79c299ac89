"""Estimates a confusion matrix in many dimensions, by seeded quasi-Monte Carlo."""

from collections.abc import Iterator

import numpy as np

from bayesdec_gui.evaluation.performance.allocation import allocated
from bayesdec_gui.evaluation.performance.result import Estimate, Performance
from bayesdec_gui.evaluation.performance.sampler import Sampler, sampler_of
from bayesdec_gui.evaluation.performance.tallying import NEGLIGIBLE, Tally, tallied
from bayesdec_gui.model.likelihoods.features import Columns
from bayesdec_gui.model.probability_model import ProbabilityModel
from bayesdec_gui.rules.losses import Losses
from bayesdec_gui.rules.policy import Policy
from bayesdec_gui.util.arrays import SEED, Floats, Ints
from bayesdec_gui.util.checks import Row
from bayesdec_gui.util.progress import Progress
from bayesdec_gui.util.quasi_random import ShiftedSobol, half_width
from bayesdec_gui.util.remembering import remembered
from bayesdec_gui.util.threads import map_in_threads

_REPEATS = 16
_POINTS = 2**15  # in one repeat, over all classes, and as many again over their tilts
_UNSEEN_WITH_TILTS = 1e-12
_UNSEEN_CASES = 5  # a region in which this many cases are expected escapes them all less than 1% of the time
_THIN = 0.2  # a cell whose error is more than this share of it rests on few cases
_ROUNDING = 2e-6  # of a probability, through its weights' single precision


def draws(model: ProbabilityModel, points: int, repeat: int) -> Iterator[Columns]:
    """Yield `points` cases of each class in turn, from a Sobol set. Each `repeat` scrambles the set differently."""
    widths = [len(each.variables) + 1 for each in model.features]  # one more picks a mixture's component
    sobol = ShiftedSobol(sum(widths), [SEED, repeat])
    for k in range(len(model.classes)):
        by_feature = zip(model.features, np.split(sobol.uniforms(k, points), np.cumsum(widths))[:-1], strict=True)
        yield {name: x for feature, uniforms in by_feature for name, x in feature.draw_cases(k, uniforms).items()}


def _totals(
    sampler: Sampler, policy: Policy, priors: Floats, losses: Losses, progress: Progress
) -> tuple[Ints, Floats]:
    """Return the size of each source, and the weights that each repeat gives to the classes and actions.

    Without tilts every rule meets the same cases. The rule of the likeliest class, which results set beside any
    other, is then tallied in the same pass and kept.
    """
    tallies, sizes = [Tally(policy, priors)], sampler.even_sizes(_POINTS, _REPEATS)
    likeliest, kept = Policy(Losses.of_matrix(1 - np.eye(len(priors)))), _kept_likeliest(sampler, tuple(priors))
    if sampler.tilts:
        sizes = allocated(sampler, sizes, tallies[0], priors, losses.matrix)
    elif policy.adjustment is not None or not np.array_equal(policy.losses.matrix, likeliest.losses.matrix):
        tallies += [] if kept else [Tally(likeliest, priors)]
    elif kept and policy.confidence_level is None:
        return sizes, kept[0]
    layout, repeats = sampler.layout(sizes), []
    for each in map_in_threads(lambda i: tallied(sampler.repeat(layout, 1 + i), tallies), range(_REPEATS)):
        repeats.append(each)
        progress(len(repeats) / _REPEATS)
    own, *others = map(np.array, zip(*repeats, strict=True))
    kept += others
    return sizes, own


@remembered(1)
def _kept_likeliest(sampler: Sampler, priors: Row) -> list[Floats]:
    """Return the list that keeps the totals of the likeliest class's rule, once they are known."""
    return []


def by_sampling(model: ProbabilityModel, policy: Policy, losses: Losses, progress: Progress) -> Estimate:
    """Estimate the confusion matrix, with 99% error bounds from the spread of independently scrambled repeats."""
    sampler, priors = sampler_of(model.features, len(model.classes)), np.array(model.priors)
    sizes, totals = _totals(sampler, policy, priors, losses, progress)
    totals = np.where(totals < NEGLIGIBLE, 0.0, totals)
    # A class's shares are ratios. They are taken over all the repeats, since the ratio within a small one is biased.
    totals /= totals.sum(axis=2, keepdims=True).mean(axis=0).clip(1e-300)
    shares = totals.mean(axis=0)
    confusions = priors[:, None] * (totals + shares * (1 - totals.sum(axis=2, keepdims=True)))
    performances = [Performance.of_estimate(Estimate(each), priors, losses, "model") for each in confusions]
    # The most probability that could escape every point, in each class and so in any one region of them all.
    unseen = priors * (_UNSEEN_WITH_TILTS if sampler.tilts else _UNSEEN_CASES / (_REPEATS * sizes))
    rounding = _ROUNDING * priors[:, None] * shares * (1 - shares).clip(0)
    cell_errors = np.maximum(half_width(confusions) + rounding, unseen[:, None])
    # A cell that few cases reach has heavy-tailed weights, so the repeats' spread says too little of what they missed.
    of_class = cell_errors.max(axis=1, keepdims=True) / shares.shape[1]
    is_thin = cell_errors > _THIN * priors[:, None] * shares
    cell_errors = np.where(is_thin, np.maximum(cell_errors, of_class), cell_errors)
    rates = np.array([[each.reject_rate, each.error_rate or 0.0] for each in performances])
    stakes = np.ptp(losses.matrix, axis=1)
    risk_error = max(
        half_width(np.array([each.risk for each in performances])) + rounding.sum(axis=1) @ stakes,
        unseen @ stakes if sampler.tilts else (unseen * stakes).max(),
    )
    error = max(cell_errors.max(), half_width(rates).max())
    return Estimate(priors[:, None] * shares, "quasi-Monte Carlo", float(error), float(risk_error), cell_errors)
