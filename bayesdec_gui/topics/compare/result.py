"""Makes the comparison that an analysis's checks ask for, from its fixed rule, and gives it as JSON."""

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import positive_class
from bayesdec_gui.analysis.fixing import fixed_rule
from bayesdec_gui.topics.backtest.result import cases_key
from bayesdec_gui.topics.compare.comparison import Comparison, compare, entrant
from bayesdec_gui.util.deferred import Deferred, unavailable_if_refused
from bayesdec_gui.util.encoding import Json
from bayesdec_gui.util.progress import Progress, part_of, staying_at
from bayesdec_gui.util.records import as_json


def requested_comparison(analysis: Analysis) -> Deferred[Comparison]:
    """Apply the rule and any rivals to the cases that the checks name, or be unavailable."""
    checks, scenario = analysis.checks, analysis.scenario

    def work(progress: Progress) -> Comparison:
        assert checks.source is not None
        waiting = staying_at(progress, 0.4)
        with unavailable_if_refused():
            rule = fixed_rule(analysis, part_of(progress, 0, 0.1))
            rows = checks.source.rows(scenario, rule, part_of(progress, 0.1, 0.3))
        entrants = [entrant(_own_name(analysis), rule, rule, rows.columns, rows.weights)]
        for rival in checks.rivals:
            with unavailable_if_refused(f"for “{rival.name}”, "):
                other = rival.rule_against(scenario, waiting)
                columns = checks.source.columns(scenario, other, waiting)
                entrants.append(entrant(rival.name, rule, other, columns, rows.weights))
        with unavailable_if_refused():
            positive, draws = positive_class(analysis), analysis.effort.recounts
            return compare(entrants, rows, positive, checks.at_priors, draws, part_of(progress, 0.5, 1))

    return analysis.rule_cache.deferred(("comparison", cases_key(analysis), checks.rivals, checks.name), work)


def _own_name(analysis: Analysis) -> str:
    """Return what to call the first rule: its stated name, its one variable if no rival shares that, or "this rule"."""
    checks, axis = analysis.checks, analysis.rule.axis
    if checks.name:
        return checks.name
    return "this rule" if axis is None or not all(each.column for each in checks.rivals) else axis.name


def comparison_sections(analysis: Analysis) -> Json:
    """Return the comparison as sections of a scenario's results."""
    whole = as_json(analysis.need(requested_comparison(analysis)).summary)
    return {"compared_rules": whole["rules"], "compared_pairs": whole["pairs"]}
