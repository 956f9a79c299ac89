"""How the rule stands against each of its limits, as one record for the text and the JSON."""

from dataclasses import dataclass

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import evaluator_on, performance_on
from bayesdec_gui.evaluation.intervals import rate_interval
from bayesdec_gui.evaluation.performance.result import Basis, Performance
from bayesdec_gui.evaluation.resampling import Interval
from bayesdec_gui.model.rule_options import Limit
from bayesdec_gui.solving.constraints import Constraint
from bayesdec_gui.solving.obstacles import NoCases, Obstacle
from bayesdec_gui.solving.solving import LimitSolution


@dataclass(frozen=True, kw_only=True)
class LimitStanding:
    """Holds how the rule stands against one limit. A figure that is not known, or not yet, is None."""

    limit: Limit
    allowed: float
    """The rate that the rule was held to, which a confidence makes lower than the limit's own."""
    reached: float | None
    interval: Interval | None
    numerical_error: float
    """How far `reached` may be off because the model was sampled, or else 0."""
    is_met: bool
    cost: float | None
    """What lifting this limit alone would save on each case."""
    cross_validated: float | None


@dataclass(frozen=True, kw_only=True)
class LimitReport:
    """Holds the standing of every limit, and how they were solved or why they were not."""

    standings: list[LimitStanding]
    basis: Basis | None
    """The cases that the rates are on, which are those that the limits are solved on; or None if there are none."""
    are_counted: bool
    """Whether the limits are solved on rows of data."""
    solution: LimitSolution
    obstacle: Obstacle | None
    total_cost: float | None
    """What lifting every limit would save on each case."""
    rows_are_at_hand: bool
    """False if the rates are those that were saved with the rule. Costs cannot be worked out then."""


def obstacle_of(analysis: Analysis) -> Obstacle | None:
    """Return why the limits are not in force, or None if they are, or are still being solved."""
    if analysis.limits is None or analysis.pending_rule is not None:
        return None
    return analysis.peek(analysis.limits.obstacle) or analysis.limits.solution.get().obstacle


def limit_report(analysis: Analysis) -> LimitReport:
    """Return how the rule stands against the scenario's limits, of which it must have some."""
    limits = analysis.limits
    assert limits is not None
    solution, has_cases = analysis.need(limits.solution), not isinstance(limits.cases, NoCases)
    performance, costs, held_out = None, None, None
    if isinstance(limits.cases, NoCases):
        performance = analysis.cases.saved
    elif not isinstance(solution.obstacle, NoCases):
        performance = analysis.need(performance_on(analysis, limits.cases))
    if solution.obstacle is None:
        costs = analysis.peek(limits.added_risk)
        if has_cases and (rows := analysis.cases.rows) is not None:
            held_out = analysis.peek(evaluator_on(analysis, rows).held_out)
    return LimitReport(
        standings=[
            _standing(each, solution, performance, None if costs is None else costs.each[j], held_out)
            for j, each in enumerate(solution.constraints)
        ],
        basis=None if performance is None else performance.basis,
        are_counted=limits.are_counted,
        solution=solution,
        obstacle=obstacle_of(analysis),
        total_cost=None if costs is None else costs.total,
        rows_are_at_hand=has_cases,
    )


def _standing(
    constraint: Constraint,
    solution: LimitSolution,
    performance: Performance | None,
    cost: float | None,
    held_out: Performance | None,
) -> LimitStanding:
    # If the solving failed, a limit with a confidence has no margin, and so never counts as met.
    has_its_margin = constraint.limit.confidence is None or solution.obstacle is None
    is_sampled = performance is not None and performance.method == "quasi-Monte Carlo"
    return LimitStanding(
        limit=constraint.limit,
        allowed=constraint.allowed,
        reached=None if performance is None else constraint.rate(performance.confusion),
        interval=None if performance is None else rate_interval(performance, constraint.counted, constraint.among),
        numerical_error=constraint.rate_error(performance) if performance is not None and is_sampled else 0.0,
        is_met=performance is not None and has_its_margin and constraint.is_met(performance),
        cost=cost,
        cross_validated=None if held_out is None else constraint.rate(held_out.confusion),
    )
