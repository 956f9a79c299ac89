"""Converts how the rule stands against its limits to JSON."""

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.solving.obstacles import Clash, TooFewCases, obstacle_text
from bayesdec_gui.topics.limits.result import LimitReport, LimitStanding, limit_report
from bayesdec_gui.util.encoding import Json, finite_or_none, with_interval


def limit_results(analysis: Analysis) -> Json:
    """Return each limit with the rate that the rule reaches, and why the limits are not in force if they are not."""
    report = limit_report(analysis)
    document: Json = {"limits": [_entry(report, j, each) for j, each in enumerate(report.standings)]}
    if report.obstacle is not None:
        document["limits_not_in_force"] = obstacle_text(report.obstacle, analysis.scenario.limits)
    return document


def _entry(report: LimitReport, position: int, standing: LimitStanding) -> Json:
    limit, obstacle = standing.limit, report.obstacle
    optional = {
        "confidence": limit.confidence,
        "basis": None if report.basis is None else "data" if report.are_counted else "model",
        "allowed": standing.allowed if limit.confidence is not None and obstacle is None else None,
        "cross_validated": standing.cross_validated,
        "extra_risk": standing.cost,
    }
    entry: Json = {"on": limit.on, "of": limit.of, "rate": limit.rate}
    entry |= with_interval("reached", standing.reached, standing.interval) | {"met": standing.is_met}
    entry |= {key: value for key, value in optional.items() if value is not None}
    if isinstance(obstacle, TooFewCases) and obstacle.limit == limit:
        entry["cases_needed"] = finite_or_none(obstacle.needed)
    if isinstance(obstacle, Clash) and position in (nearest_rates := dict(obstacle.limits)):
        entry |= {"clashes": True, "nearest_rate": nearest_rates[position]}
    return entry
