"""The solution of a scenario's limits, with what they cost or why they clash, each computed when it is needed."""

import functools
from collections.abc import Callable, Hashable
from dataclasses import dataclass, fields, replace
from functools import partial

from bayesdec_gui.core.decision.adjustment import Adjustment, ListedActions, Prices, ScoreCuts
from bayesdec_gui.core.decision.rule import DecisionRule, unlimited_rule
from bayesdec_gui.core.evaluation.cases import Cases, DataCases
from bayesdec_gui.core.limits import clashes, costs
from bayesdec_gui.core.limits.constraints import Constraint
from bayesdec_gui.core.limits.solving import LimitSolution, LimitSolver, NoCases
from bayesdec_gui.core.model.dependencies import Affects, stage_of
from bayesdec_gui.core.model.scenario import Scenario
from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.core.util.deferred import Cache, Deferred, Unavailable

_SOLUTIONS_KEPT = 8
# What a solution on rows depends on. Each row has its own per-case values, so the typical ones do not matter.
_FIELDS = tuple(
    each.name
    for each in fields(Scenario)
    if each.compare and stage_of(each) <= Affects.RULE and each.name != "per_case"
)


def _recent_caches() -> Callable[[Hashable], Cache]:
    """Return a function that gives each key a cache of its own, and forgets all but the last few."""
    return functools.lru_cache(_SOLUTIONS_KEPT)(lambda _: Cache())


@dataclass(frozen=True, eq=False)
class LimitResults:
    """Gives everything that follows from solving a scenario's limits."""

    scenario: Scenario
    unlimited: DecisionRule
    cases: Cases | Unavailable
    """The cases that the limits are solved on, or why there are none."""

    @functools.cached_property
    def _cache(self) -> Cache:
        """The cache for these very limits and inputs.

        It outlives the analysis, so that an undo, a new observation or a second batch of cases need not solve again.
        """
        if isinstance(self.cases, Unavailable):
            return Cache()
        key: list[Hashable] = [getattr(self.scenario, name) for name in _FIELDS]
        if isinstance(self.cases, DataCases):
            owner = self.cases.data.dataset.cache
        else:
            owner, key = self.cases.cache, [*key, self.scenario.per_case]
        return owner.computed("limits", _recent_caches)(tuple(key))

    @property
    def _solver(self) -> LimitSolver:
        assert not isinstance(self.cases, Unavailable)
        return LimitSolver(self.unlimited, self.cases)

    @property
    def are_counted(self) -> bool:
        """Whether the limits are solved on rows of data, and not under the model."""
        return isinstance(self.cases, DataCases)

    @functools.cached_property
    def are_quick(self) -> bool:
        """Whether solving is fast enough for the window's thread, and so to be repeated in a sweep."""
        return isinstance(self.cases, Unavailable) or self._solver.is_quick(self.scenario.limits)

    @functools.cached_property
    def solution(self) -> Deferred[LimitSolution]:
        """The change to the rule that meets the limits, or the obstacle to that."""
        if isinstance(cases := self.cases, Unavailable):
            constraints = tuple(Constraint.of(each, self.unlimited) for each in self.scenario.limits)
            return Deferred(lambda _: LimitSolution(None, constraints, NoCases(cases.reason)), quick=True)
        return self._cache.deferred("solution", partial(self._solver.solve, self.scenario.limits), self.are_quick)

    @property
    def added_risk(self) -> Deferred[costs.LimitCosts]:
        """The risk that the limits add. They must have been solved, with no obstacle."""
        solution = self.solution.get()
        return self._cache.deferred(
            "costs", partial(costs.limit_costs, self._solver, solution), quick=solution.adjustment is None
        )

    @property
    def clash(self) -> Deferred[list[clashes.ClashingLimit]]:
        """The limits that cannot be met together. There must be some."""
        return self._cache.deferred("clash", partial(clashes.clashing_limits, self._solver, self.scenario.limits))

    def cost_curve(self, position: int, points: int) -> Deferred[costs.CostCurve]:
        """Trace the cost of one limit against its rate, at `points` rates, or a third as many if solving is slow."""
        work = partial(costs.cost_curve, self._solver, self.scenario.limits, position)
        return self._cache.deferred(
            ("curve", position, points), partial(work, points if self.are_quick else points // 3)
        )

    @property
    def are_solved_again(self) -> bool:
        """Whether `rule_for` solves the limits anew. If that is slow, it keeps their present prices or cuts instead."""
        return self.are_quick or isinstance(self.solution.get().adjustment, ListedActions)

    def rule_for(self, variant: Scenario, cases: Cases) -> DecisionRule:
        """Return the rule of a scenario in which some input differs, or raise ScenarioError if its limits clash."""
        rule, present = unlimited_rule(variant, self.unlimited.data), self.solution.get()
        if present.obstacle is not None:
            return rule
        is_same = all(getattr(variant, name) == getattr(self.scenario, name) for name in _FIELDS)
        if is_same and (self.are_counted or variant.per_case == self.scenario.per_case):
            return rule.adjusted(present.adjustment)
        kept = still_usable(present.adjustment, rule)
        if not self.are_solved_again and (kept is not None or present.adjustment is None):
            return rule.adjusted(kept)
        solution = LimitSolver(rule, cases).solve(variant.limits, start=present.adjustment)
        if solution.obstacle is not None:
            raise ScenarioError("the limits cannot all be met")
        return rule.adjusted(solution.adjustment)


def still_usable(adjustment: Adjustment | None, rule: DecisionRule) -> Adjustment | None:
    """Return prices or cuts that were found for another rule, if this one has the classes and actions for them."""
    losses = rule.policy.losses
    if isinstance(adjustment, Prices) and adjustment.table.shape == losses.matrix.shape:
        return replace(adjustment, tie_breaks=()) if rule.model.only_scores is None else adjustment
    if isinstance(adjustment, ScoreCuts) and adjustment.feature == rule.model.only_scores:
        return adjustment if adjustment.actions.max() < len(losses.actions) else None
    return None
