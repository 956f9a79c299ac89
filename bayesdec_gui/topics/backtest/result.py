"""Makes the backtest that an analysis's checks ask for, from its fixed rule, and gives it as JSON."""

from collections.abc import Callable, Hashable

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import positive_class
from bayesdec_gui.analysis.fixing import fixed_rule
from bayesdec_gui.evaluation.resampling import Interval
from bayesdec_gui.topics.backtest.backtesting import Backtest, backtest
from bayesdec_gui.topics.backtest.changes import Findings, findings
from bayesdec_gui.topics.backtest.subgroups import Measure
from bayesdec_gui.topics.backtest.validation import derived_validity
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
    if not analysis.checks.is_on_other_cases:
        return False
    result = analysis.peek(requested_backtest(analysis))
    return result is not None and not result.has_labels


def is_by_period(analysis: Analysis) -> bool:
    """Return whether the groups that the checks name are known by now to be periods of time."""
    if (grouping := analysis.checks.grouping) is None or grouping.period is not None:
        return grouping is not None
    result = analysis.peek(requested_backtest(analysis))
    return result is not None and result.periods > 0


def backtest_json(result: Backtest, need: Callable[[Deferred[Findings]], Findings] = Deferred.get) -> Json:
    """Return the summary and, if there are labels, the rates and what has changed, always in terms of loss."""
    if not result.has_labels:
        return as_json(result.summary)
    rates = rate_results(result.metrics, result.rule.model.classes, result.points, result.positive)
    whole = as_json(result.summary) | rates | {"changes": as_json(need(findings(result)).changes)}
    if result.stated is not None and result.rule.saved.derivation is not None:
        derived = derived_validity(result.rule, result.positive).fields
        basis = "held-out data" if result.rule.saved.derivation.is_cross_validated else result.stated.basis
        whole["derivation"] = {"basis": basis} | {key: _plain(each) for key, each in derived.items()}
    for name, figures in whole.get("segments", {}).items():
        figures |= _group_rates(result, name)
    if "segments" in whole:
        whole["differences"] = [
            {"figure": each.figure, **_subject(result, each), **each.difference._asdict()}
            for each in result.measures
            if each.difference is not None
        ]
    return whole


def _plain(value: float | Interval | None) -> float | Json | None:
    return value._asdict() if isinstance(value, Interval) else value


def _subject(result: Backtest, measure: Measure) -> Json:
    """Return the keys that name the cut or the class of a measure."""
    if isinstance(measure.of, int):
        return {"class": result.rule.model.classes[measure.of]}
    actions = result.rule.policy.actions
    return {} if measure.of is None else {"below": actions[measure.of.below], "above": actions[measure.of.above]}


def _group_rates(result: Backtest, group: str) -> Json:
    """Return one group's sensitivity and specificity, under the keys that those of all the cases have."""
    entries: dict[Hashable, Json] = {}
    for each in result.measures:
        if each.figure != "auc" and (estimate := each.estimates.get(group)) is not None:
            subject = _subject(result, each)
            entry = entries.setdefault(tuple(subject.values()), subject)
            entry |= {each.figure: estimate.value, f"{each.figure}_interval": _plain(estimate.interval)}
    return {"class_rates" if result.positive is None else "operating_points": list(entries.values())}


def backtest_sections(analysis: Analysis) -> Json:
    """Return the backtest as sections of a scenario's results.

    Its lists become sections of their own, because a section may be only three keys deep.
    """
    result = analysis.need(requested_backtest(analysis))
    whole = backtest_json(result, analysis.need)
    groups = [{"group": name, **figures} for name, figures in whole.pop("segments", {}).items()]
    rates = [
        {"group": each["group"], **entry}
        for each in groups
        for entry in each.pop("operating_points", []) + each.pop("class_rates", [])
    ]
    for each in groups:
        each |= {f"limit {number}": limit for number, limit in enumerate(each.pop("limits"), start=1)}
        each.get("drift", {}).pop("columns", None)
        each.pop("estimated_mix_interval", None)
    keys = "limits", "operating_points", "class_rates", "derivation", "differences"
    lists = {f"backtest_{key}": whole.pop(key) for key in keys if key in whole}
    if rates:
        lists["backtest_group_rates"] = rates
    if "allowing_for" in whole:
        whole["allowing_for"]["columns"] = ", ".join(whole["allowing_for"]["columns"])
    if "drift" in whole:
        lists["backtest_drift"] = whole["drift"].pop("columns")
    whole["cases"] = whole.pop("counts")  # a workbook has a sheet of counts already
    return {"backtest": whole, **lists, "backtest_groups": groups}
