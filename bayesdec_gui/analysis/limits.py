"""The solution of a scenario's limits, with what they cost or why they clash, each computed when it is needed."""

import functools
from collections.abc import Callable, Hashable
from dataclasses import dataclass, fields, replace

from bayesdec_gui.analysis.preparing import rule_without_limits
from bayesdec_gui.evaluation.cases import CalibrationCounts, Cases, DataCases, ModelCases
from bayesdec_gui.evaluation.training import are_the_rules_rows
from bayesdec_gui.model.aligned_data import AlignedData
from bayesdec_gui.model.dependencies import Affects, stage_of
from bayesdec_gui.model.rule_options import group_columns
from bayesdec_gui.model.saved_rule import SavedConfidence, SavedRule
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.rules.restoring import restored_adjustment
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.solving import clashes, costs
from bayesdec_gui.solving.binding import with_binding_limits
from bayesdec_gui.solving.constraints import Constraint
from bayesdec_gui.solving.obstacles import Clash, LimitsNotMet, NoCases, Obstacle
from bayesdec_gui.solving.solution import LimitSolution
from bayesdec_gui.solving.solving import LimitSolver
from bayesdec_gui.util.deferred import Cache, Deferred, Unavailable
from bayesdec_gui.util.progress import Progress, part_of, report_progress, staying_at

_SOLUTIONS_KEPT = 8
# What a solution on rows depends on. Each row has its own per-case values, so the typical ones do not matter.
_FIELDS = tuple(
    each.name
    for each in fields(Scenario)
    if each.compare and stage_of(each) <= Affects.RULE and each.name not in ("per_case", "groups", "rule")
)


def _recent_caches() -> Callable[[Hashable], Cache]:
    """Return a function that gives each key a cache of its own, and forgets all but the last few."""
    return functools.lru_cache(_SOLUTIONS_KEPT)(lambda _: Cache())


def cases_to_solve_on(
    scenario: Scenario, rule: Rule, data: AlignedData | Unavailable | None, cache: Cache
) -> Cases | NoCases:
    """Return the cases that limits are solved on: the scenario's unchanged rows, or if it has none, the model's."""
    saved = scenario.rule or SavedRule()
    undo = "undo any edit to get the saved rule back, or " if saved.solved_on else ""
    if isinstance(data, AlignedData):
        if not are_the_rules_rows(data, saved.training):
            name = data.data_spec.file_name or "the data"
            return NoCases(f"the rows of {name} are not those that the rule was made from; {undo}refit to these")
        for name, prior, count in zip(scenario.classes, scenario.priors, data.dataset.counts, strict=True):
            if prior and not count:
                causes = " or ".join(data.dataset.left_out)
                cure = f"rows with {causes} are left out, so fill those in" if causes else "add some"
                return NoCases(f"the data have no cases of “{name}”; {cure}")
        for name in group_columns(scenario.limits):
            if name not in data.dataset.group_names:
                known = ", ".join(f"“{each}”" for each in data.dataset.possible_groups[:12]) or "none"
                known += " and more" * (len(data.dataset.possible_groups) > 12)
                return NoCases(f"the data have no column of groups called “{name}”; they have {known}")
        return DataCases(cache, data)
    if scenario.data is not None or saved.solved_on == "data":
        cause = "they are not at hand" if data is None else data.reason
        cure = "fit to the data again" if scenario.data is None or scenario.data.is_in_memory else "restore the data"
        return NoCases(f"they are solved on the scenario's data, but {cause}; {undo}{cure}")
    if names := group_columns(scenario.limits):
        return NoCases(f"only data can say which cases are in each “{names[0]}”; fit to data that have that column")
    if names := rule.policy.losses.column_names:
        return NoCases(
            f"“{names[0]}” differs from case to case, and an example value does not say how; "
            f"fit to data that have a column “{names[0]}”, or make it a constant"
        )
    cases = ModelCases(cache) if rule.model.is_generative else CalibrationCounts.of(rule, cache)
    return cases or NoCases("these features do not say how often each case occurs, and there are no data to count")


