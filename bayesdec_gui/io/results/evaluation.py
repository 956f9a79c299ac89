"""The Evaluate workspace's figures, and the data behind them, as JSON."""

from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.analysis.metrics import Metrics
from bayesdec_gui.core.evaluation.case_metrics import Forecasts
from bayesdec_gui.core.evaluation.curves import Rates, Roc
from bayesdec_gui.core.evaluation.rule_metrics import RuleMetrics
from bayesdec_gui.core.util.deferred import Pending
from bayesdec_gui.io.encoding import Json, named
from bayesdec_gui.text.data import backwards_warning


def evaluation_results(analysis: Analysis) -> Json:
    """At most three keys deep, as the CSV form needs."""
    found: Json = {}
    if (metrics := Metrics.of(analysis)) is None or isinstance(rule_metrics := metrics.rule_metrics, Pending):
        return found
    classes, actions = analysis.scenario.classes, analysis.policy.actions
    found["evaluation"] = _evaluation(metrics, rule_metrics)
    if metrics.points:
        found["operating_points"] = [
            {"below": actions[each.below], "above": actions[each.above], **_rates(each.metrics)}
            for each in metrics.points
        ]
    if metrics.evaluator.positive is None and (by_class := rule_metrics.by_class()):
        found["class_rates"] = [{"class": classes[k], **_rates(rates)} for k, rates in by_class.items()]
    return found


def data_results(analysis: Analysis) -> Json:
    """Return how many rows of data are used and left out, or why there are none, if the scenario has data."""
    return {} if analysis.scenario.data is None else {"data": _data(analysis)}


def _data(analysis: Analysis) -> Json:
    if analysis.data is None:
        problem = analysis.data_problem
        return {"unavailable": "they were given in memory, and are gone" if problem is None else problem.reason}
    dataset, warning = analysis.data.dataset, backwards_warning(analysis)
    counts = dict(zip(analysis.scenario.classes, dataset.counts.tolist(), strict=True))
    found = {"rows": len(dataset), "left_out": sum(dataset.left_out.values()), "counts": counts}
    return found | ({"warning": warning} if warning else {})


def _rates(rates: Rates) -> Json:
    return named(Rates._fields, rates)


def _risk(rule_metrics: RuleMetrics) -> Json:
    interval = rule_metrics.risk_interval
    return {"risk": rule_metrics.risk + 0.0} | ({"risk_interval": interval._asdict()} if interval else {})


def _forecasts(found: Forecasts) -> Json:
    return {"brier_score": found.brier, "calibration_error": found.reliability.error}


def _evaluation(metrics: Metrics, rule_metrics: RuleMetrics) -> Json:
    analysis, evaluator = metrics.analysis, metrics.evaluator
    classes, actions, (constant, constant_risk) = analysis.scenario.classes, analysis.policy.actions, metrics.constant
    found: Json = {"basis": metrics.basis, "sampled": evaluator.sampled, **_risk(rule_metrics)}
    if evaluator.was_fitted and isinstance(held_out := metrics.held_out, RuleMetrics):
        found["cross_validated"] = _risk(held_out)
    found |= {"likeliest_class_risk": metrics.likeliest_risk}
    found |= {"best_constant": {"action": actions[constant], "risk": constant_risk + 0.0}}
    auc = metrics.roc.auc if isinstance(metrics.roc, Roc) else None
    if evaluator.positive is not None:
        found |= {"positive": classes[evaluator.positive], "auc": auc and auc.value}
    if auc and auc.interval:
        found["auc_interval"] = named(("low", "high"), auc.interval)
    if isinstance(metrics.forecasts, Forecasts):
        found |= _forecasts(metrics.forecasts)
    if isinstance(given := metrics.as_given, Forecasts):
        found["as_given"] = {"risk": metrics.risk_of_guessing(given.likeliest), **_forecasts(given)}
    if (cases := rule_metrics.cases) is not None:
        found["counts"] = {
            name: dict(zip(actions, row, strict=True)) for name, row in zip(classes, cases.tolist(), strict=True)
        }
    return found
