"""How well the rule does, gathered once for the window, the report and the JSON.

The figures come in groups, so that the answer need not wait for those that only Evaluate shows.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from msgspec import UNSET, UnsetType
from msgspec.structs import replace

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import (
    evaluator_of,
    evaluator_on,
    headline,
    least_error,
    normal_pair,
    performance_on,
    positive_class,
    trial_figures,
    trial_of,
)
from bayesdec_gui.evaluation.case_metrics import ForecastQuality
from bayesdec_gui.evaluation.curves import BinaryMetrics, Roc
from bayesdec_gui.evaluation.evaluator import Evaluator
from bayesdec_gui.evaluation.guessing import losses_of_guesses
from bayesdec_gui.evaluation.intervals import rate_interval, risk_interval
from bayesdec_gui.evaluation.performance.result import Basis, MethodName, Performance
from bayesdec_gui.evaluation.resampling import Interval
from bayesdec_gui.evaluation.rule_metrics import OperatingPoint, Rates, RuleMetrics
from bayesdec_gui.evaluation.trial import TrialFigures
from bayesdec_gui.model.likelihoods.features import Table
from bayesdec_gui.util.arrays import Bools, Floats
from bayesdec_gui.util.deferred import Pending, Unavailable
from bayesdec_gui.util.encoding import Json, by_name
from bayesdec_gui.util.records import Record, as_json, if_any


class Overall(Record, frozen=True):
    """Holds the figures that the answer gives over all cases. A rate that was counted on rows has an interval."""

    basis: Basis
    risk: float
    error_rate: float | UnsetType
    error_rate_interval: Interval | UnsetType
    reject_rate: float
    reject_rate_interval: Interval | UnsetType
    method: MethodName
    probability_error: float
    risk_error: float
    auc: float | UnsetType = UNSET
    confusion: dict[str, Json] | UnsetType = UNSET
    confusion_error: dict[str, Json] | UnsetType = UNSET


class Separation(Record, frozen=True):
    """Holds how far apart two Gaussian classes are."""

    mahalanobis_distance: float
    least_error: float
    chernoff_bound: float
    bhattacharyya_bound: float
    chernoff_s: float
    """The power of the second class in the Chernoff bound."""


class Risk(Record, frozen=True):
    """Holds a risk, with its 95% interval if it was counted on rows that could cost different amounts."""

    risk: float
    risk_interval: Interval | UnsetType


class ConstantAction(Record, frozen=True):
    """Holds the best action to take for every case alike."""

    action: str
    risk: float


class Risks(Risk, frozen=True):
    """Holds the rule's risk on the cases that Evaluate examines, and what to hold that against."""

    basis: Basis
    sampled: bool
    cross_validated: Risk | UnsetType
    ruled_out: int | UnsetType
    estimated_share: float | UnsetType
    """The share of the loss that comes from rows with no label, if there are any."""
    best_constant: ConstantAction


@dataclass(frozen=True)
class RiskReport:
    """Holds the risks, with what the text says about them besides."""

    risks: Risks
    performance: Performance
    why_not_cross_validated: str
    """The reason, if these are the training rows and it has none."""
    decided_by_priors: int
    """How many held-out rows the fit to the other folds rules out."""


class AsGiven(Record, frozen=True):
    """Holds how a classifier's scores do before calibration. A figure that is still to come is None."""

    risk: float | None
    brier_score: float | None
    calibration_error: float | None


class Measures(Record, frozen=True):
    """Holds how simpler rules do, and how informative the evidence is. A figure that is still to come is None."""

    likeliest_class_risk: float | None
    positive: str | UnsetType
    auc: float | UnsetType | None
    """It is also None if only one of the two classes occurs."""
    auc_interval: Interval | UnsetType
    brier_score: float | None
    calibration_error: float | None
    as_given: AsGiven | UnsetType


class Curves(NamedTuple):
    """Holds the ROC curve, from which the other curves of two classes follow, and the points to mark on it."""

    roc: Roc
    points: list[OperatingPoint]
    trial: Floats | None
    """The rates of the user's own threshold. They are read from the curve, and so are known at once during a drag."""


