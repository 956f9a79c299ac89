"""Finds what limits cost: how much more risk the rule has with each than without, and at other rates."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bayesdec_gui.evaluation.evaluate import evaluate
from bayesdec_gui.evaluation.performance.result import Performance
from bayesdec_gui.model.rule_options import Limit
from bayesdec_gui.solving.constraints import Constraint
from bayesdec_gui.solving.solution import LimitSolution
from bayesdec_gui.solving.solving import LimitSolver
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.progress import Progress, staying_at, with_progress

_MOST_TIMES = 4  # the curve of a count reaches so many times as far as the count


class LimitCosts(NamedTuple):
    """Holds the risk per case that limits add. No cost is negative."""

    total: float
    each: list[float]
    """What lifting each limit alone would save."""


class CostCurve(NamedTuple):
    """Holds the risk that one limit adds at each of its rates or counts, in rising order, while the others stay."""

    rates: Floats
    costs: Floats
    """NaN where the limits cannot be met."""


def _performance(solver: LimitSolver, solution: LimitSolution, progress: Progress) -> Performance:
    return evaluate(solver.rule.adjusted(solution.adjustment), solver.cases, progress=staying_at(progress, 0.5))


def _with_bound(limits: Sequence[Limit], position: int, bound: float | None) -> list[Limit]:
    """Return the limits with another rate or count for one of them, or with that one lifted if `bound` is None."""
    changed = limits[position].lifted if bound is None else limits[position].with_bound(bound)
    return [*limits[:position], changed, *limits[position + 1 :]]


def limit_costs(solver: LimitSolver, solution: LimitSolution, progress: Progress) -> LimitCosts:
    """Return the cost of the limits together and of each, given a solution that meets them."""
    limits = [each.limit for each in solution.constraints]
    if solution.adjustment is None:
        return LimitCosts(0.0, [0.0] * len(limits))
    present = _performance(solver, solution, progress)

    def saving(other: LimitSolution) -> float:
        saved = present.risk - _performance(solver, other, progress).risk
        return saved if other.obstacle is None and saved > present.risk_error + 1e-8 * abs(present.risk) else 0.0

    each = [saving(solver.solve(_with_bound(limits, j, None), staying_at(progress, 0.5))) for j in range(len(limits))]
    return LimitCosts(saving(LimitSolution()), each)


def cost_curve(
    solver: LimitSolver, limits: Sequence[Limit], position: int, points: int, progress: Progress
) -> CostCurve:
    """Solve again at several rates of one limit, from nearly 0 to beyond the rate at which it stops mattering."""
    waiting, limit = staying_at(progress, 0), limits[position]
    lifted = solver.solve(_with_bound(limits, position, None), waiting)
    without = _performance(solver, lifted, waiting)
    steps = np.linspace(0, 1, points + 1)[1:] ** 2  # closer together at the tight end, where the cost climbs
    if limit.count is None:
        free_rate = Constraint.of(limit, solver.rule).rate(without.confusion)
        highest = min(1.25 * max(free_rate, limit.rate), 1.0) or 0.1
        rates = np.union1d(highest * steps, [limit.rate, free_rate])
    else:
        rates = np.union1d(np.round(_MOST_TIMES * max(limit.count, 1) * steps), [limit.count])
    costs = np.full(len(rates), np.nan)
    for i, rate in enumerate(with_progress(rates.tolist(), progress)):
        solution = solver.solve(_with_bound(limits, position, rate), staying_at(progress, i / len(rates)))
        if solution.obstacle is None:
            costs[i] = max(_performance(solver, solution, waiting).risk - without.risk, 0.0)
    # A rule that meets a tighter limit meets a looser one too, even if the search there did not find it.
    return CostCurve(rates, np.fmin.accumulate(costs))
