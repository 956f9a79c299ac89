"""What a cut that is already in use says about the losses."""

import numpy as np

from bayesdec_gui.core.analysis.metrics import Metrics
from bayesdec_gui.core.evaluation import curves
from bayesdec_gui.core.evaluation.curves import Roc
from bayesdec_gui.core.util.arrays import Floats, smallest_step


def implied_ratios(metrics: Metrics) -> tuple[float, float] | None:
    """The least and the most cost of a miss, in false positives, at which the user's threshold is a toss-up.

    They differ if the posterior jumps there. None if no class can produce a case there.
    """
    analysis, positive = metrics.analysis, metrics.evaluator.positive or 0
    at = np.array([analysis.scenario.trial_threshold], float)
    if (line := analysis.rule.line) is not None:
        sides = np.floor(at) + np.array([0, 1]) if line.is_discrete else at + 4 * smallest_step(at) * np.array([-1, 1])
        logs = line.belief(sides).log_posteriors
        logs = logs[:, logs.max(axis=0) > -np.inf]
        log_ratios = logs[1 - positive] - logs[positive]
    else:
        log_ratios = analysis.log_priors[1 - positive] - analysis.log_priors[positive] - at
    with np.errstate(over="ignore"):
        ratios = np.exp(log_ratios)
    return (float(ratios.min()), float(ratios.max())) if len(ratios) else None


def _two_actions(metrics: Metrics) -> Floats:
    """The losses of a negative and a positive call, with the negative class first."""
    analysis, positive = metrics.analysis, metrics.evaluator.positive or 0
    order = [1 - positive, positive]
    return analysis.losses.matrix[order][:, np.array(analysis.losses.action_for_class)[order]]


def stated_ratio(metrics: Metrics) -> float | None:
    """The same ratio in the loss table."""
    (right_no, false_positive), (miss, right_yes) = _two_actions(metrics).tolist()
    return (miss - right_yes) / (false_positive - right_no) if false_positive > right_no else None


def risk_by_cut(metrics: Metrics, roc: Roc) -> tuple[Floats, Floats]:
    """Rising cuts, and the risk of calling every case by its side of each."""
    loss, priors = _two_actions(metrics), np.array([1 - metrics.prevalence, metrics.prevalence])
    risks = priors @ (loss[:, :1] + roc.at_cuts * (loss[:, 1:] - loss[:, :1]))
    usable, order = np.abs(roc.cuts) < 1e98, slice(None, None, int(roc.sign))
    return roc.sign * roc.cuts[usable][order], risks[usable][order]


def is_ever_best(metrics: Metrics, ratios: tuple[float, float]) -> bool:
    """Under a model, it is not if the posterior turns back. Data are too noisy to tell."""
    if metrics.evaluator.data is not None or not isinstance(metrics.roc, Roc) or metrics.tried is None:
        return True
    weight = curves.probability_cost(1 / (1 + min(max(ratios[0], 1e-12), 1e12)), metrics.prevalence)
    least = curves.normalised_cost(metrics.roc.hull, weight).min()
    return bool(curves.normalised_cost(metrics.tried.rates, weight) <= 1.01 * least + 1e-6)
