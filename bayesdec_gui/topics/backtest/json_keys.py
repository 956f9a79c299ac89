"""Converts backtests, comparisons and estimated priors to JSON, always in terms of loss."""

from collections.abc import Sequence

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.evaluation.rule_metrics import RuleMetrics
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.rules.losses import Losses
from bayesdec_gui.topics.adapt.result import EstimatedPriors
from bayesdec_gui.topics.backtest.backtesting import Backtest, Figures, LimitCheck
from bayesdec_gui.topics.backtest.changes import Changes, changes
from bayesdec_gui.topics.backtest.result import requested_backtest, requested_comparison
from bayesdec_gui.topics.compare.comparison import ComparedRule, Comparison, Pair
from bayesdec_gui.topics.evaluate.result import rate_results
from bayesdec_gui.util.arrays import Counts
from bayesdec_gui.util.encoding import Json, by_name, finite_or_none, with_interval


def backtest_results(result: Backtest) -> Json:
    """Return the figures of all of the cases, what has changed, and the figures of each group."""
    classes, positive = result.rule.model.classes, result.positive
    metrics = RuleMetrics(result.performance)
    points = [] if positive is None else metrics.points(result.rule, positive)
    document = _figures(result, result.overall) | {
        "at_priors": result.at_priors,
        "left_out": result.left_out,
        **rate_results(metrics, classes, points, positive),
        "changes": _changes(classes, result, changes(result).get()),
    }
    if result.grouped_by is not None:
        document["by"] = result.grouped_by
        document["segments"] = {name: _figures(result, each) for name, each in result.segments.items()}
    return document


def _counts(classes: Sequence[str], losses: Losses, counts: Counts) -> Json:
    rows = zip(classes, counts.tolist(), strict=True)
    return {name: dict(zip(losses.actions, row, strict=True)) for name, row in rows}


def _figures(result: Backtest, figures: Figures) -> Json:
    risk = None if figures.performance is None else figures.performance.risk
    return {
        "rows": figures.rows,
        "risk": None,
        "risk_interval": None,
        **with_interval("risk", risk, figures.risk_interval),
        "expected_risk": result.expected_risk + 0.0,
        "forecast_risk": figures.forecast_risk + 0.0,
        "counts": _counts(result.rule.model.classes, result.performance.losses, figures.counts),
        "limits": list(map(_limit, figures.limits)),
    }


def _limit(check: LimitCheck) -> Json:
    limit = check.limit
    entry = {
        "on": limit.on,
        "of": limit.of,
        "rate": limit.rate,
        **with_interval("reached", check.reached, check.interval),
    }
    return entry | {"met": None if check.reached is None else not check.is_broken}


def _changes(classes: Sequence[str], result: Backtest, found: Changes) -> Json:
    savings = {"saving_by_priors": found.saving_by_priors, "saving_by_refit": found.saving_by_refit}
    return {
        "mix": by_name(classes, result.outcomes.mix),
        "mix_changed": found.mix_changed,
        "mix_p_value": finite_or_none(found.mix_p_value),
        "changed_classes": [classes[k] for k in found.changed_classes],
        "class_p_values": by_name(classes, found.class_p_values),
        "calibration_changed": found.calibration_changed,
        **by_name(("calibration_error", "calibration_p_value"), found.calibration),
        **{key: finite_or_none(value) if isinstance(value, float) else None for key, value in savings.items()},
    }


def comparison_results(result: Comparison) -> Json:
    """Return each rule's figures, and each pair's differences as the first minus the second."""
    return {
        "rows": len(result.rules[0].outcomes.labels),
        "at_priors": result.at_priors,
        "left_out": result.left_out,
        "rules": [_rule(result, each) for each in result.rules],
        "pairs": list(map(_pair, result.pairs)),
    }


def _rule(result: Comparison, rule: ComparedRule) -> Json:
    auc = {"auc": None} if rule.curves is None else with_interval("auc", *rule.curves.roc.auc[:2])
    risk = with_interval("risk", rule.performance.risk, rule.risk_interval)
    return {
        "name": rule.name,
        **risk,
        **auc,
        "counts": _counts(result.classes, rule.outcomes.losses, rule.outcomes.counts),
    }


def _pair(pair: Pair) -> Json:
    value, interval, p_value = (None, None, None) if pair.auc is None else pair.auc[:3]
    return {
        "first": pair.first.name,
        "second": pair.second.name,
        **with_interval("risk_difference", pair.risk_difference, pair.risk_interval),
        **with_interval("auc_difference", value, interval),
        "auc_p_value": p_value,
        "share_acting_differently": pair.share_changed,
    }


def prior_results(scenario: Scenario, estimate: EstimatedPriors) -> Json:
    """Return the estimated priors with their intervals, and whether a change of priors alone explains the cases."""
    pairs = zip(scenario.classes, estimate.intervals, strict=True)
    return {
        "rows": estimate.rows,
        "priors": by_name(scenario.classes, estimate.priors),
        "priors_interval": {name: interval._asdict() for name, interval in pairs},
        "fit_p_value": finite_or_none(estimate.p_value),
    }


def backtest_sections(analysis: Analysis) -> Json:
    """Return the backtest as sections of a scenario's results.

    Its lists become sections of their own, because a section may be only three keys deep.
    """
    result = analysis.need(requested_backtest(analysis))
    analysis.need(changes(result))
    whole = backtest_results(result)
    groups = [{"group": name, **figures} for name, figures in whole.pop("segments", {}).items()]
    for each in groups:
        each |= {f"limit {number}": limit for number, limit in enumerate(each.pop("limits"), start=1)}
    lists = {f"backtest_{key}": whole.pop(key) for key in ("limits", "operating_points", "class_rates") if key in whole}
    whole["cases"] = whole.pop("counts")  # a workbook has a sheet of counts already
    return {"backtest": whole, **lists, "backtest_groups": groups}


def comparison_sections(analysis: Analysis) -> Json:
    """Return the comparison as sections of a scenario's results."""
    whole = comparison_results(analysis.need(requested_comparison(analysis)))
    return {"compared_rules": whole["rules"], "compared_pairs": whole["pairs"]}
