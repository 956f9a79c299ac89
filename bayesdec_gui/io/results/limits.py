"""Converts how the rule stands against its limits to JSON."""

from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.evaluation.intervals import rate_interval
from bayesdec_gui.core.evaluation.performance.result import Performance
from bayesdec_gui.core.limits.solving import Clash, NoCases, TooFewCases
from bayesdec_gui.core.util.deferred import Pending
from bayesdec_gui.io.encoding import Json, finite_or_none, with_interval
from bayesdec_gui.text.limits import held_out_performance, is_met, why_unmet


def limit_results(analysis: Analysis) -> Json:
    """Return each limit with the rate that the rule reaches, and why the limits are not in force if they are not."""
    if analysis.limits is None or analysis.pending_rule is not None:
        return {}
    solution = analysis.limits.solution.get()
    entries: list[Json] = [
        {"on": each.on, "of": each.of, "rate": each.rate}
        | ({} if each.confidence is None else {"confidence": each.confidence})
        | {"reached": None, "met": False}
        for each in analysis.scenario.limits
    ]
    performance = analysis.ask(analysis.overall) if analysis.has_performance else None
    held_out = held_out_performance(analysis) if solution.obstacle is None else None
    for entry, each in zip(entries, solution.constraints, strict=True):
        if isinstance(performance, Performance) and not isinstance(solution.obstacle, NoCases):
            interval = rate_interval(performance, each.counted, each.among)
            entry |= with_interval("reached", each.rate(performance.confusion), interval)
            entry["met"] = is_met(each, solution, performance)
            entry["basis"] = "data" if analysis.limits.are_counted else "model"
        if each.limit.confidence is not None and solution.obstacle is None:
            entry["allowed"] = each.allowed
        if held_out is not None:
            entry["cross_validated"] = each.rate(held_out.confusion)
        if isinstance(solution.obstacle, TooFewCases) and solution.obstacle.limit == each.limit:
            entry["cases_needed"] = finite_or_none(solution.obstacle.needed)
    if solution.obstacle is None and not isinstance(costs := analysis.ask(analysis.limits.added_risk), Pending):
        for entry, cost in zip(entries, costs.each, strict=True):
            entry["extra_risk"] = cost
    if isinstance(solution.obstacle, Clash) and not isinstance(clash := analysis.ask(analysis.limits.clash), Pending):
        for position, nearest_rate in clash:
            entries[position] |= {"clashes": True, "nearest_rate": nearest_rate}
    return {"limits": entries} | ({"limits_not_in_force": reason} if (reason := why_unmet(analysis)) else {})
