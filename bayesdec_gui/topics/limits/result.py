"""How the rule stands against each of its limits, as one record for the text and the JSON."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from msgspec import UNSET, UnsetType, structs

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import known_on_new_cases, performance_on
from bayesdec_gui.evaluation.intervals import rate_interval
from bayesdec_gui.evaluation.performance.result import Basis
from bayesdec_gui.evaluation.resampling import Interval
from bayesdec_gui.model.rule_options import Limit
from bayesdec_gui.model.saved_rule import Shortfall
from bayesdec_gui.rules.policy import Policy
from bayesdec_gui.solving.constraints import Constraint
from bayesdec_gui.solving.obstacles import Clash, NoCases, Obstacle, TooFewCases, obstacle_text
from bayesdec_gui.solving.solution import LimitSolution
from bayesdec_gui.topics.limits.groups import GroupFigures, group_figures
from bayesdec_gui.util.encoding import Json
from bayesdec_gui.util.records import Record, as_json, if_any


class LimitFigures(Record, frozen=True, kw_only=True):
    """Holds what is published of one limit. A figure that is not known, or not yet, is left out."""

    on: str
    of: str | None
    rate: float | UnsetType
    count: int | UnsetType = UNSET
    in_each: str | UnsetType
    groups: dict[str, GroupFigures] | UnsetType
    reached: float | None
    """The rate over all cases or in the worst group, or for a count the most places that one group took."""
    reached_interval: Interval | UnsetType
    met: bool
    confidence: float | UnsetType
    """The stated confidence, or as much of the default as the cases support, which may be 0. Of groups, the least."""
    confidence_lowered_by: Shortfall | UnsetType
    basis: Literal["data", "model"] | UnsetType
    allowed: float | UnsetType
    """The rate that the rule was held to, if a confidence makes that lower than the limit's own."""
    estimated_share: float | UnsetType
    """How much of `reached` rests on the posteriors of rows with no label, if any does."""
    cross_validated: float | UnsetType
    extra_risk: float | UnsetType
    """What lifting this limit alone would save on each case."""
    cases_needed: float | UnsetType
    """How many cases its confidence takes, if the data have too few."""
    clashes: bool | UnsetType
    nearest_rate: float | UnsetType | None
    """If it clashes, the least rate at which every limit could be met, or None if loosening it alone will not do."""
    group_count: int | UnsetType = UNSET
    full: int | UnsetType = UNSET
    """For a count, how many groups the rows have, and how many of them had no place left."""
    usual_gain: float | UnsetType = UNSET


class LimitStanding(NamedTuple):
    """Holds how the rule stands against one limit."""

    limit: Limit
    figures: LimitFigures
    numerical_error: float
    """How far the rate reached may be off because the model was sampled, or else 0."""


@dataclass(frozen=True, kw_only=True)
class LimitReport:
    """Holds the standing of every limit, and how they were solved or why they were not."""

    standings: list[LimitStanding]
    basis: Basis | None
    """The cases that the rates are on, or None if there are none."""
    are_counted: bool
    """Whether the limits are solved on rows of data."""
    solution: LimitSolution
    obstacle: Obstacle | None
    total_cost: float | None
    """What lifting every limit would save on each case."""
    uncounted: Mapping[str, int]
    """How many rows of the data the rates leave out, by the reason."""
    rows_are_at_hand: bool
    """Whether the rows that the limits were solved on are here. Costs cannot be worked out without them."""


def obstacle_of(analysis: Analysis) -> Obstacle | None:
    """Return why the limits are not in force, or None if they are, or are still being solved."""
    if analysis.limits is None or analysis.pending_rule is not None:
        return None
    return analysis.peek(analysis.limits.obstacle) or analysis.limits.solution.get().obstacle


def confidences_of(analysis: Analysis) -> list[float]:
    """Return the confidence with which each limit holds on new cases, or 0 if it has none or was solved on a model."""
    assert analysis.limits is not None
    solution = analysis.need(analysis.limits.solution)
    return [
        min((group.confidence.level for group in solution.groups if group.limit == j), default=each.confidence)
        for j, each in enumerate(solution.constraints)
    ]


