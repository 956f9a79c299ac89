"""Makes the backtest and the comparison that an analysis's checks ask for, from its fixed rule."""

from collections.abc import Hashable

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import positive_class
from bayesdec_gui.analysis.fixing import fixed_rule
from bayesdec_gui.topics.backtest.backtesting import Backtest, backtest
from bayesdec_gui.topics.compare.comparison import Comparison, compare, entrant
from bayesdec_gui.util.deferred import Deferred, unavailable_if_refused
from bayesdec_gui.util.progress import Progress, part_of, staying_at


def _key(analysis: Analysis) -> Hashable:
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

    return analysis.rule_cache.deferred(("backtest", _key(analysis), checks.grouping), work)


def requested_comparison(analysis: Analysis) -> Deferred[Comparison]:
    """Apply the rule and any rivals to the cases that the checks name, or be unavailable."""
    checks, scenario = analysis.checks, analysis.scenario

    def work(progress: Progress) -> Comparison:
        assert checks.source is not None
        waiting = staying_at(progress, 0.4)
        with unavailable_if_refused():
            rule = fixed_rule(analysis, part_of(progress, 0, 0.1))
            rows = checks.source.rows(scenario, rule, part_of(progress, 0.1, 0.3))
        entrants = [entrant(_own_name(analysis), rule, rule, rows.columns)]
        for rival in checks.rivals:
            with unavailable_if_refused(f"for “{rival.name}”, "):
                other = rival.rule_against(scenario, waiting)
                entrants.append(entrant(rival.name, rule, other, checks.source.columns(scenario, other, waiting)))
        with unavailable_if_refused():
            positive, draws = positive_class(analysis), analysis.effort.recounts
            return compare(entrants, rows, positive, checks.at_priors, draws, part_of(progress, 0.5, 1))

    return analysis.rule_cache.deferred(("comparison", _key(analysis), checks.rivals, checks.name), work)


def _own_name(analysis: Analysis) -> str:
    """Return what to call the first rule: its stated name, its one variable if no rival shares that, or "this rule"."""
    checks, axis = analysis.checks, analysis.rule.axis
    if checks.name:
        return checks.name
    return "this rule" if axis is None or not all(each.column for each in checks.rivals) else axis.name
