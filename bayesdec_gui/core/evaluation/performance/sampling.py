"""Estimates a confusion matrix in many dimensions, by seeded quasi-Monte Carlo."""

from collections.abc import Iterator

import numpy as np

from bayesdec_gui.core.decision.bayes import bayes_update
from bayesdec_gui.core.decision.case import log_likelihoods
from bayesdec_gui.core.decision.losses import Losses
from bayesdec_gui.core.decision.policy import Policy
from bayesdec_gui.core.evaluation.performance.result import Estimate, Performance
from bayesdec_gui.core.model.likelihoods.features import Columns
from bayesdec_gui.core.model.probability_model import ProbabilityModel
from bayesdec_gui.core.util.arrays import SEED, Floats, log
from bayesdec_gui.core.util.progress import Progress

_REPEATS = 16
_STUDENT_99 = 2.947  # the two-sided 99% point with 15 degrees of freedom
_POINTS = 2**15  # in one repeat, over all classes
_CHUNK = 2048


def draws(model: ProbabilityModel, points: int, repeat: int) -> Iterator[Columns]:
    """Yield `points` cases of each class in turn, from a Sobol set. Each `repeat` scrambles the set differently."""
    from scipy.stats import qmc  # slow to import

    widths = [len(feature.variables) + 1 for feature in model.features]  # one more picks a mixture's component
    for k in range(len(model.classes)):
        sobol = qmc.Sobol(sum(widths), seed=np.random.default_rng([SEED, repeat, k]))
        uniforms = sobol.random(points).T + 2**-31  # half of Sobol's grid step, so that none is exactly 0
        uniforms_by_feature = zip(model.features, np.split(uniforms, np.cumsum(widths)), strict=False)
        yield {name: x for feature, rows in uniforms_by_feature for name, x in feature.draw_cases(k, rows).items()}


def by_sampling(model: ProbabilityModel, policy: Policy, losses: Losses, progress: Progress) -> Estimate:
    """Estimate the confusion matrix, with 99% error bounds from the spread of independently scrambled repeats."""
    points = max(_POINTS >> (len(model.classes) - 1).bit_length(), 512)  # a power of 2, as a Sobol set needs
    repeats, priors = [], np.array(model.priors)
    for repeat in range(_REPEATS):
        progress(repeat / _REPEATS)
        repeats.append(_confusion(model, policy, draws(model, points, repeat), points))
    confusions = np.array(repeats)
    performances = [Performance.of_estimate(Estimate(each), priors, losses) for each in confusions]
    rates = np.array([[each.reject_rate, each.error_rate or 0.0, *each.confusion.ravel()] for each in performances])
    missable = 5 / (_REPEATS * points)  # the most probability that could escape every point, with 99% confidence
    mean_loss_range = float(priors @ np.ptp(losses.matrix, axis=1))
    error = max(missable, *map(_half_width, rates.T))
    risk_error = max(missable * mean_loss_range, _half_width(np.array([each.risk for each in performances])))
    return Estimate(confusions.mean(axis=0), "quasi-Monte Carlo", error, risk_error)


def _half_width(values: Floats) -> float:
    """Return half the width of the 99% Student t interval for the mean of the repeats."""
    return float(_STUDENT_99 * values.std(ddof=1) / np.sqrt(len(values)))


def _confusion(model: ProbabilityModel, policy: Policy, drawn: Iterator[Columns], points: int) -> Floats:
    """Return the joint probability of each class (rows) and action (columns), from one repeat's draws.

    Each draw counts towards every class by its share of the likelihoods, which varies less than its own label. Its
    share of the posteriors would not do: a rare class would then depend on tails that are never drawn.
    """
    priors, classes = np.array(model.priors), len(model.classes)
    totals = np.zeros(policy.losses.matrix.shape)
    for columns in drawn:
        for start in range(0, points, _CHUNK):
            chunk = {name: x[start : start + _CHUNK] for name, x in columns.items()}
            logs = log_likelihoods(model.features, classes, chunk, min(points, _CHUNK))
            shares = bayes_update(np.zeros((classes, 1)), logs).posteriors
            totals += policy.tally(policy.choose(bayes_update(log(priors)[:, None], logs)), shares)
    return totals * (priors[:, None] / np.maximum(totals.sum(axis=1, keepdims=True), 1e-300))
