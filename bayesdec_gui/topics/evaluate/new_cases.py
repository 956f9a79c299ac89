"""Gathers the figures to expect on new cases, which lead wherever a rule was chosen on data."""

from typing import NamedTuple

from msgspec import UNSET, UnsetType

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import auc_on_new_cases, on_new_cases, positive_class, training_evaluator
from bayesdec_gui.evaluation.case_metrics import ForecastQuality
from bayesdec_gui.evaluation.evaluator import Evaluator
from bayesdec_gui.evaluation.intervals import rate_interval
from bayesdec_gui.evaluation.performance.result import Basis
from bayesdec_gui.evaluation.resampling import Interval
from bayesdec_gui.evaluation.rule_metrics import OperatingPoint, RuleMetrics
from bayesdec_gui.topics.evaluate.result import (
    Risk,
    forecast_scores,
    is_calibrated_on_its_cases,
    known_metrics,
    known_roc,
    operating_points,
    overall,
    rate_results,
)
from bayesdec_gui.util.deferred import Deferred, Pending, Unavailable
from bayesdec_gui.util.encoding import Json
from bayesdec_gui.util.ranking import AucEstimate
from bayesdec_gui.util.records import Record, as_json, if_any


class LimitRate(Record, frozen=True):
    """Holds the rate that one limit is on."""

    on: str
    of: str | None
    rate: float | UnsetType
    reached: float
    """The rate over all cases, even for a count or a limit that holds in each group."""
    reached_interval: Interval | UnsetType
    count: int | UnsetType


class Expected(Risk, frozen=True):
    """Holds what is published of the figures on new cases, besides the rates at each cut."""

    error_rate: float | UnsetType
    error_rate_interval: Interval | UnsetType
    auc: float | UnsetType
    auc_interval: Interval | UnsetType
    brier_score: float | UnsetType
    calibration_error: float | UnsetType
    limits: list[LimitRate]


class Evidence(NamedTuple):
    """Holds how informative the evidence is, on new cases if that is known. A figure that is still to come is None."""

    basis: Basis
    auc: AucEstimate | None
    brier_score: float | None
    calibration_error: float | None


def leads_with_new_cases(analysis: Analysis, evaluator: Evaluator) -> bool:
    """Return whether these rows chose the rule, unless they are known to allow no cross-validation."""
    try:
        return evaluator.cases.basis == "training data" and bool(analysis.need(evaluator.on_new_cases))
    except Pending:
        return True
    except Unavailable:
        return False


def leading_forecasts(analysis: Analysis, evaluator: Evaluator) -> tuple[Deferred[ForecastQuality], Basis]:
    """Return the quality of the posteriors, held out if these rows chose the rule, and the cases that it is on."""
    if leads_with_new_cases(analysis, evaluator):
        return evaluator.forecasts_on_new_cases, "held-out data"
    return evaluator.forecasts, evaluator.cases.basis


def evidence(analysis: Analysis, evaluator: Evaluator) -> Evidence:
    """Return those of the AUC, the Brier score and the calibration error that are ready."""
    forecasts, basis = leading_forecasts(analysis, evaluator)
    brier_score, calibration_error = forecast_scores(analysis.peek(forecasts))
    if basis == "held-out data":
        auc = analysis.peek(evaluator.auc_on_new_cases) if evaluator.has_curves else None
        return Evidence(basis, auc, brier_score, calibration_error)
    roc = known_roc(analysis, evaluator)
    return Evidence(
        basis,
        roc.auc if roc else None,
        brier_score,
        None if is_calibrated_on_its_cases(evaluator) else calibration_error,
    )


def leading_rates(analysis: Analysis, evaluator: Evaluator) -> tuple[RuleMetrics, list[OperatingPoint]] | None:
    """Return the rule's rates and cuts, on new cases if these rows chose it; or None if they are still to come."""
    if not leads_with_new_cases(analysis, evaluator):
        metrics = known_metrics(analysis, evaluator)
        return None if metrics is None else (metrics, operating_points(analysis, evaluator))
    if (expected := analysis.peek(evaluator.on_new_cases)) is None:
        return None
    metrics = RuleMetrics(expected.performance)
    return metrics, points_of(analysis, metrics) if evaluator.has_curves else []


def points_of(analysis: Analysis, metrics: RuleMetrics) -> list[OperatingPoint]:
    """Return the rule's cuts between two classes with the rates of these metrics, or none if there are more classes."""
    positive = positive_class(analysis)
    return [] if positive is None else metrics.points(analysis.rule, positive)


def new_case_results(analysis: Analysis) -> Json:
    """Return as JSON what to expect on new cases, or nothing unless the rule was chosen on data."""
    if (deferred := on_new_cases(analysis)) is None:
        return {}
    try:
        performance, interval = analysis.need(deferred)
    except Unavailable as error:
        return {"on_new_cases": {"unavailable": error.reason}}
    auc = None if (wanted := auc_on_new_cases(analysis)) is None else analysis.need(wanted)
    evaluator, rates, metrics = training_evaluator(analysis), overall(performance), RuleMetrics(performance)
    brier_score, calibration_error = forecast_scores(
        analysis.need(evaluator.forecasts_on_new_cases) if evaluator else None
    )
    constraints = () if analysis.limits is None else analysis.need(analysis.limits.solution).constraints
    expected = Expected(
        risk=performance.risk,
        risk_interval=if_any(interval),
        error_rate=rates.error_rate,
        error_rate_interval=rates.error_rate_interval,
        auc=UNSET if auc is None else auc.value,
        auc_interval=UNSET if auc is None or auc.interval is None else Interval(*auc.interval),
        brier_score=if_any(brier_score),
        calibration_error=if_any(calibration_error),
        limits=[
            LimitRate(
                each.limit.on,
                each.limit.of,
                if_any(each.limit.stated_rate),
                each.rate(performance.confusion),
                if_any(rate_interval(performance, each.counted, each.among)),
                if_any(each.limit.count),
            )
            for each in constraints
        ],
    )
    by_cut = rate_results(metrics, analysis.scenario.classes, points_of(analysis, metrics), positive_class(analysis))
    return {"on_new_cases": as_json(expected) | by_cut}
