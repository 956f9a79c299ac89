"""Converts the Evaluate workspace's figures, and a summary of the data behind them, to JSON."""

from collections.abc import Sequence

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import performance_on, trial_figures, trial_of
from bayesdec_gui.analysis.fixing import own_data
from bayesdec_gui.evaluation.case_metrics import ForecastQuality
from bayesdec_gui.evaluation.curves import BinaryMetrics, Roc
from bayesdec_gui.evaluation.resampling import Interval
from bayesdec_gui.evaluation.rule_metrics import OperatingPoint, RuleMetrics
from bayesdec_gui.topics.evaluate.result import Metrics
from bayesdec_gui.topics.inputs.data_text import backwards_warning
from bayesdec_gui.topics.threshold.implied_costs import implied_ratios
from bayesdec_gui.util.deferred import Pending
from bayesdec_gui.util.encoding import Json, by_name, with_interval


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
    return document


def trial_results(analysis: Analysis) -> Json:
    """Return the user's own threshold with its risk and its rates, beside the rule's and those of the best cuts."""
    trial, metrics = trial_of(analysis), Metrics.of(analysis)
    if trial is None or metrics is None:
        return {}
    figures, best = analysis.need(trial_figures(analysis, trial)), analysis.need(performance_on(analysis, trial.cases))
    counted = RuleMetrics(figures.performance, analysis.effort.recounts)
    entry = {"at": trial.at, "basis": figures.performance.basis, "error_rate": figures.own.error, **_risk(counted)}
    entry["excess_risk"] = figures.own.risk - best.risk
    if not trial.is_counted and figures.least_error is not None and figures.least_risk is not None:
        entry |= {"least_error": figures.least_error.error, "least_risk": figures.least_risk.risk}
    if figures.in_place_of_cuts:
        entry["in_place_of"] = [{"cut": cut, "risk": risk} for cut, risk in figures.in_place_of_cuts]
    if metrics.evaluator.has_curves:
        entry |= _rates(figures.metrics(trial.positive))
        entry |= _intervals(counted.intervals_at(figures.rates(trial.positive), trial.positive))
        if not analysis.losses.per_case:
            ratios = implied_ratios(metrics)
            entry["implied_cost_ratio"] = by_name(("low", "high"), ratios) if ratios else None
    return {"trial": entry}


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
    if own_data(analysis) is None:
        document["changed"] = True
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
    constant_action, constant_risk = rule_metrics.performance.best_constant
    document: Json = {"basis": metrics.basis, "sampled": evaluator.sampled, **_risk(rule_metrics)}
    if (evaluator.was_fitted or metrics.basis == "training data") and isinstance(
        held_out := metrics.held_out, RuleMetrics
    ):
        document["cross_validated"] = _risk(held_out)
    if rule_metrics.performance.impossible:
        document["ruled_out"] = rule_metrics.performance.impossible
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
        document["as_given"] = {"risk": metrics.risk_as_given, **_forecasts(given)}
    if (cases := rule_metrics.case_counts) is not None:
        document["counts"] = {
            name: dict(zip(actions, row, strict=True)) for name, row in zip(classes, cases.tolist(), strict=True)
        }
    return document
