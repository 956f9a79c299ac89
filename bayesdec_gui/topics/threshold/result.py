"""How the user's own threshold does beside the rule, and the ratio of losses that it implies."""

from dataclasses import dataclass

import numpy as np
from msgspec import UNSET, UnsetType

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import has_curves, performance_on, trial_figures, trial_of
from bayesdec_gui.evaluation import curves
from bayesdec_gui.evaluation.curves import Roc
from bayesdec_gui.evaluation.intervals import risk_interval
from bayesdec_gui.evaluation.performance.result import Basis
from bayesdec_gui.evaluation.resampling import Interval
from bayesdec_gui.evaluation.trial import TrialFigures, TrialThreshold
from bayesdec_gui.rules.losses import Losses
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.topics.evaluate.result import rate_keys
from bayesdec_gui.util.arrays import Floats, smallest_step
from bayesdec_gui.util.encoding import Json
from bayesdec_gui.util.numerals import round_significant
from bayesdec_gui.util.records import Record, as_json, if_any


@dataclass(frozen=True)
class CutInUse:
    """Holds how the user's own threshold does beside the rule, on the same cases."""

    figures: TrialFigures
    rule_risk: float
    excess_risk: float
    implied_ratios: Interval | None
    """The least and greatest cost of a miss, in false positives, at which both actions tie at the cut.

    The two differ if the posterior jumps there. It is None if no case can occur there, or no one ratio applies.
    """


class Replacement(Record, frozen=True):
    """Holds the rule's risk if the user's threshold took the place of one of its cuts."""

    cut: float
    risk: float


class Trial(Record, frozen=True):
    """Holds what is published of the user's own threshold, besides its rates."""

    at: float
    basis: Basis
    error_rate: float
    risk: float
    risk_interval: Interval | UnsetType
    excess_risk: float
    least_error: float | UnsetType
    """It is left out on rows of data, as is the least risk, since a cut may then beat the model's best."""
    least_risk: float | UnsetType
    in_place_of: list[Replacement] | UnsetType
    implied_cost_ratio: Interval | UnsetType | None


def _has_one_ratio(analysis: Analysis) -> bool:
    return has_curves(analysis) and not analysis.losses.per_case


def cut_in_use(analysis: Analysis, trial: TrialThreshold) -> CutInUse:
    """Return how the user's own threshold does beside the rule."""
    figures, best = analysis.need(trial_figures(analysis, trial)), analysis.need(performance_on(analysis, trial.cases))
    is_tie = round_significant(figures.own.risk, 12) == round_significant(best.risk, 12)  # to within float noise
    ratios = _implied_ratios(trial.rule, trial.at, trial.positive) if _has_one_ratio(analysis) else None
    return CutInUse(figures, best.risk, 0.0 if is_tie else figures.own.risk - best.risk, ratios)


def trial_results(analysis: Analysis) -> Json:
    """Return as JSON the user's own threshold with its risk and its rates, or nothing if there is none."""
    if (trial := trial_of(analysis)) is None:
        return {}
    cut = cut_in_use(analysis, trial)
    performance, own, least_error, least_risk, replacements = cut.figures
    record = Trial(
        at=trial.at,
        basis=performance.basis,
        error_rate=own.error,
        risk=own.risk,
        risk_interval=if_any(risk_interval(performance, analysis.effort.recounts)),
        excess_risk=cut.excess_risk,
        least_error=UNSET if trial.is_counted or least_error is None else least_error.error,
        least_risk=UNSET if trial.is_counted or least_risk is None else least_risk.risk,
        in_place_of=[Replacement(*each) for each in replacements] or UNSET,
        implied_cost_ratio=cut.implied_ratios if _has_one_ratio(analysis) else UNSET,
    )
    return {"trial": as_json(record) | (rate_keys(cut.figures.rates(trial.positive)) if has_curves(analysis) else {})}


def _implied_ratios(rule: Rule, cut: float, positive: int) -> Interval | None:
    """Return the least and greatest posterior odds of the negative class at a cut."""
    at = np.array([cut], float)
    if (line := rule.line) is not None:
        sides = np.floor(at) + np.array([0, 1]) if line.is_discrete else at + 4 * smallest_step(at) * np.array([-1, 1])
        logs = line.belief(sides).log_posteriors
        logs = logs[:, logs.max(axis=0) > -np.inf]  # drops a side on which no case can occur
        log_ratios = logs[1 - positive] - logs[positive]
    else:  # the cut is on the log likelihood ratio
        log_ratios = rule.model.log_priors[1 - positive] - rule.model.log_priors[positive] - at
    with np.errstate(over="ignore"):
        ratios = np.exp(log_ratios)
    return Interval(float(ratios.min()), float(ratios.max())) if len(ratios) else None


def _binary_losses(losses: Losses, positive: int) -> Floats:
    """Return the 2 × 2 losses of true class (rows) and the class called (columns), with the negative class first."""
    order = [1 - positive, positive]
    return losses.matrix[order][:, np.array(losses.action_for_class)[order]]


def stated_ratio(losses: Losses, positive: int) -> float | None:
    """Return the loss table's cost of a miss in false positives, each counted above the loss of the right call.

    Returns None if a false positive costs no more than a true negative.
    """
    (true_negative, false_positive), (miss, true_positive) = _binary_losses(losses, positive).tolist()
    return (miss - true_positive) / (false_positive - true_negative) if false_positive > true_negative else None


def risk_by_cut(roc: Roc, losses: Losses, positive: int, prevalence: float) -> tuple[Floats, Floats]:
    """Return cuts in rising order, and for each the risk of classifying every case by its side of that cut."""
    loss, priors = _binary_losses(losses, positive), np.array([1 - prevalence, prevalence])
    risks = priors @ (loss[:, :1] + roc.rates_at_cuts * (loss[:, 1:] - loss[:, :1]))
    is_finite = np.abs(roc.cuts) < 1e98  # larger cuts only stand in for infinity
    direction = int(roc.sign)
    return roc.sign * roc.cuts[is_finite][::direction], risks[is_finite][::direction]


def is_ever_best(trial: TrialThreshold, roc: Roc, ratios: Interval) -> bool:
    """Return whether the user's cut is, to within 1%, the best rule at the cost ratio that it implies.

    It need not be if the posterior is not monotonic. Data are too noisy to tell, so with data the answer is True.
    """
    if trial.is_counted:
        return True
    prevalence = trial.rule.model.priors[trial.positive]
    weight = curves.probability_cost(1 / (1 + min(max(ratios.low, 1e-12), 1e12)), prevalence)
    least = curves.normalised_cost(roc.hull, weight).min()
    return bool(curves.normalised_cost(roc.rates_at_threshold(trial.at).clip(0, 1), weight) <= 1.01 * least + 1e-6)