@dataclass(frozen=True, eq=False)
class LimitResults:
    """Gives everything that follows from solving a scenario's limits."""

    scenario: Scenario
    unlimited: Rule
    cases: Cases | NoCases
    """The cases that the limits are solved on, or why there are none."""
    saved: SavedRule | None
    """The scenario's saved rule, if that still holds. It is then the solution, whatever the cases are."""
    rule_cache: Cache

    @functools.cached_property
    def _cache(self) -> Cache:
        """The cache for these very limits and inputs.

        It outlives the analysis, so that an undo, a new observation or a second batch of cases need not solve again.
        """
        if isinstance(self.cases, NoCases):
            return Cache() if self.saved is None else self.rule_cache.computed("limits", Cache)
        key: list[Hashable] = [*(getattr(self.scenario, name) for name in _FIELDS), self.saved and self.saved.digest]
        if isinstance(self.cases, DataCases):
            owner = self.cases.data.dataset.cache
        else:
            owner, key = self.cases.cache, [*key, self.scenario.per_case]
        return owner.computed("limits", _recent_caches)(tuple(key))

    @functools.cached_property
    def _solver(self) -> LimitSolver:
        if isinstance(self.cases, NoCases):
            raise Unavailable("that needs the rows that the limits were solved on")
        return LimitSolver(self.unlimited, self.cases)

    @property
    def are_counted(self) -> bool:
        """Whether the limits are solved on rows of data, and not under the model."""
        if self.saved is None or self.scenario.fixed_cuts is not None:
            return isinstance(self.cases, DataCases)
        return self.saved.solved_on == "data"

    @functools.cached_property
    def are_quick(self) -> bool:
        """Whether solving is fast enough for the window's thread, and so to be repeated in a sweep."""
        return isinstance(self.cases, NoCases) or self._solver.is_quick(self.scenario.limits)

    @functools.cached_property
    def solution(self) -> Deferred[LimitSolution]:
        """The change to the rule that meets the limits, or the obstacle to that."""
        if self.scenario.fixed_cuts is not None:
            return Deferred.of(LimitSolution(self.unlimited.policy.adjustment, self._constraints()))
        if (saved := self.saved) is not None:
            return self._cache.deferred("solution", lambda _: self._restored(saved), quick=True)
        if isinstance(self.cases, NoCases):
            return Deferred.of(self._without_cases(self.cases))
        return self._cache.deferred("solution", self._solve, self.are_quick)

    def _without_cases(self, obstacle: NoCases) -> LimitSolution:
        """Return the obstacle, unless the scenario has no data and only counts, which need nothing solved."""
        limits = self.scenario.limits
        if self.scenario.data is not None or any(each.count is None for each in limits):
            return LimitSolution(None, self._constraints(), obstacle)
        solver = LimitSolver(self.unlimited, ModelCases(Cache()))
        return self.rule_cache.computed("counts", lambda: solver.solve(limits))

    def _solve(self, progress: Progress) -> LimitSolution:
        solution = self._solver.solve(self.scenario.limits, progress)
        return with_binding_limits(solution, self.unlimited, self._solver.cases, staying_at(progress, 1))

    def _constraints(self) -> tuple[Constraint, ...]:
        return tuple(Constraint.of(each, self.unlimited) for each in self.scenario.limits)

    def _restored(self, saved: SavedRule) -> LimitSolution:
        constraints = self._constraints()
        if saved.allowed:
            constraints = tuple(replace(c, allowed=rate) for c, rate in zip(constraints, saved.allowed, strict=True))
        if saved.solved_on == "data":
            confidences = saved.confidences or [SavedConfidence(c.limit.confidence or 0.0) for c in constraints]
            pairs = zip(constraints, confidences, strict=True)
            constraints = tuple(replace(c, confidence=each.level, shortfall=each.shortfall) for c, each in pairs)
        adjustment = restored_adjustment(saved.adjustment, self.unlimited.model)
        return LimitSolution(adjustment, constraints, None, saved.is_complete, saved.is_cross_validated, saved.groups)

    @property
    def obstacle(self) -> Deferred[Obstacle | None]:
        """Why the limits have no solution, with the limits at fault if they clash; or None if they have one."""
        solution = self.solution.get()
        if not isinstance(solution.obstacle, Clash):
            return Deferred.of(solution.obstacle)

        def work(progress: Progress) -> Obstacle | None:
            at_fault = clashes.clashing_limits(self._solver, self.scenario.limits, progress)
            return Clash(tuple(at_fault), is_proved=solution.is_complete and not self.are_counted)

        return self._cache.deferred("clash", work)

    def check_are_met(self, progress: Progress = report_progress) -> None:
        """Raise LimitsNotMet if the limits have no solution."""
        self.solution.get(part_of(progress, 0, 0.5))
        if (obstacle := self.obstacle.get(part_of(progress, 0.5, 1))) is not None:
            raise LimitsNotMet(obstacle, self.scenario.limits)

    @property
    def added_risk(self) -> Deferred[costs.LimitCosts]:
        """The risk that the limits add. They must have been solved, with no obstacle."""
        solution = self.solution.get()
        is_quick = solution.adjustment is None or isinstance(self.cases, NoCases)
        return self._cache.deferred("costs", lambda p: costs.limit_costs(self._solver, solution, p), is_quick)

    def cost_curve(self, position: int, points: int) -> Deferred[costs.CostCurve]:
        """Trace the cost of one limit against its rate, at `points` rates, or a third as many if solving is slow."""
        if self.scenario.limits[position].count is not None and not self.are_counted:
            raise Unavailable("what a count costs depends on how many cases come, which only data can say")
        count = points if self.are_quick else points // 3
        return self._cache.deferred(
            ("curve", position, points),
            lambda progress: costs.cost_curve(self._solver, self.scenario.limits, position, count, progress),
            quick=isinstance(self.cases, NoCases),
        )

    def rule_for(self, variant: Scenario) -> Rule:
        """Return the rule of a scenario in which some input differs, with its limits met, or raise ScenarioError."""
        data = self.cases.data if isinstance(self.cases, DataCases) else None
        rule, present = rule_without_limits(variant, data), self.solution.get()
        is_same = all(getattr(variant, name) == getattr(self.scenario, name) for name in _FIELDS)
        if is_same and present.obstacle is None and (self.are_counted or variant.per_case == self.scenario.per_case):
            return rule.adjusted(present.adjustment)
        cases = self._solver.cases
        if variant.features != self.scenario.features:
            cases = replace(cases, cache=Cache())
        solution = LimitSolver(rule, cases).solve(variant.limits, start=present.adjustment)
        if solution.obstacle is not None:
            raise LimitsNotMet(solution.obstacle, variant.limits)
        return rule.adjusted(solution.adjustment)
