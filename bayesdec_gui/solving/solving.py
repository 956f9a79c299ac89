"""Solves a rule's limits: it sorts out their counts and groups, and the cases that a confidence is counted on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bayesdec_gui.evaluation import resampling
from bayesdec_gui.evaluation.cases import Cases, DataCases, HeldOutCases
from bayesdec_gui.model.rule_options import Limit, group_columns
from bayesdec_gui.model.saved_rule import Count
from bayesdec_gui.rules.adjustment import Adjustment, Cuts
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.rules.score_rule import ScoreRule
from bayesdec_gui.solving import blind_spots, groups
from bayesdec_gui.solving.constraints import Constraint
from bayesdec_gui.solving.counts import counts_of, measured, why_no_counts, with_counts
from bayesdec_gui.solving.fixed_rates import MOST_OUTCOMES_LISTED, FixedRateSearch
from bayesdec_gui.solving.margins import most_confident
from bayesdec_gui.solving.obstacles import NoCases
from bayesdec_gui.solving.solution import LimitSolution
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.progress import Progress, ignore_progress, part_of, staying_at

# Each search is fast enough for the window's thread up to these sizes.
_FEW_OUTCOMES, _FEW_ROWS, _FEW_CELLS, _FEW_LIMITS = 16, 20_000, 16, 3


@dataclass(frozen=True, eq=False)
class LimitSolver:
    """Finds how a rule must change to meet some limits on some cases."""

    rule: Rule
    """The rule without limits."""
    cases: Cases
    is_fitted_to_cases: bool | None = None
    """Whether the rule's model was fitted to these very rows, or None to find that out when it matters."""
    share_of_cases: float = 1.0
    """The share of each group's cases that the rows hold, and so of its places."""
    counts: tuple[Count, ...] = ()
    """The counts that every rule which is tried must keep to."""

    @cached_property
    def _rates(self) -> FixedRateSearch:
        return FixedRateSearch(self.rule, self.cases, self.counts)

    def _have_margins(self, limits: Sequence[Limit]) -> bool:
        return isinstance(self.cases, DataCases) and any(each.stated_confidence != "none" for each in limits)

    def is_quick(self, limits: Sequence[Limit]) -> bool:
        """Return whether `solve` is fast enough to run on the window's thread."""
        cases = self.cases
        if any(each.count is not None for each in limits):
            return not isinstance(cases, DataCases) or (len(limits) == 1 and len(cases.data.dataset) <= _FEW_ROWS)
        if len(limits) > _FEW_LIMITS or group_columns(limits) or self.rule.policy.losses.matrix.size > _FEW_CELLS:
            return False
        if not isinstance(cases, DataCases):
            return self.rule.line is not None or self._rates.outcomes <= _FEW_OUTCOMES
        if len(cases.data.dataset) > _FEW_ROWS or _FEW_OUTCOMES < self._rates.outcomes <= MOST_OUTCOMES_LISTED:
            return False
        if self._rates.score_line is not None:
            return len(self.rule.policy.actions) <= 3
        if isinstance(self.rule.axis, ScoreRule) and len(self.rule.policy.actions) > 3:
            return False
        needs_folds = self._have_margins(limits) and resampling.was_fitted(cases.data)
        return not needs_folds and len(cases.data.dataset) * len(limits) ** 2 <= 2 * _FEW_ROWS

    def solve(
        self, limits: Sequence[Limit], progress: Progress = ignore_progress, start: Adjustment | None = None
    ) -> LimitSolution:
        """Find the rule of least risk that meets every limit.

        On data, a limit that states no confidence gets the default, or the most that these cases can support.
        `start` is the solution of a similar problem with the same limits, if one is known. It only saves time.
        """
        if any(each.count is not None for each in limits):
            return self._solved_with_counts(limits, progress, start)
        constraints = tuple(Constraint.of(each, self.rule) for each in limits)
        if reason := blind_spots.why_blind(constraints, self.rule):
            return LimitSolution(constraints=constraints, obstacle=NoCases(reason))
        if not any(each.is_for_new_groups for each in constraints):
            return self._solved(constraints, progress, start)
        assert isinstance(self.cases, DataCases)
        if reason := groups.why_too_many(constraints, self.cases.data):
            return LimitSolution(constraints=constraints, obstacle=NoCases(reason))
        by_group = groups.in_each_group(constraints, self.cases.data, np.array(self.rule.model.priors))
        solution = self._solved((*constraints, *by_group), progress, None)
        rule, solved = self._rates.adjusted(solution.adjustment), solution.constraints
        standings = groups.standings(rule, self.cases, solved[len(limits) :])
        return replace(solution, constraints=solved[: len(limits)], groups=standings)

    def _solved(
        self, constraints: tuple[Constraint, ...], progress: Progress, start: Adjustment | None
    ) -> LimitSolution:
        """Solve with a margin for each confidence. The constraints of any groups follow those of the limits."""
        limits = [each.limit for each in constraints]
        if not self._have_margins(limits):
            return self._rates.checked(
                self._rates.search(constraints, self.cases, progress, start), staying_at(progress, 1)
            )
        assert isinstance(self.cases, DataCases)
        try:
            unseen = self._unseen_cases(part_of(progress, 0, 0.3))
        except ScenarioError as error:
            if any(each.confidence is not None for each in limits):
                return LimitSolution(constraints=constraints, obstacle=NoCases(str(error)))
            # A margin on the rows that the model has seen still makes the rule safer, but by no known amount.
            solution = most_confident(self._rates, constraints, self.cases, part_of(progress, 0.3, 1), start)
            unsure = (
                replace(each, confidence=0.0, shortfall="no cross-validation") if each.confidence else each
                for each in solution.constraints
            )
            return replace(solution, constraints=tuple(unsure))
        solution = most_confident(self._rates, constraints, unseen, part_of(progress, 0.3, 1), start)
        has_confidence = any(each.confidence for each in solution.constraints)
        is_held_out = has_confidence and unseen is not self.cases and not isinstance(solution.adjustment, Cuts)
        return replace(solution, is_cross_validated=is_held_out)

    def _solved_with_counts(
        self, limits: Sequence[Limit], progress: Progress, start: Adjustment | None
    ) -> LimitSolution:
        """Solve the rates with the counts in force, since a case that finds no place gets another action."""
        constraints = tuple(Constraint.of(each, self.rule) for each in limits)
        if reason := why_no_counts(limits, self.rule, self.cases):
            return LimitSolution(constraints=constraints, obstacle=NoCases(reason))
        counts, solution = counts_of(limits, self.rule, self.share_of_cases), LimitSolution(constraints=constraints)
        if any(each.rate < 1 for each in limits):
            rates = [each if each.count is None else each.lifted for each in limits]
            solution = replace(self, counts=counts).solve(rates, progress, start)
            pairs = zip(solution.constraints, limits, strict=True)
            solution = replace(solution, constraints=tuple(replace(each, limit=limit) for each, limit in pairs))
        if solution.obstacle is not None:
            return solution
        prices = with_counts(solution.adjustment, counts, self.rule, len(limits))
        counts = measured(self.rule.adjusted(prices), self.cases, staying_at(progress, 1))
        return replace(solution, adjustment=replace(prices, counts=counts))

    def _unseen_cases(self, progress: Progress) -> DataCases:
        """Return the rows as new cases would be: with posteriors from a fit that has not seen them."""
        assert isinstance(self.cases, DataCases)
        data = self.cases.data
        if self._rates.score_line is not None or not resampling.was_fitted(data):  # calibration keeps the scores' order
            return self.cases
        if self.is_fitted_to_cases is False:
            return self.cases
        if resampling.was_sampled(data):
            raise ScenarioError("a confidence needs cross-validation, and a sampled posterior is too slow to refit")
        is_as_fitted = self.is_fitted_to_cases or resampling.is_as_fitted(data, progress)
        if not is_as_fitted and data.is_training_data:
            raise ScenarioError("a confidence needs cross-validation, but the likelihoods have changed since the fit")
        if not is_as_fitted:  # the model was fitted to other rows, so these are new to it
            return self.cases
        held_out = HeldOutCases(self.cases.cache, data)
        try:
            held_out.population(self.rule, progress)
        except ScenarioError as error:
            cause = str(error).partition(". ")[0]
            raise ScenarioError(f"a confidence needs cross-validation, but in one fold {cause}") from None
        return held_out
