"""Performance in many dimensions, by seeded quasi-Monte Carlo."""

import numpy as np

from bayesdec_gui.core.arrays import Floats
from bayesdec_gui.core.cases import belief_given
from bayesdec_gui.core.naming import naming
from bayesdec_gui.core.overall.performance import Estimate, Performance
from bayesdec_gui.core.policy import Policy
from bayesdec_gui.core.progress import Progress
from bayesdec_gui.core.scenario import Scenario

_SEED = 1763
_REPEATS = 16
_STUDENT_99 = 2.947  # the two-sided 99% point with 15 degrees of freedom
_POINTS = 2**15  # in one repeat, over all classes
_CHUNK = 2048


def sample(scenario: Scenario, policy: Policy, progress: Progress) -> Estimate:
    """The spread of independently scrambled repeats gives a 99% interval."""
    from scipy.stats import qmc  # slow to import

    widths = [len(feature.variables) + 1 for feature in scenario.features]
    points = max(_POINTS >> (len(scenario.classes) - 1).bit_length(), 512)
    repeats: list[Floats] = []
    for seed in np.random.SeedSequence(_SEED).spawn(_REPEATS):
        uniforms = qmc.Sobol(sum(widths), seed=np.random.default_rng(seed)).random(points).T + 2**-31
        confusion = np.zeros(policy.loss.shape)
        for start in range(0, points, _CHUNK):
            progress((len(repeats) + start / points) / _REPEATS)
            confusion += _tally(scenario, policy, np.split(uniforms[:, start : start + _CHUNK], np.cumsum(widths)))
        totals = np.maximum(confusion.sum(axis=1, keepdims=True), 1e-300)
        repeats.append(confusion * (np.array(scenario.priors)[:, None] / totals))
    found = np.array(repeats)
    figures = [Performance(Estimate(each), policy, naming(scenario)) for each in found]
    rates = np.array([[each.reject_rate, each.error_rate or 0.0, *each.confusion.ravel()] for each in figures])
    unseen = 5 / (_REPEATS * points)  # the most probability that could escape every point, with 99% confidence
    stakes = float(np.array(scenario.priors) @ np.ptp(policy.loss, axis=1))
    error = max(unseen, *map(_half_width, rates.T))
    risk_error = max(unseen * stakes, _half_width(np.array([each.risk for each in figures])))
    return Estimate(found.mean(axis=0), "quasi-Monte Carlo", error, risk_error)


def _half_width(values: Floats) -> float:
    return float(_STUDENT_99 * values.std(ddof=1) / np.sqrt(len(values)))


def _tally(scenario: Scenario, policy: Policy, uniforms: list[Floats]) -> Floats:
    """Each drawn case counts towards every class by its posterior, which varies less than its own label."""
    confusion = np.zeros(policy.loss.shape)
    for k in np.flatnonzero(scenario.priors):
        drawn = (feature.drawn(int(k), own) for feature, own in zip(scenario.features, uniforms, strict=False))
        belief = belief_given(scenario, {name: x for each in drawn for name, x in each.items()}, uniforms[0].shape[1])
        confusion += scenario.priors[k] * policy.tally(policy.choose(belief), belief.posteriors)
    return confusion
