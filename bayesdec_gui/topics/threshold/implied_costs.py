"""The ratio of losses that is implied by a cut already in use, which is the scenario's trial threshold."""

import numpy as np

from bayesdec_gui.evaluation import curves
from bayesdec_gui.evaluation.curves import Roc
from bayesdec_gui.topics.evaluate.result import Metrics
from bayesdec_gui.util.arrays import Floats, smallest_step


def implied_ratios(metrics: Metrics) -> tuple[float, float] | None:
    """Return the least and greatest cost of a miss, in false positives, at which both actions tie at the user's cut.

    That ratio is the posterior odds of the negative class at the cut. The two differ if the posterior jumps there.
    Returns None if no class can produce a case there.
    """
    analysis, positive = metrics.analysis, metrics.evaluator.positive or 0
    at = np.array([analysis.scenario.trial_threshold], float)
    if (line := analysis.line) is not None:
        sides = np.floor(at) + np.array([0, 1]) if line.is_discrete else at + 4 * smallest_step(at) * np.array([-1, 1])
        logs = line.belief(sides).log_posteriors
        logs = logs[:, logs.max(axis=0) > -np.inf]  # drops a side on which no case can occur
        log_ratios = logs[1 - positive] - logs[positive]
    else:  # the cut is on the log likelihood ratio
        log_ratios = analysis.rule.model.log_priors[1 - positive] - analysis.rule.model.log_priors[positive] - at
    with np.errstate(over="ignore"):
        ratios = np.exp(log_ratios)
    return (float(ratios.min()), float(ratios.max())) if len(ratios) else None


def _binary_losses(metrics: Metrics) -> Floats:
    """Return the 2 × 2 losses of true class (rows) and the class called (columns), with the negative class first."""
    analysis, positive = metrics.analysis, metrics.evaluator.positive or 0
    order = [1 - positive, positive]
    return analysis.losses.matrix[order][:, np.array(analysis.losses.action_for_class)[order]]


def stated_ratio(metrics: Metrics) -> float | None:
    """Return the loss table's cost of a miss in false positives, each counted above the loss of the right call.

    Returns None if a false positive costs no more than a true negative.
    """
    (true_negative, false_positive), (miss, true_positive) = _binary_losses(metrics).tolist()
    return (miss - true_positive) / (false_positive - true_negative) if false_positive > true_negative else None


def risk_by_cut(metrics: Metrics, roc: Roc) -> tuple[Floats, Floats]:
    """Return cuts in rising order, and for each the risk of classifying every case by its side of that cut."""
    loss, priors = _binary_losses(metrics), np.array([1 - metrics.prevalence, metrics.prevalence])
    risks = priors @ (loss[:, :1] + roc.rates_at_cuts * (loss[:, 1:] - loss[:, :1]))
    is_finite = np.abs(roc.cuts) < 1e98  # larger cuts only stand in for infinity
    direction = int(roc.sign)
    return roc.sign * roc.cuts[is_finite][::direction], risks[is_finite][::direction]


def is_ever_best(metrics: Metrics, ratios: tuple[float, float]) -> bool:
    """Return whether the user's cut is, to within 1%, the best rule at the cost ratio that it implies.

    It need not be if the posterior is not monotonic. Data are too noisy to tell, so with data the answer is True.
    """
    if metrics.evaluator.data is not None or not isinstance(metrics.roc, Roc) or metrics.trial_on_curve is None:
        return True
    weight = curves.probability_cost(1 / (1 + min(max(ratios[0], 1e-12), 1e12)), metrics.prevalence)
    least = curves.normalised_cost(metrics.roc.hull, weight).min()
    return bool(curves.normalised_cost(metrics.trial_on_curve, weight) <= 1.01 * least + 1e-6)