def limit_report(analysis: Analysis, with_costs: bool = True) -> LimitReport:
    """Return how the rule stands against the scenario's limits, of which it must have some.

    Their costs take one more solution for each limit.
    """
    limits = analysis.limits
    assert limits is not None
    solution, has_cases = analysis.need(limits.solution), not isinstance(limits.cases, NoCases)
    performance, costs, held_out, rows = None, None, None, None
    is_solved = analysis.scenario.fixed_cuts is None
    if not is_solved:
        cases = (rows := analysis.cases.rows) or analysis.cases.headline
        performance = analysis.cases.saved if cases is None else analysis.need(performance_on(analysis, cases))
    elif isinstance(limits.cases, NoCases):
        # Other rows than the rule's own are what the rest of the answer counts, so a tick must hold on them.
        rows = analysis.cases.rows if solution.obstacle is None else None
        performance = analysis.cases.saved if rows is None else analysis.need(performance_on(analysis, rows))
    elif not isinstance(solution.obstacle, NoCases):
        performance = analysis.need(performance_on(analysis, limits.cases))
    if solution.obstacle is None and is_solved:
        costs = analysis.peek(limits.added_risk) if with_costs else None
        if (expected := known_on_new_cases(analysis)) is not None:
            held_out = expected.performance
    obstacle, data = obstacle_of(analysis), analysis.data
    nearest_rates = dict(obstacle.limits) if isinstance(obstacle, Clash) else {}
    cases_needed = {obstacle.limit: float(obstacle.needed)} if isinstance(obstacle, TooFewCases) else {}
    by_limit = group_figures(analysis, solution, rows)

    def standing(position: int, constraint: Constraint) -> LimitStanding:
        limit = constraint.limit
        reached, interval, error, is_met, estimated = None, None, 0.0, False, 0.0
        if performance is not None:
            reached = constraint.rate(performance.confusion) if constraint.counts_any(performance.confusion) else None
            interval = rate_interval(performance, constraint.counted, constraint.among)
            estimated = performance.estimated_share(constraint.counted, constraint.among)
            error = constraint.rate_error(performance) if performance.method == "quasi-Monte Carlo" else 0.0
            # If the solving failed, a limit with a confidence has no margin, and so never counts as met.
            is_met = (limit.confidence is None or obstacle is None) and constraint.is_met(performance)
        got_default = limit.has_default and limits.are_counted and obstacle is None
        confidence = None if not is_solved else constraint.confidence if got_default else limit.confidence
        figures = LimitFigures(
            on=limit.on,
            of=limit.of,
            rate=limit.rate,
            in_each=if_any(limit.in_each),
            groups=UNSET,
            reached=reached,
            reached_interval=if_any(interval),
            met=is_met,
            confidence=if_any(confidence),
            confidence_lowered_by=if_any(constraint.shortfall) if got_default else UNSET,
            basis=UNSET if performance is None else "data" if limits.are_counted else "model",
            allowed=constraint.allowed if confidence is not None and obstacle is None else UNSET,
            estimated_share=estimated or UNSET,
            cross_validated=UNSET if held_out is None else constraint.rate(held_out.confusion),
            extra_risk=UNSET if costs is None else costs.each[position],
            cases_needed=cases_needed.get(limit, UNSET),
            clashes=position in nearest_rates or UNSET,
            nearest_rate=nearest_rates.get(position, UNSET),
        )
        if limit.count is not None:
            return LimitStanding(limit, _of_a_count(figures, limit, analysis.policy), 0.0)
        if limit.in_each is not None and limit.rate < 1:
            figures = _of_groups(figures, by_limit.get(position, {}))
        return LimitStanding(limit, figures, error)

    return LimitReport(
        standings=[standing(position, each) for position, each in enumerate(solution.constraints)],
        basis=None if performance is None else performance.basis,
        are_counted=limits.are_counted,
        solution=solution,
        obstacle=obstacle,
        total_cost=None if costs is None else costs.total,
        uncounted={} if data is None or data.data_spec.rows == "all" else data.dataset.left_out,
        rows_are_at_hand=has_cases and is_solved,
    )


def _of_a_count(figures: LimitFigures, limit: Limit, policy: Policy) -> LimitFigures:
    """Return a count's figures, with how the training rows filled it in the place of all that is about a rate."""
    count = next((each for each in policy.counts if policy.actions[each.action] == limit.of), None)
    of_a_rate = dict.fromkeys(["rate", "reached_interval", "estimated_share", "cross_validated"], UNSET)
    figures = structs.replace(figures, count=limit.count, reached=None, met=count is not None, **of_a_rate)
    if count is None or not count.groups:
        return structs.replace(figures, extra_risk=UNSET)
    return structs.replace(
        figures, reached=count.fullest, group_count=count.groups, full=count.full, usual_gain=count.usual_gain
    )


def _of_groups(overall: LimitFigures, groups: dict[str, GroupFigures]) -> LimitFigures:
    """Return a limit's figures with those of its worst group in place of those over all cases."""
    rates = [each.reached for each in groups.values() if each.reached is not None]
    weakest = min(groups.values(), key=lambda each: each.confidence or 0.0, default=None)
    has_confidence = weakest is not None and weakest.confidence is not UNSET
    return structs.replace(
        overall,
        groups=groups,
        reached=max(rates, default=None),
        reached_interval=UNSET,
        met=bool(groups) and all(each.met for each in groups.values()) and overall.cases_needed is UNSET,
        confidence=weakest.confidence if weakest and has_confidence else overall.confidence,
        confidence_lowered_by=weakest.confidence_lowered_by if weakest else UNSET,
        allowed=UNSET,
        cross_validated=UNSET,
    )


def limit_results(analysis: Analysis) -> Json:
    """Return each limit's figures as JSON, and why the limits are not in force if they are not."""
    report = limit_report(analysis)
    document: Json = {"limits": [as_json(each.figures) for each in report.standings]}
    if report.obstacle is not None:
        document["limits_not_in_force"] = obstacle_text(report.obstacle, analysis.scenario.limits)
    return document
