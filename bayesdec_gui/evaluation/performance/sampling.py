"""Estimates a confusion matrix in many dimensions, by seeded quasi-Monte Carlo."""

from collections.abc import Iterator

import numpy as np

from bayesdec_gui.evaluation.performance.result import Estimate, Performance
from bayesdec_gui.evaluation.performance.tilting import tilted_sampler
from bayesdec_gui.model.likelihoods.features import Columns
from bayesdec_gui.model.probability_model import ProbabilityModel
from bayesdec_gui.rules.bayes import bayes_update
from bayesdec_gui.rules.losses import Losses
from bayesdec_gui.rules.policy import Policy
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.progress import Progress
from bayesdec_gui.util.quasi_random import half_width
from bayesdec_gui.util.threads import map_in_threads

_REPEATS = 16
_POINTS = 2**15  # in one repeat, over all classes, and as many again over their tilts
_UNSEEN_WITH_TILTS = 1e-12
_MOST_KEPT = 3_000_000  # points × classes, which take 100 MB with their tilts and weights


def draws(model: ProbabilityModel, points: int, repeat: int) -> Iterator[Columns]:
    """Yield `points` cases of each class in turn, from a Sobol set. Each `repeat` scrambles the set differently."""
    sampler = tilted_sampler(model.features, len(model.classes))
    return (sampler.class_draws(k, points, repeat) for k in range(len(model.classes)))


def by_sampling(model: ProbabilityModel, policy: Policy, losses: Losses, progress: Progress) -> Estimate:
    """Estimate the confusion matrix, with 99% error bounds from the spread of independently scrambled repeats."""
    sampler, priors = tilted_sampler(model.features, len(model.classes)), np.array(model.priors)
    points = sampler.points_within_budget(_POINTS, _REPEATS)
    cases_of = sampler.kept_cases if points * len(priors) * _REPEATS <= _MOST_KEPT else sampler.weighted_cases
    repeats: list[Floats] = []

    def confusion_of(repeat: int) -> Floats:
        totals = np.zeros(policy.losses.matrix.shape)
        for logs, weights in cases_of(points, repeat):
            progress(len(repeats) / _REPEATS)
            totals += policy.tally(policy.choose(bayes_update(model.log_priors[:, None], logs)), weights)
        return totals * priors[:, None] / totals.sum(axis=1, keepdims=True).clip(1e-300)

    for confusion in map_in_threads(confusion_of, range(_REPEATS)):
        repeats.append(confusion)
        progress(len(repeats) / _REPEATS)
    confusions = np.array(repeats)
    performances = [Performance.of_estimate(Estimate(each), priors, losses, "model") for each in confusions]
    # The most probability that could escape every point, with 99% confidence.
    unseen = _UNSEEN_WITH_TILTS if sampler.tilts else 5 * len(priors) / (_REPEATS * points)
    cell_errors = np.maximum(half_width(confusions), unseen * priors[:, None])
    rates = np.array([[each.reject_rate, each.error_rate or 0.0] for each in performances])
    risk_error = max(
        half_width(np.array([each.risk for each in performances])), unseen * priors @ np.ptp(losses.matrix, axis=1)
    )
    error = max(cell_errors.max(), half_width(rates).max())
    return Estimate(confusions.mean(axis=0), "quasi-Monte Carlo", float(error), float(risk_error), cell_errors)