class ErrorsOfCuts(NamedTuple):
    """Sums up a rule for two classes. With several cuts, the lowest makes the misses and the highest the alarms."""

    sensitivity: float
    sensitivity_interval: Interval | None
    specificity: float
    specificity_interval: Interval | None
    missed: float
    between: list[int]
    """The actions that are taken between the lowest cut and the highest."""
    share_between: float


def errors_of_cuts(performance: Performance, points: Sequence[OperatingPoint], positive: int) -> ErrorsOfCuts:
    """Return the sensitivity at a rule's lowest cut, the specificity at its highest, and what lies between them."""
    lowest, highest = points[0].positive_actions, points[-1].positive_actions
    actions = np.arange(performance.confusion.shape[1])

    def rate(k: int, are_right: Bools) -> tuple[float, Interval | None]:
        among = np.zeros(performance.confusion.shape, bool)
        among[k] = True
        counted = among & are_right
        return min(float(performance.conditional[counted].sum()), 1.0), rate_interval(performance, counted, among)

    found, cleared = rate(positive, np.isin(actions, lowest)), rate(1 - positive, ~np.isin(actions, highest))
    between = [a for a in lowest if a not in highest]
    return ErrorsOfCuts(*found, *cleared, 1 - found[0], between, float(performance.confusion[:, between].sum()))


def overall(performance: Performance) -> Overall:
    """Return the risk and the rates of a performance. Its matrices and its AUC take longer, and are left out."""
    errors, rejections = performance.error_cells, performance.reject_cells
    return Overall(
        basis=performance.basis,
        risk=performance.risk,
        error_rate=if_any(performance.error_rate),
        error_rate_interval=UNSET if errors is None else if_any(rate_interval(performance, errors)),
        reject_rate=performance.reject_rate,
        reject_rate_interval=if_any(rate_interval(performance, rejections)) if performance.losses.rejects else UNSET,
        method=performance.method,
        probability_error=performance.error,
        risk_error=performance.risk_error,
    )


def risk_report(analysis: Analysis, evaluator: Evaluator) -> RiskReport:
    """Return the rule's risk, with its cross-validation once that is ready."""
    performance = analysis.need(performance_on(analysis, evaluator.cases))
    is_training_data, held_out, why_not = performance.basis == "training data", None, ""
    try:
        held_out = analysis.need(evaluator.on_new_cases) if is_training_data else None
    except Pending:
        pass
    except Unavailable as error:
        why_not = error.reason
    own, (action, constant_risk) = _risk(analysis, performance), performance.best_constant
    risks = Risks(
        risk=own.risk,
        risk_interval=own.risk_interval,
        basis=performance.basis,
        sampled=evaluator.sampled,
        cross_validated=UNSET if held_out is None else Risk(held_out.performance.risk, if_any(held_out.risk_interval)),
        ruled_out=performance.impossible or UNSET,
        estimated_share=UNSET if performance.estimates is None else performance.estimates.share_of_loss,
        best_constant=ConstantAction(performance.losses.actions[action], constant_risk),
    )
    by_priors = 0 if held_out is None else held_out.performance.by_priors
    return RiskReport(risks, performance, why_not, by_priors)


def _risk(analysis: Analysis, performance: Performance) -> Risk:
    resample = partial(risk_interval, performance, analysis.effort.recounts)
    return Risk(performance.risk, if_any(analysis.rule_cache.computed(("risk interval", performance), resample)))


