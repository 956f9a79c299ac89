"""Converts the Evaluate workspace's figures, and a summary of the data behind them, to JSON."""

from collections.abc import Sequence

from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.analysis.metrics import Metrics
from bayesdec_gui.core.evaluation.case_metrics import ForecastQuality
from bayesdec_gui.core.evaluation.curves import BinaryMetrics, Roc
from bayesdec_gui.core.evaluation.resampling import Interval
from bayesdec_gui.core.evaluation.rule_metrics import OperatingPoint, RuleMetrics
from bayesdec_gui.core.util.deferred import Pending
from bayesdec_gui.io.encoding import Json, by_name, with_interval
from bayesdec_gui.text.data import backwards_warning


def evaluation_results(analysis: Analysis) -> Json:
    """Return the rule's evaluation and its rates at each cut or for each class, or nothing if there is none yet.

    No section may be more than three keys deep, because the CSV form has three columns for keys.
    """
    metrics = Metrics.of(analysis)
    if metrics is None:
        return {}
    rule_metrics = metrics.rule_metrics
    if isinstance(rule_metrics, Pending):
        return {}
    document: Json = {"evaluation": _evaluation(metrics, rule_metrics)}
    document |= rate_results(rule_metrics, analysis.scenario.classes, metrics.points, metrics.evaluator.positive)
    if (trial := metrics.trial_metrics) is not None:
        intervals = rule_metrics.intervals_at(trial.rates, metrics.evaluator.positive or 0)
        document["trial_rates"] = {"at": trial.at, **_rates(trial.metrics), **_intervals(intervals)}
    return document


def rate_results(
    metrics: RuleMetrics, classes: Sequence[str], points: Sequence[OperatingPoint], positive: int | None
) -> Json:
    """Return the rates and their intervals at each cut between two classes, or else for each class."""
    actions = metrics.performance.losses.actions
    if positive is None:
        key, entries = (
            "class_rates",
            [
                {"class": classes[k], **_rates(rates), **_intervals(metrics.intervals_at(rates.rates, k))}
                | _errors(metrics.numerical_errors(k, metrics.actions_naming(k)))
                for k, rates in metrics.by_class().items()
            ],
        )
    else:
        key, entries = (
            "operating_points",
            [
                {"below": actions[each.below], "above": actions[each.above], **_rates(each.metrics)}
                | _intervals(metrics.intervals_at(each.rates, positive))
                | _errors(metrics.numerical_errors(positive, each.positive_actions))
                for each in points
            ],
        )
    return {key: entries} if entries else {}


def data_results(analysis: Analysis) -> Json:
    """Return how many rows of data are used and left out, or why there are none, if the scenario has data."""
    return {} if analysis.scenario.data is None else {"data": _data(analysis)}


def _data(analysis: Analysis) -> Json:
    if analysis.data is None:
        problem = analysis.data_problem
        return {"unavailable": "they were given in memory, and are gone" if problem is None else problem.reason}
    dataset, warning = analysis.data.dataset, backwards_warning(analysis)
    counts = dict(zip(analysis.scenario.classes, dataset.counts.tolist(), strict=True))
    document = {"rows": len(dataset), "left_out": sum(dataset.left_out.values()), "counts": counts}
    return document | ({"warning": warning} if warning else {})


def _rates(rates: BinaryMetrics) -> Json:
    return by_name(BinaryMetrics._fields, rates)


def _errors(errors: BinaryMetrics | None) -> Json:
    return {} if errors is None else by_name([f"{name}_error" for name in BinaryMetrics._fields], errors)


def _intervals(intervals: list[Interval] | None) -> Json:
    pairs = zip(BinaryMetrics._fields, intervals or (), strict=False)
    return {f"{name}_interval": by_name(Interval._fields, interval) for name, interval in pairs}


def _risk(rule_metrics: RuleMetrics) -> Json:
    return with_interval("risk", rule_metrics.risk, rule_metrics.risk_interval)


def _forecasts(forecasts: ForecastQuality) -> Json:
    return {"brier_score": forecasts.brier, "calibration_error": forecasts.reliability.error}


def _evaluation(metrics: Metrics, rule_metrics: RuleMetrics) -> Json:
    analysis, evaluator = metrics.analysis, metrics.evaluator
    classes, actions = analysis.scenario.classes, analysis.policy.actions
    constant_action, constant_risk = metrics.best_constant_action
    document: Json = {"basis": metrics.basis, "sampled": evaluator.sampled, **_risk(rule_metrics)}
    if evaluator.was_fitted and isinstance(held_out := metrics.held_out, RuleMetrics):
        document["cross_validated"] = _risk(held_out)
    document["likeliest_class_risk"] = metrics.likeliest_risk
    document["best_constant"] = {"action": actions[constant_action], "risk": constant_risk + 0.0}
    auc = metrics.roc.auc if isinstance(metrics.roc, Roc) else None
    if evaluator.positive is not None:
        document |= {"positive": classes[evaluator.positive], "auc": auc.value if auc else None}
    if auc and auc.interval:
        document["auc_interval"] = by_name(("low", "high"), auc.interval)
    if isinstance(metrics.forecasts, ForecastQuality):
        document |= _forecasts(metrics.forecasts)
    if isinstance(given := metrics.raw_score_forecasts, ForecastQuality):
        document["as_given"] = {"risk": metrics.risk_of_likeliest(given), **_forecasts(given)}
    if (cases := rule_metrics.case_counts) is not None:
        document["counts"] = {
            name: dict(zip(actions, row, strict=True)) for name, row in zip(classes, cases.tolist(), strict=True)
        }
    return document
