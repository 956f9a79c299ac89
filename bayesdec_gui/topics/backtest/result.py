"""Makes the backtest that an analysis's checks ask for, from its fixed rule, and gives it as JSON."""

from collections.abc import Callable, Hashable

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import positive_class
from bayesdec_gui.analysis.fixing import fixed_rule
from bayesdec_gui.topics.backtest.backtesting import Backtest, backtest
from bayesdec_gui.topics.backtest.changes import Findings, findings
from bayesdec_gui.topics.evaluate.result import rate_results
from bayesdec_gui.util.deferred import Deferred, unavailable_if_refused
from bayesdec_gui.util.encoding import Json
from bayesdec_gui.util.progress import Progress, part_of
from bayesdec_gui.util.records import as_json


def cases_key(analysis: Analysis) -> Hashable:
    """Return what a result on the checks' cases depends on, besides the rule and its losses."""
    checks, scenario = analysis.checks, analysis.scenario
    assert checks.source is not None
    return checks.source, checks.source.version(scenario), checks.at_priors, scenario.positive


def requested_backtest(analysis: Analysis) -> Deferred[Backtest]:
    """Apply the rule to the cases that the checks name. The result is unavailable if they cannot be used."""
    checks, scenario = analysis.checks, analysis.scenario

    def work(progress: Progress) -> Backtest:
        assert checks.source is not None
        with unavailable_if_refused():
            rule = fixed_rule(analysis, part_of(progress, 0, 0.1))
            rows = checks.source.rows(scenario, rule, part_of(progress, 0.1, 0.4))
            groups = checks.grouping and checks.source.groups(scenario, checks.grouping, part_of(progress, 0.4, 0.6))
            positive, draws = positive_class(analysis), analysis.effort.recounts
            return backtest(rule, rows, groups, positive, checks.at_priors, draws, part_of(progress, 0.6, 1))

    return analysis.rule_cache.deferred(("backtest", cases_key(analysis), checks.grouping), work)


def lacks_labels(analysis: Analysis) -> bool:
    """Return whether the cases that the checks name are known by now to have no labels."""
    if analysis.checks.source is None or analysis.checks.source.is_own_data:
        return False
    result = analysis.peek(requested_backtest(analysis))
    return result is not None and not result.has_labels


def backtest_json(result: Backtest, need: Callable[[Deferred[Findings]], Findings] = Deferred.get) -> Json:
    """Return the summary and, if there are labels, the rates and what has changed, always in terms of loss."""
    if not result.has_labels:
        return as_json(result.summary)
    rates = rate_results(result.metrics, result.rule.model.classes, result.points, result.positive)
    return as_json(result.summary) | rates | {"changes": as_json(need(findings(result)).changes)}


def backtest_sections(analysis: Analysis) -> Json:
    """Return the backtest as sections of a scenario's results.

    Its lists become sections of their own, because a section may be only three keys deep.
    """
    result = analysis.need(requested_backtest(analysis))
    whole = backtest_json(result, analysis.need)
    groups = [{"group": name, **figures} for name, figures in whole.pop("segments", {}).items()]
    for each in groups:
        each |= {f"limit {number}": limit for number, limit in enumerate(each.pop("limits"), start=1)}
        each.get("drift", {}).pop("columns", None)
        each.pop("estimated_mix_interval", None)
    lists = {f"backtest_{key}": whole.pop(key) for key in ("limits", "operating_points", "class_rates") if key in whole}
    if "drift" in whole:
        lists["backtest_drift"] = whole["drift"].pop("columns")
    whole["cases"] = whole.pop("counts")  # a workbook has a sheet of counts already
    return {"backtest": whole, **lists, "backtest_groups": groups}