def measures(analysis: Analysis, evaluator: Evaluator) -> Measures:
    """Return those of the further measures that are ready."""
    if evaluator.data is None:  # under the model, the Bayes error's figures serve at any losses
        least, losses = analysis.peek(least_error(analysis)), losses_of_guesses(analysis.losses).matrix
        likeliest_risk = None if least is None else float((least.confusion * losses).sum())
    else:
        likeliest_risk = None if (likeliest := analysis.peek(evaluator.likeliest)) is None else likeliest.risk
    as_given = None
    if (raw_forecasts := evaluator.raw_score_forecasts) is not None:
        raw = analysis.peek(evaluator.likeliest_as_given)
        raw_risk = None if raw is None else float(evaluator.priors @ raw.class_risks)
        as_given = AsGiven(raw_risk, *forecast_scores(analysis.peek(raw_forecasts)))
    roc, positive = known_roc(analysis, evaluator), evaluator.positive
    brier_score, calibration_error = forecast_scores(analysis.peek(evaluator.forecasts))
    if is_calibrated_on_its_cases(evaluator):
        calibration_error = None
    return Measures(
        likeliest_class_risk=likeliest_risk,
        positive=UNSET if positive is None else analysis.scenario.classes[positive],
        auc=UNSET if positive is None else None if roc is None else roc.auc.value,
        auc_interval=UNSET if roc is None or roc.auc.interval is None else Interval(*roc.auc.interval),
        brier_score=brier_score,
        calibration_error=calibration_error,
        as_given=if_any(as_given),
    )


def is_calibrated_on_its_cases(evaluator: Evaluator) -> bool:
    """Return whether the posteriors were calibrated on these very rows, and so agree with them by construction."""
    return evaluator.cases.basis == "training data" and evaluator.was_fitted and bool(evaluator.rule.model.only_scores)


def forecast_scores(forecasts: ForecastQuality | None) -> tuple[float | None, float | None]:
    """Return the Brier score and the calibration error, or None for each if the forecasts are still to come."""
    return (None, None) if forecasts is None else (forecasts.brier, forecasts.reliability.error)


def known_roc(analysis: Analysis, evaluator: Evaluator) -> Roc | None:
    """Return the ROC curve, or None if there is none or it is still to come."""
    return analysis.peek(evaluator.roc) if evaluator.has_curves else None


def _metrics(analysis: Analysis, performance: Performance) -> RuleMetrics:
    """Return the source of a rule's rates. Those of a table that was counted have intervals, even with no rows."""
    match analysis.scenario.features:
        case [Table(cases=cases)] if performance.counts is None and cases and all(cases):
            return RuleMetrics(performance, table_cases=np.array(cases))
    return RuleMetrics(performance)


def known_metrics(analysis: Analysis, evaluator: Evaluator) -> RuleMetrics | None:
    """Return the source of the rule's rates, or None if they are still to come."""
    performance = analysis.peek(performance_on(analysis, evaluator.cases))
    return None if performance is None else _metrics(analysis, performance)


def known_trial(analysis: Analysis) -> TrialFigures | None:
    """Return the figures of the user's own threshold, or None if there is none or they are still to come."""
    return None if (trial := trial_of(analysis)) is None else analysis.peek(trial_figures(analysis, trial))


def operating_points(analysis: Analysis, evaluator: Evaluator) -> list[OperatingPoint]:
    """Return the rule's cuts between two classes, as points on the ROC curve. There are none while it is scored."""
    if not evaluator.has_curves or (metrics := known_metrics(analysis, evaluator)) is None:
        return []
    return analysis.cache.computed("operating points", partial(metrics.points, analysis.rule, evaluator.positive or 0))


def pinned_points(analysis: Analysis) -> list[OperatingPoint]:
    """Return the operating points that the pinned rule had, if they are known and are for the same positive class."""
    pinned = analysis.checks.pinned
    if pinned is None or pinned.examined is None or pinned.positive != positive_class(analysis):
        return []
    before = analysis.peek(pinned.examined)
    return [] if before is None else RuleMetrics(before).points(pinned.rule, pinned.positive or 0)


def curves_of(analysis: Analysis, evaluator: Evaluator) -> Curves:
    """Return the ROC curve with its points, for an evaluator that has curves."""
    roc, at = analysis.need(evaluator.roc), analysis.scenario.trial_threshold
    trial = None if at is None else roc.rates_at_threshold(at).clip(0, 1)
    if (ranked := evaluator.on_ranked_rows) is None:
        return Curves(roc, operating_points(analysis, evaluator), trial)
    return Curves(roc, RuleMetrics(analysis.need(ranked)).points(analysis.rule, evaluator.positive or 0), trial)


def performance_results(analysis: Analysis) -> Json:
    """Return as JSON the rule's overall figures and, for two Gaussian classes, how far apart they are."""
    document: Json = {}
    model, classes = analysis.cases.model, analysis.scenario.classes
    if (deferred := headline(analysis) if model is None else performance_on(analysis, model)) is not None:
        performance, cases, auc = analysis.need(deferred), model or analysis.cases.rows, None
        if cases is not None and analysis.line is not None and (evaluator := evaluator_on(analysis, cases)).has_curves:
            auc = analysis.need(evaluator.roc).auc.value
        confusion, errors = (
            UNSET if cells is None else _by_class(classes, analysis.policy.actions, cells)
            for cells in (performance.confusion, performance.cell_errors)
        )
        figures = replace(overall(performance), auc=if_any(auc), confusion=confusion, confusion_error=errors)
        document["performance"] = as_json(figures)
    if (pair := normal_pair(analysis)) is not None:
        least = analysis.need(least_error(analysis)).risk
        separation = Separation(pair.mahalanobis, least, pair.chernoff_bound, pair.bhattacharyya_bound, pair.chernoff_s)
        document["separation"] = as_json(separation)
    return document


def _by_class(classes: Sequence[str], actions: Sequence[str], cells: Floats) -> dict[str, Json]:
    return {name: by_name(actions, row) for name, row in zip(classes, cells, strict=True)}


def evaluation_results(analysis: Analysis) -> Json:
    """Return as JSON the rule's evaluation and its rates, or nothing if there are no cases to evaluate it on."""
    if (evaluator := evaluator_of(analysis)) is None:
        return {}
    report, classes = risk_report(analysis, evaluator), analysis.scenario.classes
    risks, metrics = report.risks, _metrics(analysis, report.performance)
    # An old file knows its rows only by the name of their file, so "other data" may still give the same fit.
    if (
        evaluator.was_fitted
        and not evaluator.needs_no_folds
        and (held_out := analysis.peek(evaluator.on_new_cases)) is not None
    ):
        risks = replace(risks, cross_validated=Risk(held_out.performance.risk, if_any(held_out.risk_interval)))
    evaluation = as_json(risks) | as_json(measures(analysis, evaluator))
    if (counts := metrics.case_counts) is not None:
        rows = zip(classes, counts.tolist(), strict=True)
        evaluation["counts"] = {name: dict(zip(analysis.policy.actions, row, strict=True)) for name, row in rows}
    rates = rate_results(metrics, classes, operating_points(analysis, evaluator), evaluator.positive)
    return {"evaluation": evaluation, **rates}


def rate_results(
    metrics: RuleMetrics, classes: Sequence[str], points: Sequence[OperatingPoint], positive: int | None
) -> Json:
    """Return as JSON the rates and their intervals at each cut between two classes, or else for each class."""
    if positive is None:
        entries = [{"class": classes[k], **rate_keys(rates)} for k, rates in metrics.by_class().items()]
        return {"class_rates": entries} if entries else {}
    actions = metrics.performance.losses.actions
    entries = [
        {"below": actions[each.below], "above": actions[each.above]}
        | rate_keys(metrics.rates(positive, each.positive_actions))
        for each in points
    ]
    return {"operating_points": entries} if entries else {}


def rate_keys(rates: Rates) -> Json:
    """Return rates as flat JSON, in which an interval or an error is named after its rate."""
    values, intervals, errors = as_json(rates).values()
    named = zip(BinaryMetrics._fields, intervals or (), strict=False)
    return {
        **values,
        **{f"{name}_interval": each for name, each in named},
        **{f"{name}_error": each for name, each in (errors or {}).items()},
    }
